"""Checks that events repeat until they are acknowledged. Bots play until one happens."""

from collections.abc import Iterator, Sequence
from functools import partial
from pkgutil import resolve_name

from fusewire.agent_api import Bot
from fusewire.agent_api.client import Driver
from fusewire.agent_api.conversation import Conversation
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.codec import encode
from fusewire.conformance.report import NotRunError, require
from fusewire.conformance.server.defusal import Fumbler
from fusewire.conformance.server.stream import Stream
from fusewire.conformance.server.visit import Check, Offer, Visit, taken
from fusewire.protocol import Record
from fusewire.protocol.game import DEFAULT_GAME, game_if_installed
from fusewire.protocol.simulation import EVENTS

_PROVOKING_SECONDS = 10  # beyond the timeout: a game may hold its players still at first
Events = set[tuple[int, int]]  # seats and event numbers


def event_checks(room: Offer) -> Iterator[Check]:
    if EVENTS not in {block.name for block in room.schema.blocks_for("seat")}:
        return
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
    spec = game_if_installed(room.schema.game)
    if spec is None or spec.schema.layout_version != room.schema.layout_version:
        raise NotRunError(f"to make events happen, install {room.schema.game} layout {room.schema.layout_version}")
    bot: type[Bot] = Fumbler if spec.key == DEFAULT_GAME else resolve_name(spec.practice_bot)
    stream, frame = visit.playing(seats=room.rules.seats)
    driver = Driver(bot, Conversation(pb.PlayResponse(welcome=stream.welcome)).briefings)

    def send(commands: Sequence[Record], _: Sequence[bytes]) -> None:
        stream.answer(frame.tick, commands=list(map(encode, commands)))

    frames = stream.frames("an event, though bots played every seat", visit.timeout + _PROVOKING_SECONDS)
    while not (events := _events(room, frame)):
        driver.answer([room.decode(data) for data in frame.snapshots], send)
        frame = next(frames)
    return stream, frame, events
