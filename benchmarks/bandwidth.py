"""Counts the bytes of real-time matches at the socket, and fails if `fusewire budget` is ever lower.

    .venv/bin/python benchmarks/bandwidth.py [--seconds 40]

It needs Linux, for TCP_INFO. docs/bandwidth.md has the method and the figures.
"""

import argparse
import asyncio
import contextlib
import os
import socket
import struct
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple

import grpc
import trustme

from fusewire.agent_api.server import Access, Host, Room, RoomSettings, Server
from fusewire.agent_api.server.auth import new_token
from fusewire.agent_api.server.session import Session, Transport
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.agent_api.v1.agent_pb2_grpc import AgentServiceStub
from fusewire.codec import encode
from fusewire.codec.budget import GRPC_TRANSPORTS, Grpc, answer_bytes, budget_for, frame_bytes
from fusewire.matches.entrants import find_entrant
from fusewire.matches.launch.processes import Launcher
from fusewire.protocol import API_VERSION, SessionError
from fusewire.protocol.defusal import Command
from fusewire.protocol.game import find_game

SPEC = find_game("defusal")
BUDGET = budget_for(SPEC)
RATE = SPEC.snapshot_rate
LONGEST_TICK = 1 << 31  # added to a tick, it makes the longest varint
THINKING_SECONDS = 0.005  # so that an answer and what it draws share no segment with the next frame
RUNS = {"real": "A real match", "worst": "Worst case"}
# bytes_received, segs_out, segs_in and bytes_sent, in Linux's struct tcp_info
TCP_INFO = struct.Struct("128x Q I I 56x Q")


class Sample(NamedTuple):
    """The bytes on a connection so far, with their TCP and IP headers, just before a snapshot is sent."""

    down: int
    up: int
    snapshot: int


class Figures(NamedTuple):
    """In bytes a second. `least_slack` is the calculator less the socket, in the second where that is lowest."""

    peak_down: int
    peak_up: int
    least_slack: int


@dataclass
class Meter:
    """One seat's connection, which has a listening port to itself."""

    transport: Grpc
    address: str
    samples: list[Sample] = field(default_factory=list)
    connection: socket.socket | None = None

    def sample(self, snapshot: int) -> None:
        self.connection = self.connection or _accepted_on(int(self.address.rpartition(":")[2]))
        info = self.connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, TCP_INFO.size)
        received, segments_out, segments_in, sent = TCP_INFO.unpack(info)
        headers = self.transport.segment_headers
        self.samples.append(Sample(sent + segments_out * headers, received + segments_in * headers, snapshot))

    def figures(self) -> Figures:
        """Over every run of a second's frames but those that hold the handshake or the Welcome."""
        samples, cost = self.samples[RATE // 4 :], self.transport.cost
        assert samples[-1].down > sum(each.snapshot for each in samples) / 2, "this is not the seat's socket"
        seconds = []
        for start in range(len(samples) - RATE):
            first, last = samples[start], samples[start + RATE]
            down, up = last.down - first.down, last.up - first.up
            allowed_down = sum(cost(frame_bytes(each.snapshot)) for each in samples[start : start + RATE])
            allowed_up = RATE * cost(answer_bytes(BUDGET.command_bytes))
            seconds.append((down, up, min(allowed_down - down, allowed_up - up)))
        downs, ups, slacks = zip(*seconds, strict=True)
        return Figures(max(downs), max(ups), min(slacks))


def _accepted_on(port: int) -> socket.socket:
    """gRPC does not show its sockets, so look among this process's own. The result is a second handle."""
    for descriptor in Path("/proc/self/fd").iterdir():
        with contextlib.suppress(OSError):
            if str(descriptor.readlink()).startswith("socket:"):
                candidate = socket.socket(fileno=os.dup(int(descriptor.name)))
                listening = candidate.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN)
                if candidate.family != socket.AF_UNIX and candidate.getsockname()[1] == port and not listening:
                    return candidate
                candidate.close()
    raise LookupError(f"nothing is connected to port {port}")


class Tap:
    """Stands between a session and gRPC. With `fullest`, it swells each frame to the worst case."""

    def __init__(self, transport: Transport, meters: dict[int, Meter], fullest: bool) -> None:
        self._transport, self._meters, self._fullest = transport, meters, fullest
        self._meter: Meter | None = None

    @property
    def backlog(self) -> int:
        return self._transport.backlog

    def end(self, error: SessionError | None) -> None:
        self._transport.end(error)

    def send(self, response: pb.PlayResponse) -> None:
        if response.HasField("welcome"):
            self._meter = self._meters.get(response.welcome.seats[0].seat)
        elif self._meter and response.HasField("frame"):
            frame = response.frame
            if self._fullest:
                frame.snapshots[0] = bytes.fromhex(BUDGET.worst_case_hex)
                frame.tick, frame.skipped = frame.tick + LONGEST_TICK, LONGEST_TICK
            self._meter.sample(len(frame.snapshots[0]))
        self._transport.send(response)


