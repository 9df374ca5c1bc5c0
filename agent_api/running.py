"""Playing a match with a Bot subclass: an instance for each seat of one stream."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any, cast

from fusewire.agent_api.bot import AssistedBot, Bot
from fusewire.agent_api.client import Client
from fusewire.agent_api.conversation import Frame, Result, Seating
from fusewire.protocol import EncodeError, FusewireError, Record, SessionError


class IllegalCommandError(FusewireError):
    """A bot's `act` returned something that cannot be sent."""


def run_bot(bot: type[Bot], seating: Seating | None = None) -> Result:
    """Play one match. After a dropped connection the same instances resume their seats."""
    seating = seating or Seating(name=bot.__name__)
    bots: list[Bot] = []
    while True:
        with Client(seating) as client:
            bots = bots or [bot.seated(briefing) for briefing in client.briefings]
            try:
                for frame in client:
                    answer(bots, frame, client.send)
            except SessionError as error:
                if error.code:
                    raise
                seating = dataclasses.replace(seating, token=client.resume_token)
        if client.result:
            conclude(bots, client.result)
            return client.result


def answer(bots: Sequence[Bot], frame: Frame, send: Callable[[Sequence[Record], Sequence[bytes]], Any]) -> None:
    commands = [bot.act(seen) for bot, seen in zip(bots, frame.snapshots, strict=True)]
    # One class plays all of a stream's seats.
    debug = [cast(AssistedBot, bot).take_debug() for bot in bots] if bots and isinstance(bots[0], AssistedBot) else ()
    try:
        send(commands, debug if any(debug) else ())
    except EncodeError as error:
        name = type(bots[0]).__name__
        raise IllegalCommandError(f"at tick {frame.tick}, {name}.act returned what cannot be sent: {error}") from None


def conclude(bots: Sequence[Bot], result: Result) -> None:
    for bot in bots:
        if isinstance(bot, AssistedBot):
            bot.conclude(result.details)
