"""A new ladder."""

import json
from pathlib import Path
from string import Template

from fusewire.ladder.disk import PRIVATE, private_folder
from fusewire.ladder.documents import Catalog, Clients, Moderation, Settings
from fusewire.ladder.records import Jobs
from fusewire.ladder.repository import REPLAYS, Ladder
from fusewire.ladder.state import State
from fusewire.ladder.store import LOCK
from fusewire.protocol import FusewireError, GameSpec
from fusewire.protocol.game import DEFAULT_GAME, installed_games

WORKFLOWS = ".github/workflows"
_TEMPLATES = Path(__file__).parent / "template"


def create(ladder: Ladder, title: str) -> None:
    """In a folder that is new or empty, or a clone of an empty repository. Each installed game gets a ranking."""
    specs = sorted(installed_games().values(), key=lambda spec: (spec.key != DEFAULT_GAME, spec.key))
    games = "\n".join(map(_game_type, specs))
    settings = _filled("ladder.toml.txt", title=json.dumps(title, ensure_ascii=False), games=games)
    Settings.parse(settings, "the settings")

    def fill(state: State) -> None:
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
    (private_folder(ladder.root) / LOCK).touch()
    ladder.write(fill)


def put_workflows(state: State) -> None:
    """Only when asked, since the operator may have edited them, and GitHub wants a wider token to push them."""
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