class TappedHost(Host):
    def __init__(self, fullest: bool) -> None:
        super().__init__(Access(guests=False))
        self.meters: dict[int, Meter] = {}  # by seat
        self._fullest = fullest

    def connect(self, transport: Transport, now: float) -> Session:
        return super().connect(Tap(transport, self.meters, self._fullest), now)


def answer_slowly(meter: Meter, token: str, authority: bytes) -> None:
    """A client with gRPC's default options, which unlike the SDK's probe for bandwidth with pings."""
    options = [("grpc.enable_http_proxy", 0)]
    if meter.transport.tls:
        channel = grpc.secure_channel(meter.address, grpc.ssl_channel_credentials(authority), options)
    else:
        channel = grpc.insecure_channel(meter.address, options)
    requests: SimpleQueue[pb.PlayRequest | None] = SimpleQueue()
    requests.put(pb.PlayRequest(join=pb.Join(api_version=API_VERSION, token=token)))
    requests.put(pb.PlayRequest(ready=pb.Ready()))
    with channel, contextlib.suppress(grpc.RpcError):
        stub = AgentServiceStub(channel)  # type: ignore[no-untyped-call]
        for response in stub.Play(iter(requests.get, None)):
            if response.HasField("frame"):
                time.sleep(THINKING_SECONDS)
                answer = pb.Commands(tick=response.frame.tick - LONGEST_TICK, commands=[encode(Command())])
                requests.put(pb.PlayRequest(commands=answer))
    requests.put(None)


def _usable_transports() -> list[Grpc]:
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        print("This machine has no IPv6 loopback, so IPv6 is not measured.", file=sys.stderr)
        return [transport for transport in GRPC_TRANSPORTS if not transport.ipv6]
    return list(GRPC_TRANSPORTS)


async def measure(seconds: int, *, fullest: bool) -> dict[str, Figures]:
    """One 5v5 match, with a measured seat on each transport."""
    authority, host = trustme.CA(), TappedHost(fullest)
    issued = authority.issue_cert("127.0.0.1", "::1")
    tls = grpc.ssl_server_credentials([(issued.private_key_pem.bytes(), issued.cert_chain_pems[0].bytes())])
    server = Server(host)
    room = Room(RoomSettings(seed=1, wait=0 if fullest else 60, countdown=0), time.monotonic())
    host.add(room)
    for seat, transport in zip(range(0, BUDGET.seats, 2), _usable_transports(), strict=False):
        address = server.listen("::1" if transport.ipv6 else "127.0.0.1", 0, tls if transport.tls else None)
        host.meters[seat] = Meter(transport, address)
    others, others_address = (
        [seat for seat in range(BUDGET.seats) if seat not in host.meters],
        server.listen("127.0.0.1", 0),
    )
    await server.start()
    clients = []
    with Launcher() as launcher, tempfile.NamedTemporaryFile() as trusted:
        authority.cert_pem.write_to_path(trusted.name)

        def launch(seats: list[int], address: str, ca: str) -> None:
            token = room.claims.reserve(seats, new_token()).token
            launcher.launch(find_entrant("reference", SPEC), {"server": address, "token": token, "ca": ca})

        for seat, meter in host.meters.items():
            if fullest:
                token = room.claims.reserve([seat], new_token()).token
                clients.append(
                    asyncio.create_task(asyncio.to_thread(answer_slowly, meter, token, authority.cert_pem.bytes()))
                )
            else:
                launch([seat], meter.address, trusted.name if meter.transport.tls else "")
        if not fullest:
            launch(others, others_address, "")
        try:
            async with asyncio.timeout(60 + 2 * seconds):
                while min(len(meter.samples) for meter in host.meters.values()) < seconds * RATE:
                    await asyncio.sleep(0.25)
        finally:
            launcher.kill_all()
            await server.stop()
    await asyncio.gather(*clients)
    for meter in host.meters.values():
        assert meter.connection
        meter.connection.close()
    return {meter.transport.name: meter.figures() for meter in host.meters.values()}


async def main(seconds: int, runs: list[str]) -> bool:
    calculated, never_low = {cost.transport: cost for cost in BUDGET.transports}, True
    print("| Frames | Transport | Peak down | Calculated | Peak up | Calculated | Least slack |\n|" + "---|" * 7)
    for run in runs:
        for name, found in (await measure(seconds, fullest=run == "worst")).items():
            cost = calculated[name]
            figures = (found.peak_down, cost.downstream, found.peak_up, cost.upstream, found.least_slack)
            print(f"| {RUNS[run]} | {name} | {' | '.join(f'{figure:,}' for figure in figures)} |", flush=True)
            never_low &= found.least_slack >= 0 and found.peak_down <= cost.downstream
    return never_low


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--seconds", type=int, default=40, choices=range(2, 121), metavar="2..120", help="of each match"
    )
    parser.add_argument("--only", choices=RUNS)
    asked = parser.parse_args()
    never_low = asyncio.run(main(asked.seconds, [asked.only] if asked.only else list(RUNS)))
    sys.exit(0 if never_low else "The calculator is low.")
