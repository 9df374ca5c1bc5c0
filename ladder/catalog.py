"""The catalog lists the bots on the ladder. A bot is added after a trial match, or synced from another catalog."""

from collections.abc import Collection, Sequence
from functools import partial

from fusewire.agent_api.server import RoomSettings
from fusewire.files.documents import checked
from fusewire.ladder.jobs.installation import InstalledBot, staged
from fusewire.ladder.jobs.scheduler import read_maps
from fusewire.ladder.repository import Ladder
from fusewire.ladder.state import LadderState
from fusewire.ladder.storage.documents import MAX_BYTES, Catalog, CatalogEntry, GameType
from fusewire.ladder.storage.download import fetch, is_url
from fusewire.ladder.storage.records import encode, sha256
from fusewire.matches.entrants import find_entrant
from fusewire.matches.workers.tasks import MatchTask, TaskFailure, attempt
from fusewire.protocol import FusewireError
from fusewire.protocol.errors import printable
from fusewire.protocol.game import find_game

TRIAL_ROUNDS = 2
_QUOTED_LINES = 30


def add(ladder: Ladder, bot: str, game_types: Sequence[str]) -> list[CatalogEntry]:
    """Install a bot, and make it the active version in these game types, by default the first."""
    state = ladder.state()
    names = dict.fromkeys(map(state.settings.game_type, game_types or [*state.settings.games][:1]))
    with staged(ladder.root, bot) as installed:
        values = {"name": installed.name, "version": installed.version}
        entries = [checked(CatalogEntry, {"game_type": name, **values}, f"{bot!r}: ") for name in names]
        for name in names:
            _try_out(ladder, installed, name, state.settings.games[name])
    ladder.write(partial(_enter, entries))
    return entries


def retire(state: LadderState, name: str) -> None:
    """Mark a bot as superseded, with no new version to take its place."""
    active = [each for each in state.catalog.bots if each.status == "active" and name in (each.name, each.identity)]
    if not active:
        raise FusewireError(f"no active bot is called {name!r}: see `fusewire ladder show`")
    state.put(state.catalog.changed(bots=_superseding(state.catalog.bots, active)))
    state.message = f"Retire {name}"


def sync(ladder: Ladder, source: str | None) -> bool:
    """Follow the catalog at a file or address, and return whether anything changed."""
    if source is None:
        source = ladder.state().settings.catalog_source
        if not source:
            raise FusewireError("name a catalog file or https:// address, or set catalog_source in ladder.toml")
        source = source if is_url(source) else str(ladder.root / source)
    listed = Catalog.parse(fetch(source, MAX_BYTES), repr(source)).bots
    return ladder.write(partial(_follow, [each.model_copy(update={"synced": True}) for each in listed])).changed


def _try_out(ladder: Ladder, installed: InstalledBot, game_type: str, game: GameType) -> None:
    spec, text = find_game(game.game), read_maps(game, ladder.root)[0]
    rounds = min(game.rounds or TRIAL_ROUNDS, TRIAL_ROUNDS)
    room = RoomSettings(ranked=True, game=game.game, seats=game.seats, map_text=text, rounds=rounds)
    opponents = [find_entrant("reference", spec)] * (game.bots_a_battle - 1)
    played = attempt(MatchTask(room, [installed.entrant(spec), *opponents]))
    if isinstance(played, TaskFailure):
        raise FusewireError(f"{installed.identity} was not added, since its trial has no result: {played.cause}")
    for forfeit in played.forfeits:
        if forfeit.team:
            raise FusewireError(f"{installed.identity} was not added, since its opponent {forfeit.cause}: try again")
        printed = played.logs[0].decode(errors="replace").splitlines()[-_QUOTED_LINES:]
        raise FusewireError(
            f"{installed.identity} failed its {game_type} trial, and was not added: at tick {forfeit.tick} it "
            f"{forfeit.cause}. Mend it, or give its --game. "
            + ". ".join(installed.entrant(spec).hints)
            + "".join(f"\n| {printable(line)}" for line in printed)
        )


def _enter(entries: Sequence[CatalogEntry], state: LadderState) -> None:
    state.put(state.catalog.changed(bots=_merged(state.catalog.bots, entries)))
    state.message = f"Add {entries[0].identity} to {', '.join(entry.game_type for entry in entries)}"


def _follow(listed: Sequence[CatalogEntry], state: LadderState) -> None:
    """Replace the synced bots with those listed. A bot that was added here stays, unless a version of it is listed."""
    digest = sha256(encode([each.model_dump() for each in listed]))
    if digest == state.catalog.source_sha256:
        state.skipped = True
        return
    for entry in listed:
        state.settings.game_type(entry.game_type)
    own = _superseding(state.catalog.bots, [each for each in state.catalog.bots if each.synced])
    state.put(state.catalog.changed(bots=_merged(own, listed), source_sha256=digest))
    state.message = "Sync the catalog"


def _merged(old: Sequence[CatalogEntry], new: Sequence[CatalogEntry]) -> list[CatalogEntry]:
    same = {(each.game_type, each.identity) for each in new}
    active = {(each.game_type, each.name) for each in new if each.status == "active"}
    kept = [each for each in old if (each.game_type, each.identity) not in same]
    return [*_superseding(kept, [each for each in kept if (each.game_type, each.name) in active]), *new]


def _superseding(entries: Sequence[CatalogEntry], ending: Collection[CatalogEntry]) -> list[CatalogEntry]:
    ended = set(ending)
    return [each.model_copy(update={"status": "superseded"}) if each in ended else each for each in entries]
