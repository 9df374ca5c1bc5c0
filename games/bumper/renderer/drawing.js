// The arena from above. All but the seat numbers are drawn in metres.

import { INK, circle, clamp, colourOf, label, lerp } from "fusewire/kit";

const SEA = "#0d2c44";
const FOAM = "#9fd8f5";
const DECK = "#39434f";
const WARNING = "#ff7a66";
const WAVES = 3;
const BURST_SECONDS = { bump: 0.3, splash: 1.2 };

function disc(context, x, y, radius, fillStyle, globalAlpha = 1) {
  circle(context, x, y, radius);
  Object.assign(context, { fillStyle, globalAlpha }).fill();
  context.globalAlpha = 1;
}

function ring(context, x, y, radius, strokeStyle, lineWidth, globalAlpha = 1) {
  circle(context, x, y, radius);
  Object.assign(context, { strokeStyle, lineWidth, globalAlpha }).stroke();
  context.globalAlpha = 1;
}

export function drawWater(context, camera, shore, time) {
  const corner = camera.placeAt(0, camera.height);
  context.fillStyle = SEA;
  context.fillRect(corner.x, corner.y, camera.width / camera.scale, camera.height / camera.scale);
  for (let wave = 0; wave < WAVES; wave++) {
    const age = (time / 6 + wave / WAVES) % 1;
    ring(context, 0, 0, shore + 3 * age, FOAM, 0.07, 0.25 * (1 - age));
  }
}

export function drawPlatform(context, radius, facts) {
  disc(context, 0, -0.3, radius, "#000", 0.35);
  disc(context, 0, 0, radius, DECK);
  disc(context, 0, 0, facts.last_radius, INK, 0.07); // the part that stays
  ring(context, 0, 0, 0.4, INK, 0.05, 0.2);
  ring(context, 0, 0, radius - 0.08, radius < facts.first_radius ? WARNING : INK, 0.16, 0.85);
}

export function drawBall(context, { seat, x, y, z, vx, vy }, facts, isMine = false) {
  const depth = z / facts.water;
  const radius = facts.ball_radius * lerp(1, 0.55, depth);
  const colour = colourOf(seat);
  for (const seconds of [0.08, 0.04]) disc(context, x - vx * seconds, y - vy * seconds, radius, colour, 0.13);
  if (!depth) disc(context, x + 0.1, y - 0.16, radius, "#000", 0.3);
  const shade = context.createRadialGradient(x - radius / 3, y + radius / 3, 0, x, y, radius);
  shade.addColorStop(0, "#ffffffb0");
  shade.addColorStop(0.45, "#ffffff00");
  shade.addColorStop(1, "#00000055");
  for (const paint of [colour, shade]) disc(context, x, y, radius, paint, lerp(1, 0.5, depth));
  if (isMine) ring(context, x, y, radius + 0.14, INK, 0.09);
}

export function drawSeat(context, camera, { seat, x, y }, isMine) {
  label(context, isMine ? "You" : String(seat), camera.x(x), camera.y(y), INK, camera.scale * 0.62);
}

/** Sparks for a bump, and ripples for a splash. */
export function drawBurst(context, { kind, x, y, kick, number }, seconds) {
  const age = clamp(seconds / BURST_SECONDS[kind], 0, 1);
  if (age === 1) return;
  const reach = (kind === "bump" ? 0.5 + kick / 7 : 2) * Math.sqrt(age);
  if (kind === "splash") for (const share of [1, 0.6]) ring(context, x, y, reach * share, FOAM, 0.12, 1 - age);
  for (let spark = 0; spark < 8; spark++) {
    const angle = number + (spark * Math.PI) / 4;
    disc(context, x + reach * Math.cos(angle), y + reach * Math.sin(angle), 0.09, INK, 1 - age);
  }
}
