// Every texture, painted in code. Materials are grey, and each face gives them its own colour.

import { FONT } from "fusewire/kit";
import { hash } from "./geometry.js";

export const SIZE = 512;
const SPRITE_SIZE = SIZE / 4;

const grey = (level, alpha = 1) => `rgb(${level} ${level} ${level} / ${alpha})`;

function box(context, style, ...sides) {
  context.fillStyle = style;
  context.fillRect(...sides);
}

/** Smooth noise from 0 to 1 that tiles, with as many bumps across as each of `counts`. */
function noise(counts) {
  const field = new Float32Array(SIZE * SIZE);
  const weights = counts.map((count) => count ** -0.7);
  const total = weights.reduce((sum, weight) => sum + weight);
  counts.forEach((count, octave) => {
    const knots = Float32Array.from({ length: count * count }, (_, at) => (hash(at, count) * weights[octave]) / total);
    const [before, after, share] = [new Int32Array(SIZE), new Int32Array(SIZE), new Float32Array(SIZE)];
    for (let at = 0; at < SIZE; at++) {
      const part = ((at * count) / SIZE) % 1;
      before[at] = (at * count) / SIZE;
      after[at] = (before[at] + 1) % count;
      share[at] = part * part * (3 - 2 * part);
    }
    for (let y = 0; y < SIZE; y++) {
      const [upper, lower] = [before[y] * count, after[y] * count];
      for (let x = 0; x < SIZE; x++) {
        const above = knots[upper + before[x]] * (1 - share[x]) + knots[upper + after[x]] * share[x];
        const below = knots[lower + before[x]] * (1 - share[x]) + knots[lower + after[x]] * share[x];
        field[y * SIZE + x] += above * (1 - share[y]) + below * share[y];
      }
    }
  });
  return field;
}

/** Courses of stones, each with its own shade, a lit top edge and a shaded bottom one. */
function masonry(context, courses, across, joint, mortar, variety) {
  const [width, height] = [SIZE / across, SIZE / courses];
  box(context, grey(mortar), 0, 0, SIZE, SIZE);
  for (let course = 0; course < courses; course++) {
    for (let stone = -1; stone < across; stone++) {
      const [x, y] = [(stone + (course % 2) * 0.4 + hash(course) * 0.25) * width, course * height];
      const level = 232 - variety * hash((stone + across) % across, course, courses);
      box(context, grey(level), x, y, width - joint, height - joint);
      box(context, grey(255, 0.35), x, y, width - joint, 1.5);
      box(context, grey(0, 0.16), x, y + height - joint - 2, width - joint, 2);
    }
  }
}

function plaster(context) {
  box(context, grey(236), 0, 0, SIZE, SIZE);
  for (let stain = 0; stain < 70; stain++) {
    const [x, y] = [hash(stain, 1) * (SIZE - 16), hash(stain, 2) * (SIZE - 160)];
    const fade = context.createLinearGradient(0, y, 0, y + 160);
    [0, 0.045, 0].forEach((alpha, stop) => fade.addColorStop(stop / 2, grey(40, alpha)));
    box(context, fade, x, y, 3 + 13 * hash(stain, 3), 160);
  }
}

function crate(context) {
  const [plank, rim] = [SIZE / 6, SIZE / 9];
  const board = (x, y, width, height, level) => {
    box(context, grey(0, 0.45), x - 4, y - 4, width + 8, height + 8);
    box(context, grey(level), x, y, width, height);
    for (let line = 0; line < 26; line++) {
      const [share, style] = [hash(line, x, y), grey(60, 0.12 * hash(line, y))];
      if (width > height) box(context, style, x, y + share * (height - 2), width, 2);
      else box(context, style, x + share * (width - 2), y, 2, height);
    }
  };
  for (let at = 0; at < 6; at++) board(at * plank, 0, plank - 4, SIZE, 175 + 35 * hash(at));
  context.setTransform(Math.SQRT1_2, -Math.SQRT1_2, Math.SQRT1_2, Math.SQRT1_2, 0, SIZE);
  board(0, -rim / 2, SIZE * Math.SQRT2, rim, 222);
  context.resetTransform();
  for (const at of [2, SIZE - rim - 2]) board(at, 0, rim, SIZE, 228);
  for (const at of [2, SIZE - rim - 2]) board(0, at, SIZE, rim, 238);
  for (const x of [rim / 2, SIZE - rim / 2])
    for (const y of [rim / 2, SIZE - rim / 2]) box(context, grey(70), x - 5, y - 5, 10, 10);
}

