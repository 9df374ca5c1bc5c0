// Compiles a Kaitai file and parses bytes with it. Reads {ksy, schema, cases} and prints each case's JSON form, or null.
const compiler = require("kaitai-struct-compiler");
const { KaitaiStream } = require("kaitai-struct");

const camel = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const pascal = (name) => camel(`_${name}`);

function value(holder, name, field) {
  const held = holder[camel(name)];
  if (held === undefined) return null;
  if (field.kind !== "choice") return held;
  const label = holder.constructor[pascal(`${name}_choice`)][held];
  return label === undefined ? held : (field.choices.find((choice) => choice.toUpperCase() === label) ?? label);
}

function record(parsed, layout) {
  const read = (field) =>
    field.count === 1
      ? value(parsed, field.name, field)
      : parsed[camel(field.name)].map((entry) => value(entry, "value", field));
  return Object.fromEntries(layout.fields.map((field) => [field.name, read(field)]));
}

function snapshot(parsed, schema) {
  const { tick, seat, last_command } = record(parsed.header, schema.header);
  const form = { tick, seat, last_command };
  for (const block of schema.blocks.filter(({ readers }) => readers.includes(seat === null ? "spectator" : "seat"))) {
    const records = (parsed.blocks.find(({ id }) => id === block.id)?.body.records ?? []).map((r) => record(r, block));
    form[block.name] = block.many ? records : (records[0] ?? null);
  }
  return form;
}

/** Only the fields that travelled. */
function commandOf(parsed, schema) {
  const layoutOf = (id) => schema.command_blocks.find((block) => block.id === id);
  const blocks = (parsed.commandBlocks ?? []).map(({ id, body }) => record(body, layoutOf(id)));
  return Object.assign(record(parsed, schema.command), ...blocks);
}

async function main({ ksy, schema, cases }) {
  const [source] = Object.values(await compiler.compile("javascript", ksy, null, false));
  const exported = {};
  new Function("exports", "require", source)(exported, require);
  const Parser = exported[pascal(ksy.meta.id)];
  const parse = ({ hex, command }) => {
    const stream = new KaitaiStream(Uint8Array.from(Buffer.from(hex, "hex")).buffer);
    try {
      return command ? commandOf(new Parser.CommandRecord(stream), schema) : snapshot(new Parser(stream), schema);
    } catch (error) {
      if (/^(Validation|EOF)/.test(error.name)) return null;
      throw error; // a crash is not a refusal
    }
  };
  console.log(JSON.stringify(cases.map(parse)));
}

main(JSON.parse(require("node:fs").readFileSync(0, "utf8"))).catch((error) => {
  console.error(String(error), error.stack);
  process.exitCode = 1;
});
