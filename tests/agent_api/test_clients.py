"""The blocking and asyncio clients, against real servers."""

import asyncio
import contextlib
import signal
import socket
import subprocess
import sys
import threading
import time
from itertools import islice, pairwise

import pytest

from fusewire.agent_api import AsyncClient, Bot, Client, ErrorCode, Seating, SessionError, run_bot
from fusewire.agent_api.conversation import Conversation
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.codec import decode
from fusewire.matches.local import LocalMatch
from fusewire.protocol import EncodeError, FusewireError
from fusewire.protocol.defusal import Command
from hosted import started
from support import address_of, running, served

QUICK = ("--countdown", 0, "--wait", 0, "--rounds", 1)
LOCKSTEP = (*QUICK, "--seats", 2, "--lockstep", "--step", 16, "--deadline", 0, "--seed", 5)


def test_both_clients_play_the_same_match():
    with served(*LOCKSTEP) as server, Client(Seating(server=server, seats=2)) as client:
        assert [(each.seat, each.team, each.step) for each in client.briefings] == [(0, 0, 16), (1, 1, 16)]
        assert client.briefings[0].floor_plan.heights.shape == (84, 84)
        for frame in client:
            assert frame.snapshots == [decode(data) for data in frame.data]
            if frame.tick % 32:  # the others are acknowledged for us
                client.send([Command(yaw=frame.tick, move_y=1)] * 2)

    async def play(server):
        async with AsyncClient(Seating(server=server, seats=2)) as client:
            async for frame in client:
                if frame.tick % 32:
                    client.send([Command(yaw=frame.tick, move_y=1)] * 2)
        return client.result

    with served(*LOCKSTEP) as server:
        assert asyncio.run(play(server)) == client.result
    assert (client.result.score, client.result.placements, client.result.ticks) == ([0, 1], [[1], [0]], 7680)


@pytest.mark.parametrize("room", [LOCKSTEP, (*QUICK, "--seats", 2)], ids=["lockstep", "real_time"])
def test_no_thread_outlives_a_client_since_one_could_hang_pythons_exit(room):
    with served(*room) as server:
        for frames in (0, 1, 2, 3, None if room is LOCKSTEP else 4):
            before = set(threading.enumerate())
            with Client(Seating(server=server, seats=2)) as client:
                list(islice(client, frames))
            assert set(threading.enumerate()) <= before


def test_a_bot_meets_the_same_calls_over_grpc_and_in_a_local_match():
    class Diarist(Bot):
        def act(self, seen):
            log.append((self.briefing.seed, seen))
            return Command()

        def on_match_end(self, result):
            log.append((self.briefing.seed, result))

    log = []
    with served(*LOCKSTEP) as server:
        result = run_bot(Diarist, Seating(server=server, seats=2))
    over_grpc, log = log, []
    LocalMatch([Diarist] * 2, seed=5, seats=2, step=16, rounds=1).run()
    assert log == over_grpc
    assert [call for _, call in log].count(result) == 2
    assert (log[-3][1].match.phase, log[-1][1]) == ("finished", result)


def test_mistakes_in_send_are_named_and_cost_nothing():
    with served(*LOCKSTEP, "--no-layout") as server, Client(Seating(server=server, seats=2)) as client:
        assert client.briefings[0].floor_plan is None
        with pytest.raises(ValueError, match="after it has come"):
            client.send([Command()] * 2)
        next(client)
        with pytest.raises(ValueError, match="each of the 2 seats, not 1"):
            client.send([Command()])
        with pytest.raises(EncodeError, match=r"command\.pitch"):
            client.send([Command(pitch=float("nan"))] * 2)
        client.send([Command(crouch=True)] * 2)
        assert next(client).snapshots[0].me.crouched


def test_in_real_time_a_slow_loop_gets_the_newest_frame_with_the_radio_that_it_passed_over():
    with served(*QUICK, "--seats", 4) as server, Client(Seating(server=server, seats=2)) as client:
        first = next(client)
        client.send([Command(radio=41), Command()])
        heard, frames = [], [first]
        while frames[-1].tick < first.tick + 100:
            time.sleep(0.15)
            frames.append(next(client))
            heard += frames[-1].snapshots[1].radio
    assert [(said.seat, said.message) for said in heard] == [(0, 41)]
    assert sum(frame.skipped + 1 for frame in frames[1:]) == frames[-1].tick - first.tick
    assert len(frames) < 40


