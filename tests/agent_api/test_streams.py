"""Launched bots on an inherited socket, and the gRPC call that has no threads."""

import os
import signal
import socket
import sys

import pytest

from fusewire.agent_api import Client, Seating
from fusewire.agent_api.server import RoomSettings
from fusewire.agent_api.streams import inherited_socket, socket_name
from fusewire.matches.entrants import Entrant
from fusewire.matches.job import BotFailedError, play_match
from fusewire.protocol.defusal import Command
from hosted import YARD
from support import served

START = """
import asyncio, os, socket, sys
from fusewire.agent_api import AsyncClient, Client, Seating
from fusewire.agent_api.streams import LENGTH, inherited_socket
from fusewire.protocol.defusal import Command
def act(frame):
    return [Command(move_x=0.5, yaw=frame.tick, fire=True)]
"""
NO_GRPC = "os.environ['FUSEWIRE_SERVER'] = '127.0.0.1:0'\n"  # nothing can listen on port 0
BLOCKING = """
with Client() as client:
    for frame in client:
        client.send(act(frame))
"""
ASYNC = """
async def main():
    async with AsyncClient() as client:
        async for frame in client:
            client.send(act(frame))
asyncio.run(main())
"""
RAW = "raw = inherited_socket(os.environ['FUSEWIRE_SERVER']); join = Seating().join()\n"


def play(*sources, sockets=True):
    bots = [Entrant("bot", (sys.executable, "-P", "-c", START + source)) for source in sources]
    settings = RoomSettings(seats=2, map_text=YARD, rounds=1, seed=3, realtime=False, step=16, deadline=30)
    return play_match(settings, bots, sockets=sockets)


def test_sockets_and_grpc_give_the_same_match_and_a_bot_may_use_either():
    over_grpc = play("assert 'FUSEWIRE_SOCKET' not in os.environ" + BLOCKING, ASYNC, sockets=False)
    on_sockets = play(NO_GRPC + BLOCKING, NO_GRPC + ASYNC)
    mixed = play("del os.environ['FUSEWIRE_SOCKET']" + BLOCKING, NO_GRPC + BLOCKING)
    assert over_grpc.state_hash == on_sockets.state_hash == mixed.state_hash
    assert over_grpc.notes == on_sockets.notes == mixed.notes == []


@pytest.mark.parametrize(
    ("then", "problem"),
    [
        ("raw.sendall(LENGTH.pack(2**32 - 1) + bytes(70_000))", "TOO_LARGE"),
        ("raw.sendall(LENGTH.pack(0))", "BAD_MESSAGE"),
        ("raw.sendall(LENGTH.pack(9) + b'cut'); os._exit(5)", "exited with code 5"),
    ],
)
def test_a_socket_is_held_to_the_same_rules(then, problem):
    byte_by_byte = "for byte in LENGTH.pack(len(join)) + join: raw.sendall(bytes([byte]))\n"
    with pytest.raises(BotFailedError, match=problem) as failure:
        play(BLOCKING, f"{RAW}{byte_by_byte}{then}\nwhile raw.recv(65536): pass")
    assert failure.value.team == 1


def test_the_socket_is_taken_once_for_its_own_server_and_only_if_it_is_still_that_socket(monkeypatch):
    monkeypatch.setenv("FUSEWIRE_SERVER", "127.0.0.1:1")
    ours, theirs = socket.socketpair()
    with ours, theirs:
        monkeypatch.setenv("FUSEWIRE_SOCKET", name := socket_name(descriptor := os.dup(theirs.fileno())))
        assert inherited_socket("127.0.0.1:2") is None
        with inherited_socket("127.0.0.1:1") as taken:
            assert (taken.fileno(), inherited_socket("127.0.0.1:1")) == (descriptor, None)
        for stale in (name, f"{ours.fileno()}:{name.partition(':')[2]}", "nonsense"):
            monkeypatch.setenv("FUSEWIRE_SOCKET", stale)
            assert inherited_socket("127.0.0.1:1") is None


def test_a_client_that_is_interrupted_at_any_moment_still_frees_its_seats():
    def play_until_interrupted(server, seconds):
        with Client(Seating(server=server, seats=2)) as client:
            next(client)
            signal.setitimer(signal.ITIMER_REAL, seconds)
            for _ in client:
                client.send([Command()] * 2)

    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with served("--seats", 2, "--lockstep", "--step", 1, "--countdown", 0, "--wait", 0) as server:
            for turn in range(1, 40):
                with pytest.raises(KeyboardInterrupt):
                    play_until_interrupted(server, turn * 0.0007)
            with Client(Seating(server=server, seats=2)) as client:
                assert len(client.briefings) == 2
    finally:
        signal.signal(signal.SIGALRM, before)
