"""The recipes of docs/wire/json.md, against the room that the page opens. They need no Node."""

import json
import os
import queue
import re
import subprocess
import sys

import grpc
import pytest
from google.protobuf import json_format

from fusewire.agent_api.v1 import agent_pb2, agent_pb2_grpc
from support import ROOT, served

PAGE = (ROOT / "docs/wire/json.md").read_text("utf-8")


def listing(language):
    (text,) = re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)
    return text


@pytest.fixture
def address():
    (flags,) = re.findall(r"^fusewire serve (.*)", PAGE, re.MULTILINE)
    with served(*flags.split()) as address:
        yield address


def test_the_script_turns_until_the_result(address):
    command, environment = [sys.executable, "-P", "-c", listing("python")], {**os.environ, "FUSEWIRE_SERVER": address}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=180, check=False)
    assert done.returncode == 0, done.stderr
    frames, result = done.stdout.split("result {")
    assert len({line.split()[1] for line in frames.splitlines()}) > 5
    assert "state_hash" in result


def test_the_lines_for_grpcurl_play_two_steps_and_leave(address):
    join, ready, *answers = [json_format.Parse(line, agent_pb2.PlayRequest()) for line in listing("jsonl").splitlines()]
    outbox, seen = queue.Queue(), []
    outbox.put(join)
    outbox.put(ready)
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        for response in agent_pb2_grpc.AgentServiceStub(channel).Play(iter(outbox.get, None), timeout=120):
            if response.HasField("frame"):
                seen.append(json.loads(response.frame.snapshots_json[0]))
                outbox.put(answers.pop(0))
    outbox.put(None)
    assert [snapshot["tick"] for snapshot in seen] == [0, 16, 32]
    assert seen[-1]["motor"]["newest_yaw"] == 180
