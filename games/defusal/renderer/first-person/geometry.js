// Vectors, frames and meshes, in metres with z up.
// A frame places a model. It is [forward, left, up, origin], and the lengths of its axes scale the model.

import { radians } from "../rules.js";

export const add = (a, b, times = 1) => [a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times];
export const minus = (a, b) => add(a, b, -1);
export const scale = (a, times) => [a[0] * times, a[1] * times, a[2] * times];
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
export const length = (a) => Math.sqrt(dot(a, a));
export const unit = (a) => scale(a, 1 / (length(a) || 1));
export const placeOf = ({ x, y, z }) => [x, y, z];
export const UP = [0, 0, 1];
const EAST = [1, 0, 0];
const NORTH = [0, 1, 0];

/** Angles are in degrees. */
export function frameAt(origin, yaw = 0, pitch = 0, roll = 0) {
  if (!yaw && !pitch && !roll) return [EAST, NORTH, UP, origin]; // as most parts of a body are
  const [east, north] = [Math.cos(radians(yaw)), Math.sin(radians(yaw))];
  const [level, rise] = [Math.cos(radians(pitch)), Math.sin(radians(pitch))];
  const forward = [east * level, north * level, rise];
  const left = add(
    scale([-north, east, 0], Math.cos(radians(roll))),
    [-east * rise, -north * rise, level],
    Math.sin(radians(roll)),
  );
  return [forward, left, cross(forward, left), origin];
}

const turned = ([x, y, z], v) => [
  x[0] * v[0] + y[0] * v[1] + z[0] * v[2],
  x[1] * v[0] + y[1] * v[1] + z[1] * v[2],
  x[2] * v[0] + y[2] * v[1] + z[2] * v[2],
];

export const pointIn = (frame, point) => add(frame[3], turned(frame, point));
export const within = (outer, [x, y, z, at]) => [
  turned(outer, x),
  turned(outer, y),
  turned(outer, z),
  pointIn(outer, at),
];
export const stretched = ([x, y, z, at], deep, wide, tall) => [scale(x, deep), scale(y, wide), scale(z, tall), at];

/** The frame that stretches an upright model of unit height and radius between two points. */
export function spanning(from, to, deep, wide = deep) {
  const along = minus(to, from);
  const forward = unit(cross([0, 1, 0], along));
  return [scale(forward, deep), scale(unit(cross(along, forward)), wide), along, from];
}

/** A repeatable number from 0 to 1 for any numbers, so that a map or an effect looks the same each time. */
export function hash(a, b = 0, c = 0) {
  const wave = Math.sin(a * 127.1 + b * 311.7 + c * 74.7 + 1.3) * 43758.5453;
  return wave - Math.floor(wave);
}

/** "#rrggbb" as light, which is what shaders add and multiply. */
export const linear = (colour) => [1, 3, 5].map((at) => (parseInt(colour.slice(at, at + 2), 16) / 255) ** 2.2);

const CORNERS = [0, 1, 2, 0, 2, 3];

/** Triangles. A vertex is a place, a normal, a colour and three numbers of surface, which its shader explains. */
export class Mesh {
  static FLOATS = 12;
  vertices = [];

  /** The corners run anticlockwise as seen from outside. `surfaces` has one entry, or one for each corner. */
  quad(corners, colour, surfaces, normals) {
    const flat = unit(cross(minus(corners[2], corners[0]), minus(corners[3], corners[1])));
    for (const at of CORNERS) {
      this.vertices.push(...corners[at], ...(normals?.[at] ?? flat), ...colour, ...(surfaces[at] ?? surfaces[0]));
    }
    return this;
  }

  /** A bar along x with bevelled edges, which catch the light. `lean` shifts its top forward. */
  bar([back, front], [right, left], [bottom, top], { colour, surface }, lean = 0) {
    const bevel = 0.22 * Math.min(left - right, top - bottom);
    // prettier-ignore
    const outline = [
      [right + bevel, bottom], [left - bevel, bottom], [left, bottom + bevel], [left, top - bevel],
      [left - bevel, top], [right + bevel, top], [right, top - bevel], [right, bottom + bevel],
    ];
    const [near, far] = [back, front].map((x) =>
      outline.map(([y, z]) => [x + (lean * (z - bottom)) / (top - bottom), y, z]),
    );
    const face = (corners) => this.quad(corners, colour, [surface]);
    for (let at = 0; at < 8; at++) face([near[at], near[(at + 1) % 8], far[(at + 1) % 8], far[at]]);
    for (const at of [0, 1, 2]) {
      const cap = [at, at + 1, 6 - at, 7 - at];
      face(cap.map((corner) => far[corner]));
      face(cap.reverse().map((corner) => near[corner]));
    }
    return this;
  }

  /** Turns a profile of [radius, height], listed upward, about a frame's upright axis. `arc` is in degrees. */
  lathe(profile, { colour, surface }, frame = frameAt([0, 0, 0]), arc = [0, 360]) {
    const sides = Math.ceil((arc[1] - arc[0]) / 24);
    const spoke = (side) => frameAt([0, 0, 0], arc[0] + ((arc[1] - arc[0]) * side) / sides)[0];
    for (let ring = 1; ring < profile.length; ring++) {
      const [low, high] = [profile[ring - 1], profile[ring]];
      for (let side = 0; side < sides; side++) {
        const spokes = [side, side + 1, side + 1, side].map(spoke);
        const corners = [low, low, high, high].map(([radius, z], at) =>
          pointIn(frame, add([0, 0, z], spokes[at], radius)),
        );
        const normals = spokes.map((out) => unit(turned(frame, add([0, 0, low[0] - high[0]], out, high[1] - low[1]))));
        this.quad(corners, colour, [surface], normals);
      }
    }
    return this;
  }

  /** A round rod between two points. */
  rod(from, to, radius, finish, endRadius = radius) {
    const [forward, left, along] = spanning(from, to, 1);
    const far = length(along);
    return this.lathe(
      [
        [0, 0],
        [radius, 0],
        [endRadius, far],
        [0, far],
      ],
      finish,
      [forward, left, unit(along), from],
    );
  }
}
