"""Checks that events repeat until they are acknowledged. Bots play until one happens."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from pkgutil import resolve_name

from fusewire.agent_api import Bot
from fusewire.agent_api.client import Driver
from fusewire.agent_api.conversation import Conversation
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.codec import encode
from fusewire.conformance.report import NotRunError, require
from fusewire.conformance.server.client import CheckClient, RoomInfo, ServerCheck, Stream, taken
from fusewire.protocol import Record
from fusewire.protocol.defusal import Command, Snapshot
from fusewire.protocol.game import DEFAULT_GAME, game_if_installed
from fusewire.protocol.simulation import EVENTS

_PROVOKING_SECONDS = 10  # beyond the timeout: a game may hold its players still at first
Events = set[tuple[int, int]]  # seats and event numbers
_AWAY_TICKS, _CYCLE_TICKS = 32, 96


def event_checks(room: RoomInfo) -> Iterator[ServerCheck]:
    if EVENTS not in {block.name for block in room.schema.blocks_for("seat")}:
        return
    if room.rules.realtime:
        rule = "An event repeats in every frame until one that holds it is acknowledged, and then stops."
        yield ServerCheck("events/repeat", rule, partial(_repeat, room))
    rule = "An event that was not acknowledged is still owed after a resume, and stops once it is."
    yield ServerCheck("events/owed-after-resume", rule, partial(_owed, room))


def _repeat(room: RoomInfo, client: CheckClient) -> None:
    stream, _, events = _first_events(room, client)
    for _ in range(3):
        _require_all(room, events, frame := stream.frame())
    _require_gone(room, events, stream, frame)


def _owed(room: RoomInfo, client: CheckClient) -> None:
    stream, _, events = _first_events(room, client)
    resumed, frame = client.playing(token=stream.welcome.resume_token)
    _require_all(room, events, frame)
    _require_gone(room, events, resumed, frame)


def _require_all(room: RoomInfo, events: Events, frame: pb.Frame) -> None:
    missing = sorted(events - _events(room, frame))
    require(not missing, f"tick {frame.tick} lacks the unacknowledged events {missing}, by seat and number")


def _require_gone(room: RoomInfo, events: Events, stream: Stream, frame: pb.Frame) -> None:
    stream.answer(frame.tick, commands=[room.idle] * room.rules.seats)
    kept = sorted(events & _events(room, taken(room, stream, frame.tick)))
    require(not kept, f"the events {kept}, by seat and number, came again after they were acknowledged")


def _events(room: RoomInfo, frame: pb.Frame) -> Events:
    return {(seen.seat, event.number) for seen in map(room.decode, frame.snapshots) for event in seen.events}


def _first_events(room: RoomInfo, client: CheckClient) -> tuple[Stream, pb.Frame, Events]:
    """Play every seat up to a frame with an event in it, and leave that frame unanswered."""
    spec = game_if_installed(room.schema.game)
    if spec is None or spec.schema.layout_version != room.schema.layout_version:
        raise NotRunError(f"to make events happen, install {room.schema.game} layout {room.schema.layout_version}")
    bot: type[Bot] = _BombDropper if spec.key == DEFAULT_GAME else resolve_name(spec.practice_bot)
    stream, frame = client.playing(seats=room.rules.seats)
    driver = Driver(bot, Conversation(pb.PlayResponse(welcome=stream.welcome)).briefings)

    def send(commands: Sequence[Record], _: Sequence[bytes]) -> None:
        stream.answer(frame.tick, commands=list(map(encode, commands)))

    frames = stream.frames("an event, though bots played every seat", client.timeout + _PROVOKING_SECONDS)
    while not (events := _events(room, frame)):
        driver.answer([room.decode(data) for data in frame.snapshots], send)
        frame = next(frames)
    return stream, frame, events


class _BombDropper(Bot):
    """A bot that makes events quickly, where the game's practice bots would take most of a round."""

    def act(self, seen: Snapshot) -> Command:
        """Drop the bomb or, if it is down, fetch it: its dropper must first step away."""
        me, bomb = seen.me, seen.bomb
        if not me.attacking or bomb.phase != "dropped" or bomb.x is None or bomb.y is None:
            return Command(drop=True)
        cycle, within = divmod(seen.tick, _CYCLE_TICKS)
        heading = cycle if within < _AWAY_TICKS else math.atan2(bomb.y - me.y, bomb.x - me.x)
        return Command(move_x=math.cos(heading), move_y=math.sin(heading))
