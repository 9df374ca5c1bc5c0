// From the arena's units (x east, y north) to CSS pixels. The renderer frames the picture; the person zooms and pans.

const MARGIN = 14;
const ZOOM = { least: 0.4, most: 16 };

export class Camera {
  width = 1;
  height = 1;
  scale = 1; // pixels for each unit
  moves = 0; // counts the person's, so that a still picture need not be drawn again
  #centre = { x: 0, y: 0 };
  #pan = { x: 0, y: 0 };
  #zoom = 1;

  /** Fits this box into the canvas. A renderer calls it at the start of each frame. */
  show({ west, south, east, north }) {
    const fitted = Math.min((this.width - 2 * MARGIN) / (east - west), (this.height - 2 * MARGIN) / (north - south));
    this.scale = Math.max(fitted, 1e-6) * this.#zoom;
    this.#centre = { x: (west + east) / 2 + this.#pan.x, y: (south + north) / 2 + this.#pan.y };
  }

  x(east) {
    return this.width / 2 + (east - this.#centre.x) * this.scale;
  }

  y(north) {
    return this.height / 2 - (north - this.#centre.y) * this.scale;
  }

  /** The place under a pixel. */
  placeAt(x, y) {
    return {
      x: this.#centre.x + (x - this.width / 2) / this.scale,
      y: this.#centre.y - (y - this.height / 2) / this.scale,
    };
  }

  /** Until the context is restored, it draws in the arena's units. */
  apply(context) {
    context.transform(this.scale, 0, 0, -this.scale, this.x(0), this.y(0));
  }

  /** Keeps the place under the pixel where it is. */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const gained = Math.min(Math.max(this.#zoom * factor, ZOOM.least), ZOOM.most) / this.#zoom;
    this.drag((x - this.width / 2) * (1 / gained - 1), (y - this.height / 2) * (1 / gained - 1));
    this.#zoom *= gained;
    this.scale *= gained;
  }

  drag(right, down) {
    this.moves++;
    this.#pan = { x: this.#pan.x - right / this.scale, y: this.#pan.y + down / this.scale };
  }

  reset() {
    this.moves++;
    this.#zoom = 1;
    this.#pan = { x: 0, y: 0 };
  }
}
