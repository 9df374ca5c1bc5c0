// Keyboard and mouse as a command.

import { clamp, turnBetween } from "fusewire/kit";
import { eyeHeight } from "./ground.js";
import { RULES, degrees } from "./rules.js";

export const SHOP = [
  { key: "B", item: "rifle", text: "Rifle", owned: ({ me }) => me.has_rifle },
  { key: "V", item: "armour", text: "Armour", owned: ({ me }) => me.armour === RULES.full_armour },
  { key: "K", item: "kit", text: "Defuse kit", owned: ({ me }) => me.has_kit, defendersOnly: true },
  { key: "N", item: "smoke", text: "Smoke", owned: ({ status }) => status?.has_smoke },
  { key: "M", item: "flash", text: "Flash", owned: ({ status }) => status?.has_flash },
];
export const THROWS = { KeyQ: "smoke", KeyF: "flash" };
const WEAPONS = { Digit1: "rifle", Digit2: "pistol", Digit3: "knife" };
const TARGET_DEGREES = 12; // an enemy this near the line of aim sets its height
const SPARE_DEGREES = 8; // of view below the ground that is pointed at

export function command({ held, pressed, stick, pointer, look }, snapshot) {
  const chosen = (keys) => keys[Object.keys(keys).find((code) => pressed(code))];
  const thrown = chosen(THROWS);
  return {
    move_x: stick.x,
    move_y: stick.y,
    ...(look ?? (pointer && aimFromAbove(pointer, snapshot, thrown))),
    fire: held("Mouse0"),
    use: held("KeyE"),
    walk: held("ShiftLeft", "ShiftRight"),
    crouch: held("KeyC"),
    jump: pressed("Space"),
    reload: pressed("KeyR"),
    drop: pressed("KeyG"),
    weapon: chosen(WEAPONS),
    throw: thrown,
    ...Object.fromEntries(SHOP.map(({ key, item }) => [`buy_${item}`, pressed(`Key${key}`)])),
  };
}

/**
 * A map has no up and down, so the pitch is found for the person: the chest of whoever they point at, or else low
 * enough to keep the ground under the pointer in view.
 */
function aimFromAbove(pointer, { me, bodies }, thrown) {
  const yaw = degrees(pointer.y - me.y, pointer.x - me.x);
  const distanceTo = ({ x, y }) => Math.hypot(x - me.x, y - me.y);
  if (thrown) return { yaw, pitch: throwPitch(distanceTo(pointer), me.eye) };
  const offLine = (body) => Math.abs(turnBetween(yaw, degrees(body.y - me.y, body.x - me.x)));
  const [target] = bodies
    .filter((body) => body.team !== me.team && offLine(body) < TARGET_DEGREES)
    .sort((one, other) => offLine(one) - offLine(other));
  if (!target) {
    return { yaw, pitch: Math.min(degrees(-me.eye, distanceTo(pointer)) + RULES.half_view_height - SPARE_DEGREES, 0) };
  }
  const stance = Number(target.crouched);
  const chest = target.z + (RULES.hip_height[stance] + 3 * RULES.neck_height[stance]) / 4;
  return { yaw, pitch: clamp(degrees(chest - eyeHeight(me), distanceTo(target)) - me.recoil_pitch, -90, 90) };
}

/** The flatter of the two arcs that first land this far away and this far below, or the longest throw. */
function throwPitch(distance, drop) {
  const [square, gravity] = [RULES.throw_speed ** 2, RULES.grenade_gravity];
  const spare = square ** 2 - gravity * (gravity * distance ** 2 - 2 * drop * square);
  return spare < 0 ? 45 : degrees(square - Math.sqrt(spare), gravity * distance);
}
