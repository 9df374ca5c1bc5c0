"""The files of a new bot."""

import re
from pathlib import Path
from string import Template

from fusewire.protocol import FusewireError
from fusewire.protocol.session import MAX_NAME_LENGTH

_TEMPLATES = Path(__file__).parent / "template"


def write_starter(folder: Path) -> list[Path]:
    """The bot takes the folder's name. No file is replaced, and none is written unless all are free."""
    name = folder.resolve().name
    if not re.fullmatch(rf"[^\W\d_][\w-]{{0,{MAX_NAME_LENGTH - 1}}}", name) or not _word(name).isidentifier():
        raise FusewireError(
            f"{name!r} cannot name a bot: start with a letter, and use up to {MAX_NAME_LENGTH} letters, digits, - and _"
        )
    # Test files need names of their own for one pytest run to collect several bots.
    files = {folder / "bot.py": "bot.py", folder / "bot.toml": "bot.toml", folder / f"test_{_word(name)}.py": "test.py"}
    try:
        for path in files:
            if path.exists() or path.is_symlink():
                raise FusewireError(f"{str(path)!r} exists: choose another name, or move it away")
        folder.mkdir(parents=True, exist_ok=True)
        for path, template in files.items():
            with path.open("x", encoding="utf-8") as file:
                file.write(Template((_TEMPLATES / f"{template}.txt").read_text()).substitute(name=name))
    except OSError as error:
        raise FusewireError(f"cannot write in {str(folder)!r}: {error.strerror}. Choose another place.") from None
    return list(files)


def _word(name: str) -> str:
    return name.replace("-", "_")
