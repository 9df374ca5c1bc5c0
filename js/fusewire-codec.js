// Snapshots and commands of any Fusewire game, as docs/wire/snapshot.md lays them out. For Node and browsers.
//
//   const codec = new Codec(welcome.schemaJson);   // once a match
//   const seen = codec.decode(bytes);
//   const answer = codec.encodeCommand({ move_x: 1, yaw: 90 });

export const WIRE_VERSION = 1;

const NAME = /^[a-z][a-z0-9_]{0,39}$/;
const KINDS = ["integer", "number", "angle", "flag", "choice"];
const MAX_RECORD_BYTES = 255;

/** Bytes or values that the wire does not allow. `offset` counts bytes from the start of the snapshot or command. */
export class WireError extends Error {
  constructor(block, field, offset, reason) {
    super(`${block}.${field} at byte ${offset}: ${reason}`);
    Object.assign(this, { name: "WireError", block, field, offset });
  }
}

/** A schema that this codec cannot follow. */
export class SchemaError extends Error {
  name = "SchemaError";
}

/** One field, with its place in its word worked out. */
class Field {
  constructor(layout, declared, word) {
    const { name, kind, offset, bits, signed, count, low, high, absent, step, choices } = declared;
    Object.assign(this, { block: layout.name, name, kind, bits, signed, count, low, high, absent, choices });
    [this.numerator, this.denominator] = step;
    this.start = word.start;
    this.end = word.end;
    this.width = (word.end - word.start) / count;
    this.shift = offset - 8 * word.start;
    const wholeWords = this.width * 8 === bits || (count === 1 && !signed);
    if (!NAME.test(name) || !KINDS.includes(kind) || ![1, 2, 4].includes(this.width) || !wholeWords) {
      throw new SchemaError(`the field ${JSON.stringify(name)} of ${layout.name} has an illegal name, kind or size`);
    }
  }

  fault(wordAt, reason) {
    return new WireError(this.block, this.name, wordAt + (this.shift >> 3), reason);
  }

  read(view, recordAt) {
    // A word's first field is read first, so it is the one named.
    if (recordAt + this.end > view.byteLength) {
      throw new WireError(this.block, this.name, view.byteLength, "the bytes end early");
    }
    const at = recordAt + this.start;
    if (this.count === 1) return this.readValue(view, at);
    const values = [];
    for (let n = 0; n < this.count; n++) values.push(this.readValue(view, at + n * this.width));
    return values;
  }

  readValue(view, at) {
    const topAligned = readWord(view, at, this.width) << (32 - this.shift - this.bits);
    const raw = this.signed ? topAligned >> (32 - this.bits) : topAligned >>> (32 - this.bits);
    if (raw === this.absent) return null;
    if (raw < this.low || raw > this.high) throw this.fault(at, `raw ${raw} is outside ${this.low} to ${this.high}`);
    if (this.kind === "flag") return raw === 1;
    if (this.kind === "choice") return this.choices[raw] ?? raw;
    return this.kind === "integer" ? raw : (raw * this.numerator) / this.denominator;
  }

  write(bytes, value) {
    const values = this.count === 1 ? [value] : value === undefined ? Array(this.count) : value;
    if (!Array.isArray(values) || values.length !== this.count) {
      throw this.fault(this.start, `${show(value)} is not a list of ${this.count}`);
    }
    for (let n = 0; n < this.count; n++) {
      const at = this.start + n * this.width;
      const word = this.toRaw(values[n], at) << this.shift;
      for (let byte = 0; byte < this.width; byte++) bytes[at + byte] |= word >> (8 * byte);
    }
  }

  toRaw(value, at) {
    if (value === undefined) return this.absent ?? 0;
    if (value === null && this.absent !== null) return this.absent;
    const raw = this.quantise(typeof value === "boolean" ? Number(value) : value);
    if (Number.isInteger(raw) && raw >= this.low && raw <= this.high) return raw;
    throw this.fault(at, `${show(value)} is not ${this.expected()}`);
  }

  /** NaN for a value that has no raw form. */
  quantise(value) {
    if (this.kind === "choice" && this.choices.includes(value)) return this.choices.indexOf(value);
    if (typeof value !== "number") return NaN;
    if (this.kind === "choice") return value >= this.choices.length ? value : NaN;
    if (this.kind === "integer" || this.kind === "flag") return value;
    const nearest = (amount) => Math.floor((amount * this.denominator) / this.numerator + 0.5);
    if (this.kind === "number") return nearest(value);
    const turn = this.high + 1;
    return ((nearest(value % 360) % turn) + turn) % turn;
  }

