"""The publisher writes the site, and the history that a rebuild needs: saved boards, and when a ranking moved."""

import itertools
from pathlib import Path

from msgspec.structs import replace

from fusewire.ladder.site.projections import BOARD, DETAILS, project
from fusewire.ladder.state import LadderState
from fusewire.ladder.storage.git import Git
from fusewire.ladder.storage.records import FORMAT, Rules, Versioned, decode, encode, sha256

DATA = "site/data"
CURRENT = "current"
INDEX = f"{DATA}/index.json"
HISTORY = "history"
_CLOCK = f"{HISTORY}/clock.json"
_ASSETS = Path(__file__).parent / "static"


class Timestamps(Versioned, frozen=True, kw_only=True):
    month: str  # of the latest write
    last_updated: str = ""
    rankings_sha256: str = ""


class _Board(Versioned, frozen=True, kw_only=True):
    rules: Rules
    battles: int


def publish(state: LadderState) -> None:
    """Add the site and its history to the files that the state will commit."""
    month = f"{state.now:%Y-%m}"
    clock = _clock(state)
    if published := state.commit and last_published(state.git, state.commit):
        _save_boards(state, published, _months(clock.month, month))
    site = _current(state)
    rankings = sha256(encode({path: sha256(site[path]) for path in sorted(site) if _is_ranking(path)}))
    if rankings != clock.rankings_sha256:
        clock = replace(clock, last_updated=state.time, rankings_sha256=rankings)
    state.files[_CLOCK] = encode(replace(clock, month=max(clock.month, month)))
    site |= _past(state) | {f"site/{path.name}": path.read_bytes() for path in _ASSETS.glob("[!.]*.*")}
    state.files |= dict.fromkeys(state.git.files(state.commit, DATA)) | site


def site_data(state: LadderState) -> dict[str, bytes]:
    """Return every file that belongs under site/data, by path."""
    return _current(state) | _past(state)


def last_published(git: Git, commit: str) -> str:
    """Find the commit that last changed the timestamps. The site was whole there, even if it was deleted since."""
    return git.text("rev-list", "-1", commit, "--", _CLOCK)


def _clock(state: LadderState) -> Timestamps:
    data = state.read(_CLOCK)
    return Timestamps(month=f"{state.now:%Y-%m}") if data is None else decode(data, Timestamps, _CLOCK)


def _current(state: LadderState) -> dict[str, bytes]:
    return {
        f"{DATA}/{CURRENT}/{game_type}/{name}": content
        for game_type in state.settings.games
        for name, content in project(state, game_type).items()
    }


def _past(state: LadderState) -> dict[str, bytes]:
    """Return the site's copies of the saved boards, and the index of all periods."""
    site, periods = {}, {CURRENT: [*state.settings.games]}
    for path, content in sorted(_history(state).items()):
        _, period, game_type, name = path.split("/")
        site[f"{DATA}/{period}/{game_type}/{name}"] = content
        if name == BOARD:
            periods.setdefault(period, []).append(game_type)
    title, updated = state.settings.title, _clock(state).last_updated
    return site | {INDEX: encode({"format": FORMAT, "title": title, "last_updated": updated, "periods": periods})}


def _is_ranking(path: str) -> bool:
    return path.endswith((f"/{BOARD}", f"/{DETAILS}"))


def _history(state: LadderState) -> dict[str, bytes]:
    stored = {path: blob for path, blob in state.git.files(state.commit, HISTORY).items() if _is_ranking(path)}
    new = {path: data for path, data in state.files.items() if path.startswith(HISTORY) and _is_ranking(path) and data}
    return dict(zip(stored, state.git.blobs([*stored.values()]), strict=True)) | new


def _save_boards(state: LadderState, published: str, months: list[str]) -> None:
    """Keep each published ranking for the months that have ended, and under today's date if its rules have changed."""
    git, start = state.git, f"{DATA}/{CURRENT}/"
    blobs = {path.removeprefix(start): blob for path, blob in git.files(published, start).items()}
    boards = {path.partition("/")[0]: blob for path, blob in blobs.items() if path.endswith(f"/{BOARD}")}
    for game_type, content in zip(boards, git.blobs([*boards.values()]), strict=True):
        board, game = decode(content, _Board, f"{start}{game_type}/{BOARD}"), state.settings.games.get(game_type)
        moved = board.battles and game and game.rules != board.rules
        if not (months or moved):
            continue
        saved = {path.split("/")[1] for path in git.files(state.commit, HISTORY) if f"/{game_type}/" in path}
        today = f"{state.now:%Y-%m-%d}"
        days = itertools.chain([today], (f"{today}-{number}" for number in itertools.count(2)))
        periods = {*months} - saved | ({next(day for day in days if day not in saved)} if moved else set())
        files = {BOARD: content, DETAILS: git.blobs([blobs[f"{game_type}/{DETAILS}"]])[0]}
        state.files |= {f"{HISTORY}/{period}/{game_type}/{name}": files[name] for period in periods for name in files}


def _months(first: str, end: str) -> list[str]:
    """List the months from `first` to just before `end`. Those in which nobody wrote get a board too."""
    start, stop = (int(month[:4]) * 12 + int(month[5:]) - 1 for month in (first, end))
    return [f"{number // 12:04}-{number % 12 + 1:02}" for number in range(start, stop)]
