"""Checking a ladder as an outsider: its history, its published rankings, and any result's replay. It writes nothing."""

import random
from collections.abc import Iterator, Sequence
from typing import BinaryIO, NamedTuple

from fusewire.agent_api.replay import slim
from fusewire.ladder.checking import confirm, opened
from fusewire.ladder.fetching import fetch
from fusewire.ladder.projecting import project
from fusewire.ladder.publishing import CURRENT, DATA, HISTORY
from fusewire.ladder.records import Fact, job_number, sha256
from fusewire.ladder.repository import Ladder
from fusewire.ladder.state import State
from fusewire.ladder.table import fact_paths, read_facts
from fusewire.protocol import FusewireError
from fusewire.protocol.game import installed_games


class Finding(NamedTuple):
    subject: str
    problem: str | None = None
    needs: str | None = None  # the rules that it was played under, if this release cannot check it


def audit(ladder: Ladder, jobs: Sequence[str], sample: int | None, replays: str | None) -> Iterator[Finding]:
    """Of these jobs or, with none, of the whole ladder and all its results or a random sample."""
    state = ladder.look(cached=False)
    paths = [_path_for(state, job) for job in jobs]
    if not jobs:
        yield from _check_history(state)
        yield from _check_site(state)
        paths = fact_paths(state.git, state.commit or "HEAD")
    for _, fact in read_facts(ladder.root, random.sample(paths, min(sample, len(paths))) if sample else paths):
        if not jobs and (needs := _bygone_rules(state, fact)):
            yield Finding(fact.job, needs=needs)
            continue
        try:
            data = _replay_of(ladder, state, fact, replays)
            if confirm(data, fact.rules, sha256(fact.seed), fact.map, fact.scores)[1] != fact.forfeited:
                raise FusewireError("its replay has other forfeits")
            yield Finding(fact.job)
        except FusewireError as error:
            yield Finding(fact.job, str(error))


def write_watchable(ladder: Ladder, job: str, replays: str | None, file: BinaryIO) -> None:
    state = ladder.look()
    ((_, fact),) = read_facts(ladder.root, [_path_for(state, job)])
    with opened(_replay_of(ladder, state, fact, replays)) as replay:
        slim.write_filled(replay, file)


def _bygone_rules(state: State, fact: Fact) -> str | None:
    """Only of a result that no longer counts: one that does must be confirmed, or fail."""
    rules, game = fact.rules, state.settings.games.get(fact.game_type)
    spec = installed_games().get(rules.game)
    if (game and game.rules == rules) or (spec and spec.behaviour_version == rules.behaviour_version):
        return None
    return f"{rules.game}'s behaviour version {rules.behaviour_version}"


def _path_for(state: State, job: str) -> str:
    if path := state.table.path_for(job_number(job.lower())):
        return path
    raise FusewireError(f"job {job} has no accepted result here: check its number, or `git pull`")


def _replay_of(ladder: Ladder, state: State, fact: Fact, replays: str | None) -> bytes:
    here = ladder.replay_path(fact.replay)
    folder = replays or (str(here.parent) if here.exists() else state.settings.replays_url)
    if not folder:
        raise FusewireError("its replay is not here: give --replays, with the folder or address that has them")
    data = fetch(f"{folder.rstrip('/')}/{here.name}", slim.MAX_BYTES)
    if sha256(data) != fact.replay:
        raise FusewireError(f"{here.name} is not the replay that its fact names")
    return data


def _check_history(state: State) -> Iterator[Finding]:
    """Facts and past months are only ever added."""
    options = "--format=", "--name-only", "--no-renames", "--diff-filter=a", "--diff-merges=first-parent"
    for path in sorted(set(state.git.text("log", *options, "--", "facts", f"{HISTORY}/*/*").splitlines()) - {""}):
        yield Finding(path, "a commit changed or deleted it")


def _check_site(state: State) -> Iterator[Finding]:
    for game_type in state.settings.games:
        for name, content in project(state, game_type).items():
            if state.read(path := f"{DATA}/{CURRENT}/{game_type}/{name}") != content:
                yield Finding(path, "it is not what the facts give")
