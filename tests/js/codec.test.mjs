// The codec on a made-up game, with the kinds of field that defusal's command lacks. test_js_codec.py runs this.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import vm from "node:vm";
import { Codec } from "../../js/fusewire-codec.js";

const plain = { kind: "integer", signed: false, count: 1, low: 0, absent: null, step: [1, 1], choices: [] };
const field = (name, offset, bits, rest) => ({ ...plain, name, offset, bits, high: 2 ** bits - 1, ...rest });
const { header } = JSON.parse(readFileSync(process.env.SCHEMA_FILE, "utf8"));
const layout = {
  size: 9,
  fields: [
    field("constructor", 0, 3, { kind: "choice", choices: ["left", "right"] }),
    field("wide", 3, 29),
    field("pair", 32, 16, { kind: "number", signed: true, count: 2, low: -9, high: 9, absent: -32768, step: [3, 2] }),
    field("spin", 64, 8, { kind: "angle", high: 239, step: [3, 2] }),
  ],
};
const schema = {
  wire_version: 1,
  game_id: 700,
  layout_version: 3,
  header,
  command: { ...layout, name: "command" },
  blocks: [{ ...layout, name: "things", id: 9, least: 0, most: 2, many: true, readers: ["seat"] }],
};
const codec = new Codec(schema);
const hex = (bytes) => Buffer.from(bytes).toString("hex");
const THING = { constructor: 7, wide: 2 ** 29 - 2, pair: [-1.5, null], spin: 358.5 };
const THING_HEX = "f7ffffffffff0080ef";
const SNAPSHOT = Buffer.from(`01bc02030500000002ffffffff010909${THING_HEX}`, "hex");
const SEEN = { tick: 5, seat: 2, last_command: null, things: [THING] };

test("a command encodes and decodes", () => {
  assert.equal(hex(codec.encodeCommand({ ...THING, spin: -1.4 })), THING_HEX);
  assert.deepEqual(codec.decodeCommand(Buffer.from(THING_HEX, "hex")), THING);
});

test("what is left out is idle, even under a name that every object inherits", () => {
  const idle = { constructor: "left", wide: 0, pair: [null, null], spin: 0 };
  assert.deepEqual(codec.decodeCommand(codec.encodeCommand({ wide: undefined })), idle);
});

test("a snapshot decodes from the middle of a buffer, and from an ArrayBuffer", () => {
  assert.deepEqual(codec.decode(Uint8Array.of(9, ...SNAPSHOT, 9).subarray(1, -1)), SEEN);
  assert.deepEqual(codec.decode(Uint8Array.from(SNAPSHOT).buffer), SEEN);
});

test("a bad value is refused by its field and offset", () => {
  for (const [name, offset, values] of [
    ["constructor", 0, [1, 8, 2.5, "Left", "2", null]],
    ["wide", 0, [-1, 2 ** 29, 2 ** 32, 0.5, "1", [1], 1n]],
    ["pair", 4, [0, null, [0], [0, 0, 0], [NaN, 0], [-49152, 0]]],
    ["pair", 6, [[0, 14.25], [0, 1e308]]],
    ["spin", 8, [NaN, Infinity, "90", {}]],
    ["toString", 0, [1]],
  ]) {
    for (const value of values) {
      const fault = { name: "WireError", block: "command", field: name, offset };
      assert.throws(() => codec.encodeCommand({ [name]: value }), fault);
    }
  }
  for (const command of [null, [], "{}"]) assert.throws(() => codec.encodeCommand(command), { name: "WireError" });
});

test("bad command bytes are refused by their field and offset", () => {
  for (const [bytes, name, offset] of [
    ["", "constructor", 0],
    ["f7ffff", "constructor", 3],
    ["f7ffffff0a0000", "pair", 7],
    ["f7ffffff00000a00", "pair", 6],
    ["f7ffffffffff0080f0", "spin", 8],
    [`${THING_HEX}00`, "length", 9],
  ]) {
    assert.throws(() => codec.decodeCommand(Buffer.from(bytes, "hex")), { block: "command", field: name, offset });
  }
});

test("a schema that cannot be followed is refused", () => {
  const withField = (only) => ({ ...schema, command: { name: "command", size: 1, fields: [only] } });
  assert.equal(hex(new Codec(withField(field("fine", 0, 8))).encodeCommand({ fine: 1 })), "01");
  for (const bad of [
    { ...schema, wire_version: 2 },
    withField(field("__proto__", 0, 8)),
    withField(field("fine", 0, 8, { kind: "text" })),
    withField(field("fine", 0, 8, { count: 1e9 })),
  ]) {
    assert.throws(() => new Codec(bad), { name: "SchemaError" });
  }
});

test("it runs with no imports, none of Node's globals and no eval, as on a strict web page", async () => {
  const context = vm.createContext({}, { codeGeneration: { strings: false, wasm: false } });
  const source = readFileSync(new URL("../../js/fusewire-codec.js", import.meta.url), "utf8");
  const module = new vm.SourceTextModule(source, { context });
  await module.link((name) => assert.fail(`it imports ${name}`));
  await module.evaluate();
  const bare = new module.namespace.Codec(JSON.stringify(schema));
  assert.equal(JSON.stringify(bare.decode(SNAPSHOT)), JSON.stringify(SEEN));
  assert.equal(hex(bare.encodeCommand(THING)), THING_HEX);
});
