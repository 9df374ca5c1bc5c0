"""Moderation bans clients, disqualifies bots and excludes jobs. It changes what counts, and never edits a fact."""

from collections.abc import Collection
from typing import Literal, get_args

from fusewire.ladder.state import LadderState
from fusewire.ladder.storage.documents import OPERATOR, Moderation
from fusewire.ladder.storage.records import job_id, job_number
from fusewire.protocol import FusewireError

Sanction = Literal["banned", "disqualified", "excluded"]


def moderate(state: LadderState, sanction: Sanction, subject: str, reason: str | None) -> None:
    """Impose a sanction or, if `reason` is None, lift it."""
    subject = subject if sanction == "disqualified" else subject.lower()
    subjects: dict[str, str] = dict(getattr(state.moderation, sanction))
    if reason is not None:
        if problem := _unknown(state, sanction, [subject]):
            raise FusewireError(problem)
        subjects[subject] = reason
    elif subjects.pop(subject, None) is None:
        raise FusewireError(f"{subject!r} is not {sanction}: see moderation.json")
    state.put(state.moderation.changed(**{sanction: subjects}))
    state.message = f"Mark {subject} as {'no longer ' if reason is None else ''}{sanction}"


def check_subjects(state: LadderState) -> None:
    """Refuse an entry that names nothing known, since a typo in the file would otherwise seem to work."""
    for sanction in get_args(Sanction):
        if problem := _unknown(state, sanction, getattr(state.moderation, sanction)):
            raise FusewireError(f"{Moderation.PATH} has an entry that does nothing, since {problem}, or remove it")


def _unknown(state: LadderState, sanction: Sanction, subjects: Collection[str]) -> str | None:
    """Return an error message for the first subject that the ladder has never known, if there is one."""
    if not subjects:
        return None
    if sanction == "banned":
        known = {OPERATOR, *state.clients.clients, *state.table.numbers}
        problem = "no client is called {!r}: give a name from `fusewire ladder jobs`"
    elif sanction == "disqualified":
        known = {name for each in state.catalog.bots for name in (each.name, each.identity)}
        problem = "no bot is called {!r}: give a name from catalog.json, or 'NAME VERSION'"
    else:
        known = {*map(job_id, state.table.answered([*map(job_number, subjects)]))}
        problem = "job {} has no accepted result: check its number"
    return next((problem.format(subject) for subject in subjects if subject not in known), None)
