"""A state is the ladder as it stands at a commit, with the changes that a writer is making to it."""

from datetime import datetime
from functools import cached_property
from typing import TypeVar

from fusewire.ladder.ranking.pairs import CountedPairs, count
from fusewire.ladder.storage.disk import read_if_there
from fusewire.ladder.storage.documents import OPERATOR, Catalog, Clients, Document, Moderation, Settings
from fusewire.ladder.storage.fact_table import FactTable, fact_paths, read_facts
from fusewire.ladder.storage.git import Git
from fusewire.ladder.storage.records import Fact, Jobs, decode, encode, fact_path, job_number, sha256
from fusewire.protocol import FusewireError

JOBS = "jobs.json"
AnyDocument = TypeVar("AnyDocument", bound=Document)


class LadderState:
    def __init__(self, git: Git, commit: str | None, now: datetime, *, cached: bool = True) -> None:
        self.git, self.commit, self.now, self._cached = git, commit, now, cached
        self.files: dict[str, bytes | None] = {}  # to commit
        self.message = "Rebuild the site"
        self.skipped = False  # the writer found nothing to do, so not even the month turns

    @property
    def time(self) -> str:
        return f"{self.now:%Y-%m-%dT%H:%M:%SZ}"

    @cached_property
    def settings(self) -> Settings:
        return self._load(Settings)

    @cached_property
    def catalog(self) -> Catalog:
        return self._load(Catalog)

    @cached_property
    def clients(self) -> Clients:
        return self._load(Clients)

    @cached_property
    def moderation(self) -> Moderation:
        return self._load(Moderation)

    @cached_property
    def jobs(self) -> Jobs:
        return decode(self.need(JOBS), Jobs, JOBS)

    @cached_property
    def table(self) -> FactTable:
        return FactTable.at(self.git, self.commit, cached=self._cached)

    def read(self, path: str) -> bytes | None:
        return self.files.get(path) if path in self.files or not self.commit else self.git.read(self.commit, path)

    def need(self, path: str) -> bytes:
        if (data := self.read(path)) is None:
            raise FusewireError(f"a commit deleted {path}: bring it back with `git revert`")
        return data

    def put(self, document: Document | Jobs) -> None:
        path, data = (JOBS, encode(document)) if isinstance(document, Jobs) else (document.PATH, document.to_bytes())
        self.files[path] = data
        setattr(self, type(document).__name__.lower(), document)

    def put_fact(self, fact: Fact) -> str:
        """Add a fact's file, and return its name. The caller adds a batch of facts to the table."""
        content = encode(fact, compact=True)
        self.files[fact_path(job_number(fact.job), sha256(content))] = content
        return sha256(content)

    def check_client(self, client: str) -> None:
        if client not in (OPERATOR, *self.clients.clients):
            raise FusewireError(f"no client is called {client!r}: see `fusewire ladder register`")
        if client in self.moderation.banned:
            raise FusewireError(f"{client} is banned from this ladder: {self.moderation.banned[client]!r}")

    def eligible(self, game_type: str) -> list[str]:
        entries = [each for each in self.catalog.bots if (each.game_type, each.status) == (game_type, "active")]
        return [each.identity for each in entries if self.moderation.allows(each)]

    def counted(self, game_type: str) -> CountedPairs:
        game = self.settings.games[game_type]
        rows = self.table.of((game_type, game.rules, game.bots_a_battle))
        return count(self.table, rows, self.eligible(game_type), self.moderation)

    def _load(self, kind: type[AnyDocument]) -> AnyDocument:
        """Read a document from the working tree, so that a person's edit takes effect and is committed next."""
        data = self.files.get(kind.PATH) or read_if_there(self.git.root / kind.PATH)
        if data is None:
            raise FusewireError(f"{kind.PATH} is missing: bring it back with `git restore {kind.PATH}`")
        self.files[kind.PATH] = data
        return kind.parse(data, kind.PATH)


class CommittedState(LadderState):
    """An audit reads a commit alone, with no cache and none of the edits that wait in the folder."""

    commit: str

    def __init__(self, git: Git, commit: str, now: datetime) -> None:
        super().__init__(git, commit, now)

    @cached_property
    def table(self) -> FactTable:
        table = FactTable()
        table.add(read_facts(self.git.root, fact_paths(self.git, self.commit), self.commit))
        return table

    def _load(self, kind: type[AnyDocument]) -> AnyDocument:
        return kind.parse(self.need(kind.PATH), kind.PATH)
