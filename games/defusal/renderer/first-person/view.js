// The first-person view: through a seat's eyes, or from a spectator's free camera. It draws only what it was sent.

import { drawRadar } from "../above.js";
import { GRENADES, drawBlindness } from "../figures.js";
import { eyeHeight, isCovered } from "../ground.js";
import { eyesOf, grenadesIn, playersIn, smokesIn } from "../motion.js";
import { RULES, radians } from "../rules.js";
import { UP, add, frameAt, length, linear, minus, placeOf, scale } from "./geometry.js";
import { Overlay } from "./overlay.js";
import { painterFor } from "./painter.js";
import { Particles, billboard, muzzleFlash } from "./particles.js";
import { Gaits, TINTS, muzzleOf, poseBody, poseHands } from "./poses.js";
import { SUN_SLOPE } from "./scenery.js";
import { Sounds } from "./sounds.js";
import { SPRITES } from "./textures.js";

const KICK_SECONDS = { rifle: 0.1, pistol: 0.16, knife: 0.3 };
const FLASH_SECONDS = 0.05;
const DARK = { at: [0, 0, 0], power: 0 };
const BOMB_LIGHT = { lit: linear("#ff4030"), unlit: linear("#501010"), defused: linear("#45d6a4") };

export class FirstPerson {
  #host;
  #ground;
  #overlay;
  #particles = new Particles();
  #sounds = new Sounds();
  #gaits = new Gaits();
  #strides = new Map(); // by seat, how many have sounded
  #last = null; // the snapshot of the last frame
  #firedAt = -Infinity; // of the seat's own weapon

