"""Bans, disqualifications and exclusions. They change what counts, and never a fact."""

from typing import Literal

from fusewire.ladder.documents import OPERATOR
from fusewire.ladder.records import job_number
from fusewire.ladder.state import State
from fusewire.protocol import FusewireError

Measure = Literal["banned", "disqualified", "excluded"]


def moderate(state: State, measure: Measure, subject: str, reason: str | None) -> None:
    """With no reason, lift the measure."""
    subject = subject if measure == "disqualified" else subject.lower()
    subjects: dict[str, str] = dict(getattr(state.moderation, measure))
    if reason is not None:
        _check_exists(state, measure, subject)
        subjects[subject] = reason
    elif subjects.pop(subject, None) is None:
        raise FusewireError(f"{subject!r} is not {measure}: see moderation.json")
    state.put(state.moderation.changed(**{measure: subjects}))
    state.message = f"Mark {subject} as {'no longer ' if reason is None else ''}{measure}"


def _check_exists(state: State, measure: Measure, subject: str) -> None:
    """Or a slip of the keyboard would seem to work."""
    if measure == "banned" and subject not in (OPERATOR, *state.clients.clients):
        raise FusewireError(f"no client is called {subject!r}: see `fusewire ladder jobs`")
    if measure == "disqualified" and not any(subject in (each.name, each.identity) for each in state.catalog.bots):
        raise FusewireError(f"no bot is called {subject!r}: give a name from catalog.json, or 'NAME VERSION'")
    if measure == "excluded" and not state.table.path_for(job_number(subject)):
        raise FusewireError(f"job {subject} has no accepted result: check its number")
