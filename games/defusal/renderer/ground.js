// The floor plan: drawing it, and looking across it.

import { clamp, label, lerp } from "fusewire/kit";
import { Backdrop } from "./backdrop.js";
import { smokesIn } from "./motion.js";
import { RULES } from "./rules.js";

const WALL = 32767;
const SHADES = { low: [43, 54, 70], high: [116, 135, 161] };
const COVER = { low: [92, 81, 61], high: [168, 148, 111] };
const SITE = "#ff7b7b";
const WALL_METRES = 1.6; // of shading along each wall, half of which the floor hides
const MAX_COVER_AREA = 16; // a raised patch that is larger, or can be walked onto, is floor
const NEIGHBOURS = [
  [1, 0],
  [0, 1],
  [-1, 0],
  [0, -1],
];

const shade = ({ low, high }, share) =>
  `rgb(${low.map((from, at) => Math.round(lerp(from, high[at], share))).join(" ")})`;

const grounds = new WeakMap(); // a seek makes a new renderer, and need not trace the map again

export function groundOf(plan) {
  if (!grounds.has(plan)) grounds.set(plan, new Ground(plan));
  return grounds.get(plan);
}

class Ground {
  #plan;
  #cover; // the indices of its cells
  #fills = new Map(); // by colour
  #walls = new Path2D();
  #ledges = new Path2D();
  #steps = new Path2D();

  constructor(plan) {
    this.#plan = plan;
    this.cell = plan.cellCm / 100;
    this.box = { west: 0, south: 0, east: plan.columns * this.cell, north: plan.rows * this.cell };
    [this.columns, this.rows] = [plan.columns, plan.rows];
    this.lowest = plan.heightsCm.reduce((one, other) => Math.min(one, other)) / 100;
    this.#cover = this.#findCover();
    this.#traceFloors();
    this.#traceEdges();
    const paint = (context, scale) => this.#paint(context, scale);
    [this.picture, this.radar] = [new Backdrop(this.box, paint), new Backdrop(this.box, paint)];
  }

  /** The height of a cell in metres, or null for a wall. */
  floor(column, row) {
    const height = this.#height(column, row);
    return height === WALL ? null : height / 100;
  }

  isCover(column, row) {
    return this.#cover.has(row * this.columns + column);
  }

