"""What the server benchmarks share: a server process on loopback, and light clients for it."""

import asyncio
import contextlib
import random
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import grpc

from fusewire.agent_api import Seating
from fusewire.agent_api.channels import PLAY_METHOD, open_channel
from fusewire.agent_api.rooms import Rooms
from fusewire.agent_api.server.auth import create_keys
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.codec import encode
from fusewire.protocol.defusal import Command

READY = pb.PlayRequest(ready=pb.Ready()).SerializeToString()
_dice = random.Random(0)
BUSY = [
    encode(
        Command(move_x=_dice.uniform(-1, 1), move_y=_dice.uniform(-1, 1), yaw=_dice.uniform(0, 360), fire=n % 4 == 0)
    )
    for n in range(97)
]


@dataclass
class Served:
    address: str
    pid: int
    rooms: Rooms

    def cpu_seconds(self):
        user, system = Path(f"/proc/{self.pid}/stat").read_text().split()[13:15]
        return (int(user) + int(system)) / 100

    def megabytes(self):
        return int(Path(f"/proc/{self.pid}/statm").read_text().split()[1]) * 4096 / 1e6


@contextlib.contextmanager
def served(record=False):
    with tempfile.TemporaryDirectory() as folder:
        create_keys(Path(folder), [])
        command = [sys.executable, "-P", "-m", "fusewire.cli", "serve", "--port", "0", "--keys", folder]
        command += ["--record", folder] * record
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
            try:
                address = process.stdout.readline().split()[-1]
                yield Served(
                    address, process.pid, Rooms(address, token=Path(folder, "operator.token").read_text().strip())
                )
            finally:
                process.terminate()


@contextlib.asynccontextmanager
async def stream(address, *requests):
    """A Play call on a connection of its own."""
    async with open_channel(grpc.aio, address) as channel:
        call = channel.stream_stream(PLAY_METHOD, response_deserializer=pb.PlayResponse.FromString)()
        with contextlib.suppress(grpc.RpcError, asyncio.InvalidStateError):
            for request in requests:
                await call.write(request)
        with contextlib.suppress(grpc.RpcError, asyncio.InvalidStateError):
            yield call


def joining(room, seats=1):
    return Seating(room=room, seats=seats).join(), READY


def answer(tick, commands):
    return pb.PlayRequest(commands=pb.Commands(tick=tick, commands=commands)).SerializeToString()


async def frames(call):
    while (response := await call.read()) is not grpc.aio.EOF:
        if response.HasField("frame"):
            yield response.frame
