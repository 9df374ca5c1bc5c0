// Keyboard and mouse. A player's go to the renderer's `command`; a watcher's mouse moves the camera.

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
const LEFT_TO_THE_BROWSER = /^(F\d+|Tab|Escape)$/;
const ZOOM_A_PIXEL = 0.0015;

export const isShortcut = (event) => event.ctrlKey || event.metaKey || event.altKey;

export class Input {
  playing = false;
  #camera;
  #down = new Set();
  #pressed = new Set(); // since the last command, so that no tap is too short to count
  #pointer = null;

  constructor(canvas, camera) {
    this.#camera = camera;
    addEventListener("keydown", (event) => {
      if (!this.playing || isShortcut(event) || LEFT_TO_THE_BROWSER.test(event.code)) return;
      event.preventDefault();
      if (!event.repeat) this.#press(event.code);
    });
    addEventListener("keyup", (event) => this.#down.delete(event.code));
    canvas.addEventListener("mousedown", (event) => this.#press(`Mouse${event.button}`));
    addEventListener("mouseup", (event) => this.#down.delete(`Mouse${event.button}`));
    addEventListener("blur", () => this.#down.clear()); // or a key would stay down for ever
    addEventListener("mousemove", (event) => {
      const { left, top } = canvas.getBoundingClientRect();
      const [before, now] = [this.#pointer, { x: event.clientX - left, y: event.clientY - top }];
      if (before && !this.playing && this.#down.has("Mouse0")) camera.drag(now.x - before.x, now.y - before.y);
      this.#pointer = now;
    });
    const zoom = (event) => {
      event.preventDefault();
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
    return {
      held,
      pressed: (...codes) => codes.some((code) => pressed.has(code)),
      stick: { x: x / length, y: y / length },
      pointer: this.#pointer && this.#camera.placeAt(this.#pointer.x, this.#pointer.y),
    };
  }

  #press(code) {
    this.#down.add(code);
    this.#pressed.add(code);
  }
}
