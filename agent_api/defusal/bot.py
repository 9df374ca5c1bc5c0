"""A `Bot` with the helpers that most defusal bots need."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from random import Random
from typing import Any, Self

from msgspec.structs import replace

from fusewire.agent_api.bot import AssistedBot, Briefing
from fusewire.agent_api.defusal.atlas import Atlas, Spot, length_of, point_of
from fusewire.agent_api.defusal.calls import Call, Outbox, read_call
from fusewire.agent_api.defusal.goals import Goal, Point
from fusewire.agent_api.defusal.hands import Hands
from fusewire.agent_api.defusal.marks import Sketch
from fusewire.agent_api.defusal.memory import Memory, Sighting
from fusewire.agent_api.defusal.navigator import Navigator
from fusewire.agent_api.defusal.stick import LONGEST_HOLD_TICKS, stick_for
from fusewire.protocol.defusal import Command, Event, Phase, Snapshot, tuning

CHEST = 0.3  # metres below the neck


class _Kit:
    """The helpers' own state, kept apart so that a subclass may use any attribute name."""

    def __init__(self, briefing: Briefing) -> None:
        self.atlas, self.hands, self.memory, self.outbox = Atlas(briefing.floor_plan), Hands(), Memory(), Outbox()
        self.sketch = Sketch(self.atlas)
        self.navigator = Navigator(briefing.floor_plan)
        self.seen: Snapshot | None = None
        self.round, self.in_round = 0, False
        self.ticks = briefing.step  # for which the next command is expected to hold


