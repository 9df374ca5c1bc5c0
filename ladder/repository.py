"""A ladder's folder, and the one way in which it changes."""

import contextlib
import hmac
import secrets
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from fusewire.ladder import store
from fusewire.ladder.disk import PRIVATE, private_folder, read_if_there, write_safely
from fusewire.ladder.documents import Settings
from fusewire.ladder.git import Git
from fusewire.ladder.moderating import check_subjects
from fusewire.ladder.projecting import BOARD
from fusewire.ladder.publishing import CURRENT, DATA, INDEX, publish
from fusewire.ladder.records import decode
from fusewire.ladder.state import Committed, State
from fusewire.protocol import FusewireError

REPLAYS = "replays"
_ATTEMPTS = 50
Value = TypeVar("Value")


class Written(NamedTuple, Generic[Value]):
    value: Value
    commit: str  # it holds the change, and is on the remote if there is one
    changed: bool


def _now() -> datetime:
    return datetime.now(UTC)


class Ladder:
    def __init__(self, root: Path, clock: Callable[[], datetime] = _now) -> None:
        self.root, self.git, self._clock = root.absolute(), Git(root.absolute()), clock

    def look(self) -> State:
        """The ladder as it is here, for reading."""
        return State(self.git, self._head(), self._clock())

    def committed(self) -> Committed:
        return Committed(self.git, self._head(), self._clock())

    def boards(self, month: str | None, game_types: Sequence[str]) -> dict[str, Any]:
        """As published, by game type."""
        state, period = self.look(), month or CURRENT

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

    def write(self, change: Callable[[State], Value], *, cached: bool = True) -> Written[Value]:
        """Apply a change, rebuild and commit. It is called again whenever another writer gets to the remote first."""
        self._check()
        for _ in range(_ATTEMPTS):
            with contextlib.suppress(store.OvertakenError), store.opened(self.root) as opened:
                state = State(self.git, opened.head, self._clock().astimezone(UTC), cached=cached)
                value = change(state)
                if state.skipped:
                    return Written(value, state.commit or "", changed=False)
                check_subjects(state)
                publish(state)
                commit = opened.commit(state.files, state.message, state.now)
                state.table.save(self.root, commit)
                return Written(value, commit, commit != state.commit)
        raise FusewireError(f"other writers got to the remote first {_ATTEMPTS} times, and nothing changed: try again")

    def look_afresh(self) -> State:
        """Like `look`, but level with the remote."""
        self._check()
        with store.opened(self.root) as opened:
            return State(self.git, opened.head, self._clock())

    def rebuild(self, *, cached: bool = True) -> bool:
        """Whether anything had to be committed."""
        return self.write(lambda _: None, cached=cached).changed

    def replay_path(self, sha256: str) -> Path:
        return self.root / REPLAYS / f"{sha256}.fwr"

    def seed_for(self, pair: int) -> str:
        """Only this folder can tell, so the repository may be public while the pair is played. Needs the lock."""
        path = private_folder(self.root) / "secret"
        if not (secret := read_if_there(path)):
            write_safely(path, secret := secrets.token_bytes(32), 0o600, alone=True)
        return str(int.from_bytes(hmac.digest(secret, str(pair).encode(), "sha256")[:16]))

    def exists(self) -> bool:
        # Before the first commit, and after a crash in mid-move, there are no settings.
        known = (self.root / Settings.PATH).exists() or (self.root / PRIVATE / store.LOCK).exists()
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
