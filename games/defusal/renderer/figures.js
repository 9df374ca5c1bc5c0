// Players, the bomb and grenades. A team has a colour and a shape, each as easy to spot as the other's.

import { FONT, INK, NIGHT, circle, clamp, colourOf, label } from "fusewire/kit";
import { eyeHeight } from "./ground.js";
import { grenadesIn, smokesIn } from "./motion.js";
import { RULES, radians } from "./rules.js";

export const BOMB = "#ff5d5d";
export const DEFUSE = "#45d6a4";
export const GRENADES = { smoke: "#9fd6a8", flash: "#fff3b8" };
const SMOKE = "#c3cad4";
const GLARE_SECONDS = 0.6; // over which the white of a flash thins
const CONE = { metres: 9, rays: 24 };
const SIGHT = { metres: 200, rays: 160 };
const BARRELS = { knife: [1.35, 1.5], pistol: [1.65, 3], rifle: [2.35, 3] }; // length in radii, and width
const DIAMOND = Math.sqrt(Math.PI / 2); // half the diagonal of a square with the unit circle's area

export const radiusOf = (camera) => clamp(4.5 + 0.45 * camera.scale, 8, 15);

/** Team 0 is round, and team 1 a diamond. */
export function shape(context, team, x, y, radius) {
  if (team === 0) return circle(context, x, y, radius);
  const reach = radius * DIAMOND;
  context.beginPath();
  for (const [right, down] of [
    [0, -1],
    [1, 0],
    [0, 1],
    [-1, 0],
  ])
    context.lineTo(x + right * reach, y + down * reach);
  context.closePath();
}

/** Starts the path of a player's field of view, cut short by what it cannot see over. */
function viewPath(context, camera, ground, player, { metres, rays }) {
  context.beginPath();
  context.moveTo(camera.x(player.x), camera.y(player.y));
  for (let ray = 0; ray <= rays; ray++) {
    const yaw = radians(player.yaw + RULES.half_view * ((2 * ray) / rays - 1));
    const reach = ground?.reach(player, eyeHeight(player), yaw, metres) ?? metres;
    context.lineTo(camera.x(player.x + reach * Math.cos(yaw)), camera.y(player.y + reach * Math.sin(yaw)));
  }
}

export function drawCone(context, camera, ground, player) {
  const [x, y] = [camera.x(player.x), camera.y(player.y)];
  const glow = context.createRadialGradient(x, y, 0, x, y, CONE.metres * camera.scale);
  glow.addColorStop(0, `${colourOf(player.team)}58`);
  glow.addColorStop(1, `${colourOf(player.team)}00`);
  viewPath(context, camera, ground, player, CONE);
  context.fillStyle = glow;
  context.fill();
}

/** Through a seat's eyes, the map is dim but for what it is looking at. */
export function drawFog(context, camera, ground, eyes) {
  context.fillStyle = `${NIGHT}5c`;
  context.fillRect(0, 0, camera.width, camera.height);
  if (!eyes) return;
  viewPath(context, camera, ground, eyes, SIGHT);
  context.fillStyle = "#dce8ff30";
  context.fill();
}

/** `covered` draws only an outline, and `faint` is for a teammate in the open but outside the view. */
export function drawPlayer(context, camera, player, { covered, faint, own }) {
  const [x, y, colour] = [camera.x(player.x), camera.y(player.y), colourOf(player.team)];
  const radius = radiusOf(camera) * (player.crouched ? 0.85 : player.airborne ? 1.15 : 1);
  context.globalAlpha = faint ? 0.6 : 1;
  drawWeapon(context, player, x, y, radius, covered ? colour : INK);
  shape(context, player.team, x, y, radius);
  Object.assign(context, { lineWidth: own ? 2.5 : 1.5, strokeStyle: covered ? colour : own ? INK : NIGHT });
  context.fillStyle = colour;
  if (!covered) context.fill();
  context.stroke();
  Object.assign(context, {
    font: `700 ${Math.round(radius * (player.seat < 10 ? 1.3 : 1))}px ${FONT}`,
    textAlign: "center",
    textBaseline: "middle",
  });
  context.fillStyle = covered ? colour : NIGHT;
  context.fillText(player.seat, x, y + 0.5);
  if (player.health !== null) drawHealth(context, x, y + radius * DIAMOND + 3, radius, player.health);
  if (player.activity === "planting" || player.activity === "defusing") {
    drawRing(context, x, y, radius + 6, player.progress ?? 1, player.activity === "planting" ? BOMB : DEFUSE);
  }
  context.globalAlpha = 1;
}

