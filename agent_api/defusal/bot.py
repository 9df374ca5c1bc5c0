"""`DefusalBot` is a `Bot` with the helpers, hooks and memory that most defusal bots need."""

import math
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from itertools import pairwise
from random import Random
from typing import Any, NamedTuple, Self

from msgspec.structs import replace

from fusewire.agent_api.bot import AssistedBot, Briefing
from fusewire.agent_api.defusal.aiming import Aimer
from fusewire.agent_api.defusal.marks import DebugMarks
from fusewire.agent_api.defusal.navigation.navigator import Navigator
from fusewire.agent_api.defusal.navigation.queries import MapQueries
from fusewire.agent_api.defusal.navigation.steering import LONGEST_HOLD_TICKS, stick_for
from fusewire.agent_api.defusal.places import Goal, Point, Point3D, centimetres, point_of
from fusewire.agent_api.defusal.radio import Call, CallQueue, read_call
from fusewire.agent_api.defusal.throwing import Thrower
from fusewire.protocol.defusal import Command, Event, GrenadeKind, Phase, Snapshot, tuning
from fusewire.protocol.defusal.grenades import Vector, smoke_hides

_EVENT_NUMBERS = 1 << 16

CHEST = 0.3  # metres below the neck


class Sighting(NamedTuple):
    """A sighting says where an enemy's feet were, and when."""

    seat: int
    x: float
    y: float
    z: float
    tick: int


