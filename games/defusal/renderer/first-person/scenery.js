// A floor plan as a place: its buildings, floors and crates, its baked light, and the paint at its sites.

import { clamp } from "fusewire/kit";
import { Mesh, UP, add, cross, hash, linear, scale } from "./geometry.js";
import { MATERIALS, SPRITES } from "./textures.js";

const BORDER = 3; // cells of building round the plan
const BLOCK_METRES = 7; // the side of one building
const EAVES = 3.4; // metres over the highest floor nearby. By the rules a wall has no top, so no jump may see over it.
const LIGHT = { mostTexels: 1536, aMetre: 8, blurMetres: 0.4 };
export const SUN_SLOPE = 1.5; // it stands in the south-west, so that its rays run along the light map's diagonals
const PAINT = [...linear("#c8372d"), 0.92];
const SIDES = [[1, 0], [0, 1], [-1, 0], [0, -1]]; // prettier-ignore

// Colours are muted, since a strong one would hide the team that is nearest to it.
// prettier-ignore
const THEMES = [
  { floor: "#c9bda9", raised: "#d2cabb", plinth: "#b0a493", roof: "#a98873", shutters: "#5f8578",
    walls: [["plaster", "#e6dac4"], ["ashlar", "#d8cab2"], ["plaster", "#d9c0ab"], ["plaster", "#ebe5d9"]] },
  { floor: "#b9b3a8", raised: "#cbc4b6", plinth: "#9c968b", roof: "#85858a", shutters: "#7d5a52",
    walls: [["ashlar", "#d3ccbd"], ["ashlar", "#bfb8a9"], ["plaster", "#e4ddcc"], ["plaster", "#c8cbb9"]] },
  { floor: "#bfb4a5", raised: "#c9c3b8", plinth: "#9d958c", roof: "#9b7f72", shutters: "#64795f",
    walls: [["brick", "#c3a08d"], ["plaster", "#e2d9c8"], ["brick", "#d0bfa8"], ["plaster", "#cdc6bb"]] },
];
const [WOOD, TRIM] = [linear("#b39d7d"), linear("#e9e3d6")];

export class Scenery {
  mesh = new Mesh();
  #ground;
  #theme;
  #buildings = new Map();
  #columns; // each is {top, kind, building}, with the border included
  #width;
  #paint = null;

