"""The class that bot authors subclass."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from fusewire.protocol import FloorPlan, FusewireError, Schema
from fusewire.protocol.declare import classes_of


@dataclass(frozen=True, kw_only=True)
class Briefing:
    """A briefing is what a seat is told once, before its first snapshot."""

    seat: int
    team: int
    seats: int  # in the whole match
    seed: int  # this seat's own; it tells nothing of the match's
    schema: Schema
    tick_rate: int
    step: int  # ticks between snapshots
    realtime: bool
    motor_model: bool
    floor_plan: FloorPlan | None  # None if the room withholds it
    facts: Mapping[str, Any]  # whatever else the game fixes for a match

    def command(self, **fields: Any) -> Any:
        """Make a command of this match's game, whether or not it is installed.

        A field that is left out does nothing.
        """
        return classes_of(self.schema).records["command"](**fields)


@dataclass(frozen=True)
class Result:
    """A result says how a match ended."""

    score: list[int]  # by team
    placements: list[list[int]]  # groups of seats, best first
    ticks: int
    state_hash: str
    details: Mapping[str, Any]
    finished: bool = True  # false where a scenario or a training episode stopped the match before its end


class Bot:
    """A bot plays one seat through one match. Subclass it, and override `act`."""

    briefing: Briefing  # set before `on_start`
    plays: ClassVar[str | None] = None  # a game's key, to leave a room that plays any other

    @classmethod
    def seated(cls, briefing: Briefing) -> Self:
        """Make a new instance, ready to act."""
        if cls.plays not in (None, briefing.schema.game):
            problem = f"the room plays {briefing.schema.game}, and this bot {cls.plays}"
            raise FusewireError(f"{problem}: choose another bot, room or --game")
        bot = cls()
        bot.briefing = briefing
        bot.on_start()
        return bot

    def on_start(self) -> None:
        """Called once before the first snapshot, which may come from the middle of a match."""

    def act(self, seen: Any) -> Any:
        """Answer a snapshot with a command."""
        raise NotImplementedError(f"{type(self).__name__} must define act(self, seen)")

    def on_match_end(self, result: Result) -> None:
        """Called once after the last snapshot. This is the place to save what the bot has learnt."""


class AssistedBot(Bot):
    """The base of a game's helpers. Whatever runs a bot calls these too, which a plain `Bot` is spared."""

    def take_debug(self) -> bytes:
        """Return the bytes to keep in the replay beside the latest command."""
        return b""

    def conclude(self, details: Mapping[str, Any]) -> None:
        """Called with the game's part of the result, before `on_match_end`."""


class Idle(Bot):
    """This bot stands still, in any game."""

    def on_start(self) -> None:
        self._nothing = self.briefing.command()

    def act(self, seen: Any) -> Any:
        return self._nothing
