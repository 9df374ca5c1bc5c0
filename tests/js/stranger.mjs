// Plays the game of `fusewire new --game`, knowing only its fields' names. The layout comes in the Welcome.
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Codec } from "../../js/fusewire-codec.js";

const require = createRequire(new URL("../../examples/node_bot/", import.meta.url));
const grpc = require("@grpc/grpc-js");
const proto = fileURLToPath(new URL("../../proto/fusewire/v1/agent.proto", import.meta.url));
const definition = require("@grpc/proto-loader").loadSync(proto, { defaults: true, longs: Number });
const { AgentService } = grpc.loadPackageDefinition(definition).fusewire.v1;
const { FUSEWIRE_SERVER: server, FUSEWIRE_ROOM: room, FUSEWIRE_TOKEN: token } = process.env;
const stream = new AgentService(server, grpc.credentials.createInsecure(), { "grpc.enable_http_proxy": 0 }).play();
const stick = (metres) => Math.max(-1, Math.min(1, metres));

let codec;
stream.write({ join: { apiVersion: 1, room, token } });
for await (const { welcome, frame, result } of stream) {
  if (welcome) {
    codec = new Codec(welcome.schemaJson);
    stream.write({ ready: {} });
  } else if (frame) {
    const { seat, runners, coin } = codec.decode(frame.snapshots[0]);
    const command = { move_x: stick(coin.x - runners[seat].x), move_y: stick(coin.y - runners[seat].y) };
    stream.write({ commands: { tick: frame.tick, commands: [codec.encodeCommand(command)] } });
  } else if (result) {
    process.exit(0);
  }
}
