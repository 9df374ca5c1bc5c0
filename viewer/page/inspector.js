// The inspector lays one snapshot open: its bytes against the cap, its fields, and the seat's command and marks.

import { byId, fill, h } from "./dom.js";
import { colourOf } from "./kit.js";
import { recordsOf } from "./snapshots.js";

const PREFIX_BYTES = 2;
const LISTED_NOTES = 4; // the rest are folded away, so that they do not push the blocks off the screen
const REFRESH_MS = 125; // while it runs: no one reads faster

const grouped = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

export class Inspector {
  #element = byId("inspector");
  #shown = null;
  #shownAt = -Infinity;
  #opened = new Map(); // by block, once it has been opened or closed

  constructor() {
    const toggled = ({ target }) => {
      this.#opened.set(target.dataset.block, target.open);
      [this.#shown, this.#shownAt] = [null, -Infinity];
    };
    this.#element.addEventListener("toggle", toggled, { capture: true });
  }

  show(drawn, { match, codec, clock }) {
    const now = performance.now();
    if (drawn?.moment === this.#shown || (drawn && !clock.paused && now - this.#shownAt < REFRESH_MS)) return;
    [this.#shown, this.#shownAt] = [drawn?.moment, now];
    const isOpen = ({ name }) => this.#opened.get(name) ?? !match.game.renderer;
    fill(this.#element, drawn && describe(drawn, match, codec, isOpen));
  }
}

function describe({ moment, marks }, match, codec, isOpen) {
  const { snapshot, bytes } = moment;
  const isSeat = snapshot.seat !== null;
  const blocks = blocksOf(codec.schema, snapshot, bytes.length);
  const rate = (bytes.length + match.headerBytes) * match.snapshotRate;
  const whole = isSeat ? match.cap / match.snapshotRate : bytes.length;
  const slice = ({ name, size, colour }) => h("i", { "--colour": colour, "--share": size / whole, title: name });
  const transport = { name: "transport headers", size: isSeat ? match.headerBytes : 0, colour: "#4a5568" };
  const command = moment.command.length > 0 && commandFields(codec, moment.command);
  return [
    h("h2", null, `Snapshot of tick ${moment.tick}`, h("b.size", null, `${bytes.length} B`)),
    h("div.budget", null, [...blocks, transport].map(slice)),
    h(
      "p.rate",
      null,
      isSeat
        ? `${grouped.format(rate)} of ${grouped.format(match.cap)} B/s at ${match.snapshotRate} Hz. Grey is headers.`
        : "A spectator's snapshots are outside the cap.",
    ),
    h("div.command", null, command && [h("h2", null, "Command"), command]),
    h("div.notes", null, marks.length > 0 && debugMarks(marks)),
    h(
      "div.blocks",
      null,
      h("h2", null, "Blocks"),
      blocks.map((block) => details(block, isOpen(block))),
    ),
  ];
}

/** Every mark is listed, drawn or counted. */
function debugMarks(marks) {
  const notes = marks.filter((mark) => mark.text).map((mark) => h("li", null, mark.text));
  const age = marks[0].seconds > 0 && h("small.age", null, `${marks[0].seconds.toFixed(1)} s ago`);
  const folded = notes.splice(LISTED_NOTES);
  const undrawn = marks.filter(({ text, places, dropped }) => !text && !places.length && !dropped).length;
  const dropped = marks.reduce((sum, mark) => sum + mark.dropped, 0);
  const hidden = [undrawn > 0 && `${undrawn} not drawn`, dropped > 0 && `${dropped} did not fit in the bot's message`];
  return [
    h("h2", null, "Debug marks", age),
    h("ul", null, notes),
    h("details", { hidden: !folded.length }, h("summary", null, `${folded.length} more`), h("ul", null, folded)),
    h("small.omitted", null, hidden.filter(Boolean).join(", ")),
  ];
}

/** Returns every block that this reader can get, so that each keeps its place in the list. */
function blocksOf(schema, snapshot, total) {
  const { tick, seat, last_command } = snapshot;
  const header = { name: "header", layout: schema.header, records: [{ tick, seat, last_command }] };
  const blocks = [{ ...header, size: schema.header.size }];
  for (const layout of schema.blocks.filter((block) => block.name in snapshot)) {
    const records = recordsOf(snapshot, layout.name);
    blocks.push({
      name: layout.name,
      layout,
      records,
      size: records.length && PREFIX_BYTES + records.length * layout.size,
    });
  }
  const unknown = blocks.reduce((left, block) => left - block.size, total);
  if (unknown) blocks.push({ name: "unknown blocks", layout: {}, records: [], size: unknown });
  return blocks.map((block, index) => ({ ...block, colour: colourOf(index + 7) }));
}

/** A closed one holds no fields, since writing every block's would be the dearest part of a frame. */
function details({ name, layout, records, size, colour }, open) {
  const count = h("small", null, layout.many && records.length > 0 && `× ${records.length}`);
  return h(
    "details",
    { "--colour": colour, "data-block": name, "data-faded": !size, open },
    h("summary", { title: layout.meaning }, h("span", null, name), count, h("b", null, size ? `${size} B` : "none")),
    open && records.map((record) => fields(layout.fields, record)),
  );
}

function fields(declared, record) {
  const field = ({ name, meaning, unit }) =>
    h("span", { title: unit ? `${meaning} (${unit})` : meaning }, h("small", null, name), " ", written(record[name]));
  return h("div.fields", null, declared.filter(({ name }) => name in record).map(field));
}

/** Lists only the fields that do something. */
function commandFields(codec, bytes) {
  const command = codec.decodeCommand(bytes);
  const idle = codec.decodeCommand(codec.encodeCommand());
  const active = codec.commandFields.filter(({ name }) => written(command[name]) !== written(idle[name]));
  return active.length ? fields(active, command) : h("div.fields", null, h("small", null, "does nothing"));
}

function written(value) {
  if (Array.isArray(value)) return value.map(written).join(" ");
  return typeof value === "number" ? String(Number(value.toFixed(4))) : String(value);
}
