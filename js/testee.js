// The codec as a testee of `fusewire conform codec`. docs/wire/conformance.md has the line protocol.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { Codec, WireError } from "./fusewire-codec.js";

function load(path) {
  try {
    if (path === undefined) throw new Error("no schema was named");
    // TextDecoder drops a byte-order mark.
    return new Codec(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    console.error(`${error.message}\nRun: fusewire schema > schema.json, then: node testee.js schema.json`);
    process.exit(2);
  }
}

function answer(codec, request) {
  try {
    if ("decode" in request) return { ok: codec.decode(Buffer.from(request.decode, "hex")) };
    return { ok: Buffer.from(codec.encodeCommand(request.encode)).toString("hex") };
  } catch (error) {
    if (!(error instanceof WireError)) throw error;
    return { refused: error.message };
  }
}

const codec = load(process.argv[2]);
for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  console.log(JSON.stringify({ id: request.id, ...answer(codec, request) }));
}