@pytest.mark.parametrize("answer_first", [False, True])
def test_after_a_long_think_both_clients_get_a_frame_from_after_it(answer_first):
    def think(client):
        """It blocks asyncio's loop too, so that frames wait unread."""
        if answer_first:
            client.send([Command()])
        time.sleep(0.75)
        if not answer_first:
            client.send([Command()])

    async def gaps(server):
        async with AsyncClient(Seating(server=server)) as client:
            ticks = [(await anext(client)).tick]
            for _ in range(2):
                think(client)
                ticks.append((await anext(client)).tick)
        return [later - earlier for earlier, later in pairwise(ticks)]

    with served(*QUICK, "--seats", 2) as server, Client(Seating(server=server)) as client:
        first = next(client)
        think(client)
        # The server's window is 16 frames, and the think 48. A loaded server may lose a few.
        assert min(next(client).tick - first.tick, *asyncio.run(gaps(server))) > 32


def test_the_last_frame_is_not_lost_when_it_comes_with_the_result():
    hosted, one, other = started(rounds=1)
    conversation = Conversation(pb.PlayResponse(welcome=one.welcome))
    hosted.wait(120, one, other)
    conversation.hear([pb.PlayResponse(frame=one.frames[-1]), pb.PlayResponse(result=one.result)])
    frame = conversation.take(0)
    assert ([event.kind for event in frame.snapshots[0].events], conversation.result.score) == (["round_end"], [0, 1])


def test_a_timed_out_wait_loses_no_frame_and_leaving_frees_the_seat():
    async def play(server):
        async with AsyncClient(Seating(server=server)) as one, AsyncClient(Seating(server=server)) as other:
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(anext(one), 0.2)
            assert [frame.tick for frame in await asyncio.gather(anext(one), anext(other))] == [0, 0]

    with served(*LOCKSTEP, "--wait", 60) as server:
        asyncio.run(play(server))
        for _ in range(2):
            with Client(Seating(server=server, seats=2)) as client:
                assert len(next(client).snapshots) == 2


def test_refusals_and_goodbyes_keep_their_code():
    with running("serve", "--port", 0, *QUICK) as process:
        server = address_of(process)
        with pytest.raises(SessionError) as refused, Client(Seating(server=server, room="nowhere")):
            pass
        assert refused.value.code is ErrorCode.NO_SUCH_ROOM
        with Client(Seating(server=server)) as client:
            next(client)
            process.send_signal(signal.SIGTERM)
            with pytest.raises(SessionError) as stopped:
                list(client)
        assert (stopped.value.code, process.wait(20)) == (ErrorCode.SHUTTING_DOWN, 0)
    with pytest.raises(SessionError, match="is `fusewire serve` running"), Client(Seating(server=server, patience=0)):
        pass
    with pytest.raises(FusewireError, match="HOST:PORT"), Client(Seating(server="localhost")):
        pass


@contextlib.contextmanager
def relay(server):
    """A loopback relay to the server. Yields its address, and a function that cuts every connection."""
    listener, sockets = socket.create_server(("127.0.0.1", 0)), []

    def copy(source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)

    def accept():
        with contextlib.suppress(OSError):
            while True:
                pair = listener.accept()[0], socket.create_connection(("127.0.0.1", int(server.split(":")[1])))
                sockets.extend(pair)
                for ends in (pair, pair[::-1]):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=copy, args=ends, daemon=True).start()

    def cut():
        while sockets:
            with sockets.pop() as each, contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    threading.Thread(target=accept, daemon=True).start()
    with listener:
        yield f"127.0.0.1:{listener.getsockname()[1]}", cut
        listener.shutdown(socket.SHUT_RDWR)
    cut()


def test_a_bot_resumes_its_seats_after_its_connection_is_cut():
    instances = []

    class Cutter(Bot):
        def on_start(self):
            instances.append(self)
            self.last = None

        def act(self, seen):
            if seen.tick == 800 and self.last.tick < 800 and seen.seat == 0:
                cut()
            self.last = seen
            return Command()

    with served(*LOCKSTEP) as server, relay(server) as (address, cut):
        result = run_bot(Cutter, Seating(server=address, seats=2, patience=30))
    assert [(bot.last.seat, bot.last.tick) for bot in instances] == [(0, result.ticks), (1, result.ticks)]


def test_the_sdk_loads_neither_numba_nor_the_server():
    script = """
import sys, fusewire.agent_api, fusewire.agent_api.defusal, fusewire.codec, fusewire.reference_bot
from fusewire.protocol.game import installed_games
assert installed_games()
print([name for name in sys.modules if name.startswith(("numba", "pydantic", "fusewire.agent_api.server"))])
"""
    assert (
        subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True, check=True).stdout
        == "[]\n"
    )