  expected() {
    if (this.kind === "flag") return "true or false";
    if (this.kind === "angle") return "a finite number of degrees";
    if (this.kind === "choice") return `one of ${this.choices.map(show).join(", ")}`;
    const [low, high] = [this.low, this.high].map((raw) => (raw * this.numerator) / this.denominator);
    return `a ${this.kind === "integer" ? "whole " : ""}number from ${low} to ${high}`;
  }
}

/** One kind of record. */
class Layout {
  constructor(declared) {
    const { name, size, fields } = declared;
    if (!NAME.test(name) || !(size >= 1 && size <= MAX_RECORD_BYTES)) {
      throw new SchemaError(`the layout ${JSON.stringify(name)} has an illegal name or size`);
    }
    // A word begins at each field that begins on a byte.
    const starts = fields.filter((field) => field.offset % 8 === 0).map((field) => field.offset / 8);
    const wordOf = ({ offset }) => ({
      start: starts.findLast((start) => 8 * start <= offset),
      end: starts.find((start) => 8 * start > offset) ?? size,
    });
    this.name = name;
    this.size = size;
    this.fields = fields.map((field) => new Field(declared, field, wordOf(field)));
    this.blank = Object.fromEntries(fields.map((field) => [field.name, null]));
  }

  read(view, at) {
    const record = { ...this.blank }; // Copying keeps one shape, where adding many keys would make a hash table.
    for (const field of this.fields) record[field.name] = field.read(view, at);
    return record;
  }

  write(record) {
    const bytes = new Uint8Array(this.size);
    for (const field of this.fields) {
      field.write(bytes, Object.hasOwn(record, field.name) ? record[field.name] : undefined);
    }
    return bytes;
  }
}

/** Reads and writes one game's messages. Values are in the form of docs/wire/json.md. */
export class Codec {
  #header;
  #command;
  #commandBlocks;
  #commandNames;
  #blocks;
  #blocksFor;