  constructor(host, ground) {
    [this.#host, this.#ground, this.#overlay] = [host, ground, new Overlay(host)];
  }

  add(record, { block, snapshot, previous, time }) {
    const { round } = snapshot.match;
    if (block === "impacts") this.#particles.shot({ ...record, to: placeOf(record) }, time, round);
    else if (block === "sounds") this.#sounds.add(record.kind, time, record);
    else if (block === "shots") {
      const [from, to] = ["from", "to"].map((end) => [..."xyz"].map((axis) => record[`${end}_${axis}`]));
      if (record.weapon !== "knife")
        this.#particles.shot({ shooter: record.seat, from, to, hit: record.hit }, time, round);
      this.#sounds.add(record.weapon, time, { x: from[0], y: from[1] });
    } else if (block === "events") {
      this.#overlay.add(record, time);
      this.#sounds.add(record.kind, time);
      if (record.kind === "round_start" && snapshot.me) this.#host.head.face(snapshot.me.yaw, snapshot.me.pitch);
      const victim =
        record.kind === "kill" && previous && playersIn(previous).find(({ seat }) => seat === record.target);
      if (victim && victim.seat !== snapshot.seat)
        this.#particles.start("death", placeOf(victim), time, { tint: TINTS[victim.team] });
    }
  }

  draw({ snapshot, time, gl, speakers }) {
    const { context, camera, head } = this.#host;
    const painter = painterFor(gl, this.#ground);
    const { scenery } = painter;
    const players = playersIn(snapshot);
    const eyes = this.#look(snapshot, eyesOf(snapshot, players));
    const lens = this.#lens(Boolean(snapshot.me));
    const others = players.filter((player) => player.seat !== eyes?.seat);
    const world = { models: [], sprites: [...scenery.paintFor(snapshot.sites)] };
    const scene = { lens, time, world, held: { models: [], sprites: [] }, lamp: DARK, muzzles: new Map() };
    this.#notice(snapshot, time);
    for (const player of others) this.#addBody(scene, scenery, player, snapshot);
    if (eyes) this.#addHands(scene, eyes, snapshot);
    this.#addGear(scene, snapshot);
    this.#particles.draw(world.sprites, { ...scene, camera: lens.frame, scenery, round: snapshot.match.round });
    const smokes = smokesIn(snapshot).map(placeOf);
    smokes.sort((one, other) => length(minus(one, lens.frame[3])) - length(minus(other, lens.frame[3])));
    painter.draw({ ...scene, smokes, lamp: this.#particles.lamp(time) ?? scene.lamp });

    const teammates = others
      .filter((player) => !snapshot.me || player.team === snapshot.me.team)
      .map((player) => ({ player, covered: player.onRadar && isCovered(this.#ground, head, player, snapshot) }))
      .filter(({ player }) => snapshot.me || !this.#ground.covers(head, player));
    const spread = (snapshot.me?.health > 0 && snapshot.status?.spread) || 0;
    this.#overlay.draw(lens, { teammates, eyes, spread, time });
    drawBlindness(context, camera, snapshot, 1);
    drawRadar(this.#host, this.#ground, snapshot, players, eyes ?? head);
    this.#sounds.play(speakers, head, time);
  }

  /** Puts the head where the picture is taken from, and returns the player who is there, as they look now. */
  #look({ me, seat }, player) {
    const { head, playing } = this.#host;
    const { east, north } = this.#ground.box;
    if (!player) {
      if (head.x === null)
        head.place(east / 2, -north / 8, this.#ground.lowest + Math.max(east, north) * 0.45).face(90, -45);
      return null;
    }
    head.place(player.x, player.y, eyeHeight(player));
    const steered = playing && player.seat === seat && me.health > 0 && head.yaw !== null;
    if (!steered) head.face(player.yaw, player.pitch ?? 0);
    return { ...player, yaw: head.yaw, pitch: head.pitch };
  }

  /** A seat's picture is never wider or taller than the view that it is sent bodies in. */
  #lens(ofSeat) {
    const { camera, head } = this.#host;
    const aspect = camera.width / camera.height;
    const widest = Math.min(Math.tan(radians(RULES.half_view)), aspect * Math.tan(radians(RULES.half_view_height)));
    const halfWidth = Math.min(Math.tan(radians(head.fieldOfView / 2)), ofSeat ? widest : Infinity);
    return { frame: frameAt(placeOf(head), head.yaw, head.pitch), halfWidth, halfHeight: halfWidth / aspect };
  }

  /** Starts the effects that no record announces, from what has changed since the last frame. */
  #notice(snapshot, time) {
    const [last, { me, bomb }] = [this.#last, snapshot];
    this.#last = snapshot;
    if (last?.match.round !== snapshot.match.round) return;
    if (me?.health > 0 && me.weapon === last.me.weapon) {
      const ammo = `${me.weapon}_ammo`;
      const stabbed = me.weapon === "knife" && me.activity === "nothing" && me.ready_in > last.me.ready_in;
      if (stabbed || me[ammo] < last.me[ammo]) {
        this.#firedAt = time;
        this.#sounds.add(me.weapon, time);
      }
      if (me.activity !== last.me.activity)
        this.#sounds.add(me.activity === "reloading" ? "reload" : me.activity, time);
    }
    if (bomb.phase === "exploded" && last.bomb.phase === "planted") {
      if (bomb.x !== null) this.#particles.start("blast", placeOf(bomb), time);
      this.#sounds.add("blast", time);
    }
    if (
      !me &&
      bomb.phase === "planted" &&
      Math.ceil(bomb.fuse / RULES.beep_time) < Math.ceil(last.bomb.fuse / RULES.beep_time)
    ) {
      this.#sounds.add("beep", time, bomb);
    }
    // A flash that a seat loses sight of has not gone off unless it was heard to.
    const [before, now] = [last, snapshot].map((each) => grenadesIn(each).filter(({ kind }) => kind === "flash"));
    if (now.length >= before.length || (me && !snapshot.sounds.some(({ kind }) => kind === "flash"))) return;
    const gap = (old) => Math.min(...now.map((each) => length(minus(placeOf(each), placeOf(old)))));
    const gone = before.reduce((one, other) => (gap(other) > gap(one) ? other : one));
    this.#particles.start("flash", add(placeOf(gone), UP, 0.2), time);
    if (!me) this.#sounds.add("flash", time, gone);
  }

  /** Follows a player's gait. If no record will bring the sound of their steps, it makes that too. */
  #walk(player, time, unheard) {
    const gait = this.#gaits.follow(player, time);
    const strides = Math.floor(gait.turn / (2 * Math.PI));
    const loud = unheard && !player.airborne && Math.hypot(player.vx, player.vy) > RULES.walk_speed + 0.1;
    if (loud && strides > this.#strides.get(player.seat)) this.#sounds.add("footstep", time, player);
    this.#strides.set(player.seat, strides);
    return gait;
  }

  #addBody(scene, scenery, player, { me }) {
    const { world, time, lens } = scene;
    const parts = poseBody(player, this.#walk(player, time, !me));
    const muzzle = muzzleOf(parts);
    world.models.push(...parts);
    scene.muzzles.set(player.seat, muzzle);
    world.sprites.push(...shadowsOf(player, scenery));
    if (!player.firing || player.weapon === "knife") return;
    world.sprites.push(muzzleFlash(lens.frame, muzzle, 0.22, time));
    scene.lamp = { at: muzzle, power: 0.7 };
  }

  #addHands(scene, eyes, { seat }) {
    const { held, time, lens } = scene;
    const since = eyes.seat === seat ? time - this.#firedAt : Infinity;
    const kick = Math.max(1 - since / KICK_SECONDS[eyes.weapon], 0);
    held.models = poseHands(lens, eyes, this.#walk(eyes, time, eyes.seat === seat), kick);
    const muzzle = muzzleOf(held.models);
    scene.muzzles.set(eyes.seat, muzzle);
    if (since >= FLASH_SECONDS || eyes.weapon === "knife") return;
    held.sprites.push(muzzleFlash(lens.frame, muzzle, 0.11, time));
    scene.lamp = { at: muzzle, power: 0.9 };
  }

  #addGear({ world, time, lens }, snapshot) {
    for (const grenade of grenadesIn(snapshot)) {
      const frame = frameAt(add(placeOf(grenade), UP, 0.05), 40 * grenade.y, 130 * (grenade.x + grenade.y));
      world.models.push({ model: "grenade", frame, tint: linear(GRENADES[grenade.kind] ?? "#ffffff") });
    }
    const { bomb } = snapshot;
    if (bomb.x === null || bomb.phase === "carried" || bomb.phase === "exploded") return;
    const lit = bomb.phase === "planted" && (RULES.fuse_time - bomb.fuse) % RULES.beep_time < RULES.beep_time / 4;
    const tint = BOMB_LIGHT[bomb.phase] ?? (lit ? BOMB_LIGHT.lit : BOMB_LIGHT.unlit);
    world.models.push({ model: "bomb", frame: frameAt(placeOf(bomb), 25), tint });
    const top = add(placeOf(bomb), UP, RULES.bomb_height);
    if (lit)
      world.sprites.push(billboard(lens.frame, top, 0.3, SPRITES.glow, [...tint, 0.9], { glows: true, turn: time }));
  }
}

/** A dark patch under a body, and its long shadow if the sun is on it and the floor there is level. */
function shadowsOf({ x, y, z, crouched }, scenery) {
  const floor = Math.min(scenery.topAt(x, y), z);
  const patch = (at, u, v, darkness) => ({ at, u, v, sprite: SPRITES.shadow, colour: [0, 0, 0, darkness] });
  const shadows = [patch([x, y, floor], [0.4, 0, 0], [0, 0.4, 0], 0.35)];
  const half = scale([Math.SQRT1_2, Math.SQRT1_2, 0], RULES.body_height[Number(crouched)] / SUN_SLOPE / 2);
  const middle = add([x, y, floor], half);
  if (scenery.isSunlit([x, y, floor + 0.5]) && scenery.topAt(...add(middle, half)) === floor) {
    shadows.push(patch(middle, scale(half, 1.35), [-0.22, 0.22, 0], 0.4));
  }
  return shadows;
}
