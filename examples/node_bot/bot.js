// One Play stream, as in docs/wire/session.md. The playing itself is in player.js.
import { readFileSync } from "node:fs";
import { isIP } from "node:net";
import { checkServerIdentity } from "node:tls";
import { fileURLToPath } from "node:url";
import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { Codec, WIRE_VERSION } from "../../js/fusewire-codec.js";
import { Player } from "./player.js";

const LAYOUT_VERSION = 1;
const PROTO = fileURLToPath(new URL("../../proto/fusewire/v1/agent.proto", import.meta.url));
const { FUSEWIRE_SERVER, FUSEWIRE_ROOM, FUSEWIRE_TOKEN, FUSEWIRE_SEATS, FUSEWIRE_CA } = process.env;

function connect(address) {
  // Without `defaults`, a field that holds 0 reads as undefined.
  const definition = loadSync(PROTO, { defaults: true, enums: String, longs: Number });
  const { AgentService } = grpc.loadPackageDefinition(definition).fusewire.v1;
  const loopback = /^(localhost|127(\.\d+){3}|\[::1\]):\d+$/.test(address);
  const options = { "grpc.enable_http_proxy": loopback ? 0 : 1 };
  if (loopback && !FUSEWIRE_CA) return new AgentService(address, grpc.credentials.createInsecure(), options);
  // grpc-js sends the host as the TLS server name, which must not be an IP address: newer Nodes refuse one.
  // So it is given a placeholder to send, and the certificate is still checked against the real host.
  const host = address.replace(/:\d+$/, "").replace(/^\[|\]$/g, "");
  if (isIP(host)) options["grpc.ssl_target_name_override"] = "fusewire.invalid";
  const credentials = grpc.credentials.createSsl(FUSEWIRE_CA ? readFileSync(FUSEWIRE_CA) : null, null, null, {
    checkServerIdentity: (_, certificate) => checkServerIdentity(host, certificate),
  });
  return new AgentService(address, credentials, options);
}

async function play(stream) {
  let codec, player, rules;
  let wantedTick = 0;
  const seats = Number(FUSEWIRE_SEATS || 1);
  stream.write({ join: { apiVersion: 1, name: "node bot", room: FUSEWIRE_ROOM, token: FUSEWIRE_TOKEN, seats } });
  for await (const { welcome, frame, result, goodbye } of stream) {
    if (welcome) {
      const { wireVersion, game, layoutVersion } = welcome;
      if (wireVersion !== WIRE_VERSION || game !== "defusal" || layoutVersion !== LAYOUT_VERSION) {
        await new Promise((sent) => stream.write({ leave: {} }, sent));
        throw new Error(`I cannot play ${game} with wire version ${wireVersion} and layout version ${layoutVersion}.`);
      }
      codec = new Codec(welcome.schemaJson);
      player = new Player(welcome);
      rules = welcome.rules;
      stream.write({ ready: {} });
    } else if (frame?.tick < wantedTick) {
      stream.write({ commands: { tick: frame.tick } }); // It was made while we were thinking, so only acknowledge it.
    } else if (frame) {
      const began = performance.now();
      const commands = frame.snapshots.map((bytes) => codec.encodeCommand(player.act(codec.decode(bytes))));
      stream.write({ commands: { tick: frame.tick, commands } });
      if (rules.realtime) wantedTick = frame.tick + ((performance.now() - began) / 1000) * rules.tickRate;
    } else if (result) {
      return result;
    } else if (goodbye) {
      throw new Error(`${goodbye.code}: ${goodbye.detail}`);
    }
  }
  throw new Error("The stream ended with no result.");
}

const client = connect(FUSEWIRE_SERVER || "127.0.0.1:7355");
const stream = client.play();
try {
  console.log(`Final score ${(await play(stream)).score.join("-")}`);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  stream.on("error", () => {}); // Cancelling is reported as an error.
  stream.cancel();
  client.close();
}