class DefusalBot(AssistedBot):
    """Override `act`, and any of the `on_` hooks, which run before it."""

    plays = "defusal"

    @classmethod
    def seated(cls, briefing: Briefing) -> Self:
        bot = super().seated(briefing)
        _ = bot.__kit  # a large map is slow to chart, so do it before the clock runs
        # On the instance, so that it runs once for whoever calls `act`, and not again for `super().act`.
        vars(bot)["act"] = partial(bot._act_with_hooks, bot.act)
        return bot

    def on_round_start(self, seen: Snapshot) -> None:
        """Called with this seat's first snapshot of each round."""

    def on_round_end(self, seen: Snapshot, won: bool) -> None:
        """Called once for each round that `on_round_start` was, the last included."""

    def on_event(self, seen: Snapshot, event: Event) -> None:
        """Called once for each event, in order."""

    def on_call(self, seen: Snapshot, call: Call) -> None:
        """Called once for each thing that a teammate says."""

    @cached_property
    def random(self) -> Random:
        """Seeded for this seat, so the same match seed gives the same draws."""
        return Random(self.briefing.seed)

    @cached_property
    def navigator(self) -> Navigator:
        """The one that `go_to` steers with."""
        return self.__kit.navigator

    @cached_property
    def debug(self) -> Sketch:
        """`text`, `dot` and `line` go to the replay with this decision, and to no other seat."""
        return self.__kit.sketch

    @cached_property
    def last_known(self) -> Mapping[int, Sighting]:
        """By seat, where each living enemy was last in sight this round."""
        return self.__kit.memory.sightings

    def go_to(self, seen: Snapshot, goal: Goal) -> Command:
        """Run round walls and bodies to a goal, looking along the way."""
        way = self.__kit.navigator
        east, north = way.steer(seen, goal)
        return Command(move_x=east, move_y=north, jump=way.jump, yaw=way.heading, pitch=0.0)

    def move_toward(self, seen: Snapshot, place: Goal) -> Command:
        """Run straight at a place and stop on it, leaving the view alone."""
        me = seen.me
        x, y = point_of(place) or (me.x, me.y)
        east, north = stick_for(me, x - me.x, y - me.y, self.__kit.ticks)
        return Command(move_x=east, move_y=north)

    def aim_at(
        self, seen: Snapshot, target: Goal, command: Command | None = None, *, height: float | None = None
    ) -> Command:
        """A copy of `command`, or standing still, aimed so that a shot would hit. `height` is over the feet."""
        return self.__aimed(seen, target, command or Command(), height)[0]

    def shoot_at(
        self, seen: Snapshot, target: Goal, command: Command | None = None, *, height: float | None = None
    ) -> Command:
        """`aim_at`, with the trigger held just when the view will be on target."""
        aimed, on_target = self.__aimed(seen, target, command or Command(), height)
        return replace(aimed, fire=on_target)

    def path(self, start: Goal, goal: Goal) -> list[Point] | None:
        """The corners of a way on foot, both ends included. None if there is no way."""
        return self.__kit.atlas.path(start, goal)

    def path_length(self, start: Goal, goal: Goal) -> float:
        """The metres along that path, or infinity."""
        return length_of(self.__kit.atlas.path(start, goal))

    def line_of_sight(self, one: Goal, other: Goal) -> bool | None:
        """Whether eyes at two places have no ground between them. None with no floor plan."""
        atlas = self.__kit.atlas
        return atlas.is_clear(atlas.eye_of(one), atlas.eye_of(other))

    def say(self, topic: int, place: Goal | None = None) -> None:
        """Tell teammates a number from 0 to 31, and perhaps a place, as soon as the radio is free."""
        self.__kit.outbox.add(topic, None if place is None else point_of(place))

    def take_debug(self) -> bytes:
        return self.__kit.sketch.take()

    def conclude(self, details: Mapping[str, Any]) -> None:
        kit, rounds = self.__kit, details["rounds"]
        if kit.seen and kit.in_round and kit.round <= len(rounds):  # a round that was cut short has no winner
            self.__end_round(kit.seen, rounds[kit.round - 1]["winner"])

    @cached_property
    def __kit(self) -> _Kit:
        return _Kit(self.briefing)

    def _act_with_hooks(self, act: Callable[[Snapshot], Any], seen: Snapshot) -> Any:
        # Pickle cannot find a method whose name is mangled, so this one's is not.
        kit = self.__kit
        if kit.seen:  # snapshots may be skipped, so expect this command to hold as long as the last
            kit.ticks = min(max(seen.tick - kit.seen.tick, self.briefing.step), LONGEST_HOLD_TICKS)
        kit.seen = seen
        kit.atlas.observe(seen)
        kit.navigator.observe(seen)
        self.__call_hooks(seen)
        command = act(seen)
        if not isinstance(command, Command):
            return command  # for the sender to refuse by name
        kit.hands.note(seen, command)
        if command.radio is None and (message := kit.outbox.take(seen)) is not None:
            return replace(command, radio=message)
        return command

    def __call_hooks(self, seen: Snapshot) -> None:
        """Rounds are read from the match block, since their events may be late, lost, or from before joining."""
        kit, match = self.__kit, seen.match
        over, new_round = match.phase in (Phase.OVER, Phase.FINISHED), match.round != kit.round
        if new_round:
            if kit.in_round:
                self.__end_round(seen, match.winner)
            kit.round, kit.in_round = match.round, not over
            kit.memory.sightings.clear()
            kit.outbox.waiting.clear()
            kit.hands.forget()
        kit.memory.note_enemies(seen)
        if new_round and not over:
            self.on_round_start(seen)
        for event in kit.memory.new_events(seen):
            self.on_event(seen, event)
        for radio in seen.radio:
            if call := read_call(radio):
                self.on_call(seen, call)
        if over and kit.in_round:
            self.__end_round(seen, match.winner)

    def __end_round(self, seen: Snapshot, winner: int | None) -> None:
        self.__kit.in_round = False
        self.on_round_end(seen, winner == seen.me.team)

    def __aimed(self, seen: Snapshot, target: Goal, command: Command, height: float | None) -> tuple[Command, bool]:
        kit = self.__kit
        spot = self.__best_spot(seen, target) if height is None else kit.atlas.above(target, height)
        if spot is None:
            return replace(command), False
        velocity = getattr(target, "vx", 0.0), getattr(target, "vy", 0.0)
        aim = kit.hands.aim(seen, spot, velocity, command, kit.ticks)
        return replace(command, yaw=aim.yaw, pitch=aim.pitch), aim.on_target

    def __best_spot(self, seen: Snapshot, target: Goal) -> Spot | None:
        """The chest, or the head where cover hides the chest."""
        atlas, stance = self.__kit.atlas, getattr(target, "crouched", False)
        neck, top = tuning.NECK_HEIGHT[stance] / 100, tuning.BODY_HEIGHT[stance] / 100
        chest = atlas.above(target, neck - CHEST)
        return atlas.above(target, (neck + top) / 2) if atlas.is_clear(atlas.eye_of(seen.me), chest) is False else chest