  /** In metres. */
  #paint(context, scale) {
    context.scale(this.cell, this.cell);
    const pixel = 1 / (scale * this.cell);
    const stroke = (path, strokeStyle, lineWidth) =>
      Object.assign(context, { strokeStyle, lineWidth, lineCap: "square" }).stroke(path);
    stroke(this.#walls, "#151c27", WALL_METRES / this.cell);
    for (const [fillStyle, path] of this.#fills) Object.assign(context, { fillStyle }).fill(path);
    stroke(this.#steps, "#ffffff1c", pixel);
    stroke(this.#ledges, "#0b0f15b0", 1.2 * pixel);
    stroke(this.#walls, "#7688a3", Math.min(1.4 * pixel, 0.3));
  }

  /** How far a line goes on a yaw in radians, up to `most`, before it meets ground that is higher than it is. */
  reach({ x, y }, height, yaw, most, climb = 0) {
    const [east, north] = [Math.cos(yaw), Math.sin(yaw)];
    let [column, row] = [Math.floor(x / this.cell), Math.floor(y / this.cell)];
    const toBorder = (at, index, along) => (along ? ((index + (along > 0)) * this.cell - at) / along : Infinity);
    for (;;) {
      const [toColumn, toRow] = [toBorder(x, column, east), toBorder(y, row, north)];
      const gone = Math.min(toColumn, toRow);
      if (gone >= most) return most;
      if (toColumn < toRow) column += Math.sign(east);
      else row += Math.sign(north);
      if (this.#height(column, row) > 100 * (height + climb * gone)) return gone;
    }
  }

  /** Whether anything stands between one player's eye and another's neck. */
  covers(from, to) {
    const eye = eyeHeight(from);
    const distance = Math.hypot(to.x - from.x, to.y - from.y);
    const climb = (to.z + RULES.neck_height[Number(to.crouched)] - eye) / distance;
    return this.reach(from, eye, Math.atan2(to.y - from.y, to.x - from.x), distance, climb) < distance;
  }

  #height(column, row) {
    const { columns, rows, heightsCm } = this.#plan;
    return column >= 0 && column < columns && row >= 0 && row < rows ? heightsCm[row * columns + column] : WALL;
  }

  /** Higher is lighter. Each run of like cells in a row is one rectangle. */
  #traceFloors() {
    const { columns, rows, heightsCm } = this.#plan;
    const floors = [...new Set(heightsCm)].filter((height) => height !== WALL);
    const lowest = Math.min(...floors);
    const range = Math.max(Math.max(...floors) - lowest, 250);
    const cover = this.#cover;
    const colourAt = (index) => {
      if (heightsCm[index] === WALL) return null;
      const share = Math.round(((heightsCm[index] - lowest) / range) * 16) / 16;
      return shade(cover.has(index) ? COVER : SHADES, share);
    };
    for (let row = 0; row < rows; row++) {
      for (let column = 0, start = 0; column < columns; column++) {
        const index = row * columns + column;
        const same = heightsCm[index] === heightsCm[index + 1] && cover.has(index) === cover.has(index + 1);
        if (same && column + 1 < columns) continue;
        const colour = colourAt(index);
        if (colour && !this.#fills.has(colour)) this.#fills.set(colour, new Path2D());
        this.#fills.get(colour)?.rect(start, row, column + 1 - start, 1);
        start = column + 1;
      }
    }
  }

  /** The cells of each small level patch that stands above its surroundings, with no step up to it. */
  #findCover() {
    const { columns, heightsCm } = this.#plan;
    const [cover, seen] = [new Set(), new Uint8Array(heightsCm.length)];
    heightsCm.forEach((height, first) => {
      if (seen[first] || height === WALL) return;
      const patch = [first];
      let [raised, joined] = [false, false];
      seen[first] = 1;
      for (const index of patch) {
        for (const [east, north] of NEIGHBOURS) {
          const rise = height - this.#height((index % columns) + east, Math.floor(index / columns) + north);
          const next = index + east + north * columns;
          if (rise === 0 && !seen[next]) {
            seen[next] = 1;
            patch.push(next);
          }
          raised ||= rise > 100 * RULES.step_height;
          joined ||= rise > 0 && rise <= 100 * RULES.step_height;
        }
      }
      if (raised && !joined && patch.length * this.cell ** 2 <= MAX_COVER_AREA)
        patch.forEach((each) => cover.add(each));
    });
    return cover;
  }

  /** Borders between unlike cells, with each straight stretch as one line. */
  #traceEdges() {
    const { columns, rows } = this.#plan;
    const kindOf = (one, other) => {
      if (one === other) return null;
      if (one === WALL || other === WALL) return this.#walls;
      return Math.abs(one - other) > 100 * RULES.step_height ? this.#ledges : this.#steps;
    };
    const trace = (lines, length, kindAt, pointAt) => {
      for (let line = 0; line <= lines; line++) {
        for (let along = 0, open = null; along <= length; along++) {
          const kind = kindAt(line, along);
          if (kind === open) continue;
          open?.lineTo(...pointAt(line, along));
          (open = kind)?.moveTo(...pointAt(line, along));
        }
      }
    };
    trace(
      rows,
      columns,
      (row, column) => kindOf(this.#height(column, row - 1), this.#height(column, row)),
      (y, x) => [x, y],
    );
    trace(
      columns,
      rows,
      (column, row) => kindOf(this.#height(column - 1, row), this.#height(column, row)),
      (x, y) => [x, y],
    );
  }
}

/** Of a player, or of the page's head, which has no stance since it is an eye already. */
export const eyeHeight = ({ z, eye, crouched }) => z + (eye ?? RULES.eye_height[Number(crouched)] ?? 0);

/** Whether the ground or a smoke stands between two players. */
export function isCovered(ground, eyes, player, snapshot) {
  const [east, north] = [player.x - eyes.x, player.y - eyes.y];
  const isBetween = ({ x, y }) => {
    const share = clamp(((x - eyes.x) * east + (y - eyes.y) * north) / (east ** 2 + north ** 2), 0, 1);
    return Math.hypot(eyes.x + share * east - x, eyes.y + share * north - y) < RULES.smoke_radius;
  };
  if (smokesIn(snapshot).some(isBetween)) return true;
  return ground ? ground.covers(eyes, player) : beyondSurroundings(eyes, player, snapshot.surroundings);
}

export function drawSites(context, camera, sites) {
  for (const site of sites) {
    const [left, top] = [camera.x(site.min_x), camera.y(site.max_y)];
    const [width, height] = [camera.x(site.max_x) - left, camera.y(site.min_y) - top];
    Object.assign(context, { fillStyle: `${SITE}1f`, strokeStyle: `${SITE}b0`, lineWidth: 1.25 });
    context.fillRect(left, top, width, height);
    context.setLineDash([5, 4]);
    context.strokeRect(left, top, width, height);
    context.setLineDash([]);
    label(context, site.letter, left + width / 2, top + height / 2, SITE, Math.round(clamp(height * 0.4, 12, 44)));
  }
}

/** Where the rays of `surroundings` begin. */
const cellCentre = ({ x, y }, cell) => [x, y].map((at) => (Math.floor(at / cell) + 0.5) * cell);

/** What stands in for `covers` with no floor plan: whether the rays on both sides of a player end short of it. */
export function beyondSurroundings(eyes, player, { cell, ranges }) {
  const [x, y] = cellCentre(eyes, cell);
  const ray = Math.floor((Math.atan2(player.y - y, player.x - x) / (2 * Math.PI)) * ranges.length);
  return Math.hypot(player.x - x, player.y - y) > Math.max(ranges.at(ray), ranges.at(ray + 1));
}

/** The `surroundings` block: where each of its rays ends. With no floor plan it is all that a seat knows of walls. */
export function drawSurroundings(context, camera, eyes, { cell, ranges }, filled) {
  const [x, y] = cellCentre(eyes, cell);
  const ends = ranges.map((range, index) => {
    const yaw = (index / ranges.length) * 2 * Math.PI;
    return [camera.x(x + range * Math.cos(yaw)), camera.y(y + range * Math.sin(yaw))];
  });
  if (filled) {
    context.beginPath();
    for (const end of ends) context.lineTo(...end);
    context.fillStyle = shade(SHADES, 0);
    context.fill();
  }
  context.fillStyle = "#e9eef5a0";
  for (const [left, top] of ends) context.fillRect(left - 1, top - 1, 2, 2);
}
