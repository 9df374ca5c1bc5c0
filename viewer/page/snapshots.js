// The page holds a few seconds of one viewer's snapshots, however long the match.

export const HISTORY_SECONDS = 8; // of effects that are played again after a seek
const PREFIX_BYTES = 16;

/** A moment is one snapshot, with the seat's command and debug bytes. It is decoded when it is first needed. */
class Moment {
  #codec;
  #snapshot;

  constructor(codec, tick, bytes, command, debug) {
    Object.assign(this, { tick, bytes, command, debug });
    this.#codec = codec;
  }

  get snapshot() {
    return (this.#snapshot ??= this.#codec.decode(this.bytes));
  }
}

/** Returns the moments in one of the bridge's binary messages. */
export function unpack(data, codec) {
  const view = new DataView(data);
  const moments = [];
  for (let at = 0; at < data.byteLength;) {
    const [tick, ...lengths] = [0, 4, 8, 12].map((offset) => view.getUint32(at + offset, true));
    at += PREFIX_BYTES;
    const parts = lengths.map((length) => new Uint8Array(data, (at += length) - length, length));
    moments.push(new Moment(codec, tick, ...parts));
  }
  return moments;
}

/** Returns each record of a fleeting block or of the block `events`, as [record, block's name], without repeats. */
export function newRecords(schema, snapshot, previous) {
  const found = [];
  for (const { name, fleeting } of schema.blocks) {
    if (!fleeting && name !== "events") continue;
    const repeated = fleeting ? [] : recordsOf(previous, name).map((record) => record.number);
    for (const record of recordsOf(snapshot, name)) {
      if (record.number === undefined || !repeated.includes(record.number)) found.push([record, name]);
    }
  }
  return found;
}

/** Returns a block's records as a list, whether the block holds one or many. */
export function recordsOf(snapshot, name) {
  return [snapshot?.[name] ?? []].flat();
}

export class SnapshotBuffer {
  moments = []; // oldest first

  add(moments) {
    const newest = this.moments.at(-1)?.tick ?? -1; // A match's last tick may bring several moments at once.
    for (const moment of moments) if (moment.tick > newest) this.moments.push(moment);
  }

  /** Keeps the moment that is showing at this tick, and all after it. */
  forgetBefore(tick) {
    this.moments.splice(0, Math.max(this.indexAt(tick), 0));
  }

  /** Returns the index of the newest moment at or before a tick, or -1. */
  indexAt(tick) {
    return this.moments.findLastIndex((moment) => moment.tick <= tick);
  }
}