  /** @param {string | object} schema `Welcome.schema_json`, as text or parsed. */
  constructor(schema) {
    this.schema = typeof schema === "string" ? JSON.parse(schema) : schema;
    const { wire_version: version, header, command, blocks, command_blocks: commandBlocks = [] } = this.schema;
    if (version !== WIRE_VERSION) {
      throw new SchemaError(`the schema has wire version ${show(version)}, and this codec reads ${WIRE_VERSION}`);
    }
    this.#header = new Layout(header);
    this.#command = new Layout(command);
    this.#commandBlocks = commandBlocks.map((block) => {
      const layout = new Layout(block);
      return { id: block.id, layout, idle: layout.write({}) };
    });
    /** The schema's entry for every field of a command: its own, then each block's. */
    this.commandFields = [command, ...commandBlocks].flatMap((layout) => layout.fields);
    this.#commandNames = new Set(this.commandFields.map((field) => field.name));
    const prepared = blocks.map((block) => ({ ...block, layout: new Layout(block) }));
    const readBy = (reader) => prepared.filter((block) => block.readers.includes(reader));
    this.#blocks = new Map(prepared.map((block) => [block.id, block]));
    this.#blocksFor = { seat: readBy("seat"), spectator: readBy("spectator") };
  }

  /** @param {Uint8Array | ArrayBuffer} bytes One snapshot. */
  decode(bytes) {
    const view = viewOf(bytes);
    const { tick, seat, last_command, block_count } = this.#readHeader(view);
    const reader = seat === null ? "spectator" : "seat";
    const found = this.#readBlocks(view, block_count, reader);
    const snapshot = { tick, seat, last_command };
    for (const { id, name, least, many } of this.#blocksFor[reader]) {
      const records = found.get(id) ?? [];
      if (records.length < least) throw new WireError(name, "id", view.byteLength, `every ${reader} gets this block`);
      snapshot[name] = many ? records : (records[0] ?? null);
    }
    return snapshot;
  }

  /** @param {Uint8Array | ArrayBuffer} bytes One command. */
  decodeCommand(bytes) {
    const view = viewOf(bytes);
    const command = this.#command.read(view, 0);
    const found = new Map();
    for (let at = this.#command.size, previous = 0; at < view.byteLength; ) {
      const { id, layout } = this.#commandBlockAt(view, at, previous);
      found.set(id, layout.read(view, at + 2));
      [at, previous] = [at + 2 + layout.size, id];
    }
    for (const { id, layout, idle } of this.#commandBlocks) {
      Object.assign(command, found.get(id) ?? layout.read(viewOf(idle), 0));
    }
    return command;
  }

  /** @returns {Uint8Array} A field that is left out, or is `undefined`, does nothing. An idle block is not sent. */
  encodeCommand(command = {}) {
    if (typeof command !== "object" || command === null || Array.isArray(command)) {
      throw new WireError("command", this.commandFields[0].name, 0, `${show(command)} is not an object of fields`);
    }
    const stranger = Object.keys(command).find((key) => !this.#commandNames.has(key));
    if (stranger !== undefined) {
      throw new WireError("command", stranger, 0, `no such field. There are: ${[...this.#commandNames].join(", ")}`);
    }
    let bytes = this.#command.write(command);
    for (const { id, layout, idle } of this.#commandBlocks) {
      const record = layout.write(command);
      if (record.some((byte, at) => byte !== idle[at])) bytes = Uint8Array.of(...bytes, id, layout.size, ...record);
    }
    return bytes;
  }

  #commandBlockAt(view, at, previous) {
    if (at + 2 > view.byteLength) throw new WireError("command", "length", at, "a byte is left over");
    const [id, length] = [view.getUint8(at), view.getUint8(at + 1)];
    const block = this.#commandBlocks.find((known) => known.id === id);
    if (!block) throw new WireError(`block ${id}`, "id", at, "no such command block is known");
    const { name, size } = block.layout;
    if (id <= previous) throw new WireError(name, "id", at, `id ${id} is not above ${previous}`);
    if (length !== size) throw new WireError(name, "length", at + 1, `it is ${length}, and the block takes ${size}`);
    return block;
  }

  #readHeader(view) {
    const expect = (field, found, offset) => {
      const known = this.schema[field];
      if (found !== known) throw new WireError("header", field, offset, `it is ${found}, and the schema's is ${known}`);
    };
    if (view.byteLength > 0) expect("wire_version", view.getUint8(0), 0);
    const header = this.#header.read(view, 0);
    expect("game_id", header.game_id, 1);
    expect("layout_version", header.layout_version, 3);
    return header;
  }

  /** The records of each known block, by id. */
  #readBlocks(view, count, reader) {
    const end = view.byteLength;
    const found = new Map();
    let at = this.#header.size;
    for (let n = 0, previous = 0; n < count; n++) {
      if (at === end) throw new WireError("header", "block_count", end, `the bytes end after ${n} of ${count} blocks`);
      const id = view.getUint8(at);
      const block = this.#blocks.get(id);
      const name = block?.name ?? `block ${id}`;
      if (id <= previous) throw new WireError(name, "id", at, `id ${id} is not above ${previous}`);
      if (at + 1 === end) throw new WireError(name, "length", end, "the bytes end early");
      const length = view.getUint8(at + 1);
      if (length === 0) throw new WireError(name, "length", at + 1, "an empty block must be left out");
      if (block) found.set(id, readRecords(view, block, at, length, reader));
      at += 2 + length;
      if (at > end) throw new WireError(name, "payload", end, "the bytes end early");
      previous = id;
    }
    if (at < end) throw new WireError("header", "block_count", at, `bytes are left over after ${count} blocks`);
    return found;
  }
}

function readRecords(view, { name, size, least, most, readers, layout }, at, length, reader) {
  const count = length / size;
  if (!Number.isInteger(count) || count < least || count > most) {
    throw new WireError(name, "length", at + 1, `${length} bytes are not ${least} to ${most} records of ${size}`);
  }
  if (!readers.includes(reader)) throw new WireError(name, "id", at, `a ${reader} never gets this block`);
  const records = [];
  for (let n = 0; n < count; n++) records.push(layout.read(view, at + 2 + n * size));
  return records;
}

function readWord(view, at, width) {
  if (width === 1) return view.getUint8(at);
  return width === 2 ? view.getUint16(at, true) : view.getUint32(at, true);
}

function viewOf(bytes) {
  if (ArrayBuffer.isView(bytes)) return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  return new DataView(bytes);
}

function show(value) {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "object" && value !== null) return Array.isArray(value) ? "a list" : "an object";
  return String(value);
}
