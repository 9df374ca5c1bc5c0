"""Running the checks against each room of a server."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import get_args

import grpc
import msgspec

from fusewire.agent_api.channels import open_channel
from fusewire.conformance.report import BrokenRuleError, NotRunError, Verdict, as_text, chosen, judging, require
from fusewire.conformance.server.answering import command_checks, json_checks, spectator_checks, tick_checks
from fusewire.conformance.server.ending import result_checks, resume_checks
from fusewire.conformance.server.events import event_checks
from fusewire.conformance.server.joining import join_checks, message_checks, order_checks
from fusewire.conformance.server.pacing import pacing_checks, timer_checks
from fusewire.conformance.server.stream import MatchEndedError, SilenceError
from fusewire.conformance.server.visit import Check, Kind, Offer, Target, Visit
from fusewire.protocol import FusewireError, Schema

TOPICS = (
    *(join_checks, order_checks, message_checks, command_checks, tick_checks, json_checks, spectator_checks),
    *(pacing_checks, resume_checks, event_checks, timer_checks, result_checks),
)
MAX_SILENCES = 5  # in a row. Each costs the whole timeout.
_WANTED = {
    "lockstep": "a lockstep room with no deadline",
    "deadline": "a lockstep room with a deadline",
    "real-time": "a real-time room",
}


@dataclass(frozen=True)
class _Case:
    room: Offer
    check: Check

    @property
    def name(self) -> str:
        return f"{self.check.name}[{self.room.kind}]"


def check_server(target: Target, only: Sequence[str], timeout: float, *, slow: bool) -> Iterator[Verdict]:
    with open_channel(grpc, target.address) as channel:
        rooms = [_survey(Visit(channel, target, name, timeout), name) for name in target.rooms]
        kinds = [room.kind for room in rooms]
        if len(set(kinds)) < len(kinds):
            raise FusewireError(f"the rooms' kinds are {', '.join(kinds)}: name one room of each kind at most")
        cases = [
            _Case(room, check)
            for topic in TOPICS
            for room in (rooms[:1] if topic is timer_checks else rooms)
            for check in topic(room)
        ]
        silences = 0
        for case in chosen(cases, only):
            with judging(case.name, case.check.rule) as verdict:
                if case.check.slow and not slow:
                    raise NotRunError("it waits out a long timer: add --slow")
                if silences >= MAX_SILENCES:
                    raise NotRunError(f"the server was silent in {MAX_SILENCES} checks in a row")
                before, silences = silences, 0
                try:
                    _run(case, channel, target, timeout)
                except SilenceError:
                    silences = before + 1
                    raise
            yield verdict
        for kind in get_args(Kind):
            if kind not in kinds and not only:
                yield Verdict(f"rooms/{kind}", "Each kind of room is checked.", skipped=f"give --room {_WANTED[kind]}")


def _run(case: _Case, channel: grpc.Channel, target: Target, timeout: float) -> None:
    """The room's matches go on from check to check, so one may end in the middle of any. The next has just begun."""
    for is_last_try in (False, True):
        try:
            with Visit(channel, target, case.room.name, timeout) as visit:
                case.check.run(visit)
            return
        except MatchEndedError:
            if is_last_try:
                raise


def _survey(visit: Visit, name: str) -> Offer:
    try:
        with visit:
            stream = visit.joined()
            rules = stream.welcome.rules
            require(rules.seats >= 2 and rules.step and rules.tick_rate, "its rules need two seats, a step and a rate")
            return Offer(name, rules, Schema.from_json(stream.welcome.schema_json))
    except (BrokenRuleError, msgspec.DecodeError, RecursionError) as error:
        problem = str(error) if isinstance(error, BrokenRuleError) else f"its schema_json is wrong: {error}"
        raise FusewireError(
            f"cannot use room {name!r} at {visit.target.address}: {as_text(problem)}. "
            "Check that the server is running, and --room, FUSEWIRE_TOKEN and FUSEWIRE_CA"
        ) from None
