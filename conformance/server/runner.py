"""Runs the checks against each room of a server, which is our own on loopback if no other is named."""

import asyncio
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, get_args

import grpc
import msgspec
import uvloop

from fusewire.agent_api.channels import open_channel
from fusewire.agent_api.server import Access, Host, Role, Room, RoomSettings, Server
from fusewire.agent_api.server.auth import new_token
from fusewire.conformance.report import BrokenRuleError, NotRunError, Verdict, as_text, chosen, judging, require
from fusewire.conformance.server.client import (
    CheckClient,
    MatchEndedError,
    RoomInfo,
    RoomKind,
    ServerCheck,
    SilenceError,
    Target,
)
from fusewire.conformance.server.commands import command_checks, json_checks, spectator_checks, tick_checks
from fusewire.conformance.server.events import event_checks
from fusewire.conformance.server.handshake import join_checks, message_checks, order_checks
from fusewire.conformance.server.pacing import pacing_checks, timer_checks
from fusewire.conformance.server.teardown import result_checks, resume_checks
from fusewire.protocol import FusewireError, Schema
from fusewire.protocol.game import DEFAULT_GAME, find_game

TOPICS = (
    *(join_checks, order_checks, message_checks, command_checks, tick_checks, json_checks, spectator_checks),
    *(pacing_checks, resume_checks, event_checks, timer_checks, result_checks),
)
MAX_SILENCES = 5  # in a row. Each costs the whole timeout.
_WANTED = {
    "lockstep": "a lockstep room with no deadline",
    "deadline": "a lockstep room with a deadline",
    "real-time": "a real-time room",
}
_SEATS = 4  # or as near as the game allows
_ROOMS: dict[str, dict[str, Any]] = {
    "lockstep": {"realtime": False, "deadline": 0, "step": 8},
    "deadline": {"realtime": False, "deadline": 0.25, "step": 8},
    "real-time": {},
}


@dataclass(frozen=True)
class _Case:
    room: RoomInfo
    check: ServerCheck

    @property
    def name(self) -> str:
        return f"{self.check.name}[{self.room.kind}]"


def check_server(target: Target, only: Sequence[str], timeout: float, *, slow: bool) -> Iterator[Verdict]:
    with open_channel(grpc, target.address) as channel:
        rooms = [_survey(CheckClient(channel, target, name, timeout), name) for name in target.rooms]
        kinds = [room.kind for room in rooms]
        if len(set(kinds)) < len(kinds):
            raise FusewireError(f"the rooms' kinds are {', '.join(kinds)}: name one room of each kind at most")
        cases = [
            _Case(room, check)
            for topic in TOPICS
            for room in (rooms[:1] if topic is timer_checks else rooms)
            for check in topic(room)
        ]
        silences = 0
        for case in chosen(cases, only):
            with judging(case.name, case.check.rule) as verdict:
                if case.check.slow and not slow:
                    raise NotRunError("it waits out a long timer: add --slow")
                if silences >= MAX_SILENCES:
                    raise NotRunError(f"the server was silent in {MAX_SILENCES} checks in a row")
                before, silences = silences, 0
                try:
                    _run(case, channel, target, timeout)
                except SilenceError:
                    silences = before + 1
                    raise
            yield verdict
        for kind in get_args(RoomKind):
            if kind not in kinds and not only:
                yield Verdict(f"rooms/{kind}", "Each kind of room is checked.", skipped=f"give --room {_WANTED[kind]}")


def _run(case: _Case, channel: grpc.Channel, target: Target, timeout: float) -> None:
    """Run a check, and once more if a match ended in the middle of it, since the next has then just begun."""
    for is_last_try in (False, True):
        try:
            with CheckClient(channel, target, case.room.name, timeout) as client:
                case.check.run(client)
            return
        except MatchEndedError:
            if is_last_try:
                raise


def _survey(client: CheckClient, name: str) -> RoomInfo:
    try:
        with client:
            stream = client.joined()
            rules = stream.welcome.rules
            require(rules.seats >= 2 and rules.step and rules.tick_rate, "its rules need two seats, a step and a rate")
            return RoomInfo(name, rules, Schema.from_json(stream.welcome.schema_json))
    except (BrokenRuleError, msgspec.DecodeError, RecursionError) as error:
        problem = str(error) if isinstance(error, BrokenRuleError) else f"its schema_json is wrong: {error}"
        raise FusewireError(
            f"cannot use room {name!r} at {client.target.address}: {as_text(problem)}. "
            "Check that the server is running, and --room, FUSEWIRE_TOKEN and FUSEWIRE_CA"
        ) from None


@contextmanager
def own_server(game: str = DEFAULT_GAME) -> Iterator[Target]:
    player, spectator = new_token(), new_token()
    host = Host(Access({player: Role.PLAYER, spectator: Role.SPECTATOR}, guests=False))
    seats = min(find_game(game).seat_range, key=lambda count: abs(count - _SEATS))
    for name, clock in _ROOMS.items():
        settings = RoomSettings(name=name, game=game, seats=seats, rounds=1, wait=0, countdown=0, keep=True, **clock)
        host.add(Room(settings, time.monotonic()))

    async def start() -> tuple[Server, str]:
        server = Server(host)
        address = server.listen("127.0.0.1", 0)
        await server.start()
        return server, address

    loop = uvloop.new_event_loop()
    server, address = loop.run_until_complete(start())
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield Target(address, tuple(_ROOMS), player, spectator)
    finally:
        asyncio.run_coroutine_threadsafe(server.stop(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
