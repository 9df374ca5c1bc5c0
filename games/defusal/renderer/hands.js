// Keyboard and mouse as a command.

import { clamp, turnBetween } from "fusewire/kit";
import { eyeHeight } from "./ground.js";
import { RULES } from "./rules.js";

export const SHOP = [
  { key: "B", item: "rifle", text: "Rifle", owned: (me) => me.has_rifle },
  { key: "V", item: "armour", text: "Armour", owned: (me) => me.armour === RULES.full_armour },
  { key: "K", item: "kit", text: "Defuse kit", owned: (me) => me.has_kit, defendersOnly: true },
];
const WEAPONS = { Digit1: "rifle", Digit2: "pistol", Digit3: "knife" };
const TARGET_DEGREES = 12; // an enemy this near the line of aim sets its height

const degrees = (rise, run) => (Math.atan2(rise, run) * 180) / Math.PI;

export function command({ held, pressed, stick, pointer }, snapshot) {
  return {
    move_x: stick.x,
    move_y: stick.y,
    ...(pointer && aim(pointer, snapshot)),
    fire: held("Mouse0"),
    use: held("KeyE"),
    walk: held("ShiftLeft", "ShiftRight"),
    crouch: held("KeyC"),
    jump: pressed("Space"),
    reload: pressed("KeyR"),
    drop: pressed("KeyG"),
    weapon: WEAPONS[Object.keys(WEAPONS).find((code) => pressed(code))],
    ...Object.fromEntries(SHOP.map(({ key, item }) => [`buy_${item}`, pressed(`Key${key}`)])),
  };
}

/** A map has no up and down, so the pitch is found for the person: the chest of whoever they point at. */
function aim(pointer, { me, bodies }) {
  const yaw = degrees(pointer.y - me.y, pointer.x - me.x);
  const offLine = (body) => Math.abs(turnBetween(yaw, degrees(body.y - me.y, body.x - me.x)));
  const [target] = bodies
    .filter((body) => body.team !== me.team && offLine(body) < TARGET_DEGREES)
    .sort((one, other) => offLine(one) - offLine(other));
  if (!target) return { yaw, pitch: 0 };
  const stance = Number(target.crouched);
  const chest = target.z + (RULES.hip_height[stance] + 3 * RULES.neck_height[stance]) / 4;
  const pitch = degrees(chest - eyeHeight(me), Math.hypot(target.x - me.x, target.y - me.y));
  return { yaw, pitch: clamp(pitch - me.recoil_pitch, -90, 90) };
}
