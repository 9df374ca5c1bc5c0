// A picture that never changes. Filling a map's paths is most of a frame's work, so it is done once for each scale.

const MARGIN = 1; // metres, for what is painted along the edge
const MAX_PIXELS = 16_000_000; // some browsers refuse a larger canvas

export class Backdrop {
  #box;
  #paint;
  #scale = null;
  #bitmap = null;

  /** `paint(context, scale)` draws in metres, and `scale` is CSS pixels for each. */
  constructor(box, paint) {
    [this.#box, this.#paint] = [box, paint];
  }

  draw(context, camera) {
    const scale = camera.scale * devicePixelRatio;
    // While the person zooms, a bitmap would be used only once.
    this.#bitmap = scale === this.#scale ? (this.#bitmap ?? this.#render(camera.scale)) : null;
    this.#scale = scale;
    context.save();
    if (this.#bitmap) {
      const corner = { x: camera.x(this.#box.west - MARGIN), y: camera.y(this.#box.north + MARGIN) };
      const { x, y } = context.getTransform().transformPoint(corner);
      context.resetTransform();
      context.drawImage(this.#bitmap, Math.round(x), Math.round(y));
    } else {
      camera.apply(context);
      this.#paint(context, camera.scale);
    }
    context.restore();
  }

  #render(cssScale) {
    const { west, south, east, north } = this.#box;
    const scale = this.#scale;
    const [width, height] = [east - west, north - south].map((side) => Math.ceil((side + 2 * MARGIN) * scale));
    if (width * height > MAX_PIXELS) return null;
    const context = new OffscreenCanvas(width, height).getContext("2d");
    context.transform(scale, 0, 0, -scale, (MARGIN - west) * scale, (north + MARGIN) * scale);
    this.#paint(context, cssScale);
    return context.canvas.transferToImageBitmap();
  }
}
