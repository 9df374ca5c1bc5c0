"""Do real-time rooms hold 64 Hz? The server and the load generator share this machine, on loopback.

python benchmarks/server_load.py [targets] [abuse] [ceiling]
"""

import asyncio
import contextlib
import multiprocessing
import sys
import time

import uvloop
from loadgen import BUSY, answer, frames, joining, served, stream

from fusewire.agent_api.v1 import agent_pb2 as pb

SECONDS = 30
CEILING_SECONDS = 12
TICK_RATE = 64


async def play(address, room, seats, number, ticks):
    """Answers every frame, with players that run, turn and shoot. Returns how many of the first `ticks` came."""
    got = 0
    async with stream(address, *joining(room, seats)) as call:
        async for frame in frames(call):
            if frame.tick >= ticks:
                break
            got += 1
            turn = frame.tick // 32 + number * 7
            await call.write(answer(frame.tick, [BUSY[(turn + 13 * seat) % len(BUSY)] for seat in range(seats)]))
    return got


async def load(address, rooms, streams, ticks):
    players = [play(address, room, 10 // streams, n, ticks) for room in rooms for n in range(streams)]
    got = await asyncio.wait_for(asyncio.gather(*players), 4 * ticks / TICK_RATE)
    return sum(got) / (len(got) * ticks)


def measure(label, count, streams, seconds, *, abused=False, record=False):
    with served(record) as server:
        names = [f"load{number}" for number in range(count)]
        for name in names:
            server.rooms.create(name, countdown=1)
        abuser = multiprocessing.get_context("spawn").Process(target=abuse, args=(server.address, seconds), daemon=True)
        if abused:
            server.rooms.create("rowdy", seats=16, wait=0, countdown=0)
            server.rooms.create("stalled", realtime=False, wait=0, countdown=0)
            abuser.start()
        cpu, own, began = server.cpu_seconds(), time.process_time(), time.monotonic()
        delivered = uvloop.run(load(server.address, names, streams, seconds * TICK_RATE))
        playing = time.monotonic() - began - 1
        cpu, own = (server.cpu_seconds() - cpu) / playing, (time.process_time() - own) / playing
        health = [room.health for room in server.rooms.list() if room.name in names]
        if abused:
            abuser.join()
            assert abuser.exitcode == 0
    late, worst = max(each.lateness_p99_ms for each in health), max(each.lateness_max_ms for each in health)
    holds = delivered >= 0.999 and late < 5
    print(
        f"{label:<42} delivered {delivered:8.3%}  p99 late {late:5.2f} ms  worst {worst:5.1f} ms  "
        f"CPU: server {cpu:4.0%}, load {own:4.0%}  {'holds' if holds else 'MISSES'}",
        flush=True,
    )
    return holds


def abuse(address, seconds):
    """Every kind of misbehaving client at once, each coming back 50 ms after it is thrown out."""

    async def refused(*requests):
        async with stream(address, *requests) as call:
            async for _ in frames(call):
                pass

    async def flood():
        async with stream(address, *joining("rowdy")) as call:
            frame = await anext(frames(call), None)
            for _ in range(10_000 if frame else 0):
                await call.write(answer(frame.tick, BUSY[:1]))

    async def stall(room, pause):
        async with stream(address, *joining(room)):
            await asyncio.sleep(pause)

    async def slow():
        async with stream(address, *joining("rowdy")) as call:
            async for frame in frames(call):
                await asyncio.sleep(0.3)
                await call.write(answer(frame.tick, BUSY[:1]))

    async def again(action):
        for _ in range(seconds * 20):
            await action()
            await asyncio.sleep(0.05)

    async def everything():
        kinds = [
            lambda: refused(b"\xff" * 64),
            lambda: refused(bytes(200_000)),
            lambda: refused(pb.PlayRequest(join=pb.Join(api_version=9)).SerializeToString()),
            lambda: refused(*joining("rowdy"), answer(0, [b"\x7f" * 12])),
            lambda: stall("rowdy", seconds),
            lambda: stall("stalled", seconds),
            lambda: stall("rowdy", 0.05),
            flood,
            slow,
            *[refused] * 20,
        ]
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*map(again, kinds)), seconds)

    uvloop.run(everything())


def targets():
    measure("4 rooms of 10 streams", 4, 10, SECONDS)
    measure("16 rooms of 2 streams", 16, 2, SECONDS)
    measure("16 rooms of 2 streams, recorded", 16, 2, SECONDS, record=True)


def beside_abuse():
    measure("1 room of 10 streams, beside bad clients", 1, 10, SECONDS, abused=True)


def ceiling():
    for streams, counts in ((10, range(5, 13)), (2, range(20, 61, 4))):
        for count in counts:
            if not measure(f"{count} rooms of {streams} streams", count, streams, CEILING_SECONDS):
                break


if __name__ == "__main__":
    parts = {"targets": targets, "abuse": beside_abuse, "ceiling": ceiling}
    print("Targets: 99.9% of snapshots delivered, and 99% of the worst room's ticks under 5 ms late.")
    for name in sys.argv[1:] or parts:
        parts[name]()
