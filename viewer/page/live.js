// The clock of a live match. It runs a little behind the newest snapshot, so that there are two to blend.

import { HISTORY_SECONDS, Reel, unpack } from "./reel.js";

const SNAPSHOTS_BEHIND = 2;
const CATCH_UP = 5; // the share of its error that the clock makes up in a second
const JUMP_SECONDS = 0.5; // an error past this is not eased
const MOST_AHEAD_SECONDS = 0.1; // of extrapolation

export class Live {
  reel = new Reel(); // a new one tells the stage to start afresh
  tick = 0;
  seat = null;
  heardAt = -Infinity;
  over = false;
  #match;
  #codec;
  #link;

  constructor(match, codec, link) {
    [this.#match, this.#codec, this.#link] = [match, codec, link];
  }

  get atEnd() {
    return this.tick >= this.#newest;
  }

  get #newest() {
    return this.reel.moments.at(-1)?.tick ?? 0;
  }

  look(seat) {
    this.seat = seat;
    this.reel = new Reel();
    this.#link.tell({ kind: "look", seat });
  }

  receive(buffer) {
    // Snapshots of the last view can still be on their way.
    const wanted = this.#match.mySeat ?? this.seat;
    this.reel.add(unpack(buffer, this.#codec).filter((moment) => moment.snapshot.seat === wanted));
    this.reel.forgetBefore(this.#newest - HISTORY_SECONDS * this.#match.tickRate);
    this.heardAt = performance.now();
  }

  advance(seconds) {
    const { tickRate, step } = this.#match;
    const error = this.#newest - (this.over ? 0 : SNAPSHOTS_BEHIND * step) - this.tick;
    const eased = this.tick + Math.max(seconds * tickRate + error * Math.min(seconds * CATCH_UP, 1), 0);
    const jumps = Math.abs(error) > JUMP_SECONDS * tickRate + SNAPSHOTS_BEHIND * step;
    const latest = this.#newest + (this.over ? 0 : MOST_AHEAD_SECONDS * tickRate);
    this.tick = Math.max(Math.min(jumps ? this.tick + error : eased, latest), this.reel.moments[0]?.tick ?? 0);
  }
}
