"""The site's files, and the history that they cannot be rebuilt without: past months, and when a ranking last moved."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from fusewire.ladder.projecting import BOARD, DETAILS, project
from fusewire.ladder.records import FORMAT, Versioned, decode, encode, sha256
from fusewire.ladder.state import State

DATA = "site/data"
CURRENT = "current"
INDEX = f"{DATA}/index.json"
HISTORY = "history"
_CLOCK = f"{HISTORY}/clock.json"
_ASSETS = Path(__file__).parent / "site"


class Clock(Versioned, frozen=True, kw_only=True):
    month: str  # of the latest write
    last_updated: str = ""
    rankings_sha256: str = ""


def publish(state: State) -> None:
    """Put among the state's files all that follows from it."""
    month = f"{state.now:%Y-%m}"
    clock = decode(data, Clock, _CLOCK) if (data := state.read(_CLOCK)) else Clock(month=month)
    _save_months(state, clock.month, month)
    site = {
        f"{DATA}/{CURRENT}/{game_type}/{name}": content
        for game_type in state.settings.games
        for name, content in project(state, game_type).items()
    }
    rankings = sha256(encode({path: sha256(site[path]) for path in sorted(site) if _is_ranking(path)}))
    if rankings != clock.rankings_sha256:
        clock = replace(clock, last_updated=state.time, rankings_sha256=rankings)
    state.files[_CLOCK] = encode(replace(clock, month=max(clock.month, month)))
    periods = {CURRENT: [*state.settings.games]}
    for path, content in sorted(_history(state).items()):
        _, period, game_type, name = path.split("/")
        site[f"{DATA}/{period}/{game_type}/{name}"] = content
        if name == BOARD:
            periods.setdefault(period, []).append(game_type)
    site[INDEX] = encode(
        {
            "format": FORMAT,
            "title": state.settings.title,
            "last_updated": clock.last_updated,
            "periods": periods,
        }
    )
    site |= {f"site/{path.name}": path.read_bytes() for path in _ASSETS.glob("[!.]*.*")}
    state.files |= dict.fromkeys(state.git.files(state.commit, DATA)) | site


def _is_ranking(path: str) -> bool:
    return path.endswith((f"/{BOARD}", f"/{DETAILS}"))


def _history(state: State) -> dict[str, bytes]:
    stored = {path: blob for path, blob in state.git.files(state.commit, HISTORY).items() if _is_ranking(path)}
    new = {path: data for path, data in state.files.items() if path.startswith(HISTORY) and _is_ranking(path) and data}
    return dict(zip(stored, state.git.blobs([*stored.values()]), strict=True)) | new


def _save_months(state: State, since: str, until: str) -> None:
    """A month in which nobody wrote ended with the same board as the one before."""
    if since >= until or not state.commit:
        return
    # The site may have been deleted since, but it was whole in the commit that last moved the clock.
    published = state.git.text("log", "-1", "--format=%H", state.commit, "--", _CLOCK)
    start = f"{DATA}/{CURRENT}/"
    rankings = {path: blob for path, blob in state.git.files(published, start).items() if _is_ranking(path)}
    saved = state.git.files(state.commit, HISTORY)
    for path, content in zip(rankings, state.git.blobs([*rankings.values()]), strict=True):
        for month in _months(since, until):
            if (kept := f"{HISTORY}/{month}/{path.removeprefix(start)}") not in saved:
                state.files[kept] = content


def _months(first: str, end: str) -> Iterator[str]:
    start, stop = (int(month[:4]) * 12 + int(month[5:]) - 1 for month in (first, end))
    return (f"{number // 12:04}-{number % 12 + 1:02}" for number in range(start, stop))
