"""A trained policy as a bot. Importing this loads neither Numba nor Gymnasium."""

import math
from collections import Counter, deque
from functools import partial
from typing import Any

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from fusewire.agent_api import Bot
from fusewire.games.defusal.sound_priority import DISTANCE_STEP, HEARD_SECTORS, faintness
from fusewire.protocol import FusewireError
from fusewire.protocol.declare import code
from fusewire.protocol.defusal import SCHEMA, Command, Event, Impact, Phase, Radio, Snapshot, Sound, SoundKind
from fusewire.protocol.defusal.tuning import EVENT_BACKLOG, RADIO_BACKLOG
from fusewire.protocol.quantise import dequantise
from fusewire.protocol.rows import NONE, Rows, as_matrix, converter_for, idle_commands, snapshot_dtype
from fusewire.training.actions import KNOWN_CONTROLS, Floats, read_action, whole, write_command
from fusewire.training.interface import Interface
from fusewire.training.observations import SEAT_BLOCKS, place_of

_ROW = snapshot_dtype(SCHEMA)
_CONVERTER = converter_for(SCHEMA)
_HELD = [field.name for field in SCHEMA.whole_command.fields if not field.press]


class PolicyBot(Bot):
    """This bot plays a trained policy. Set `interface` to the environment's, and override `policy`."""

    interface = Interface()

    def policy(self, observation: Floats) -> ArrayLike:
        """Answer one observation with one action, as in training."""
        raise NotImplementedError(f"{type(self).__name__} must define policy(self, observation)")

    def __init__(self) -> None:
        self._next_decision = 0
        self._held = Command()
        self._news = _News()
        self._ended_round = 0

    def act(self, seen: Snapshot) -> Command:
        self._news.gather(seen)
        if seen.tick < self._next_decision:
            return self._held
        self._check_room()
        step = self.interface.step
        self._next_decision = (seen.tick // step + 1) * step
        if self._is_between_episodes(seen):
            if self._ended_round != seen.match.round:
                self._ended_round, self._held = seen.match.round, Command()
                self._news.added_to(seen)  # in training this is an episode's last observation, which uses up the news
            return self._held
        observation = self.interface.columns.from_rows(row_of(self._news.added_to(seen)))[0]
        command = self._command_for(self.policy(observation), seen)
        self._held = Command(**{name: getattr(command, name) for name in _HELD})
        return command

    def _is_between_episodes(self, seen: Snapshot) -> bool:
        phase = seen.match.phase
        return phase == Phase.FINISHED or (phase == Phase.OVER and self.interface.episode == "round")

    def _check_room(self) -> None:
        name, room, trained = type(self).__name__, self.briefing, self.interface
        if trained.step % room.step:
            raise FusewireError(
                f"{name} decides every {trained.step} ticks, and this room every {room.step}: "
                f"play with --step {trained.step}"
            )
        if room.seats > trained.max_seats:
            raise FusewireError(
                f"{name} observes up to {trained.max_seats} seats, and this match has {room.seats}: "
                f"play with --seats {trained.max_seats}, or train with max_seats={room.seats}"
            )

    def _command_for(self, action: ArrayLike, seen: Snapshot) -> Command:
        interface, stick, row = self.interface, np.zeros(len(KNOWN_CONTROLS)), idle_commands(SCHEMA, 1)[0]
        yaw, pitch = (seen.motor.newest_yaw, seen.motor.newest_pitch) if seen.motor else (seen.me.yaw, seen.me.pitch)
        read_action(
            interface.checked(action), interface.control_numbers, len(interface.controls), interface.discrete, stick
        )
        write_command(stick, whole(yaw * 100), whole(pitch * 100), row)
        raws = zip(SCHEMA.whole_command.fields, row.item(), strict=True)
        values: dict[str, Any] = {field.name: dequantise(field, raw) for field, raw in raws if raw != NONE}
        return Command(**values)


class _News:
    """What has been heard and shot since the last decision, as one snapshot of the whole interval would hold it."""

    def __init__(self) -> None:
        self._events: deque[Event] = deque(maxlen=EVENT_BACKLOG)
        self._numbers: set[int] = set()  # in the previous snapshot. In real time, events repeat.
        self._radio: deque[Radio] = deque(maxlen=RADIO_BACKLOG)
        self._sounds: Counter[tuple[Any, ...]] = Counter()
        self._impacts: dict[int | None, list[Impact]] = {}  # the latest, by shooter

    def gather(self, seen: Snapshot) -> None:
        self._events += [event for event in seen.events if event.number not in self._numbers]
        self._numbers = {event.number for event in seen.events}
        self._radio += seen.radio
        # The wire does not name a sound's source, so one that sounds the same again is taken for a repeat.
        self._sounds |= Counter(map(msgspec.structs.astuple, seen.sounds))
        for shooter in {impact.shooter for impact in seen.impacts}:
            self._impacts[shooter] = [impact for impact in seen.impacts if impact.shooter == shooter]

    def added_to(self, seen: Snapshot) -> Snapshot:
        sounds = [Sound(*sound) for sound in self._sounds.elements() if isinstance(sound[0], SoundKind)]
        earlier = [impact for each in self._impacts.values() for impact in each if impact not in seen.impacts]
        impacts = sorted(seen.impacts + earlier, key=partial(_remoteness, seen)) if earlier else seen.impacts
        self._sounds.clear()
        self._impacts.clear()
        return msgspec.structs.replace(
            seen,
            sounds=sorted(sounds, key=_faintness)[: SEAT_BLOCKS["sounds"].most],
            events=_take(self._events, SEAT_BLOCKS["events"].most),
            radio=_take(self._radio, SEAT_BLOCKS["radio"].most),
            impacts=impacts[: SEAT_BLOCKS["impacts"].most],
        )


def _faintness(sound: Sound) -> int:
    bearing, distance = whole(sound.bearing * HEARD_SECTORS / 360), whole(sound.distance * 100 / DISTANCE_STEP)
    assert isinstance(sound.kind, SoundKind)
    return faintness(code(sound.kind), sound.teammate, bearing, distance)


def _remoteness(seen: Snapshot, impact: Impact) -> tuple[bool, float]:
    """Rank an impact as the server does: the viewer's own, and then the nearest. A dead seat views from a teammate."""
    followed = seen.spectating.seat if seen.spectating else None
    mate = next((each for each in seen.teammates if each.seat == followed), None)
    seat, eyes = (mate.seat, mate) if mate else (seen.seat, seen.me)
    return impact.shooter != seat, math.hypot(impact.x - eyes.x, impact.y - eyes.y)


def _take(queue: deque[Any], most: int) -> list[Any]:
    return [queue.popleft() for _ in range(min(len(queue), most))]


def row_of(seen: Snapshot) -> Rows:
    """What the array codec would decode, without the second that loading it takes."""
    rows = np.zeros(1, _ROW)
    rows["tick"], rows["seat"] = seen.tick, seen.seat
    rows["last_command"] = NONE if seen.last_command is None else seen.last_command
    for name, block in SEAT_BLOCKS.items():
        held = getattr(seen, name)
        records = held if block.many else [] if held is None else [held]
        cells = [len(records), *(cell for record in records for cell in _CONVERTER.cells(name, record))]
        start = place_of(_ROW, f"{name}_count")
        as_matrix(rows)[0, start : start + len(cells)] = cells
    return rows
