"""The server's CPU for one real-time 5v5 room, beside a bare gRPC echo of the same messages.

python benchmarks/server_cpu.py [--json]
"""

import asyncio
import multiprocessing
import statistics
import time
from pathlib import Path

import grpc
import uvloop
from loadgen import BUSY, answer, frames, joining, served, stream
from table import race, report

from fusewire.agent_api.channels import NO_PROBING, PLAY_METHOD
from fusewire.agent_api.v1 import agent_pb2 as pb

TICK_RATE, TURNS = 64, 3
FIRST_TICK, LAST_TICK = 5 * TICK_RATE, 11 * TICK_RATE  # from the end of the buy phase


def cpu_seconds(pid):
    """Of every thread, to the nanosecond."""
    return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


def commands(frame, number):
    turn = frame.tick + number * 7
    return answer(frame.tick, [BUSY[(turn + 13 * seat) % len(BUSY)] for seat in range(len(frame.snapshots))])


async def play_room(server, room, streams):
    """The server's share of a core, and each stream's frames."""
    start = []

    async def play(number):
        kept = []
        async with stream(server.address, *joining(room, 10 // streams)) as call:
            async for frame in frames(call):
                if frame.tick >= FIRST_TICK:
                    if not start:
                        start.extend([cpu_seconds(server.pid), time.monotonic()])
                    kept.append(frame)
                if frame.tick >= LAST_TICK:
                    break
                await call.write(commands(frame, number))
        return kept

    shown = await asyncio.gather(*map(play, range(streams)))
    return share_since(server.pid, *start), shown


def share_since(pid, cpu, began):
    return (cpu_seconds(pid) - cpu) / (time.monotonic() - began)


def serve_echo(pipe, shown):
    """It parses nothing and keeps no clock: each message gets a stored frame back."""

    async def echo(_, context):
        for response in shown[int(await context.read())]:
            await context.read()
            await context.write(response)

    async def run():
        server = grpc.aio.server(options=NO_PROBING)
        _, service, method = PLAY_METHOD.split("/")
        handlers = {method: grpc.stream_stream_rpc_method_handler(echo)}
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service, handlers)])
        pipe.send(server.add_insecure_port("127.0.0.1:0"))
        await server.start()
        await server.wait_for_termination()

    uvloop.run(run())


async def play_echo(port, pid, shown):
    async def play(number):
        async with stream(f"127.0.0.1:{port}", str(number).encode()) as call:
            for tick, frame in enumerate(shown[number]):
                await asyncio.sleep(began + tick / TICK_RATE - time.monotonic())
                await call.write(commands(frame, number))
                await call.read()

    cpu, began = cpu_seconds(pid), time.monotonic()
    await asyncio.gather(*map(play, range(len(shown))))
    return share_since(pid, cpu, began)


def echo_share(shown):
    spawning = multiprocessing.get_context("spawn")
    ours, theirs = spawning.Pipe()
    stored = [[pb.PlayResponse(frame=frame).SerializeToString() for frame in each] for each in shown]
    server = spawning.Process(target=serve_echo, args=(theirs, stored), daemon=True)
    server.start()
    try:
        return uvloop.run(play_echo(ours.recv(), server.pid, shown))
    finally:
        server.kill()


def races():
    with served() as server:
        for streams in (2, 10):
            turns = []
            for _ in range(TURNS):
                server.rooms.create("timed", countdown=0)
                share, shown = uvloop.run(play_room(server, "timed", streams))
                server.rooms.close("timed")
                turns.append((100 * share, 100 * echo_share(shown)))
            ours, echo = map(statistics.median, zip(*turns, strict=True))
            path = f"Server CPU, one real-time room of {streams} streams"
            yield race(path, ours, "a bare gRPC echo", echo, "% of a core", lower_wins=True)


if __name__ == "__main__":
    report(races())
