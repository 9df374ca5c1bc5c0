// A clock says which tick is shown, and holds the snapshots around it. There is one for replays and one for live play.

import { clamp } from "./kit.js";
import { HISTORY_SECONDS, SnapshotBuffer, unpack } from "./snapshots.js";

const AHEAD_SECONDS = 1; // of watching, at whatever speed
const MARKER_SECONDS = 20; // of the match in each request for the timeline: short, so that a seek never waits long
const MAX_RANGE_TICKS = 8192; // the bridge's limit, in ticks
const SNAPSHOTS_BEHIND = 2;
const CATCH_UP = 5; // the share of its error that the clock makes up in a second
const JUMP_SECONDS = 0.5; // an error past this is not eased
const MOST_AHEAD_SECONDS = 0.1; // of extrapolation

/** It fetches only the range around its tick, so a seek costs the same anywhere. */
export class ReplayClock {
  buffer = new SnapshotBuffer(); // a new one tells the stage to start afresh
  tick = 0;
  seat = null;
  paused = false;
  speed = 1;
  problem = null;
  #match;
  #codec;
  #held = { start: 0, end: 0 }; // the ticks that the buffer covers
  #wanted = { tick: 0, seat: null }; // a seek that has not landed yet
  #fetching = false;

  constructor(match, codec) {
    [this.#match, this.#codec] = [match, codec];
  }

  /** This is where it is, or is about to be. */
  get target() {
    return this.#wanted ?? { tick: this.tick, seat: this.seat };
  }

  get atEnd() {
    return this.tick >= this.#match.lastTick;
  }

  view(seat) {
    this.seek(this.target.tick, seat);
  }

  seek(tick, seat = this.target.seat) {
    this.problem = null;
    this.#wanted = { tick: clamp(tick, 0, this.#match.lastTick), seat };
    this.#fetch();
  }

  /** Moves one tick or, in a seat's view, one snapshot. */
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

  /** Yields the spectator's moments that hold events, from the start of the match to its end. */
  async *events() {
    const range = Math.min(MARKER_SECONDS * this.#match.tickRate, MAX_RANGE_TICKS);
    for (let start = 0; start <= this.#match.lastTick; start += range) {
      // Playing a damaged range reports it. The timeline just has no marks there.
      yield await this.#read(`events/${start}-${start + range}`).catch(() => []);
    }
  }

  /** Makes one request at a time, so that dragging the timeline never builds a queue. */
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
    return Math.ceil(Math.min(AHEAD_SECONDS * Math.max(this.speed, 1) * this.#match.tickRate, MAX_RANGE_TICKS / 4));
  }

  #historyStart(tick) {
    return Math.max(Math.floor(tick) - Math.min(HISTORY_SECONDS * this.#match.tickRate, MAX_RANGE_TICKS / 2), 0);
  }

  async #land(wanted) {
    const { tick, seat } = wanted;
    const buffer = new SnapshotBuffer();
    if (seat === this.seat && this.#held.start <= this.#historyStart(tick) && tick < this.#held.end) {
      buffer.add(this.buffer.moments);
    } else {
      const held = { start: this.#historyStart(tick), end: Math.floor(tick) + this.#ahead };
      buffer.add(await this.#moments(held, seat));
      this.#held = held;
    }
    Object.assign(this, { buffer, tick, seat });
    if (this.#wanted === wanted) this.#wanted = null;
  }

  async #extend() {
    const more = { start: this.#held.end, end: this.#held.end + this.#ahead };
    this.buffer.add(await this.#moments(more, this.seat));
    this.#held = { start: Math.max(this.#held.start, this.#historyStart(this.tick)), end: more.end };
    this.buffer.forgetBefore(this.#held.start);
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

/** It runs a little behind the newest snapshot, so that there are two to blend. */
export class LiveClock {
  buffer = new SnapshotBuffer(); // a new one tells the stage to start afresh
  tick = 0;
  seat = null;
  heardAt = -Infinity;
  over = false;
  #match;
  #codec;
  #socket;

  constructor(match, codec, socket) {
    [this.#match, this.#codec, this.#socket] = [match, codec, socket];
  }

  get atEnd() {
    return this.tick >= this.#newest;
  }

  get #newest() {
    return this.buffer.moments.at(-1)?.tick ?? 0;
  }

  view(seat) {
    this.seat = seat;
    this.buffer = new SnapshotBuffer();
    this.#socket.sendMessage({ kind: "view", seat });
  }

  receive(data) {
    // Snapshots of the last view can still be on their way.
    const wanted = this.#match.mySeat ?? this.seat;
    this.buffer.add(unpack(data, this.#codec).filter((moment) => moment.snapshot.seat === wanted));
    this.buffer.forgetBefore(this.#newest - HISTORY_SECONDS * this.#match.tickRate);
    this.heardAt = performance.now();
  }

  advance(seconds) {
    const { tickRate, step } = this.#match;
    const error = this.#newest - (this.over ? 0 : SNAPSHOTS_BEHIND * step) - this.tick;
    const eased = this.tick + Math.max(seconds * tickRate + error * Math.min(seconds * CATCH_UP, 1), 0);
    const jumps = Math.abs(error) > JUMP_SECONDS * tickRate + SNAPSHOTS_BEHIND * step;
    const latest = this.#newest + (this.over ? 0 : MOST_AHEAD_SECONDS * tickRate);
    this.tick = Math.max(Math.min(jumps ? this.tick + error : eased, latest), this.buffer.moments[0]?.tick ?? 0);
  }
}
