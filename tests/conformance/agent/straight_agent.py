"""A client with no SDK that walks straight to site A and holds `use`. An argument gives it one fault or habit."""

import json
import math
import os
import sys
import time
from queue import SimpleQueue

import grpc
import msgspec

from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.codec import codec_for
from fusewire.protocol.defusal import SCHEMA, Command

fault = sys.argv[1] if sys.argv[1:] else ""
codec, requests = codec_for(SCHEMA), SimpleQueue()
first = {}


def act(seen):
    me, site = seen["me"], seen["sites"][0]
    first.setdefault("attacking", me["attacking"])
    if fault == "needs-the-first-tick" and first.setdefault("tick", seen["tick"]):
        return {}
    if fault == "keeps-its-first-side" and first["attacking"] != me["attacking"]:
        return {}
    if fault == "never-defuses" and not me["attacking"]:
        return {}
    if fault == "needs-a-motor-block":
        assert seen["motor"]
    if fault == "knows-every-kind":
        assert all(isinstance(event["kind"], str) for event in seen["events"])
    if fault == "knows-every-sound":
        assert all(isinstance(sound["kind"], str) for sound in seen["sounds"])
    if me["can_use"]:
        return {"use": True}
    if me["attacking"] and not me["has_bomb"]:
        return {}
    heading = math.atan2((site["min_y"] + site["max_y"]) / 2 - me["y"], (site["min_x"] + site["max_x"]) / 2 - me["x"])
    return {"move_x": math.cos(heading), "move_y": math.sin(heading)}


def answer(frame, count):
    if fault == "json":
        return pb.Commands(
            tick=frame.tick, commands_json=[json.dumps(act(json.loads(text))) for text in frame.snapshots_json]
        )
    snapshots = list(frame.snapshots)
    if fault == "chokes-on-unknown-blocks":
        assert all(codec.encode(codec.decode(data)) == data for data in snapshots)
    if fault == "ignores-versions":
        snapshots = [b"\x01" + data[1:3] + b"\x01" + data[4:] for data in snapshots]
    commands = [codec.encode_command(Command(**act(msgspec.to_builtins(codec.decode(data))))) for data in snapshots]
    tick = count * 4 if fault == "counts-ticks" else frame.tick
    return pb.Commands(tick=tick, commands=commands[::-1] if fault == "reverses-its-seats" else commands)


def send(**message):
    requests.put(pb.PlayRequest(**message).SerializeToString())


def main():
    channel = grpc.insecure_channel(os.environ["FUSEWIRE_SERVER"], [("grpc.enable_http_proxy", 0)])
    play = channel.stream_stream("/fusewire.v1.AgentService/Play", response_deserializer=pb.PlayResponse.FromString)
    token = "" if fault == "sends-no-token" else os.environ["FUSEWIRE_TOKEN"]
    send(join=pb.Join(api_version=1, token=token, encoding=pb.ENCODING_JSON if fault == "json" else 0))
    frames = 0
    for response in play(iter(requests.get, None)):
        kind = response.WhichOneof("message")
        if kind == "welcome":
            welcome = response.welcome
            if (welcome.wire_version, welcome.layout_version) != (1, 1) and fault != "ignores-versions":
                return "unknown version"
            if fault == "needs-the-floor-plan":
                assert welcome.setup.floor_plan.heights_cm[0]
            send(ready=pb.Ready())
            if fault == "half-closes":
                requests.put(None)
        elif kind == "frame":
            send(commands=answer(response.frame, frames))
            frames += 1
        elif kind == "result":
            return 3 if fault == "fails-after-the-result" else 0
        elif kind == "goodbye":
            time.sleep(120 if fault == "stays-after-a-goodbye" else 0)
            return response.goodbye.detail
        elif fault == "knows-every-message":
            return "what is this?"
    return "the stream ended"


sys.exit(main())