  constructor(ground) {
    this.#ground = ground;
    this.#theme = THEMES[(ground.columns + 2 * ground.rows) % THEMES.length];
    this.#width = ground.columns + 2 * BORDER;
    this.#columns = Array.from({ length: this.#width * (ground.rows + 2 * BORDER) }, (_, at) =>
      this.#survey((at % this.#width) - BORDER, Math.floor(at / this.#width) - BORDER),
    );
    this.#buildTops();
    for (const side of SIDES) this.#buildSides(side);
    this.light = this.#bakeLight();
  }

  /** The height of whatever is drawn at a place. */
  topAt(x, y) {
    const { cell } = this.#ground;
    return this.#column(Math.floor(x / cell), Math.floor(y / cell))?.top ?? -Infinity;
  }

  isSunlit([x, y, z]) {
    for (let far = 0.25; far < 5; far += 0.25)
      if (this.topAt(x - far, y - far) > z + far * Math.SQRT2 * SUN_SLOPE) return false;
    return true;
  }

  /** The normal of the drawn surface that a point lies on, or null if it is in the air. */
  normalAt([x, y, z]) {
    const near = 0.03; // an impact's place is rounded to a centimetre
    const isSolid = ([east, north, up], way) => this.topAt(x + east * way, y + north * way) > z + up * way;
    return [UP, ...SIDES.map((side) => [...side, 0])].find((out) => isSolid(out, -near) && !isSolid(out, near)) ?? null;
  }

  /** Sprites for each site: a dashed line round it, and its letter on the floor and on the walls that face it. */
  paintFor(sites) {
    return (this.#paint ??= sites.flatMap((site) => [...this.#dashes(site), ...this.#letters(site)]));
  }

  #column(column, row) {
    const inside = column >= -BORDER && column < this.#width - BORDER;
    return inside ? this.#columns[(row + BORDER) * this.#width + column + BORDER] : undefined;
  }

  #survey(column, row) {
    const top = this.#ground.floor(column, row);
    if (top !== null) return { top, kind: this.#ground.isCover(column, row) ? "cover" : "floor" };
    const size = BLOCK_METRES / this.#ground.cell;
    const [east, north] = [Math.floor(column / size), Math.floor(row / size)];
    const key = `${east} ${north}`;
    if (!this.#buildings.has(key)) this.#buildings.set(key, this.#design(east, north, size));
    return this.#buildings.get(key);
  }

  #design(east, north, size) {
    let [foot, highest] = [Infinity, this.#ground.lowest];
    for (let row = (north - 1) * size; row < (north + 2) * size; row++) {
      for (let column = (east - 1) * size; column < (east + 2) * size; column++) {
        const floor = this.#ground.floor(column, row);
        if (floor !== null) [foot, highest] = [Math.min(foot, floor), Math.max(highest, floor)];
      }
    }
    const [material, colour] = this.#theme.walls[Math.floor(hash(east, north, 1) * this.#theme.walls.length)];
    const top = Math.max(highest + EAVES, Math.min(foot, highest) + 4.6) + 0.7 * Math.floor(3 * hash(east, north) ** 2);
    return { top, kind: "wall", foot, material: MATERIALS[material], colour: linear(colour) };
  }

  /** Calls back with each stretch of a line over which `isSame` holds. */
  #stretches(cells, isSame, each) {
    for (let start = -BORDER, end = start + 1; start < cells + BORDER; end++) {
      if (end < cells + BORDER && isSame(start, end)) continue;
      each(start, end);
      start = end;
    }
  }

  #buildTops() {
    const { cell, columns, rows, lowest } = this.#ground;
    const { floor, raised, roof } = this.#theme;
    for (let row = -BORDER; row < rows + BORDER; row++) {
      const at = (column) => this.#column(column, row);
      const isSame = (one, other) => at(one).top === at(other).top && at(one).kind === at(other).kind;
      this.#stretches(columns, isSame, (start, end) => {
        const { top, kind } = at(start);
        const ground = top === lowest ? [MATERIALS.paving, linear(floor)] : [MATERIALS.slabs, linear(raised)];
        const [material, colour] =
          { wall: [MATERIALS.tiles, linear(roof)], cover: [MATERIALS.crate, WOOD] }[kind] ?? ground;
        const corners = [
          [start, row],
          [end, row],
          [end, row + 1],
          [start, row + 1],
        ].map(([x, y]) => [x * cell, y * cell, top]);
        const metres = material.metres ?? 1;
        this.mesh.quad(
          corners,
          colour,
          corners.map(([x, y]) => [x / metres, y / metres, material.layer]),
        );
      });
    }
  }

  /** Builds every upright face that looks one way. */
  #buildSides([east, north]) {
    const { cell, columns, rows, lowest } = this.#ground;
    const out = [east, north, 0];
    for (let line = -BORDER; line < (east ? columns : rows) + BORDER; line++) {
      const at = (along) => (east ? this.#column(line, along) : this.#column(along, line));
      const before = (along) => (east ? this.#column(line + east, along) : this.#column(along, line + north));
      const foot = (along) => before(along)?.top ?? lowest - 1;
      const isAlike = (one, other) =>
        one === other || (one.kind !== "wall" && one.kind === other.kind && one.top === other.top);
      const isSame = (one, other) => isAlike(at(one), at(other)) && foot(one) === foot(other);
      this.#stretches(east ? rows : columns, isSame, (start, end) => {
        if (at(start).top <= foot(start)) return;
        const [plane, first] = [(line + (east + north > 0)) * cell, (east - north > 0 ? start : end) * cell];
        const face = { out, corner: east ? [plane, first, 0] : [first, plane, 0], width: (end - start) * cell };
        this.#dress(face, foot(start), at(start));
      });
    }
  }

  /** Nothing that a shot could be aimed at stands out from the plane that the rules know. */
  #dress(face, foot, column) {
    const { top, kind } = column;
    const whole = [0, face.width];
    if (kind === "cover") return this.#panel(face, whole, [foot, top], MATERIALS.crate, WOOD);
    if (kind === "floor") return this.#panel(face, whole, [foot, top], MATERIALS.ashlar, linear(this.#theme.plinth));
    const plinth = clamp(column.foot + 0.75, foot, top);
    if (plinth > foot) this.#panel(face, whole, [foot, plinth], MATERIALS.ashlar, linear(this.#theme.plinth));
    this.#panel(face, whole, [plinth, top], column.material, column.colour);
    this.#ledge(face, [-0.1, face.width + 0.1], [top - 0.26, top + 0.02], 0.1);
    const [sill, windows] = [Math.max(top - 2.15, column.foot + 3.1), Math.floor(face.width / 2.8)];
    for (let at = 0; at < windows && sill > foot + 1 && sill + 1.6 < top; at++) {
      const middle = ((at + 0.5) * face.width) / windows;
      this.#panel(face, [middle - 0.53, middle + 0.53], [sill, sill + 1.3], MATERIALS.plaster, TRIM, 0.008);
      this.#panel(
        face,
        [middle - 0.44, middle + 0.44],
        [sill, sill + 1.2],
        MATERIALS.shutters,
        linear(this.#theme.shutters),
        0.016,
      );
      this.#ledge(face, [middle - 0.6, middle + 0.6], [sill - 0.09, sill], 0.06);
    }
  }

  #spot({ out, corner }, along, z, proud) {
    return add(add([corner[0], corner[1], z], cross(UP, out), along), out, proud);
  }

  /** A material with no size of its own is fitted to the panel, in repeats of about a metre. */
  #panel(face, [from, to], [bottom, top], { layer, metres }, colour, proud = 0) {
    const outline = [[from, bottom], [to, bottom], [to, top], [from, top]]; // prettier-ignore
    const corners = outline.map(([along, z]) => this.#spot(face, along, z, proud));
    const share = (at, low, high) => ((at - low) / (high - low)) * Math.max(Math.round(high - low), 1);
    const surfaces = outline.map(([along, z], at) =>
      metres
        ? [(corners[at][0] + corners[at][1]) / metres, -z / metres, layer]
        : [share(along, from, to), -share(z, bottom, top), layer],
    );
    this.mesh.quad(corners, colour, surfaces);
  }

  #ledge(face, [from, to], [bottom, top], proud) {
    const surface = [[0.5, 0.02, MATERIALS.plaster.layer]];
    const quad = (...corners) =>
      this.mesh.quad(
        corners.map((corner) => this.#spot(face, ...corner)),
        TRIM,
        surface,
      );
    quad([from, bottom, proud], [to, bottom, proud], [to, top, proud], [from, top, proud]);
    quad([from, bottom, 0], [to, bottom, 0], [to, bottom, proud], [from, bottom, proud]);
    quad([from, top, proud], [to, top, proud], [to, top, 0], [from, top, 0]);
  }

  /**
   * Two heights over each spot of the map. Below the first is shadow. The second is the ground, blurred, and the
   * further a point lies below it, the less sky it sees. So one look-up lights a wall, a floor or a body.
   */
  #bakeLight() {
    const { cell, rows } = this.#ground;
    const cells = [this.#width, rows + 2 * BORDER];
    const aCell = clamp(Math.floor(LIGHT.mostTexels / Math.max(...cells)), 2, LIGHT.aMetre * cell);
    const [width, height, texel] = [cells[0] * aCell, cells[1] * aCell, cell / aCell];
    const tops = new Float32Array(width * height);
    const shadows = new Float32Array(tops.length);
    const drop = texel * Math.SQRT2 * SUN_SLOPE;
    for (let y = 0, at = 0; y < height; y++) {
      for (let x = 0; x < width; x++, at++) {
        tops[at] = this.#columns[Math.floor(y / aCell) * this.#width + Math.floor(x / aCell)].top;
        const sunward = at - width - 1;
        shadows[at] = x && y ? Math.max(tops[sunward], shadows[sunward]) - drop : this.#ground.lowest - 2;
      }
    }
    const reach = Math.max(Math.round(LIGHT.blurMetres / texel), 1);
    let blurred = tops;
    for (const stride of [1, width, 1, width]) blurred = blur(blurred, stride, reach);
    const texels = new Float32Array(2 * tops.length);
    for (let at = 0; at < tops.length; at++) {
      // A mean across the sun's rays takes the steps out of a shadow's edge.
      const beside =
        (shadows[at + 1] ?? 0) + (shadows[at - 1] ?? 0) + (shadows[at + width] ?? 0) + (shadows[at - width] ?? 0);
      texels[2 * at] = shadows[at] / 2 + beside / 8;
      texels[2 * at + 1] = blurred[at];
    }
    return { width, height, texels, texel, corner: -BORDER * cell };
  }

  *#dashes({ min_x, min_y, max_x, max_y }) {
    const dash = (x, y, u, v) => ({ at: [x, y, this.topAt(x, y)], u, v, colour: PAINT, sprite: SPRITES.stripe });
    for (let x = min_x + 0.25; x < max_x; x += 0.5) {
      for (const y of [min_y + 0.08, max_y - 0.08]) yield dash(x, y, [0.16, 0, 0], [0, 0.06, 0]);
    }
    for (let y = min_y + 0.25; y < max_y; y += 0.5) {
      for (const x of [min_x + 0.08, max_x - 0.08]) yield dash(x, y, [0.06, 0, 0], [0, 0.16, 0]);
    }
  }

  *#letters({ letter, min_x, min_y, min_z, max_x, max_y }) {
    const middle = [(min_x + max_x) / 2, (min_y + max_y) / 2, min_z];
    const spots = [];
    for (let x = min_x + 0.5; x < max_x; x += 0.5) for (let y = min_y + 0.5; y < max_y; y += 0.5) spots.push([x, y]);
    const away = ([x, y]) => Math.hypot(x - middle[0], y - middle[1]);
    spots.sort((one, other) => away(one) - away(other));
    for (const out of [UP, ...SIDES.map((side) => [...side, 0])]) {
      const [u, v] =
        out === UP
          ? [
              [1.3, 0, 0],
              [0, 1.3, 0],
            ]
          : [scale(cross(UP, out), 1.05), scale(UP, 1.05)];
      const landing = ([x, y]) => {
        if (out === UP) return [x, y, this.topAt(x, y)];
        const reach = this.#ground.reach({ x, y }, min_z + 2.5, Math.atan2(-out[1], -out[0]), 16);
        return add([x, y, min_z + 2], out, -reach);
      };
      const isFlat = (at) =>
        [-0.7, 0, 0.7].every((right) => [-0.7, 0.7].every((up) => this.#faces(add(add(at, u, right), v, up), out)));
      const spot = spots.find((each) => isFlat(landing(each)));
      if (spot) yield { at: add(landing(spot), out, 0.02), u, v, colour: PAINT, sprite: SPRITES[letter] };
    }
  }

  #faces(point, out) {
    return this.normalAt(point)?.every((part, axis) => part === out[axis]);
  }
}

/** A running mean along rows or columns. It wraps at the edges, which are all roof. */
function blur(values, stride, reach) {
  const [count, means] = [values.length, new Float32Array(values.length)];
  for (let at = 0; at < count; at++) {
    let sum = 0;
    for (let step = -reach; step <= reach; step++) sum += values[(at + step * stride + count) % count];
    means[at] = sum / (2 * reach + 1);
  }
  return means;
}
