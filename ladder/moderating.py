"""Bans, disqualifications and exclusions. They change what counts, and never a fact."""

from collections.abc import Collection
from typing import Literal, get_args

from fusewire.ladder.documents import OPERATOR, Moderation
from fusewire.ladder.records import job_id, job_number
from fusewire.ladder.state import State
from fusewire.protocol import FusewireError

Measure = Literal["banned", "disqualified", "excluded"]


def moderate(state: State, measure: Measure, subject: str, reason: str | None) -> None:
    """With no reason, lift the measure."""
    subject = subject if measure == "disqualified" else subject.lower()
    subjects: dict[str, str] = dict(getattr(state.moderation, measure))
    if reason is not None:
        if problem := _unknown(state, measure, [subject]):
            raise FusewireError(problem)
        subjects[subject] = reason
    elif subjects.pop(subject, None) is None:
        raise FusewireError(f"{subject!r} is not {measure}: see moderation.json")
    state.put(state.moderation.changed(**{measure: subjects}))
    state.message = f"Mark {subject} as {'no longer ' if reason is None else ''}{measure}"


def check_subjects(state: State) -> None:
    """Or a slip of the keyboard in the file would seem to work."""
    for measure in get_args(Measure):
        if problem := _unknown(state, measure, getattr(state.moderation, measure)):
            raise FusewireError(f"{Moderation.PATH} has an entry that does nothing, since {problem}, or remove it")


def _unknown(state: State, measure: Measure, subjects: Collection[str]) -> str | None:
    """What is wrong with the first of these that the ladder has never known."""
    if not subjects:
        return None
    if measure == "banned":
        known = {OPERATOR, *state.clients.clients, *state.table.numbers}
        problem = "no client is called {!r}: give a name from `fusewire ladder jobs`"
    elif measure == "disqualified":
        known = {name for each in state.catalog.bots for name in (each.name, each.identity)}
        problem = "no bot is called {!r}: give a name from catalog.json, or 'NAME VERSION'"
    else:
        known = {*map(job_id, state.table.answered([*map(job_number, subjects)]))}
        problem = "job {} has no accepted result: check its number"
    return next((problem.format(subject) for subject in subjects if subject not in known), None)