function shutters(context) {
  box(context, grey(40), 0, 0, SIZE, SIZE);
  for (const x of [10, SIZE / 2 + 5]) {
    box(context, grey(215), x, 8, SIZE / 2 - 15, SIZE - 16);
    for (let y = 40; y < SIZE - 50; y += 31) {
      box(context, grey(85), x + 34, y, SIZE / 2 - 83, 11);
      box(context, grey(245), x + 34, y + 11, SIZE / 2 - 83, 6);
    }
  }
}

/** `metres` is the side of one repeat, and `wear` how much noise mottles it. */
export const MATERIALS = {
  clouds: { wear: 0 }, // the shaders take this one as layer 0, for the sky, smoke and stains
  paving: { metres: 4, wear: 0.42, paint: (context) => masonry(context, 8, 6, 2.5, 150, 38) },
  slabs: { metres: 2, wear: 0.35, paint: (context) => masonry(context, 2, 2, 3, 160, 18) },
  plaster: { metres: 4, wear: 0.3, paint: plaster },
  ashlar: { metres: 3, wear: 0.45, paint: (context) => masonry(context, 8, 4, 3, 150, 42) },
  brick: { metres: 2, wear: 0.35, paint: (context) => masonry(context, 18, 7, 3.5, 245, 70) },
  tiles: { metres: 4, wear: 0.5, paint: (context) => masonry(context, 10, 16, 4, 110, 60) },
  crate: { wear: 0.3, paint: crate },
  shutters: { wear: 0.3, paint: shutters },
};
Object.values(MATERIALS).forEach((material, layer) => (material.layer = layer));

/** One byte for each texel of each layer. */
export function paintMaterials() {
  const context = new OffscreenCanvas(SIZE, SIZE).getContext("2d", { willReadFrequently: true });
  const [clouds, grain] = [noise([4, 8, 16, 32, 64]), noise([12, 32, 96, 256])];
  const texels = new Uint8ClampedArray(SIZE * SIZE * Object.keys(MATERIALS).length);
  texels.set(clouds.map((level) => 255 * level));
  for (const { paint, wear, layer } of Object.values(MATERIALS).slice(1)) {
    paint(context);
    const { data } = context.getImageData(0, 0, SIZE, SIZE);
    for (let at = 0; at < SIZE * SIZE; at++)
      texels[layer * SIZE * SIZE + at] = data[4 * at] * (1 + wear * (grain[at] - 0.55));
  }
  return new Uint8Array(texels.buffer);
}

function glow(context, radius, solid, x = 0, y = 0) {
  const fade = context.createRadialGradient(x, y, radius * solid, x, y, radius);
  [1, 0.3, 0].forEach((alpha, stop) => fade.addColorStop(stop / 2, grey(255, alpha)));
  box(context, fade, -60, -60, 120, 120);
}

function star(context, points, inner, outer) {
  context.beginPath();
  for (let at = 0; at < 2 * points; at++) {
    const radius = (at % 2 ? inner : outer) * (0.65 + 0.35 * hash(at, points));
    context.lineTo(radius * Math.cos((at * Math.PI) / points), radius * Math.sin((at * Math.PI) / points));
  }
  Object.assign(context, { fillStyle: "#fff" }).fill();
}

const letter = (text) => (context) => {
  Object.assign(context, { font: `900 124px ${FONT}`, textAlign: "center", fillStyle: "#fff" }).fillText(text, 0, 45);
  context.globalCompositeOperation = "destination-out"; // the paint has worn
  for (let at = 0; at < 150; at++) box(context, grey(0, 0.5), 116 * hash(at) - 60, 116 * hash(at, 1) - 60, 3, 1.5);
};

const SHAPES = {
  glow: (context) => glow(context, 60, 0),
  shadow: (context) => glow(context, 60, 0.45),
  flash: (context) => [glow(context, 44, 0.2), star(context, 7, 13, 60)],
  hole: (context) => [glow(context, 60, 0.15), star(context, 9, 22, 38)],
  puff: (context) => [0, 1, 2, 3, 4, 5].map((at) => glow(context, 36, 0, 46 * hash(at, 4) - 23, 46 * hash(at, 5) - 23)),
  stripe: (context) => box(context, "#fff", -62, -56, 124, 112),
  A: letter("A"),
  B: letter("B"),
};
export const SPRITES = Object.fromEntries(Object.keys(SHAPES).map((name, cell) => [name, cell]));

/** White shapes on nothing, four to a row. */
export function paintSprites() {
  const context = new OffscreenCanvas(SIZE, SIZE).getContext("2d", { willReadFrequently: true });
  Object.values(SHAPES).forEach((paint, cell) => {
    context.save();
    context.translate(((cell % 4) + 0.5) * SPRITE_SIZE, (Math.floor(cell / 4) + 0.5) * SPRITE_SIZE);
    paint(context);
    context.restore();
  });
  return context.getImageData(0, 0, SIZE, SIZE);
}
