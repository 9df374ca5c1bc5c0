// What lasts a moment: shots, sounds, hits and deaths. All run on the match's clock, so they pause and seek with it.

import { INK, circle, colourOf, label } from "fusewire/kit";
import { BOMB, radiusOf } from "./figures.js";
import { eyesOf, playersIn } from "./motion.js";
import { RULES, radians } from "./rules.js";

const SECONDS = {
  tracer: 0.22,
  impact: 0.5,
  report: 0.45,
  sound: 0.7,
  wound: 0.6,
  damage: 0.8,
  cross: 7.5,
  footstep: 0.65,
  blast: 1.5,
};
const LABEL = { width: 46, height: 12 };
const LOUD = ["pistol", "rifle"];

export class Effects {
  #context;
  #camera;
  #running = []; // newest first
  #labels = []; // where this frame has text, so that older text does not run over it

  constructor({ context, camera }) {
    [this.#context, this.#camera] = [context, camera];
  }

  add(record, { block, snapshot, previous, time }) {
    this.#forget(snapshot, time); // here too, since in first person nothing draws them
    const start = (kind, draw) =>
      this.#running.unshift({ time, seconds: SECONDS[kind], draw, round: snapshot.match.round });
    const find = (seat) => [snapshot, previous ?? snapshot].flatMap(playersIn).find((each) => each.seat === seat);
    if (block === "shots") {
      const colour = colourOf(Number(record.seat >= snapshot.match.team_size));
      const muzzle = { x: record.from_x, y: record.from_y };
      start("tracer", () => this.#tracer(muzzle, { x: record.to_x, y: record.to_y }, colour, record.hit));
      if (LOUD.includes(record.weapon)) start("report", (age) => this.#ring(muzzle, 1 + 3 * age, `${colour}80`));
    } else if (block === "impacts") {
      const shooter = find(record.shooter);
      if (shooter) start("tracer", () => this.#tracer(shooter, record, colourOf(shooter.team), record.hit));
      start("impact", (age) => this.#ring(record, 0.15 + 0.35 * age, record.hit ? BOMB : INK));
    } else if (block === "sounds") {
      const ears = eyesOf(snapshot, playersIn(snapshot));
      if (ears) start("sound", () => this.#sound(ears, record));
    } else if (record.kind === "kill") {
      const victim = find(record.target);
      if (victim) start("cross", () => this.#cross(victim));
    } else if (record.kind === "hit_taken" && snapshot.me && record.bearing !== null) {
      start("wound", () =>
        this.#arc(snapshot.me, (2.6 * radiusOf(this.#camera)) / this.#camera.scale, record.bearing, 30, BOMB, 4),
      );
    } else if (record.kind === "hit_given") {
      const victim = find(record.target);
      if (victim) start("damage", (age) => this.#label(`-${record.amount}`, victim, -20 - 14 * age, "#fff3b8"));
    }
  }

  #forget({ match }, time) {
    this.#running = this.#running.filter((each) => time - each.time < each.seconds && each.round === match.round);
  }

  draw({ snapshot, time }) {
    this.#forget(snapshot, time);
    this.#labels = [];
    for (const { time: began, seconds, draw } of this.#running) {
      const age = Math.max(time - began, 0) / seconds;
      this.#context.globalAlpha = 1 - age ** 2;
      draw(age);
    }
    this.#drawStanding(snapshot, time);
    this.#context.globalAlpha = 1;
  }

  /** A spectator's snapshot holds no sounds, so footsteps and beeps are drawn from what makes them. */
  #drawStanding({ players = [], bomb, match }, time) {
    const pulse = (place, age, metres, colour) => {
      this.#context.globalAlpha = 1 - age;
      this.#ring(place, metres * age, colour);
    };
    for (const player of match.phase === "live" ? players : []) {
      const heard = !player.airborne && Math.hypot(player.vx, player.vy) > RULES.walk_speed + 0.1;
      if (heard) pulse(player, (time / SECONDS.footstep + player.seat / 7) % 1, 2.8, `${INK}70`);
    }
    if (bomb.x === null) return;
    if (bomb.phase === "planted") pulse(bomb, (RULES.fuse_time - bomb.fuse) % 1, 6, BOMB);
    if (bomb.phase === "exploded" && bomb.since < SECONDS.blast) {
      pulse(bomb, Math.sqrt(bomb.since / SECONDS.blast), 30, "#fff3b8");
      this.#context.fillStyle = `${BOMB}b0`;
      this.#context.fill();
    }
  }

  #stroke(colour, width) {
    Object.assign(this.#context, { strokeStyle: colour, lineWidth: width });
    this.#context.stroke();
  }

  #pixel({ x, y }) {
    return [this.#camera.x(x), this.#camera.y(y)];
  }

  #label(text, place, down, colour) {
    const [x, y] = this.#pixel(place);
    if (
      this.#labels.some((other) => Math.abs(other.x - x) < LABEL.width && Math.abs(other.y - y - down) < LABEL.height)
    )
      return;
    this.#labels.push({ x, y: y + down });
    label(this.#context, text, x, y + down, colour);
  }

  #ring(place, metres, colour) {
    circle(this.#context, ...this.#pixel(place), metres * this.#camera.scale);
    this.#stroke(colour, 1.25);
  }

  #arc(place, metres, yaw, halfWidth, colour, width) {
    const [from, to] = [-yaw - halfWidth, -yaw + halfWidth].map(radians);
    this.#context.beginPath();
    this.#context.arc(...this.#pixel(place), metres * this.#camera.scale, from, to);
    this.#stroke(colour, width);
  }

  #tracer(from, to, colour, hit) {
    this.#context.beginPath();
    for (const end of [from, to]) this.#context.lineTo(...this.#pixel(end));
    this.#stroke(colour, 1.5);
    circle(this.#context, ...this.#pixel(to), hit ? radiusOf(this.#camera) + 3 : 2);
    this.#stroke(hit ? BOMB : INK, 2);
  }

  /** An arc as wide as the bearing is coarse. */
  #sound(ears, { kind, teammate, bearing, distance }) {
    const metres = Math.max(distance, 1.5);
    this.#arc(ears, metres, bearing, 7.5, teammate ? `${INK}40` : "#ffd45c", LOUD.includes(kind) ? 3 : 2);
    const place = { x: ears.x + metres * Math.cos(radians(bearing)), y: ears.y + metres * Math.sin(radians(bearing)) };
    if (!teammate) this.#label(String(kind), place, -10, "#ffd45c");
  }

  #cross(player) {
    const [[x, y], size] = [this.#pixel(player), radiusOf(this.#camera) * 0.6];
    this.#context.beginPath();
    for (const down of [size, -size]) {
      this.#context.moveTo(x - size, y - down);
      this.#context.lineTo(x + size, y + down);
    }
    this.#stroke(colourOf(player.team), 2.5);
  }
}
