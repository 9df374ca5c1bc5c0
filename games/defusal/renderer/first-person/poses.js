// Where each part of a body is, and the weapon in the viewer's own hands.

import { clamp, lerp } from "fusewire/kit";
import { RULES } from "../rules.js";
import { add, frameAt, linear, placeOf, pointIn, spanning, stretched, within } from "./geometry.js";
import { WEAPONS } from "./models.js";

// The teams' hues, deepened until they stand out equally against the scenery.
export const TINTS = [linear("#fb972e"), linear("#3ba2f7")];
const STEP = { reach: 0.085, lift: 0.11 }; // metres. A foot must stay within the legs' hitbox.
const SETTLE_METRES = 0.35; // of travel for a stride to reach its full length
const HOLD = { rifle: [0.48, -0.2, -0.19], pistol: [0.52, -0.16, -0.15], knife: [0.5, -0.22, -0.16] };
const HOLD_HALF_HEIGHT = 0.5; // the hands look as they would through this lens, whatever the field of view

/** Follows the ground that each player covers, so that legs keep pace with it at any speed, and stop when it does. */
export class Gaits {
  #bySeat = new Map();

  /** Returns {turn, swing, east, north}: the angle of the stride, its size from 0 to 1, and the way of travel. */
  follow({ seat, x, y }, time) {
    const gait = this.#bySeat.get(seat) ?? { x, y, time, turn: 0, swing: 0, east: 1, north: 0 };
    const gone = Math.hypot(x - gait.x, y - gait.y);
    if (gone > 0 && gone < RULES.stride) {
      gait.turn += (2 * Math.PI * gone) / RULES.stride;
      gait.swing = Math.min(gait.swing + gone / SETTLE_METRES, 1);
      [gait.east, gait.north] = [(x - gait.x) / gone, (y - gait.y) / gone];
    } else gait.swing *= Math.exp(-12 * Math.abs(time - gait.time));
    this.#bySeat.set(seat, Object.assign(gait, { x, y, time }));
    return gait;
  }
}

const isUsing = ({ activity }) => activity === "planting" || activity === "defusing";

/** Returns a player's parts as {model, frame, tint}, with the weapon last. The stance changes when the hitboxes do. */
export function poseBody(player, gait) {
  const stance = Number(player.crouched);
  const [hip, neck, top] = [RULES.hip_height[stance], RULES.neck_height[stance], RULES.body_height[stance]];
  const [radius, root, parts] = [RULES.body_radius, frameAt(placeOf(player), player.yaw), []];
  const put = (model, frame) => parts.push({ model, frame: within(root, frame), tint: TINTS[player.team] });
  const ball = (model, at, size) => put(model, stretched(frameAt(at), size, size, size));
  put("torso", stretched(frameAt([0, 0, hip]), radius, radius, neck - hip));
  put("head", stretched(frameAt([0, 0, neck]), RULES.head_radius, RULES.head_radius, top - neck));

  const [ahead, aside] = [root[0], root[1]].map(([east, north]) => gait.east * east + gait.north * north);
  const grip = [0.185, -0.035, neck - (isUsing(player) ? 0.4 : 0.17)];
  for (const side of [1, -1]) {
    const along = side * gait.swing * STEP.reach * Math.sin(gait.turn);
    const stepping = gait.swing * Math.max(side * Math.cos(gait.turn), 0);
    const lift = STEP.lift * (player.airborne ? 0.6 + 0.3 * side : stepping) * (hip / RULES.hip_height[0]);
    const foot = [along * ahead - 0.005, side * 0.08 + 0.4 * along * aside, lift];
    const knee = [
      clamp(0.02 + 0.07 * stance + 0.6 * along * ahead + 0.6 * lift, -0.08, 0.095),
      side * 0.1,
      hip * 0.55 + lift * 0.6,
    ];
    put("boot", frameAt(foot));
    put("limb", spanning(add(foot, [-0.015, 0, 0.12]), knee, 0.105, 0.092));
    put("limb", spanning(knee, [-0.01, side * 0.085, hip], 0.145, 0.115));
    ball("pad", add(knee, [0.05, 0, 0]), 0.07);

    const [shoulder, elbow] = [[0, side * 0.165, neck - 0.085], [0.075, side * 0.172, neck - 0.33]]; // prettier-ignore
    const hand = add(grip, [0.005, side > 0 ? 0.065 : 0, -0.045]);
    ball("shoulder", shoulder, 0.083);
    put("limb", spanning(elbow, shoulder, 0.06));
    put("sleeve", spanning(hand, elbow, 0.052));
    put("glove", frameAt(hand));
  }
  const lowered = isUsing(player) || player.activity === "reloading" || player.activity === "drawing";
  put(player.weapon, frameAt(grip, lowered ? 35 : 0, lowered ? -30 : clamp(player.pitch ?? 0, -70, 70)));
  return parts;
}

/** Returns the viewer's own arms and weapon, with the weapon last. `kick` falls from 1 to 0 after a shot. */
export function poseHands(lens, player, gait, kick) {
  const eyes = stretched(lens.frame, 1, lens.halfHeight / HOLD_HALF_HEIGHT, lens.halfHeight / HOLD_HALF_HEIGHT);
  const { weapon, activity, ready_in: left = 0 } = player;
  const reloading =
    activity === "reloading" ? Math.min(3 * Math.sin((Math.PI * left) / RULES.weapons[weapon].reload_time), 1) : 0;
  const lowered = isUsing(player) ? 0.8 : activity === "drawing" ? Math.min(left / RULES.draw_time, 1) ** 2 : 0;
  const bob = player.airborne ? 0 : gait.swing;
  const stab = weapon === "knife" ? Math.sin(Math.PI * kick) : 0;
  const shift = [
    0.2 * stab - (weapon === "knife" ? 0 : 0.03 * kick),
    0.006 * bob * Math.sin(gait.turn) + 0.1 * stab,
    0.004 * bob * Math.cos(2 * gait.turn) - 0.16 * lowered - 0.03 * reloading,
  ];
  const pitch =
    { rifle: 2.5 * kick, pistol: 11 * kick, knife: lerp(32, 0, stab) }[weapon] + 16 * reloading - 30 * lowered;
  const hold = frameAt(
    add(HOLD[weapon], shift),
    (weapon === "knife" ? 22 : 2) + 22 * reloading,
    pitch,
    -25 * reloading,
  );
  const parts = [];
  const put = (model, frame) => parts.push({ model, frame: within(eyes, frame), tint: TINTS[player.team] });
  const arm = (at, elbow) => {
    put("glove", within(hold, frameAt(at)));
    put("sleeve", spanning(pointIn(hold, add(at, [-0.04, 0, -0.02])), elbow, 0.038));
  };
  arm([-0.018, 0, weapon === "knife" ? -0.03 : -0.055], [0.2, -0.3, -0.34]);
  const { support } = WEAPONS[weapon];
  if (support) arm(add(support, [-0.1, 0.02, -0.12], reloading), [0.36, -0.02, -0.38]);
  put(weapon, hold);
  return parts;
}

/** Where the weapon that ends a list of parts fires from. */
export const muzzleOf = (parts) => pointIn(parts.at(-1).frame, WEAPONS[parts.at(-1).model].muzzle);
