// The timeline moves a replay's clock, by its slider, markers, buttons and keys.

import { byId, fill, h } from "./dom.js";
import { isShortcut } from "./input.js";
import { clamp, minutes } from "./kit.js";
import { newRecords } from "./snapshots.js";

const SPEEDS = [0.125, 0.25, 0.5, 1, 2, 4, 8, 16];
const SKIP_SECONDS = 5;
export const KEYS = "Space: pause; , .: one tick; ← →: 5 seconds; PgUp PgDn: skip; - =: speed";

export class Timeline {
  #replay;
  #match;
  #markers = [];

  constructor(replay, match) {
    [this.#replay, this.#match] = [replay, match];
    const skip = (direction) => replay.seek(replay.target.tick + direction * SKIP_SECONDS * match.tickRate);
    const actions = {
      Space: ["pause", () => replay.togglePause()],
      Comma: ["back", () => replay.step(-1)],
      Period: ["forward", () => replay.step(1)],
      PageUp: ["earlier", () => this.#jump(-1)],
      PageDown: ["later", () => this.#jump(1)],
      ArrowLeft: [null, () => skip(-1)],
      ArrowRight: [null, () => skip(1)],
      Home: [null, () => replay.seek(0)],
      End: [null, () => replay.seek(match.lastTick)],
      Minus: [null, () => this.#setSpeed(SPEEDS.indexOf(replay.speed) - 1)],
      Equal: [null, () => this.#setSpeed(SPEEDS.indexOf(replay.speed) + 1)],
    };
    for (const [id, act] of Object.values(actions)) if (id) byId(id).onclick = act;
    document.onkeydown = (event) => {
      if (isShortcut(event) || !Object.hasOwn(actions, event.code)) return;
      event.preventDefault();
      actions[event.code][1]();
    };
    fill(
      byId("speed"),
      SPEEDS.map((speed) => h("option", null, `${speed}×`)),
    );
    byId("speed").onchange = ({ target }) => this.#setSpeed(target.selectedIndex);
    this.#setSpeed(SPEEDS.indexOf(replay.speed));
    byId("position").max = match.lastTick;
    byId("position").oninput = ({ target }) => replay.seek(target.valueAsNumber);
    byId("markers").onclick = ({ target }) => target.dataset.tick && replay.seek(Number(target.dataset.tick));
    byId("playback").hidden = false;
  }

  show() {
    const { tickRate, lastTick } = this.#match;
    const [tick, target] = [this.#replay.tick, this.#replay.target.tick].map(Math.floor);
    if (byId("position").valueAsNumber !== target) byId("position").value = target;
    byId("played").style.setProperty("--share", (target / (lastTick || 1)).toFixed(4));
    byId("pause").toggleAttribute("data-paused", this.#replay.paused);
    const clock = `${minutes(tick / tickRate)} / ${minutes(lastTick / tickRate)}`;
    fill(byId("time"), h("b", null, clock), h("small", { "data-tick": tick }, `tick ${tick}`));
  }

  /** Marks the timeline with what the renderer makes of each event, while the replay already plays. */
  async loadMarkers(module, schema) {
    const { lastTick, seats, tickRate } = this.#match;
    const drawn = ({ tick, shape, colour, text, title }) => {
      const hint = `${minutes(tick / tickRate)} ${title}`;
      return h(
        "i",
        { "--share": tick / lastTick, "--colour": colour, "data-shape": shape, "data-tick": tick, title: hint },
        text,
      );
    };
    let previous;
    for await (const moments of module.marker ? this.#replay.events() : []) {
      for (const { tick, snapshot } of moments) {
        for (const [event, block] of newRecords(schema, snapshot, previous)) {
          const marker = block === "events" && module.marker(event, { snapshot, seats });
          if (marker) this.#markers.push({ ...marker, tick });
        }
        previous = snapshot;
      }
      fill(byId("markers"), this.#markers.map(drawn));
    }
    byId("markers").ariaBusy = false;
  }

  #setSpeed(index) {
    byId("speed").selectedIndex = clamp(index, 0, SPEEDS.length - 1);
    this.#replay.speed = SPEEDS[byId("speed").selectedIndex];
  }

  /** Jumps by rounds or, with none, by markers. Just after one begins, back means the one before. */
  #jump(direction) {
    const { tick } = this.#replay.target;
    const rounds = this.#markers.filter((marker) => marker.shape === "round");
    const starts = (rounds.length ? rounds : this.#markers).map((marker) => marker.tick);
    const earlier = starts.findLast((start) => start < tick - this.#match.tickRate) ?? 0;
    this.#replay.seek(direction < 0 ? earlier : (starts.find((start) => start > tick) ?? this.#match.lastTick));
  }
}
