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
const STALL_MS = 1500; // with no snapshot

/** It fetches only the range around its tick, so a seek costs the same anywhere. */
export class ReplayClock {
  buffer = new SnapshotBuffer(); // a new one tells the stage to start afresh
  tick = 0;
  seat = null;
  paused = false;
  speed = 1;
  problem = null;
  closed = false; // once another match has taken the page
  #match;
  #codec;
  #held = { start: 0, end: 0 }; // the ticks that the buffer covers
  #wanted = null; // a seek that has not landed yet
  #fetching = false;

  constructor(match, codec) {
    [this.#match, this.#codec] = [match, codec];
    this.gaps = match.damage.filter(({ kind }) => kind === "gap");
    this.#wanted = { tick: this.#outsideGaps(0), seat: null };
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
    this.#wanted = { tick: this.#outsideGaps(tick), seat };
    this.#fetch();
  }

  /** Moves one tick or, in a seat's view, one snapshot. */
  step(direction) {
    const { tick, seat } = this.target;
    const size = seat === null ? 1 : this.#match.step;
    // Snapshots are not all a step apart: the last may come early, and a slow seat is not sent some.
    const held = seat !== null && seat === this.seat && this.#held.start <= tick && tick < this.#held.end;
    const neighbour = held ? this.buffer.moments[this.buffer.indexAt(tick) + direction] : null;
    const next =
      neighbour?.tick ?? (direction < 0 ? Math.ceil(Math.floor(tick) / size) - 1 : Math.floor(tick / size) + 1) * size;
    this.paused = true;
    this.seek(this.#outsideGaps(next, direction));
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
      if (this.#outsideGaps(this.tick) > this.tick) this.seek(this.tick);
    }
    this.#fetch();
  }

  /** Yields the spectator's moments that hold events, from the start of the match to its end. */
  async *events() {
    const range = Math.min(MARKER_SECONDS * this.#match.tickRate, MAX_RANGE_TICKS);
    for (let start = 0; start <= this.#match.lastTick; start += range) {
      // Playing a range that cannot be read reports it. The timeline just has no markers there.
      yield await this.#read(`events/${start}-${start + range}`).catch(() => []);
    }
  }

  /** Returns the nearest tick in this direction that the replay holds. */
  #outsideGaps(tick, direction = 1) {
    const { lastTick, step } = this.#match;
    const wanted = clamp(tick, 0, lastTick);
    const after = (gap) => Math.min((Math.floor(gap.lastTick / step) + 1) * step, lastTick);
    const gap = this.gaps.find((each) => each.firstTick <= wanted && wanted < after(each));
    if (!gap) return wanted;
    return direction < 0 && gap.firstTick > 0 ? gap.firstTick - 1 : after(gap);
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
      // A later seek may have left that part behind.
      if (this.#wanted === wanted) this.problem = { title: "This part cannot be shown", text: error.message };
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
    if (!response.ok) throw new Error(`${await response.text()}.`);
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
  #wantedSeat = null;

  constructor(match, codec, socket) {
    [this.#match, this.#codec, this.#socket] = [match, codec, socket];
  }

  get atEnd() {
    return this.tick >= this.#newest;
  }

  get target() {
    return { tick: null, seat: this.#socket.isOpen ? this.#wantedSeat : this.seat };
  }

  get isStalled() {
    return performance.now() - this.heardAt > STALL_MS;
  }

  get #newest() {
    return this.buffer.moments.at(-1)?.tick ?? 0;
  }

  /** The present view stays up until the new one has a snapshot, since none may ever come. */
  view(seat) {
    this.#wantedSeat = seat;
    this.#socket.sendMessage({ kind: "view", seat });
  }

  receive(data) {
    // Snapshots of the last view can still be on their way.
    const wanted = this.#match.mySeat ?? this.#wantedSeat;
    const moments = unpack(data, this.#codec).filter((moment) => moment.snapshot.seat === wanted);
    if (!moments.length) return;
    if (this.seat !== this.#wantedSeat) [this.seat, this.buffer] = [this.#wantedSeat, new SnapshotBuffer()];
    this.buffer.add(moments);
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
