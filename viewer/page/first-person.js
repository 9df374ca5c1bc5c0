// What the page gives a renderer that can draw in first person: a WebGL canvas, speakers, the mouse and a switch.

import { byId, fill, h } from "./dom.js";
import { Head } from "./head.js";
import { controls } from "./hud.js";
import { bind } from "./keys.js";
import { choose, settings, settingsForm, suggest } from "./settings.js";

const NO_WEBGL = "This browser gives no WebGL 2, so the match is shown from above.";
const LOST = "The browser took WebGL away, so the match is shown from above. Press T to try again.";
const SOFTWARE = /SwiftShader|llvmpipe|software|basic render/i;
const KEYS = {
  playing: "Esc: free the mouse; Tab: hold for the scoreboard",
  watching: "Drag: look; WASD: fly; Q E: down, up; Shift: faster",
};

export class FirstPerson {
  head = new Head();
  changes = 0; // counts all but the head's, so that a still picture need not be drawn again
  #arena;
  #gl = null;
  #speakers = null;
  #offered = false;
  #wanted = null; // until the person chooses, a player gets first person and a watcher the view from above
  #playing = false;
  #trouble = null;

  constructor(arena) {
    this.#arena = arena;
    byId("settings").oninput = ({ target }) => {
      choose(target);
      this.#show();
    };
    byId("settings").onclick = ({ target }) => target.closest("button") && this.toggle();
    bind("first person", [[null, "switch the view", { KeyT: () => this.toggle() }]]);
    document.addEventListener("pointerlockchange", () => this.#show());
  }

  get active() {
    return this.#offered && (this.#wanted ?? this.#playing) && this.#gl !== null;
  }

  /** Whether the mouse is held, and turns the view. */
  get captured() {
    return document.pointerLockElement === this.#arena;
  }

  /** Says whether the present renderer has such a view, and whether a person plays. */
  offer(offered, playing) {
    [this.#offered, this.#playing] = [offered, playing];
    this.#show();
  }

  toggle() {
    if (!this.#offered) return;
    [this.#wanted, this.#trouble] = [!this.active, null];
    this.#show();
    this.capture();
  }

  /** Takes a player's mouse. Browsers allow that only during a click or a key press, and not just after Esc. */
  capture() {
    if (this.active && this.#playing && !this.captured) this.#arena.requestPointerLock()?.catch(() => {});
  }

  release() {
    if (this.captured) document.exitPointerLock();
  }

  /** Returns what a renderer draws and sounds a frame with, at a size in CSS pixels. */
  outputs({ width, height }) {
    const { canvas } = this.#gl;
    const [columns, rows] = [width, height].map((side) =>
      Math.ceil((side * devicePixelRatio * settings.resolution) / 100),
    );
    if (canvas.width !== columns || canvas.height !== rows) Object.assign(canvas, { width: columns, height: rows });
    // Browsers keep a page silent until the person has used it.
    if (!this.#speakers && navigator.userActivation.hasBeenActive) this.#speakers = openSpeakers();
    if (this.#speakers) this.#speakers.gain.value = (settings.volume / 100) ** 2;
    return {
      gl: this.#gl,
      speakers: settings.volume && this.#speakers?.context.state === "running" ? this.#speakers : null,
    };
  }

  #open() {
    const software = isSoftware();
    if (software) suggest({ resolution: 50 });
    const canvas = Object.assign(document.createElement("canvas"), { id: "scene" });
    this.#gl = canvas.getContext("webgl2", { alpha: false, antialias: !software, powerPreference: "high-performance" });
    if (!this.#gl) return void (this.#trouble = NO_WEBGL);
    this.#arena.before(canvas);
    canvas.addEventListener("webglcontextlost", () => {
      canvas.remove();
      [this.#gl, this.#trouble] = [null, LOST];
      this.#show();
    });
  }

  #show() {
    if (this.#offered && (this.#wanted ?? this.#playing) && !this.#gl && !this.#trouble) this.#open();
    const { active, captured } = this;
    this.changes++;
    if (!active) this.release();
    document.body.toggleAttribute("data-first-person", active);
    document.body.toggleAttribute("data-captured", captured);
    this.#arena.ariaLabel = active ? "The match, in first person" : "The match, from above";
    fill(byId("notice"), this.#trouble ?? (active && this.#playing && !captured && "Click to look with the mouse"));
    const button = h("button", null, h("kbd", null, "T"), active ? "View from above" : "View in first person");
    const help = controls(this.#playing ? KEYS.playing : KEYS.watching);
    fill(byId("settings"), this.#offered && [button, active && [help, settingsForm()]]);
  }
}

/** Whether WebGL is drawn with no GPU, where every pixel is dear. */
function isSoftware() {
  const gl = document.createElement("canvas").getContext("webgl2");
  const names = gl?.getExtension("WEBGL_debug_renderer_info");
  const software = Boolean(names) && SOFTWARE.test(gl.getParameter(names.UNMASKED_RENDERER_WEBGL));
  gl?.getExtension("WEBGL_lose_context")?.loseContext();
  return software;
}

function openSpeakers() {
  const context = new AudioContext();
  const volume = new GainNode(context);
  volume.connect(new DynamicsCompressorNode(context)).connect(context.destination); // so that a volley does not clip
  return volume;
}
