// What shots and explosions leave in the world: tracers, dust, sparks, flashes and bullet marks.

import { UP, add, cross, hash, length, linear, minus, scale, unit } from "./geometry.js";
import { SPRITES } from "./textures.js";

const MOST_MARKS = 192;
const MARK = { radius: 0.045, colour: [0.012, 0.011, 0.01, 0.92] };
const SECONDS = { tracer: 0.13, impact: 0.5, death: 0.7, flash: 0.35, blast: 1.8 };
const [FIRE, DUST, BLOOD] = ["#ffcf7a", "#d9d0c0", "#d8352a"].map(linear);

/** A sprite that faces the camera, turned by an angle in radians. */
export function billboard([, left, up], at, radius, sprite, colour, { glows = false, turn = 0 } = {}) {
  const [along, across] = [radius * Math.cos(turn), radius * Math.sin(turn)];
  return { at, u: add(scale(left, -along), up, across), v: add(scale(up, along), left, across), sprite, colour, glows };
}

export function muzzleFlash(camera, at, radius, time) {
  return billboard(camera, at, radius, SPRITES.flash, [...FIRE, 1], {
    glows: true,
    turn: 6 * hash(Math.floor(time * 30)),
  });
}

export class Particles {
  #running = []; // each is {kind, time, to}, and perhaps `shooter`, `from`, `hit` or `tint`
  #marks = [];
  #round = null;

  /** `from` may be left out for a seat, which is told who fired and not from where. */
  shot({ shooter, from, to, hit }, time, round) {
    this.#keepRound(round);
    if (shooter !== null) this.start("tracer", to, time, { shooter, from });
    this.start("impact", to, time, { hit });
    if (!hit && this.#marks.push({ at: to }) > MOST_MARKS) this.#marks.shift();
  }

  start(kind, to, time, more) {
    this.#forget(time);
    this.#running.push({ kind, to, time, ...more });
  }

  /** Adds this frame's sprites to a list. `muzzles` has the place of each drawn weapon, by seat. */
  draw(sprites, { camera, scenery, muzzles, time, round }) {
    this.#keepRound(round);
    this.#forget(time);
    for (const mark of this.#marks)
      if ((mark.sprites ??= markOn(scenery, mark.at)).length) sprites.push(mark.sprites[0]);
    for (const each of this.#running) {
      const age = Math.max(time - each.time, 0) / SECONDS[each.kind];
      if (each.kind === "tracer") each.start ??= muzzles.get(each.shooter) ?? each.from;
      sprites.push(...LOOKS[each.kind](each, age, camera, scenery));
    }
  }

  /** The explosion that lights the scene most, if any. */
  lamp(time) {
    const burst = this.#running.findLast(({ kind }) => kind === "flash" || kind === "blast");
    return (
      burst && {
        at: burst.to,
        power: (burst.kind === "blast" ? 400 : 60) * (1 - (time - burst.time) / SECONDS[burst.kind]) ** 2,
      }
    );
  }

  #forget(time) {
    this.#running = this.#running.filter((each) => time - each.time < SECONDS[each.kind]);
  }

  #keepRound(round) {
    if (round !== this.#round) [this.#round, this.#marks] = [round, []];
  }
}

/** Returns no sprite for a shot that ended above the buildings. */
function markOn(scenery, at) {
  const out = scenery.normalAt(at);
  if (!out) return [];
  const [turn, side] = [6 * hash(...at), out[2] ? [1, 0, 0] : UP];
  const u = scale(add(scale(side, Math.cos(turn)), cross(out, side), Math.sin(turn)), MARK.radius);
  return [{ at: add(at, out, 0.014), u, v: cross(out, u), sprite: SPRITES.hole, colour: MARK.colour }];
}

const scattered = (to, index) => [0, 1, 2].map((axis) => 2 * hash(to[0] + to[1], index, axis) - 1);
const several = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Each gives the sprites of one kind of effect, at an age from 0 to 1. */
const LOOKS = {
  tracer({ start, to }, age, [, , , eye]) {
    if (!start) return [];
    const u = scale(minus(to, start), (1 - age ** 2) / 2); // its tail runs to its head, which is where the shot landed
    const at = minus(to, u);
    const width = 0.003 + 0.0009 * Math.min(length(minus(minus(at, u), eye)), length(minus(to, eye)));
    const v = scale(unit(cross(u, minus(at, eye))), width);
    return [{ at, u, v, sprite: SPRITES.stripe, colour: [...FIRE, 0.9 - 0.5 * age], glows: true }];
  },

  impact({ to, hit }, age, camera, scenery) {
    const out = hit ? unit(minus(camera[3], to)) : scenery.normalAt(to);
    if (!out) return [];
    const thrown = (index, far) =>
      add(add(to, add(out, scattered(to, index), 0.8), far * age), UP, -0.35 * far * age ** 2);
    const colour = [...(hit ? BLOOD : DUST), 0.7 * (1 - age) ** 2];
    return [
      billboard(camera, add(to, out, 0.06 + 0.16 * age), 0.07 + 0.22 * Math.sqrt(age), SPRITES.puff, colour, {
        turn: to[0],
      }),
      ...several(age < 0.5 ? 4 : 0, (index) =>
        billboard(camera, thrown(index, 1.1), 0.022, SPRITES.glow, [...(hit ? BLOOD : FIRE), 1 - 2 * age], {
          glows: true,
        }),
      ),
    ];
  },

  death: ({ to, tint }, age, camera) =>
    several(10, (index) => {
      const at = add(add(to, scattered(to, index), 0.1 + 0.35 * age), UP, (0.2 + 0.15 * index) * (1 - age ** 2));
      return billboard(camera, at, 0.2 + 0.15 * age, SPRITES.puff, [...tint, 0.6 * (1 - age) ** 2], { turn: index });
    }),

  flash: ({ to }, age, camera) => [
    billboard(camera, to, 1 + 3 * age, SPRITES.flash, [1, 1, 1, 1 - age], { glows: true }),
  ],

  blast: ({ to }, age, camera) =>
    several(16, (index) => {
      const at = add(add(to, scattered(to, index), 6 * Math.sqrt(age)), UP, 1 + 5 * age);
      const [glows, radius] = [index > 6, 2 + 4 * age];
      const colour = glows ? [1, 0.42 * (1 - age), 0.06, (1 - age) ** 2] : [0.05, 0.05, 0.05, 1 - age];
      return billboard(camera, at, radius, SPRITES.puff, colour, { glows, turn: index });
    }),
};
