// What renderers share. Import it as "fusewire/kit".

export { Camera } from "./camera.js";

/** By team. The first two are equally bright, and differ along the blue-yellow axis that colour-blind eyes keep. */
const COLOURS = ["#ffa53a", "#5cc3ff", "#f58ad0", "#45d6a4", "#f0e442", "#b9a0ff", "#ff7a66", "#d8dee9"];
export const INK = "#e9eef5";
export const NIGHT = "#0b0f15";
export const FONT = "system-ui, 'Segoe UI', 'Liberation Sans', sans-serif";

export const colourOf = (team) => COLOURS[team % COLOURS.length];
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
export const lerp = (from, to, share) => from + (to - from) * share;

/** In degrees, the shorter way round. */
export const turnBetween = (from, to) => ((((to - from) % 360) + 540) % 360) - 180;
export const lerpAngle = (from, to, share) => from + turnBetween(from, to) * share;

export function seatName(seats, seat) {
  return `${seats[seat]?.name || "Seat"} ${seat}`;
}

export function teamName(seats, team) {
  const own = seats.filter((each) => each.team === team);
  if (own.length === 1) return seatName(seats, own[0].seat);
  return [...new Set(own.map((each) => each.name))].filter(Boolean).join(" + ") || `Team ${team}`;
}

/** Whole seconds, as in "1:05". */
export function minutes(seconds) {
  const whole = Math.max(Math.floor(seconds), 0);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

/** Starts a path that is one circle, in pixels. */
export function circle(context, x, y, radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
}

/** Text that is legible on anything, centred on a pixel. */
export function label(context, text, x, y, colour = INK, size = 11) {
  Object.assign(context, { font: `600 ${size}px ${FONT}`, textAlign: "center", textBaseline: "middle" });
  Object.assign(context, { lineJoin: "round", lineWidth: 3, strokeStyle: NIGHT, fillStyle: colour });
  context.strokeText(text, x, y);
  context.fillText(text, x, y);
}
