// Served in place of defusal's renderer. It runs the real one, and keeps what each first-person frame drew.

import real from "./defusal.js?real";
import * as geometry from "./first-person/geometry.js";
import { buildModels } from "./first-person/models.js";
import { painterFor } from "./first-person/painter.js";
import { SPRITES } from "./first-person/textures.js";
import { groundOf } from "./ground.js";
import { RULES } from "./rules.js";

const { add, dot, length, minus, placeOf, pointIn } = geometry;
const WEAPONS = ["knife", "pistol", "rifle"];

function watch(painter) {
  painter.draw = (scene) => {
    probe.scene = scene;
    if (!probe.blindfolded) Object.getPrototypeOf(painter).draw.call(painter, scene);
  };
}

const probe = (window.probe = {
  frames: 0,

  /** Draws the last frame again, with its snapshot changed, and returns its pixels, bottom row first. */
  pixels(change = (snapshot) => snapshot) {
    const { gl, snapshot } = probe.view;
    probe.renderer.firstPerson({ ...probe.view, snapshot: change(snapshot) });
    const pixels = new Uint8Array(4 * gl.drawingBufferWidth * gl.drawingBufferHeight);
    gl.readPixels(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    return pixels;
  },

  /** Where a point is in the picture, as shares of its width and height from the bottom left. */
  project(point) {
    const { frame, halfWidth, halfHeight } = probe.scene.lens;
    const [depth, left, up] = frame.slice(0, 3).map((axis) => dot(minus(point, frame[3]), axis));
    return [(1 - left / depth / halfWidth) / 2, (1 + up / depth / halfHeight) / 2];
  },

  colourAt(point) {
    const { drawingBufferWidth: width, drawingBufferHeight: height } = probe.view.gl;
    const [x, y] = probe.project(point);
    const at = 4 * (Math.floor(y * height) * width + Math.floor(x * width));
    return [...probe.pixels().slice(at, at + 3)];
  },

  /** How many pixels the flat layer has painted, in a row through a point and near it. */
  paintedBeside(point) {
    const { context } = probe.host;
    const [[x, y], { width, height }] = [probe.project(point), context.canvas];
    const { data } = context.getImageData(x * width - 30, (1 - y) * height, 60, 1);
    return data.filter((level, at) => at % 4 === 3 && level > 0).length;
  },

  weapons: (layer) => probe.scene[layer].models.map(({ model }) => model).filter((model) => WEAPONS.includes(model)),
  bodies: () => probe.scene.world.models.filter(({ model }) => model === "torso").map(({ frame }) => frame[3]),
  marks: () => probe.scene.world.sprites.filter(({ sprite }) => sprite === SPRITES.hole).map(({ at }) => at),
  flashes: (layer) => probe.scene[layer].sprites.filter(({ sprite }) => sprite === SPRITES.flash).length,
  tracerEnds: () =>
    probe.scene.world.sprites
      .filter(({ sprite, glows }) => glows && sprite === SPRITES.stripe)
      .map(({ at, u }) => add(at, u)),

  /** Gives a new renderer one player of each snapshot, `seconds` apart, and measures the parts that it draws. */
  follow(snapshots, seat, seconds, measure) {
    const renderer = real.create(probe.host);
    probe.blindfolded = true;
    return snapshots.map(JSON.parse).flatMap((snapshot, at) => {
      const players = snapshot.players.filter((player) => player.seat === seat);
      renderer.firstPerson({ ...probe.view, snapshot: { ...snapshot, players }, time: at * seconds });
      const parts = probe.scene.world.models.filter(({ model }) => ![...WEAPONS, "bomb", "grenade"].includes(model));
      return players.map((player) => probe[measure](player, parts));
    });
  },

  feet: (player, parts) =>
    parts.filter(({ model }) => model === "boot").map(({ frame }) => minus(frame[3], placeOf(player))),

  /** The furthest that a vertex lies outside the hitboxes, and that the head and torso fall short of them from any side. */
  misfit(player, parts) {
    const [hip, neck, top] = ["hip", "neck", "body"].map((name) => RULES[`${name}_height`][Number(player.crouched)]);
    const cylinders = {
      legs: [RULES.body_radius, 0, hip],
      torso: [RULES.body_radius, hip, neck],
      head: [RULES.head_radius, neck, top],
    };
    probe.models ??= Object.fromEntries(Object.entries(buildModels()).map(([name, mesh]) => [name, cornersOf(mesh)]));
    const points = parts.flatMap(({ model, frame }) =>
      probe.models[model].map((corner) => minus(pointIn(frame, corner), placeOf(player))),
    );
    const outside = ([x, y, z], [radius, low, high]) =>
      length([Math.max(length([x, y, 0]) - radius, 0), Math.max(low - z, z - high, 0), 0]);
    const proud = Math.max(
      ...points.map((point) => Math.min(...Object.values(cylinders).map((each) => outside(point, each)))),
    );
    const short = ([radius, low, high]) => {
      const within = points.filter(([, , z]) => z > low + 0.03 && z < high - 0.03);
      const sides = Array.from({ length: 12 }, (_, side) => geometry.frameAt(null, 30 * side)[0]);
      return Math.max(...sides.map((side) => radius - Math.max(...within.map((point) => dot(point, side)))));
    };
    return { proud, ...Object.fromEntries(Object.entries(cylinders).map(([name, each]) => [name, short(each)])) };
  },

  /**
   * How much each team stands out: the mean CIE76 difference between a body's pixels and the scenery that they cover,
   * with a body of each team on the same seeded spots, seen from 4 to 20 m.
   */
  contrast(places) {
    const [ground, { head }, sums] = [groundOf(probe.host.setup.floorPlan), probe.host, [0, 0]];
    for (let draw = 0, found = 0; found < places; draw++) {
      const [x, y, yaw, far] = [ground.box.east, ground.box.north, 360, 16].map(
        (most, at) => most * geometry.hash(draw, at),
      );
      const floorAt = ([east, north]) => ground.floor(Math.floor(east / ground.cell), Math.floor(north / ground.cell));
      const there = add([x, y, 0], geometry.frameAt(null, yaw)[0], 4 + far);
      if (floorAt([x, y]) === null || floorAt(there) === null) continue;
      const body = { ...probe.view.snapshot.players[0], x: there[0], y: there[1], z: floorAt(there), yaw: 97 * draw };
      if (ground.covers(head.place(x, y, floorAt([x, y]) + RULES.eye_height[0]).face(yaw, 0), body)) continue;
      const [empty, ...teams] = [[], [{ ...body, team: 0 }], [{ ...body, team: 1 }]].map((players) =>
        probe.pixels((snapshot) => ({ ...snapshot, players })),
      );
      const covered = [];
      for (let at = 0; at < empty.length; at += 4) if (teams[0][at] !== teams[1][at]) covered.push(at);
      if (!covered.length) continue;
      teams.forEach((pixels, team) => {
        for (const at of covered)
          sums[team] += length(minus(lab(pixels, at), lab(empty, at))) / covered.length / places;
      });
      found++;
    }
    return sums;
  },
});

function cornersOf({ vertices }) {
  const corners = new Map();
  for (let at = 0; at < vertices.length; at += geometry.Mesh.FLOATS)
    corners.set(`${vertices.slice(at, at + 3)}`, vertices.slice(at, at + 3));
  return [...corners.values()];
}

function lab(pixels, at) {
  const light = [0, 1, 2]
    .map((part) => pixels[at + part] / 255)
    .map((v) => (v > 0.04045 ? ((v + 0.055) / 1.055) ** 2.4 : v / 12.92));
  const toWhite = [[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0177, 0.1095, 0.8728]]; // prettier-ignore
  const [x, y, z] = toWhite
    .map((row) => dot(row, light))
    .map((v) => (v > 0.008856 ? Math.cbrt(v) : 7.787 * v + 4 / 29));
  return [116 * y - 16, 500 * (x - y), 200 * (y - z)];
}

export default {
  ...real,
  create(host) {
    const renderer = real.create(host);
    const firstPerson = (view) => {
      Object.assign(probe, { host, renderer, view, frames: probe.frames + 1 });
      watch(painterFor(view.gl, groundOf(host.setup.floorPlan)));
      renderer.firstPerson(view);
    };
    return { ...renderer, firstPerson };
  },
};
