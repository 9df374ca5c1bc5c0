"""An audit checks a ladder's history, published rankings and replays, as an outsider would. It writes nothing."""

import contextlib
import enum
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import BinaryIO, NamedTuple

from fusewire.agent_api.replay import slim
from fusewire.ladder.jobs.verification import confirm, missing_rules, opened
from fusewire.ladder.repository import Ladder
from fusewire.ladder.site.projections import project
from fusewire.ladder.site.publisher import DATA, HISTORY, last_published, site_data
from fusewire.ladder.state import CommittedState, LadderState
from fusewire.ladder.storage.download import FetchError, fetch
from fusewire.ladder.storage.fact_table import fact_paths, read_facts
from fusewire.ladder.storage.git import FileChange, is_blob
from fusewire.ladder.storage.records import Fact, job_id, job_number, sha256
from fusewire.protocol import FusewireError


class SkipReason(enum.Enum):
    """Says why a check was not made. Neither reason is evidence against the ladder."""

    BLOCKED = enum.auto()  # the auditor lacks something, so there is no all-clear
    WAIVED = enum.auto()  # it bears on no present ranking


class Finding(NamedTuple):
    subject: str
    problem: str | None = None
    skipped: SkipReason | None = None


def audit(ladder: Ladder, jobs: Sequence[str], sample: int | None, replays: str | None) -> Iterator[Finding]:
    """Check these jobs or, if none is given, the whole ladder with all its results or a random sample of them."""
    state = ladder.committed_state()
    paths = [_path_for(state, job) for job in jobs]
    if not jobs:
        yield from _check_history(state)
        yield from _check_site(state)
        for job in map(job_id, state.table.doubled()):
            if job not in state.moderation.excluded:
                yield Finding(job, "it has two results, so neither counts, and no exclusion says why")
        paths = fact_paths(state.git, state.commit)
    chosen = random.sample(paths, min(sample, len(paths))) if sample else paths
    for _, fact in read_facts(ladder.root, chosen, state.commit):
        if needs := missing_rules(fact.rules):
            game = state.settings.games.get(fact.game_type)
            if jobs or (game and game.rules == fact.rules):
                yield Finding(fact.job, f"it needs a release with {needs}", SkipReason.BLOCKED)
            else:
                yield Finding(fact.job, f"they no longer count and need a release with {needs}", SkipReason.WAIVED)
        else:
            yield _check_result(ladder, state, fact, replays)


def write_watchable(ladder: Ladder, job: str, replays: str | None, file: BinaryIO) -> None:
    state = ladder.state()
    ((_, fact),) = read_facts(ladder.root, [_path_for(state, job)], state.commit)
    with opened(_replay_of(ladder, state, fact, replays)) as replay:
        slim.write_filled(replay, file)


def _check_result(ladder: Ladder, state: LadderState, fact: Fact, replays: str | None) -> Finding:
    try:
        data = _replay_of(ladder, state, fact, replays)
        if confirm(data, fact.rules, sha256(fact.seed), fact.map, fact.scores)[1] != fact.forfeited:
            raise FusewireError("its replay has other forfeits")
    except FetchError as error:
        return Finding(fact.job, str(error), SkipReason.BLOCKED)
    except FusewireError as error:
        return Finding(fact.job, str(error))
    return Finding(fact.job)


def _path_for(state: LadderState, job: str) -> str:
    if path := state.table.path_for(job_number(job.lower())):
        return path
    raise FusewireError(f"job {job} has no accepted result here: check its number, or `git pull`")


def _replay_of(ladder: Ladder, state: LadderState, fact: Fact, replays: str | None) -> bytes:
    here = ladder.replay_path(fact.replay)
    folder = replays or (str(here.parent) if here.exists() else state.settings.replays_url)
    if not folder:
        raise FetchError("its replay is not here: give --replays, with the folder or address that has them")
    data = fetch(f"{folder.rstrip('/')}/{here.name}", slim.MAX_BYTES)
    if sha256(data) == fact.replay:
        return data
    if _is_whole(data):
        raise FusewireError(f"{here.name} is not the replay that its fact names")
    raise FetchError(f"this copy of {here.name} is cut off or damaged: try again, or give other --replays")


def _is_whole(data: bytes) -> bool:
    with contextlib.suppress(FusewireError), opened(data) as replay:
        replay.check_whole()
        return True
    return False


def _check_history(state: CommittedState) -> Iterator[Finding]:
    """Check that commits only ever added facts and saved boards."""
    differences = state.git.history(state.commit, "facts", f"{HISTORY}/*/*")
    for path in sorted({each.path for each in differences if each.before}):
        yield Finding(path, "a commit changed or deleted it")
    if state.git.text("rev-parse", "--is-shallow-repository") == "true":
        yield Finding("The history", "this clone has only its end: run `git fetch --unshallow`", SkipReason.BLOCKED)
    else:
        # The oldest comes last, and wins. A merge adds a file too, as one of its parents sees it.
        first = {each.path: each for each in differences if each.path.startswith(HISTORY) and not each.before}
        yield from _check_saved_boards(state, [*first.values()])


def _check_saved_boards(state: CommittedState, additions: Sequence[FileChange]) -> Iterator[Finding]:
    """Check that each board is what the facts gave at the last publication before it was saved."""
    by_commit = defaultdict[str, list[FileChange]](list)
    for each in additions:
        by_commit[each.commit].append(each)
    for commit, saved in by_commit.items():
        if not (parent := state.git.find("rev-parse", "--verify", "--quiet", f"{commit}^")):
            yield from (
                Finding(each.path, "they are boards from before the first commit", SkipReason.WAIVED) for each in saved
            )
            continue
        then = CommittedState(state.git, last_published(state.git, parent) or parent, state.now)
        try:
            due = {
                f"{game_type}/{name}": content
                for game_type in then.settings.games
                for name, content in project(then, game_type).items()
            }
        except FusewireError as error:  # such as a fact that was edited, which has a finding of its own
            yield from (Finding(each.path, str(error), SkipReason.BLOCKED) for each in saved)
            continue
        for each in saved:
            if not is_blob(each.after, due.get(each.path.split("/", 2)[2])):
                yield Finding(each.path, "it is not what the facts gave")


def _check_site(state: CommittedState) -> Iterator[Finding]:
    published, due = state.git.files(state.commit, DATA), site_data(state)
    for path in sorted(published.keys() | due.keys()):
        if not is_blob(published.get(path), due.get(path)):
            yield Finding(path, "it is not what the facts give")
