"""Checks that events repeat until they are acknowledged. Making one happen takes knowledge of the game."""

import math
from collections.abc import Iterator
from functools import partial

from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.codec import encode
from fusewire.conformance.report import NotRunError, require
from fusewire.conformance.server.stream import Stream
from fusewire.conformance.server.visit import Check, Offer, Visit, taken
from fusewire.protocol.defusal import SCHEMA, Command, Snapshot

_AWAY_TICKS, _CYCLE_TICKS = 32, 96
_PROVOKING_SECONDS = 10  # beyond the timeout: nobody moves in the pause or the buy phase
Events = set[tuple[int, int]]  # seats and event numbers


def event_checks(room: Offer) -> Iterator[Check]:
    if room.rules.realtime:
        rule = "An event repeats in every frame until one that holds it is acknowledged, and then stops."
        yield Check("events/repeat", rule, partial(_repeat, room))
    rule = "An event that was not acknowledged is still owed after a resume, and stops once it is."
    yield Check("events/owed-after-resume", rule, partial(_owed, room))


def _repeat(room: Offer, visit: Visit) -> None:
    stream, _, events = _first_events(room, visit)
    for _ in range(3):
        _require_all(room, events, frame := stream.frame())
    _require_gone(room, events, stream, frame)


def _owed(room: Offer, visit: Visit) -> None:
    stream, _, events = _first_events(room, visit)
    resumed, frame = visit.playing(token=stream.welcome.resume_token)
    _require_all(room, events, frame)
    _require_gone(room, events, resumed, frame)


def _require_all(room: Offer, events: Events, frame: pb.Frame) -> None:
    missing = sorted(events - _events(room, frame))
    require(not missing, f"tick {frame.tick} lacks the unacknowledged events {missing}, by seat and number")


def _require_gone(room: Offer, events: Events, stream: Stream, frame: pb.Frame) -> None:
    stream.answer(frame.tick, commands=[room.idle] * room.rules.seats)
    kept = sorted(events & _events(room, taken(room, stream, frame.tick)))
    require(not kept, f"the events {kept}, by seat and number, came again after they were acknowledged")


def _events(room: Offer, frame: pb.Frame) -> Events:
    return {(seen.seat, event.number) for seen in map(room.decode, frame.snapshots) for event in seen.events}


def _first_events(room: Offer, visit: Visit) -> tuple[Stream, pb.Frame, Events]:
    """Play every seat up to a frame with an event in it, and leave that frame unanswered."""
    if (room.schema.game, room.schema.layout_version) != (SCHEMA.game, SCHEMA.layout_version):
        raise NotRunError(f"the kit can make events happen only in {SCHEMA.game} layout {SCHEMA.layout_version}")
    stream, frame = visit.playing(seats=room.rules.seats)
    frames = stream.frames("an event, though the bomb was dropped", visit.timeout + _PROVOKING_SECONDS)
    while not (events := _events(room, frame)):
        stream.answer(frame.tick, commands=[encode(_fumble(room.decode(data))) for data in frame.snapshots])
        frame = next(frames)
    return stream, frame, events


def _fumble(seen: Snapshot) -> Command:
    """Drop the bomb or, if it is down, fetch it: its dropper must first step away."""
    me, bomb = seen.me, seen.bomb
    if not me.attacking or bomb.phase != "dropped" or bomb.x is None or bomb.y is None:
        return Command(drop=True)
    cycle, within = divmod(seen.tick, _CYCLE_TICKS)
    heading = cycle if within < _AWAY_TICKS else math.atan2(bomb.y - me.y, bomb.x - me.x)
    return Command(move_x=math.cos(heading), move_y=math.sin(heading))
