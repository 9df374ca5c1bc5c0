// Keyboard and mouse. A player's go to the renderer's `command`, and a watcher's move the camera or the head.

const STICK = {
  x: [
    ["KeyA", "ArrowLeft"],
    ["KeyD", "ArrowRight"],
  ],
  y: [
    ["KeyS", "ArrowDown"],
    ["KeyW", "ArrowUp"],
  ],
};
const FLIGHT = {
  axes: [
    ["KeyA", "KeyD"],
    ["KeyS", "KeyW"],
    ["KeyQ", "KeyE"],
  ],
  unitsASecond: 9,
  withShift: 3,
};
const LEFT_TO_THE_BROWSER = /^(F\d+|Tab|Escape)$/;
const ZOOM_A_PIXEL = 0.0015;
const DRAG_TURN = 2; // a drag has less room than a captured mouse

export const isShortcut = (event) => event.ctrlKey || event.metaKey || event.altKey;

export class Input {
  playing = false;
  #camera;
  #firstPerson;
  #down = new Set();
  #pressed = new Set(); // since the last command, so that no tap is too short to count
  #pointer = null;

  constructor(canvas, { camera, firstPerson }) {
    [this.#camera, this.#firstPerson] = [camera, firstPerson];
    addEventListener("keydown", (event) => this.#keyDown(event));
    addEventListener("keyup", (event) => this.#letGo(event.code));
    canvas.addEventListener("mousedown", (event) => {
      if (this.playing && firstPerson.active && !firstPerson.captured) firstPerson.capture();
      else this.#press(`Mouse${event.button}`);
    });
    addEventListener("mouseup", (event) => this.#letGo(`Mouse${event.button}`));
    addEventListener("blur", () => this.#down.forEach((code) => this.#letGo(code))); // or a key would stay down for ever
    addEventListener("mousemove", (event) => {
      if (firstPerson.captured) return firstPerson.head.turn(event.movementX, event.movementY);
      const { left, top } = canvas.getBoundingClientRect();
      const [before, now] = [this.#pointer, { x: event.clientX - left, y: event.clientY - top }];
      if (before && !this.playing && this.#down.has("Mouse0")) this.#drag(now.x - before.x, now.y - before.y);
      this.#pointer = now;
    });
    const zoom = (event) => {
      event.preventDefault();
      if (firstPerson.active) return;
      camera.zoom(Math.exp(-event.deltaY * ZOOM_A_PIXEL), ...(this.playing ? [] : [event.offsetX, event.offsetY]));
    };
    canvas.addEventListener("wheel", zoom, { passive: false });
    canvas.addEventListener("dblclick", () => this.playing || camera.reset());
    canvas.addEventListener("contextmenu", (event) => this.playing && event.preventDefault());
  }

  /** For a button on the screen that stands for a key. */
  tap(code) {
    this.#pressed.add(code);
  }

  /** What the person is doing now. Each press is given once. */
  take() {
    const pressed = this.#pressed;
    this.#pressed = new Set();
    const held = (...codes) => codes.some((code) => this.#down.has(code) || pressed.has(code));
    const [x, y] = [STICK.x, STICK.y].map(([less, more]) => held(...more) - held(...less));
    const length = Math.hypot(x, y) || 1;
    const stick = { x: x / length, y: y / length };
    const { active, head } = this.#firstPerson;
    const look = active && head.yaw !== null ? { yaw: head.yaw, pitch: head.pitch } : null;
    return {
      held,
      pressed: (...codes) => codes.some((code) => pressed.has(code)),
      stick: look ? head.steer(stick) : stick,
      pointer: this.#pointer && !active ? this.#camera.placeAt(this.#pointer.x, this.#pointer.y) : null,
      look,
    };
  }

  /** Moves a watcher's free camera by the keys that are down. */
  fly(seconds) {
    if (this.playing || !this.#firstPerson.active) return;
    const fast = this.#down.has("ShiftLeft") || this.#down.has("ShiftRight");
    const distance = seconds * FLIGHT.unitsASecond * (fast ? FLIGHT.withShift : 1);
    this.#firstPerson.head.fly(
      ...FLIGHT.axes.map(([less, more]) => (this.#down.has(more) - this.#down.has(less)) * distance),
    );
  }

  #keyDown(event) {
    const { code, repeat } = event;
    const scoreboard = code === "Tab" && this.#firstPerson.captured;
    if (isShortcut(event) || (LEFT_TO_THE_BROWSER.test(code) && !scoreboard)) return;
    if (this.playing) event.preventDefault();
    if (repeat) return;
    if (scoreboard) document.body.toggleAttribute("data-scoreboard", true);
    this.#press(code);
  }

  #drag(right, down) {
    if (this.#firstPerson.active) this.#firstPerson.head.turn(right * DRAG_TURN, down * DRAG_TURN);
    else this.#camera.drag(right, down);
  }

  #press(code) {
    this.#down.add(code);
    if (this.playing) this.#pressed.add(code);
  }

  #letGo(code) {
    this.#down.delete(code);
    if (code === "Tab") document.body.removeAttribute("data-scoreboard");
  }
}
