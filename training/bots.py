"""Seats that Python bots play. They get a room's own messages, so this is the one slow way to fill a seat."""

from collections.abc import Sequence
from functools import partial

from fusewire.agent_api import Briefing
from fusewire.agent_api.client import Driver
from fusewire.agent_api.conversation import Conversation
from fusewire.agent_api.server import HostedMatch, RoomSettings, messages
from fusewire.agent_api.server.diagnostics import Stats
from fusewire.agent_api.server.members import Claim, ClaimKind
from fusewire.codec import codec_for
from fusewire.codec.arrays import array_codec_for
from fusewire.games.defusal import SPEC
from fusewire.games.defusal.state import Bytes
from fusewire.matches.local import result_of
from fusewire.matches.skills import with_skill
from fusewire.protocol import Record
from fusewire.protocol.rows import NONE, Rows
from fusewire.training.match_setup import BotSeats, MatchTemplate


class MatchBots:
    """The bots of one match, as a room with this seed would seat them."""

    def __init__(self, teams: Sequence[BotSeats], template: MatchTemplate, seed: int) -> None:
        self._seed, self._answered = seed, NONE
        match = self._hosted(template)
        self._drivers = [
            Driver(bot if skill is None else with_skill(bot, skill), _briefings(match, template, seats))
            for bot, skill, seats in teams
        ]

    def answer(self, rows: Rows) -> Rows:
        """A command for each snapshot, which run team by team."""
        codec, arrays = codec_for(SPEC.schema), array_codec_for(SPEC.schema)
        rows["last_command"], self._answered = self._answered, int(rows["tick"][0])
        snapshots, commands = [codec.decode(data) for data in arrays.encode(rows)], list[bytes]()
        for driver in self._drivers:
            driver.answer(snapshots[len(commands) :][: len(driver.bots)], partial(_encode_into, commands))
        return arrays.decode_commands(commands)

    def end(self, template: MatchTemplate, state: Bytes) -> None:
        match = self._hosted(template)
        match.game.restore(state.tobytes())
        result = result_of(match)
        for driver in self._drivers:
            driver.end(result)

    def _hosted(self, template: MatchTemplate) -> HostedMatch:
        """It is made for each use, since it cannot be pickled."""
        return HostedMatch(SPEC, template.settings, self._seed, template.step, Stats(), ())


def _briefings(match: HostedMatch, template: MatchTemplate, seats: Sequence[int]) -> list[Briefing]:
    for_anyone = messages.welcome_for_anyone(RoomSettings(realtime=False, layout=template.layout), match)
    claim = Claim(tuple(seats), ClaimKind.RESERVED, earlier_holders=dict.fromkeys(seats, 0))
    return Conversation(messages.welcome(for_anyone, match, claim)).briefings


def _encode_into(encoded: list[bytes], commands: Sequence[Record], _: Sequence[bytes]) -> None:
    encoded += map(codec_for(SPEC.schema).encode_command, commands)
