// The clock of a replay. It fetches the stretch around its tick, so a seek costs the same anywhere.

import { clamp } from "./kit.js";
import { HISTORY_SECONDS, Reel, unpack } from "./reel.js";

const AHEAD_SECONDS = 1; // of watching, at whatever speed
const SURVEY_SECONDS = 20; // of the match in each request for the timeline: short, so that a seek never waits long
const MAX_STRETCH = 8192; // the bridge's limit, in ticks

export class Replay {
  reel = new Reel(); // a new one tells the stage to start afresh
  tick = 0;
  seat = null;
  paused = false;
  speed = 1;
  problem = null;
  #match;
  #codec;
  #held = { start: 0, end: 0 }; // the ticks that the reel covers
  #wanted = { tick: 0, seat: null }; // a seek that has not landed yet
  #fetching = false;

  constructor(match, codec) {
    [this.#match, this.#codec] = [match, codec];
  }

  /** Where it is, or is about to be. */
  get target() {
    return this.#wanted ?? { tick: this.tick, seat: this.seat };
  }

  get atEnd() {
    return this.tick >= this.#match.lastTick;
  }

  look(seat) {
    this.seek(this.target.tick, seat);
  }

  seek(tick, seat = this.target.seat) {
    this.problem = null;
    this.#wanted = { tick: clamp(tick, 0, this.#match.lastTick), seat };
    this.#fetch();
  }

  /** One tick or, through a seat's eyes, one snapshot. */
  step(direction) {
    const size = this.target.seat === null ? 1 : this.#match.step;
    this.paused = true;
    this.seek((Math.floor(this.target.tick / size) + direction) * size);
  }

  togglePause() {
    if (this.atEnd) this.seek(0);
    this.paused = !this.paused;
  }

  advance(seconds) {
    if (!this.paused && !this.#wanted) {
      const next = this.tick + seconds * this.speed * this.#match.tickRate;
      this.tick = Math.min(next, this.#held.end - 1, this.#match.lastTick);
      this.paused = this.atEnd;
    }
    this.#fetch();
  }

  /** The spectator's moments that hold events, from the start of the match to its end. */
  async *eventful() {
    const stretch = Math.min(SURVEY_SECONDS * this.#match.tickRate, MAX_STRETCH);
    for (let start = 0; start <= this.#match.lastTick; start += stretch) {
      // Playing a damaged stretch reports it. The timeline just has no marks there.
      yield await this.#read(`eventful/${start}-${start + stretch}`).catch(() => []);
    }
  }

  /** One request at a time, so that dragging the timeline never builds a queue. */
  async #fetch() {
    if (this.#fetching || this.problem) return;
    this.#fetching = true;
    const wanted = this.#wanted;
    try {
      if (wanted) await this.#land(wanted);
      else if (this.#held.end <= Math.min(this.tick + this.#ahead, this.#match.lastTick)) await this.#extend();
    } catch (error) {
      if (this.#wanted === wanted) this.problem = error.message; // or a later seek has left that part behind
    }
    this.#fetching = false;
  }

  get #ahead() {
    return Math.ceil(Math.min(AHEAD_SECONDS * Math.max(this.speed, 1) * this.#match.tickRate, MAX_STRETCH / 4));
  }

  #historyStart(tick) {
    return Math.max(Math.floor(tick) - Math.min(HISTORY_SECONDS * this.#match.tickRate, MAX_STRETCH / 2), 0);
  }

  async #land(wanted) {
    const { tick, seat } = wanted;
    const reel = new Reel();
    if (seat === this.seat && this.#held.start <= this.#historyStart(tick) && tick < this.#held.end) {
      reel.add(this.reel.moments);
    } else {
      const held = { start: this.#historyStart(tick), end: Math.floor(tick) + this.#ahead };
      reel.add(await this.#moments(held, seat));
      this.#held = held;
    }
    Object.assign(this, { reel, tick, seat });
    if (this.#wanted === wanted) this.#wanted = null;
  }

  async #extend() {
    const more = { start: this.#held.end, end: this.#held.end + this.#ahead };
    this.reel.add(await this.#moments(more, this.seat));
    this.#held = { start: Math.max(this.#held.start, this.#historyStart(this.tick)), end: more.end };
    this.reel.forgetBefore(this.#held.start);
  }

  #moments({ start, end }, seat) {
    return this.#read(`moments/${start}-${end}${seat === null ? "" : `/${seat}`}`);
  }

  async #read(path) {
    const response = await fetch(path).catch(() => null);
    if (!response) throw new Error("The connection to fusewire is lost.");
    if (!response.ok) throw new Error(`This part of the replay cannot be read: ${await response.text()}.`);
    return unpack(await response.arrayBuffer(), this.#codec);
  }
}
