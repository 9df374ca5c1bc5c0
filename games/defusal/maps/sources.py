"""Finding a map's text: shipped, generated, or in a file."""

import re
from pathlib import Path

from fusewire.games.defusal.maps.document import MAX_BYTES, TOO_LARGE
from fusewire.games.defusal.maps.loader import parse_map
from fusewire.games.defusal.maps.model import MapError

DEFAULT_MAP = "kiln"
_GENERATED = "generated:"


def read_map(name_or_path: str | None = None) -> str:
    """The checked text of a shipped map, of `generated:SEED`, or of a TOML file."""
    name_or_path = DEFAULT_MAP if name_or_path is None else name_or_path
    try:
        text = _find_text(name_or_path)
        parse_map(text)
    except MapError as error:
        raise MapError(error.problem, name_or_path) from None
    return text


def _shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}


def _find_text(name_or_path: str) -> str:
    name = name_or_path.lower()
    if name.startswith(_GENERATED):
        return _generate(name.removeprefix(_GENERATED))
    return _read_file(_shipped().get(name, Path(name_or_path)))


def _generate(seed: str) -> str:
    if not re.fullmatch(r"[0-9]{1,40}", seed):
        raise MapError(f"the seed is not a whole number of 1 to 40 digits. Write it as in {_GENERATED}7.")
    from fusewire.games.defusal.maps.generator import generate_map  # most matches never need it

    return generate_map(int(seed))


def _read_file(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise MapError(
            f"it is not a shipped map, and cannot be read as a file ({cause}). "
            f"Give {', '.join(_shipped())}, {_GENERATED}SEED or the path of a TOML file."
        ) from None
    if len(data) > MAX_BYTES:
        raise MapError(TOO_LARGE)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise MapError(f"line {line} is not UTF-8 text. Save the file as UTF-8.") from None
