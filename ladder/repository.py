"""A ladder's repository is created, read and written here. Every change goes through `Ladder.write`."""

import contextlib
import hmac
import json
import secrets
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from string import Template
from typing import Any, Generic, NamedTuple, TypeVar

from fusewire.ladder.moderation import check_subjects
from fusewire.ladder.site.projections import BOARD
from fusewire.ladder.site.publisher import CURRENT, DATA, INDEX, publish
from fusewire.ladder.state import CommittedState, LadderState
from fusewire.ladder.storage import transaction
from fusewire.ladder.storage.disk import PRIVATE, private_folder, read_if_there, write_safely
from fusewire.ladder.storage.documents import Catalog, Clients, Moderation, Settings
from fusewire.ladder.storage.git import Git
from fusewire.ladder.storage.records import Jobs, decode
from fusewire.protocol import FusewireError, GameSpec
from fusewire.protocol.game import DEFAULT_GAME, installed_games

REPLAYS = "replays"
_ATTEMPTS = 50
Value = TypeVar("Value")
WORKFLOWS = ".github/workflows"
_TEMPLATES = Path(__file__).parent / "template"


class WriteResult(NamedTuple, Generic[Value]):
    value: Value
    commit: str  # it holds the change, and is on the remote if there is one
    changed: bool


def _now() -> datetime:
    return datetime.now(UTC)


class Ladder:
    def __init__(self, root: Path, clock: Callable[[], datetime] = _now) -> None:
        self.root, self.git, self._clock = root.absolute(), Git(root.absolute()), clock

    def state(self) -> LadderState:
        """Return the ladder as it is in this folder, for reading."""
        return LadderState(self.git, self._head(), self._clock())

    def committed_state(self) -> CommittedState:
        return CommittedState(self.git, self._head(), self._clock())

    def boards(self, month: str | None, game_types: Sequence[str]) -> dict[str, Any]:
        """Return the published boards, by game type."""
        state, period = self.state(), month or CURRENT

        def read(path: str) -> Any:
            if data := state.read(path):
                return decode(data, dict, path)
            raise FusewireError(f"{path} is missing: run `fusewire ladder rebuild`")

        periods = read(INDEX)["periods"]
        if period not in periods:
            saved = ", ".join(each for each in periods if each != CURRENT) or "none"
            raise FusewireError(f"no board was saved for {month!r}. The saved ones are: {saved}")
        wanted = {state.settings.game_type(name) for name in game_types} or periods[period]
        return {name: read(f"{DATA}/{period}/{name}/{BOARD}") for name in periods[period] if name in wanted}

    def write(self, change: Callable[[LadderState], Value], *, cached: bool = True) -> WriteResult[Value]:
        """Apply a change, rebuild and commit. It is called again whenever another writer gets to the remote first."""
        self._check()
        for _ in range(_ATTEMPTS):
            with contextlib.suppress(transaction.PushConflictError), transaction.begin(self.root) as opened:
                state = LadderState(self.git, opened.head, self._clock().astimezone(UTC), cached=cached)
                value = change(state)
                if state.skipped:
                    return WriteResult(value, state.commit or "", changed=False)
                check_subjects(state)
                publish(state)
                commit = opened.commit(state.files, state.message, state.now)
                state.table.save(self.root, commit)
                return WriteResult(value, commit, commit != state.commit)
        raise FusewireError(f"other writers got to the remote first {_ATTEMPTS} times, and nothing changed: try again")

    def fetch_state(self) -> LadderState:
        """Return the state after catching up with the remote."""
        self._check()
        with transaction.begin(self.root) as opened:
            return LadderState(self.git, opened.head, self._clock())

    def rebuild(self, *, cached: bool = True) -> bool:
        """Make the site again, and return whether anything had to be committed."""
        return self.write(lambda _: None, cached=cached).changed

    def replay_path(self, sha256: str) -> Path:
        return self.root / REPLAYS / f"{sha256}.fwr"

    def seed_for(self, pair: int) -> str:
        """Derive a pair's seed from this folder's secret, so the repository can be public. Call it within a write."""
        path = private_folder(self.root) / "secret"
        if not (secret := read_if_there(path)):
            write_safely(path, secret := secrets.token_bytes(32), 0o600, alone=True)
        return str(int.from_bytes(hmac.digest(secret, str(pair).encode(), "sha256")[:16]))

    def exists(self) -> bool:
        # Before the first commit, and after a crash in mid-move, there are no settings.
        known = (self.root / Settings.PATH).exists() or (self.root / PRIVATE / transaction.LOCK).exists()
        return known and (self.root / ".git").exists()

    def _head(self) -> str:
        self._check()
        if commit := self.git.head():
            return commit
        raise FusewireError(f"Git finds no commit in {str(self.root)!r}: see `git status` there")

    def _check(self) -> None:
        if not self.exists():
            raise FusewireError(
                f"{str(self.root)!r} is not a ladder: go to one, give --root, or make one with `fusewire ladder init`"
            )


def create(ladder: Ladder, title: str) -> None:
    """Start a ladder in an empty folder or an empty clone, with a ranking for each installed game."""
    specs = sorted(installed_games().values(), key=lambda spec: (spec.key != DEFAULT_GAME, spec.key))
    games = "\n".join(map(_game_type, specs))
    settings = _filled("ladder.toml.txt", title=json.dumps(title, ensure_ascii=False), games=games)
    Settings.parse(settings, "the settings")

    def fill(state: LadderState) -> None:
        if state.git.files(state.commit):
            raise FusewireError("that repository holds files already: a ladder needs one of its own")
        state.files |= {
            Settings.PATH: settings,
            "README.md": _filled("README.md.txt"),
            ".gitignore": f"/{REPLAYS}\n".encode(),
            ".gitattributes": b"# Files are named for their bytes, so line endings must stay as they are.\n* -text\n",
        }
        for document in (Catalog(bots=[]), Clients(), Moderation(), Jobs()):
            state.put(document)
        put_workflows(state)
        state.message = "Start the ladder"

    ladder.root.mkdir(parents=True, exist_ok=True)
    if any(path.name not in (".git", PRIVATE) for path in ladder.root.iterdir()):
        raise FusewireError(f"{str(ladder.root)!r} is not empty: name a new folder")
    if not (ladder.root / ".git").exists():
        ladder.git.run("init", "--quiet", "--initial-branch=main")
    (private_folder(ladder.root) / transaction.LOCK).touch()
    ladder.write(fill)


def put_workflows(state: LadderState) -> None:
    """Write the Pages workflows. This is done only on request: they may be edited, and need a wider GitHub token."""
    state.files |= {f"{WORKFLOWS}/{path.name}": path.read_bytes() for path in _TEMPLATES.glob("*.yml")}
    state.message = "Update the Pages workflows"


def _game_type(spec: GameSpec) -> str:
    lines = [
        f"\n[games.{spec.key}]",
        f'game = "{spec.key}"',
        f"behaviour_version = {spec.behaviour_version}",
        f"seats = {spec.default_seats}",
    ]
    if spec.teams:
        lines.append(f"teams = {spec.teams}")
    if spec.read_map:
        lines.append("maps = []  # played in turn: names, or files in this folder. With none, the game's default.")
    return "\n".join([*lines, "min_pairs = 20  # a bot with fewer is marked as provisional"])


def _filled(name: str, **values: str) -> bytes:
    return Template((_TEMPLATES / name).read_text("utf-8")).substitute(values).encode(errors="replace")
