"""Does a server's memory stay flat over 2,000 rounds and 2,000 joins and drops? And does it idle at no CPU?"""

import asyncio
import itertools
import time

import uvloop
from loadgen import answer, frames, joining, served, stream

from fusewire.agent_api import Seating
from fusewire.codec import decode, encode
from fusewire.protocol.defusal import Command

ROUNDS = JOINS = 2_000
WARM_UP = 400
ROOMS = 12
TIME_LIMIT = 600
# The two face each other, so that a round is over in a moment.
DUEL = """
name = "duel"
cell = 1.0
grid = "AT....DB"
[legend]
"." = { height = 0.0 }
"T" = { height = 0.0, zone = "attack_spawn" }
"D" = { height = 0.0, zone = "defend_spawn" }
"A" = { height = 0.0, zone = "site_a" }
"B" = { height = 0.0, zone = "site_b" }
"""
SHOOT_ONE_WAY = [encode(Command(fire=True)), encode(Command())]
ROUNDS_A_MATCH = 13
_names = (f"room{number}" for number in itertools.count())


async def matches(server, count):
    """Recorded matches, in a room that is opened for them and then closed."""
    name = next(_names)
    settings = {"seats": 2, "map_text": DUEL, "realtime": False, "step": 16, "countdown": 0, "deadline": 0}
    await asyncio.to_thread(server.rooms.create, name, **settings)
    rounds = 0
    for _ in range(count):
        async with stream(server.address, *joining(name, 2)) as call:
            async for frame in frames(call):
                last = frame
                await call.write(answer(frame.tick, SHOOT_ONE_WAY))
        rounds += decode(last.snapshots[0]).match.round
    await asyncio.to_thread(server.rooms.close, name)
    return rounds


async def drops(server, count):
    """Each join resumes the seat that the last one dropped, on a new connection."""
    name = next(_names)
    await asyncio.to_thread(server.rooms.create, name, wait=0, countdown=0)
    requests = joining(name)
    for _ in range(count):
        async with stream(server.address, *requests) as call:
            welcome = (await call.read()).welcome
            assert welcome.seats
            assert await anext(frames(call))
            requests = Seating(token=welcome.resume_token).join(), requests[1]
    await asyncio.to_thread(server.rooms.close, name)
    return count


async def churn(server, rounds, joins):
    each = -(-rounds // (ROUNDS_A_MATCH * ROOMS))
    work = asyncio.gather(drops(server, joins), *(matches(server, each) for _ in range(ROOMS)))
    joined, *played = await asyncio.wait_for(work, TIME_LIMIT)
    return sum(played), joined


if __name__ == "__main__":
    with served(record=True) as server:
        before = server.cpu_seconds()
        time.sleep(5)
        print(f"Idle: {server.cpu_seconds() - before:.2f} s of CPU in 5 s")
        uvloop.run(churn(server, WARM_UP, WARM_UP))
        warm = server.megabytes()
        rounds, joins = uvloop.run(churn(server, ROUNDS, JOINS))
        after = server.megabytes()
    print(f"After {rounds:,} rounds and {joins:,} joins and drops: {warm:.1f} MB became {after:.1f} MB")
    print(f"Growth {after - warm:.1f} MB; the target is under 10")