class Memory:
    """The memory keeps what a seat has seen from one snapshot to the next, since each snapshot stands alone."""

    def __init__(self) -> None:
        self.sightings: dict[int, Sighting] = {}
        self.smokes: dict[Vector, int] = {}  # each centre in centimetres, and the tick by which it has cleared
        self._next_number: int | None = None

    def note_enemies(self, seen: Snapshot) -> None:
        for enemy in seen.enemies:
            self.sightings[enemy.seat] = Sighting(enemy.seat, enemy.x, enemy.y, enemy.z, seen.tick)
        for seat in [seat for seat in self.sightings if not seen.match.alive >> seat & 1]:
            del self.sightings[seat]

    def note_smokes(self, seen: Snapshot) -> None:
        """Keep each smoke until it clears, since an enemy's is sent only while it is in sight."""
        for smoke in seen.smokes:
            self.smokes[centimetres((smoke.x, smoke.y, smoke.z))] = seen.tick + round(smoke.left * tuning.TICK_RATE)
        if self.smokes:
            self.smokes = {centre: end for centre, end in self.smokes.items() if end > seen.tick}

    def is_smoked(self, start: Point3D, end: Point3D) -> bool:
        return any(smoke_hides(centre, centimetres(start), centimetres(end)) for centre in self.smokes)

    def new_events(self, seen: Snapshot) -> list[Event]:
        """Return the events that no earlier snapshot held. The server repeats each until it is acknowledged."""
        events, expected = seen.events, self._next_number
        if expected is not None:
            events = [event for event in events if (event.number - expected) % _EVENT_NUMBERS < _EVENT_NUMBERS // 2]
        if events:
            self._next_number = events[-1].number + 1
        return events


class _Helpers:
    """This holds the helpers' own state apart, so that a subclass may use any attribute name."""

    def __init__(self, briefing: Briefing) -> None:
        self.queries, self.navigator = MapQueries(briefing.floor_plan), Navigator(briefing.floor_plan)
        self.aimer, self.memory, self.calls, self.marks = Aimer(), Memory(), CallQueue(), DebugMarks(self.queries)
        self.thrower = Thrower(briefing.floor_plan)
        self.seen: Snapshot | None = None
        self.round, self.in_round = 0, False
        self.ticks = briefing.step  # for which the next command is expected to hold


class DefusalBot(AssistedBot):
    """This bot has helpers to move, aim, throw and talk. Override `act`, and any `on_` hook, which runs first."""

    plays = "defusal"

    @classmethod
    def seated(cls, briefing: Briefing) -> Self:
        bot = super().seated(briefing)
        _ = bot.__helpers  # a large map's grid is slow to build, so do it before the clock runs
        # On the instance, so that it runs once for whoever calls `act`, and not again for `super().act`.
        vars(bot)["act"] = partial(bot._act_with_hooks, bot.act)
        return bot

    def on_round_start(self, seen: Snapshot) -> None:
        """This hook is called with this seat's first snapshot of each round."""

    def on_round_end(self, seen: Snapshot, won: bool) -> None:
        """This hook is called once for each round that started, the last included."""

    def on_event(self, seen: Snapshot, event: Event) -> None:
        """This hook is called once for each event, in order."""

    def on_call(self, seen: Snapshot, call: Call) -> None:
        """This hook is called once for each thing that a teammate says."""

    @cached_property
    def random(self) -> Random:
        """This generator is seeded for this seat, so the same match seed gives the same draws."""
        return Random(self.briefing.seed)

    @cached_property
    def navigator(self) -> Navigator:
        """This is the navigator that `go_to` steers with."""
        return self.__helpers.navigator

    @cached_property
    def debug(self) -> DebugMarks:
        """Its `text`, `dot` and `line` draw marks, which go to the replay with this decision, and to no other seat."""
        return self.__helpers.marks

    @cached_property
    def last_known(self) -> Mapping[int, Sighting]:
        """This says, by seat, where each living enemy was last in sight this round."""
        return self.__helpers.memory.sightings

    def go_to(self, seen: Snapshot, goal: Goal) -> Command:
        """Run round walls and bodies to a goal, looking along the way."""
        navigator = self.__helpers.navigator
        east, north = navigator.steer(seen, goal)
        return Command(move_x=east, move_y=north, jump=navigator.jump, yaw=navigator.heading, pitch=0.0)

    def move_toward(self, seen: Snapshot, place: Goal) -> Command:
        """Run straight at a place and stop on it, leaving the view alone."""
        me = seen.me
        x, y = point_of(place) or (me.x, me.y)
        east, north = stick_for(me, x - me.x, y - me.y, self.__helpers.ticks)
        return Command(move_x=east, move_y=north)

    def aim_at(
        self, seen: Snapshot, target: Goal, command: Command | None = None, *, height: float | None = None
    ) -> Command:
        """Aim a copy of `command`, or of standing still, so that a shot would hit. `height` is over the feet."""
        return self.__aimed(seen, target, command or Command(), height)[0]

    def shoot_at(
        self, seen: Snapshot, target: Goal, command: Command | None = None, *, height: float | None = None
    ) -> Command:
        """Aim as `aim_at` does, and hold the trigger just when the view will be on target."""
        aimed, on_target = self.__aimed(seen, target, command or Command(), height)
        return replace(aimed, fire=on_target)

    def throw_at(self, seen: Snapshot, place: Goal, kind: GrenadeKind | str) -> Command | None:
        """Stand, turn to the arc that takes a "smoke" or "flash" to a place, and throw once the view is on it.

        Call it on each decision until it gives None: the grenade is not held, or the place cannot be reached from here.
        """
        helpers, kind, status = self.__helpers, GrenadeKind(kind), seen.status
        held = status and seen.me.alive and (status.has_smoke if kind == GrenadeKind.SMOKE else status.has_flash)
        spot = helpers.queries.above(place, 0)
        return helpers.thrower.throw(seen, spot, kind, helpers.ticks) if held and spot else None

    def path(self, start: Goal, goal: Goal) -> list[Point] | None:
        """Return the corners of a path on foot, both ends included, or None if there is no path."""
        return self.__helpers.queries.path(start, goal)

    def path_length(self, start: Goal, goal: Goal) -> float:
        """Return the metres along `path(start, goal)`, or infinity if there is none."""
        path = self.__helpers.queries.path(start, goal)
        return math.inf if path is None else sum(math.dist(*leg) for leg in pairwise(path))

    def line_of_sight(self, one: Goal, other: Goal, *, through_smoke: bool = False) -> bool | None:
        """Tell whether eyes at two places have neither ground nor a known smoke between them.

        With no floor plan the answer is None, unless smoke settles it.
        """
        helpers = self.__helpers
        start, end = helpers.queries.eye_of(one), helpers.queries.eye_of(other)
        if start and end and not through_smoke and helpers.memory.is_smoked(start, end):
            return False
        return helpers.queries.is_clear(start, end)

    def say(self, topic: int, place: Goal | None = None) -> None:
        """Tell teammates a number from 0 to 31, and perhaps a place, as soon as the radio is free."""
        self.__helpers.calls.add(topic, None if place is None else point_of(place))

    def take_debug(self) -> bytes:
        return self.__helpers.marks.take()

    def conclude(self, details: Mapping[str, Any]) -> None:
        helpers, rounds = self.__helpers, details["rounds"]
        if (
            helpers.seen and helpers.in_round and helpers.round <= len(rounds)
        ):  # a round that was cut short has no winner
            self.__end_round(helpers.seen, rounds[helpers.round - 1]["winner"])

    @cached_property
    def __helpers(self) -> _Helpers:
        return _Helpers(self.briefing)

    def _act_with_hooks(self, act: Callable[[Snapshot], Any], seen: Snapshot) -> Any:
        # Pickle cannot find a method whose name is mangled, so this one's is not.
        helpers = self.__helpers
        if helpers.seen:  # snapshots may be skipped, so expect this command to hold as long as the last
            helpers.ticks = min(max(seen.tick - helpers.seen.tick, self.briefing.step), LONGEST_HOLD_TICKS)
        helpers.seen = seen
        helpers.queries.observe(seen)
        helpers.navigator.observe(seen)
        self.__call_hooks(seen)
        command = act(seen)
        if not isinstance(command, Command):
            return command  # for the sender to refuse by name
        helpers.aimer.note(seen, command)
        if command.radio is None and (message := helpers.calls.take(seen)) is not None:
            return replace(command, radio=message)
        return command

    def __call_hooks(self, seen: Snapshot) -> None:
        """Rounds are read from the match block, since their events may be late, lost, or from before joining."""
        helpers, match = self.__helpers, seen.match
        over, new_round = match.phase in (Phase.OVER, Phase.FINISHED), match.round != helpers.round
        if new_round:
            if helpers.in_round:
                self.__end_round(seen, match.winner)
            helpers.round, helpers.in_round = match.round, not over
            helpers.memory.sightings.clear()
            helpers.memory.smokes.clear()
            helpers.calls.waiting.clear()
            helpers.aimer.forget()
        helpers.memory.note_enemies(seen)
        helpers.memory.note_smokes(seen)
        if new_round and not over:
            self.on_round_start(seen)
        for event in helpers.memory.new_events(seen):
            self.on_event(seen, event)
        for radio in seen.radio:
            if call := read_call(radio):
                self.on_call(seen, call)
        if over and helpers.in_round:
            self.__end_round(seen, match.winner)

    def __end_round(self, seen: Snapshot, winner: int | None) -> None:
        self.__helpers.in_round = False
        self.on_round_end(seen, winner == seen.me.team)

    def __aimed(self, seen: Snapshot, target: Goal, command: Command, height: float | None) -> tuple[Command, bool]:
        helpers = self.__helpers
        spot = self.__best_spot(seen, target) if height is None else helpers.queries.above(target, height)
        if spot is None:
            return replace(command), False
        velocity = getattr(target, "vx", 0.0), getattr(target, "vy", 0.0)
        aim = helpers.aimer.aim(seen, spot, velocity, command, helpers.ticks)
        return replace(command, yaw=aim.yaw, pitch=aim.pitch), aim.on_target

    def __best_spot(self, seen: Snapshot, target: Goal) -> Point3D | None:
        """Choose the chest, or the head where cover hides the chest."""
        queries, stance = self.__helpers.queries, getattr(target, "crouched", False)
        neck, top = tuning.NECK_HEIGHT[stance] / 100, tuning.BODY_HEIGHT[stance] / 100
        chest = queries.above(target, neck - CHEST)
        return (
            queries.above(target, (neck + top) / 2)
            if queries.is_clear(queries.eye_of(seen.me), chest) is False
            else chest
        )
