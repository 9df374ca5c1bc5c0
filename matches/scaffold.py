"""Writing the first files of a new bot or game from the templates. Each takes its folder's name."""

import keyword
import re
import zlib
from collections.abc import Mapping
from pathlib import Path
from string import Template

from fusewire.files.output import create_files
from fusewire.protocol import FusewireError, GameSpec
from fusewire.protocol.declare import idle_value
from fusewire.protocol.game import DEFAULT_GAME, broken_games, find_game, installed_games
from fusewire.protocol.quantise import legal_values
from fusewire.protocol.session import MAX_NAME_LENGTH

_TEMPLATES = Path(__file__).parent / "template"
_OTHERS_IDS = range(256, 65536)  # those below are for the games that ship with Fusewire


def write_starter(folder: Path, game: str = DEFAULT_GAME) -> list[Path]:
    name, spec = folder.resolve().name, find_game(game)
    word = name.replace("-", "_")
    if not re.fullmatch(rf"[^\W\d_][\w-]{{0,{MAX_NAME_LENGTH - 1}}}", name) or not word.isidentifier():
        raise FusewireError(
            f"{name!r} cannot name a bot: start with a letter, and use up to {MAX_NAME_LENGTH} letters, digits, - and _"
        )
    kind = "" if game == DEFAULT_GAME else "any_bot/"
    # Test files need names of their own for one pytest run to collect several bots.
    files = {"bot.py": f"{kind}bot.py", "bot.toml": "bot.toml", f"test_{word}.py": f"{kind}test.py"}
    return _write(folder, files, {"name": name, "game": game, **_described(spec)})


def game_key(folder: Path) -> str:
    name = folder.resolve().name
    key = name.lower().replace("-", "_")
    if not re.fullmatch(r"[A-Za-z]([A-Za-z0-9_-]{0,38}[A-Za-z0-9])?", name) or keyword.iskeyword(key):
        raise FusewireError(
            f"{name!r} cannot name a game: use up to 40 ASCII letters, digits, - and _, "
            "from a letter to a letter or digit, and no Python keyword"
        )
    return key


def write_game(folder: Path) -> list[Path]:
    key = game_key(folder)
    if key in installed_games() or key in broken_games():
        raise FusewireError(f"{key} is installed: choose another name or, for a bot, `fusewire new NAME --game {key}`")
    free = sorted(set(_OTHERS_IDS) - {spec.schema.game_id for spec in installed_games().values()})
    package = f"fusewire_{key}"  # so that a game called "random" hides no library
    inside = ("__init__.py", "simulation.py", "bot.py", "renderer/renderer.js")
    files = {name: f"game/{Path(name).name}" for name in ("pyproject.toml", *(f"{package}/{each}" for each in inside))}
    values = {"key": key, "package": package, "title": key.replace("_", " ").title()}
    return _write(folder, files, values | {"game_id": str(free[zlib.crc32(key.encode()) % len(free)])})


def _described(spec: GameSpec) -> dict[str, str]:
    """Make what a bot's first file says of its game. Names and units are all that the schema lets into it."""
    schema = spec.schema
    blocks = [
        f"seen.{block.name}{'[n]' * block.many}: {', '.join(field.name for field in block.fields)}"
        for block in schema.blocks_for("seat")
    ]
    fields = [f"{field.name}={idle_value(field)!r},  # {legal_values(field)}" for field in schema.whole_command.fields]
    return {"blocks": "\n        # ".join(blocks), "fields": "\n            ".join(fields)}


def _write(folder: Path, templates: Mapping[str, str], values: Mapping[str, str]) -> list[Path]:
    """Fill in the templates. No file is replaced, and none is written unless all are free."""
    files = {folder / name: _TEMPLATES / f"{template}.txt" for name, template in templates.items()}
    try:
        for path in files:
            if path.exists() or path.is_symlink():
                raise FusewireError(f"{str(path)!r} exists: choose another name, or move it away")
        for path in files:
            path.parent.mkdir(parents=True, exist_ok=True)
        create_files({path: Template(each.read_text()).substitute(values).encode() for path, each in files.items()})
    except OSError as error:
        raise FusewireError(f"cannot write in {str(folder)!r}: {error.strerror}. Choose another place.") from None
    return list(files)
