"""Checks of when frames come: the two clocks, the window of unanswered frames, and the long timers."""

import time
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from fusewire.conformance.report import NotRunError, require
from fusewire.conformance.server.client import CheckClient, RoomInfo, ServerCheck, Stream
from fusewire.conformance.server.handshake import refused_join
from fusewire.protocol import ErrorCode
from fusewire.protocol.session import HOLD_SECONDS, IN_FLIGHT_SECONDS, JOIN_SECONDS, MISSED_DEADLINES, READY_SECONDS

QUIET_SECONDS = 0.4  # in which a frame that must not come is given the chance
_EARLY, _LATE = 0.8, 1.2  # the shares of a timer before which it must not have run out, and after which it must
_PROMPT_FRAMES = 100
_SHORTEST_DEADLINE = 0.1  # under it, waiting for a deadline cannot be told from a slow network


def pacing_checks(room: RoomInfo) -> Iterator[ServerCheck]:
    if room.kind == "lockstep":
        yield ServerCheck(
            "pacing/waits", "Lockstep runs one step, once every stream has answered.", partial(_waits, room)
        )
        return
    rule = f"At most {_window(room)} frames are unanswered, and `skipped` then counts those left out."
    yield ServerCheck("pacing/window", rule, partial(_window_and_skipped, room))
    if room.kind == "real-time":
        yield ServerCheck("pacing/clock", "A real-time room ticks no faster than its tick rate.", partial(_clock, room))
    else:
        rule = f"Lockstep goes on at the deadline, and stops waiting for a stream that misses {MISSED_DEADLINES}."
        yield ServerCheck("pacing/deadline", rule, partial(_deadline, room))


def timer_checks(room: RoomInfo) -> Iterator[ServerCheck]:
    rule = f"A stream with no Join after {JOIN_SECONDS:g} s is TIMED_OUT."
    yield ServerCheck("timers/join", rule, lambda client: _times_out(client.open(), JOIN_SECONDS), slow=True)
    rule = f"A stream with no Ready after {READY_SECONDS:g} s is TIMED_OUT."
    yield ServerCheck("timers/ready", rule, lambda client: _times_out(client.joined(), READY_SECONDS), slow=True)
    rule = f"A dropped stream's seats are held for {HOLD_SECONDS:g} s, and then its token has expired."
    yield ServerCheck("timers/hold", rule, partial(_hold, room), slow=True)


def _window(room: RoomInfo) -> int:
    return max(round(IN_FLIGHT_SECONDS * room.rules.tick_rate / room.rules.step), 1)


def _waits(room: RoomInfo, client: CheckClient) -> None:
    (prompt, first), (slow, same) = client.playing(), client.playing()
    require(first.tick == same.tick, f"it went from tick {first.tick} to {same.tick} with no answer")
    prompt.answer(first.tick)
    require(prompt.is_silent_for(QUIET_SECONDS), "it went on before the second stream had answered")
    slow.answer(first.tick)
    for stream in (prompt, slow):
        frame = stream.frame()
        if frame.tick != first.tick + room.rules.step:
            stream.answer(frame.tick)
            stream.frame()  # a match's last step may be short, and then this finds the Result
        require(frame.tick == first.tick + room.rules.step, f"tick {frame.tick} followed {first.tick}")
        require(not frame.skipped, f"skipped is {frame.skipped}, and no frame was left out")


def _window_and_skipped(room: RoomInfo, client: CheckClient) -> None:
    stream, first = client.playing()
    frames, step = [first, *(stream.frame() for _ in range(_window(room) - 1))], room.rules.step
    if not stream.is_silent_for(QUIET_SECONDS + room.rules.deadline_ms / 1000):
        require(False, f"tick {stream.frame().tick} came with {len(frames)} frames unanswered")
    stream.answer(frames[-1].tick)
    for before, frame in pairwise([*frames, stream.frame()]):
        left_out = (frame.tick - before.tick - 1) // step  # a match's last step may be short
        require(frame.skipped == left_out, f"tick {frame.tick} follows {before.tick} with skipped {frame.skipped}")


def _clock(room: RoomInfo, client: CheckClient) -> None:
    client.playing()  # so that no countdown is timed
    began = time.monotonic()
    stream, frame = client.playing()
    a_second_on = frame.tick + room.rules.tick_rate
    frames = stream.frames("a second of game time")
    while frame.tick < a_second_on:
        stream.answer(frame.tick)
        frame = next(frames)
    seconds = time.monotonic() - began
    require(seconds > 0.5, f"a second of game time took {seconds:.2f} s")  # one that was held up may catch up


def _deadline(room: RoomInfo, client: CheckClient) -> None:
    deadline = room.rules.deadline_ms / 1000
    if deadline < _SHORTEST_DEADLINE:
        raise NotRunError(f"the deadline is under {_SHORTEST_DEADLINE} s")
    stream, frame = client.playing()
    began = time.monotonic()
    client.playing()  # and never answer
    frames = stream.frames("faster than the deadline", deadline * _PROMPT_FRAMES / 2)
    for _ in range(_PROMPT_FRAMES):
        stream.answer(frame.tick)
        frame = next(frames)
    seconds = time.monotonic() - began
    require(seconds >= (MISSED_DEADLINES - 1) * deadline, f"it waited for the silent stream under {seconds:.2f} s")


def _times_out(stream: Stream, seconds: float) -> None:
    require(stream.is_silent_for(seconds * _EARLY), f"the stream was answered within {seconds * _EARLY:g} s")
    stream.timeout += seconds * (1 - _EARLY)
    stream.refused(ErrorCode.TIMED_OUT)


def _hold(room: RoomInfo, client: CheckClient) -> None:
    watcher, _ = client.playing()
    stream, _ = client.playing(seats=room.rules.seats - 1)
    stream.drop()
    time.sleep(HOLD_SECONDS * _EARLY)
    watcher.leave()  # if the match has ended and freed the seats, this finds its Result
    refused_join({"seats": 2}, ErrorCode.ROOM_FULL, client)
    time.sleep(HOLD_SECONDS * (_LATE - _EARLY))
    refused_join({"token": stream.welcome.resume_token}, ErrorCode.BAD_TOKEN, client)
    client.joined(seats=room.rules.seats)