function drawWeapon(context, { weapon, yaw, activity, firing }, x, y, radius, colour) {
  const [length, width] = BARRELS[weapon];
  const along = (radii) => [x + radius * radii * Math.cos(radians(yaw)), y - radius * radii * Math.sin(radians(yaw))];
  Object.assign(context, { strokeStyle: activity === "reloading" ? "#7688a3" : colour, lineWidth: width });
  context.beginPath();
  context.moveTo(...along(1));
  context.lineTo(...along(length));
  context.stroke();
  if (!firing) return;
  circle(context, ...along(length + 0.3), radius * 0.38);
  context.fillStyle = "#fff3b8";
  context.fill();
}

function drawHealth(context, x, y, radius, health) {
  const share = health / RULES.full_health;
  context.fillStyle = NIGHT;
  context.fillRect(x - radius - 1, y - 1, 2 * radius + 2, 4.5);
  context.fillStyle = share > 0.3 ? INK : BOMB;
  context.fillRect(x - radius, y, 2 * radius * share, 2.5);
}

/** Clockwise from the top. */
function drawRing(context, x, y, radius, share, colour) {
  Object.assign(context, { strokeStyle: colour, lineWidth: 3 });
  context.beginPath();
  context.arc(x, y, radius, -Math.PI / 2, (2 * share - 0.5) * Math.PI);
  context.stroke();
}

export function drawBomb(context, camera, bomb, radius = radiusOf(camera)) {
  if (bomb.x === null) return;
  const size = radius * (bomb.phase === "carried" ? 0.55 : 0.8);
  const aside = bomb.phase === "carried" ? radius * 1.05 : 0;
  const [x, y] = [camera.x(bomb.x) + aside, camera.y(bomb.y) - aside];
  Object.assign(context, { fillStyle: bomb.phase === "defused" ? DEFUSE : BOMB, strokeStyle: INK, lineWidth: 1.25 });
  context.beginPath();
  context.roundRect(x - size, y - size * 0.75, 2 * size, 1.5 * size, 2);
  context.fill();
  context.stroke();
  if (bomb.phase === "planted") drawRing(context, x, y, size + radius / 2, bomb.fuse / RULES.fuse_time, BOMB);
  if (bomb.phase === "dropped") label(context, "bomb", x, y - size - 7, BOMB);
}

/** The ring round a smoke is the time that it has left. */
export function drawSmokes(context, camera, snapshot) {
  for (const smoke of smokesIn(snapshot)) {
    const [x, y, radius] = [camera.x(smoke.x), camera.y(smoke.y), RULES.smoke_radius * camera.scale];
    circle(context, x, y, radius);
    Object.assign(context, { fillStyle: `${SMOKE}b0` }).fill();
    drawRing(context, x, y, radius, smoke.left / RULES.smoke_time, SMOKE);
  }
}

export function drawGrenades(context, camera, snapshot) {
  for (const { kind, x, y } of grenadesIn(snapshot)) {
    circle(context, camera.x(x), camera.y(y), 4);
    Object.assign(context, { fillStyle: GRENADES[kind] ?? INK, strokeStyle: NIGHT, lineWidth: 1.5 }).fill();
    context.stroke();
    label(context, String(kind), camera.x(x), camera.y(y) - 12, GRENADES[kind]);
  }
}

/** A blind seat is sent no bodies, so the white stays thick until sight returns. */
export function drawBlindness(context, camera, { status }, thickest) {
  if (!status?.blind) return;
  context.fillStyle = `rgb(255 255 255 / ${thickest * Math.min(0.6 + (0.4 * status.blind) / GLARE_SECONDS, 1)})`;
  context.fillRect(0, 0, camera.width, camera.height);
}
