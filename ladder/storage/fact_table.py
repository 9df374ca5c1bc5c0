"""The fact table holds every fact's figures as arrays. It is cached, so a write reads only the new facts."""

import contextlib
import os
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from fusewire.ladder.storage.disk import PRIVATE, read_if_there
from fusewire.ladder.storage.git import Git, GitError
from fusewire.ladder.storage.records import Fact, Rules, decode, fact_path, job_number, sha256
from fusewire.protocol import FusewireError

FactRows = NDArray[np.void]
RankingKey = tuple[str, Rules, int]  # a game type, its rules, and the bots in a battle
_CACHE = f"{PRIVATE}/table-1"  # a new layout takes a new name
_MAX_FACT_BYTES = 32 * 1024


class _Cached(msgspec.Struct):
    commit: str
    names: list[str]
    rows: list[tuple[RankingKey, memoryview]]


def row_type(bots: int) -> np.dtype[np.void]:
    by_team = [("bots", "<i4", (bots,)), ("scores", "<i4", (bots,)), ("forfeited", "?", (bots,))]
    return np.dtype([("job", "<i8"), ("fact", "V32"), ("client", "<i4"), *by_team])


class FactTable:
    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}  # of bots and clients, in the order that they were met
        self.rows: dict[RankingKey, FactRows] = {}  # in no order that may matter
        self._is_saved = False

    @classmethod
    def at(cls, git: Git, commit: str | None, *, cached: bool = True) -> Self:
        table = cls()
        if commit and not (cached and table._catch_up(git, commit)):
            table.add(read_facts(git.root, fact_paths(git, commit)))
        return table

    def add(self, facts: Iterable[tuple[str, Fact]]) -> None:
        numbers, new = self.numbers, defaultdict[RankingKey, list[Any]](list)
        for name, fact in facts:
            client, *bots = [numbers.setdefault(each, len(numbers)) for each in (fact.client, *fact.bots)]
            row = job_number(fact.job), bytes.fromhex(name), client, (*bots,), (*fact.scores,), (*fact.forfeited,)
            new[fact.game_type, fact.rules, len(bots)].append(row)
        for key, rows in new.items():
            added = np.array(rows, row_type(key[2]))
            self.rows[key] = np.frombuffer(b"".join((self.of(key).data, added.data)), added.dtype)
            self._is_saved = False

    def of(self, key: RankingKey) -> FactRows:
        return self.rows.get(key, np.empty(0, row_type(key[2])))

    def path_for(self, job: int) -> str | None:
        """Return the path of a job's fact, if it has one."""
        for rows in self.rows.values():
            for fact in rows["fact"][rows["job"] == job]:
                return fact_path(job, fact.tobytes().hex())
        return None

    def answered(self, jobs: Sequence[int]) -> list[int]:
        """Return those of these jobs that have a fact."""
        return [job for rows in self.rows.values() for job in rows["job"][np.isin(rows["job"], jobs)].tolist()]

    def doubled(self) -> list[int]:
        """Return the jobs that have more than one fact."""
        jobs = Counter(job for rows in self.rows.values() for job in rows["job"].tolist())
        return sorted(job for job, facts in jobs.items() if facts > 1)

    def save(self, root: Path, commit: str) -> None:
        """Write the cache with a checksum and no fsync, since a damaged one only costs a cold rebuild."""
        if not self._is_saved:
            rows = [(key, each.view(np.uint8).data) for key, each in self.rows.items()]
            data = msgspec.msgpack.encode(_Cached(commit, [*self.numbers], rows))
            (root / _CACHE).unlink(missing_ok=True)
            with (root / _CACHE).open("wb") as file:
                file.writelines([zlib.crc32(data).to_bytes(4), data])

    def _catch_up(self, git: Git, commit: str) -> bool:
        stored = memoryview(read_if_there(git.root / _CACHE) or b"")
        if stored[:4] != zlib.crc32(stored[4:]).to_bytes(4):
            return False
        with contextlib.suppress(GitError, msgspec.DecodeError):  # its commit may be gone
            cached = msgspec.msgpack.decode(stored[4:], type=_Cached)
            since = git.differences(cached.commit, commit, "facts")
            if not any(each.before for each in since):
                self.numbers = {name: number for number, name in enumerate(cached.names)}
                self.rows = {key: np.frombuffer(data, row_type(key[2])) for key, data in cached.rows}
                self._is_saved = True
                self.add(read_facts(git.root, [each.path for each in since]))
                return True
        return False


def fact_paths(git: Git, commit: str) -> list[str]:
    return git.text("ls-tree", "-r", "-z", "--name-only", commit, "--", "facts").split("\0")[:-1]


def read_facts(root: Path, paths: Iterable[str], commit: str | None = None) -> Iterator[tuple[str, Fact]]:
    """Yield each fact with its name. The name is a hash and is checked, so the quicker working tree is safe to read.

    With a commit, a file that is missing or damaged in the folder is taken from there.
    """
    start = f"{root}/"
    for path in paths:
        try:
            descriptor = os.open(start + path, os.O_RDONLY)
            data = os.read(descriptor, _MAX_FACT_BYTES)
            os.close(descriptor)
        except FileNotFoundError:
            data = b""
        name = sha256(data)
        if commit and not path.endswith(f"/{name}.json"):
            name = sha256(data := Git(root).read(commit, path) or b"")
        if not path.endswith(f"/{name}.json"):
            remedy = "`git restore facts` brings it back, or `git revert` if the edit was committed"
            raise FusewireError(f"{path!r} is missing or was edited, and facts never change: {remedy}")
        yield name, decode(data, Fact, path)
