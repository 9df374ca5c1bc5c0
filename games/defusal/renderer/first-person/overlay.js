// What is drawn flat over the scene: the crosshair, hits given and taken, and teammates' outlines and names.

import { INK, NIGHT, colourOf, label, seatName, turnBetween } from "fusewire/kit";
import { BOMB } from "../figures.js";
import { RULES, radians } from "../rules.js";
import { UP, add, dot, frameAt, minus, placeOf, unit } from "./geometry.js";

const SECONDS = { hit_taken: 1.2, hit_given: 0.25 };
const CROSSHAIR = { colour: "#7dffb0", arm: 7, leastGap: 2 }; // in pixels
const NAME = { width: 80, height: 13 };
const NEAREST = 0.3; // metres. Anything nearer is not projected.

export class Overlay {
  #context;
  #camera;
  #seats;
  #hits = [];
  #lens;

  constructor({ context, camera, seats }) {
    [this.#context, this.#camera, this.#seats] = [context, camera, seats];
  }

  add(event, time) {
    if (event.kind in SECONDS) this.#hits = [...this.#hits, { ...event, time }].slice(-8);
  }

  /** `teammates` are {player, covered}. `eyes` is the player looked through, with `spread` if it is the seat's own. */
  draw(lens, { teammates, eyes, spread, time }) {
    this.#lens = lens;
    const named = [];
    const overprints = ([x, y]) =>
      named.some((other) => Math.abs(other[0] - x) < NAME.width && Math.abs(other[1] - y) < NAME.height);
    for (const { player, covered } of teammates) {
      if (covered) this.#outline(player);
      const crown = this.#pixel(add(placeOf(player), UP, RULES.body_height[Number(player.crouched)] + 0.1));
      if (!crown || overprints(crown)) continue;
      named.push(crown);
      label(this.#context, seatName(this.#seats, player.seat), crown[0], crown[1] - 8, colourOf(player.team));
    }
    if (!eyes) return;
    const aim = this.#crosshair(eyes, spread);
    for (const hit of this.#hits) {
      const age = (time - hit.time) / SECONDS[hit.kind];
      if (age >= 1) continue;
      this.#context.globalAlpha = 1 - Math.max(age, 0) ** 2;
      if (hit.kind === "hit_given") this.#arms(aim, 45, 8, hit.headshot ? BOMB : INK);
      else if (hit.bearing !== null) this.#wound(turnBetween(eyes.yaw, hit.bearing));
    }
    this.#context.globalAlpha = 1;
  }

  #pixel(point) {
    const { frame, halfWidth, halfHeight } = this.#lens;
    const to = minus(point, frame[3]);
    const [depth, left, up] = [dot(to, frame[0]), dot(to, frame[1]), dot(to, frame[2])];
    const { width, height } = this.#camera;
    return depth < NEAREST
      ? null
      : [(width / 2) * (1 - left / depth / halfWidth), (height / 2) * (1 - up / depth / halfHeight)];
  }

  #stroke(colour, width) {
    Object.assign(this.#context, { strokeStyle: `${NIGHT}90`, lineWidth: width + 2, lineJoin: "round" }).stroke();
    Object.assign(this.#context, { strokeStyle: colour, lineWidth: width }).stroke();
  }

  /** It sits where the next shot is aimed, recoil included, and its gap is the cone that the shot will fall in. */
  #crosshair({ yaw, pitch, recoil_yaw = 0, recoil_pitch = 0 }, spread) {
    const [forward, , , eye] = frameAt(this.#lens.frame[3], yaw + recoil_yaw, pitch + recoil_pitch);
    const aim = this.#pixel(add(eye, forward));
    const gap = ((this.#camera.width / 2) * Math.tan(radians(spread))) / this.#lens.halfWidth;
    this.#arms(aim, 0, Math.max(gap, CROSSHAIR.leastGap), CROSSHAIR.colour);
    return aim;
  }

  #arms([x, y], turn, gap, colour) {
    this.#context.beginPath();
    for (const angle of [0, 90, 180, 270]) {
      const [right, down] = [Math.cos(radians(turn + angle)), Math.sin(radians(turn + angle))];
      this.#context.moveTo(x + right * gap, y + down * gap);
      this.#context.lineTo(x + right * (gap + CROSSHAIR.arm), y + down * (gap + CROSSHAIR.arm));
    }
    this.#stroke(colour, 2);
  }

  /** An arc round the middle of the picture, on the side that a hit came from. Up is ahead. */
  #wound(toTheLeft) {
    const { width, height } = this.#camera;
    const angle = radians(-90 - toTheLeft);
    this.#context.beginPath();
    this.#context.arc(width / 2, height / 2, Math.min(width, height) * 0.22, angle - 0.35, angle + 0.35);
    this.#stroke(BOMB, 7);
  }

  #outline(player) {
    const stance = Number(player.crouched);
    const [hip, neck, top] = [RULES.hip_height[stance], RULES.neck_height[stance], RULES.body_height[stance]];
    const [body, head] = [RULES.body_radius, RULES.head_radius];
    // prettier-ignore
    const half = [
      [0, hip * 0.85], [body * 0.25, 0], [body * 0.75, 0], [body * 0.85, hip], [body, neck - 0.1], [body * 0.8, neck],
      [head * 0.7, neck + 0.02], [head, neck + 0.1], [head, top - 0.07], [head * 0.5, top],
    ];
    const [east, north] = minus(placeOf(player), this.#lens.frame[3]);
    const across = unit([north, -east, 0]);
    const whole = [...half, ...half.map(([aside, z]) => [-aside, z]).reverse()];
    const pixels = whole.map(([aside, z]) => this.#pixel(add(add(placeOf(player), UP, z), across, aside)));
    if (pixels.includes(null)) return;
    this.#context.beginPath();
    for (const pixel of pixels) this.#context.lineTo(...pixel);
    this.#stroke(colourOf(player.team), 1.5);
  }
}
