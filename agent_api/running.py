"""Playing a match with a Bot subclass: an instance for each seat of one stream."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

from fusewire.agent_api.bot import AssistedBot, Bot, Briefing, Result
from fusewire.agent_api.client import Client
from fusewire.agent_api.conversation import Seating
from fusewire.protocol import EncodeError, FusewireError, Record, SessionError


class IllegalCommandError(FusewireError):
    """A bot's `act` returned something that cannot be sent."""


Send = Callable[[Sequence[Record], Sequence[bytes]], object]  # takes the commands and the debug bytes


class Driver:
    """Makes an instance of one class for each of some seats, and calls them through a match.

    Whatever runs bots does it through this, so that a bot meets the same calls wherever it plays.
    """

    def __init__(self, bot: type[Bot], briefings: Sequence[Briefing]) -> None:
        self.bots = [bot.seated(briefing) for briefing in briefings]
        self._assisted = [each for each in self.bots if isinstance(each, AssistedBot)]
        self._ended = False

    def answer(self, snapshots: Sequence[Any], send: Send) -> None:
        commands = [bot.act(seen) for bot, seen in zip(self.bots, snapshots, strict=True)]
        debug = [bot.take_debug() for bot in self._assisted]
        try:
            send(commands, debug if any(debug) else ())
        except EncodeError as error:
            problem = f"{type(self.bots[0]).__name__}.act returned what cannot be sent: {error}"
            raise IllegalCommandError(f"at tick {snapshots[0].tick}, {problem}") from None

    def end(self, result: Result) -> None:
        """Only the first call counts."""
        if not self._ended:
            self._ended = True
            for assisted in self._assisted:
                assisted.conclude(result.details)
            for bot in self.bots:
                bot.on_match_end(result)


def run_bot(bot: type[Bot], seating: Seating | None = None) -> Result:
    """Play one match. After a dropped connection the same instances resume their seats."""
    seating, driver = seating or Seating(name=bot.__name__), None
    while True:
        with Client(seating) as client:
            driver = driver or Driver(bot, client.briefings)
            try:
                for frame in client:
                    driver.answer(frame.snapshots, client.send)
            except SessionError as error:
                if error.code:
                    raise
                seating = dataclasses.replace(seating, token=client.resume_token)
        if client.result:
            driver.end(client.result)
            return client.result
