"""The promise of each layout version, as a schema in tools/layouts/. A version's schema may only be extended."""

from pathlib import Path

from fusewire.conformance.codec.files import own_schemas
from fusewire.protocol import FusewireError, Schema

FOLDER = Path(__file__).parent / "layouts"


def generate_layouts() -> dict[Path, str]:
    """The text that each record should have, by its path. Raises if that would break a promise."""
    return dict(map(record_of, own_schemas()))


def record_of(schema: Schema) -> tuple[Path, str]:
    game, version = schema.game, schema.layout_version
    promised = {each.layout_version: each for each in map(_read, FOLDER.glob(f"{game}-*.json"))}
    if version in promised and (why := schema.why_cannot_read(promised[version])):
        raise FusewireError(
            f"clients of {game} layout {version} rely on what has changed: {why}. "
            f"Undo it, or raise {game}'s layout_version, which locks them out."
        )
    for earlier, older in promised.items():
        if earlier < version and not schema.why_cannot_read(older):
            raise FusewireError(
                f"{game} layout {version} only extends layout {earlier}, and a new number locks out the clients that "
                f"check it: keep layout_version at {earlier}"
            )
    # With a line for each field, a diff shows what was added.
    text = schema.without_prose().to_json().replace('{"name"', '\n{"name"')
    return FOLDER / f"{game}-{version}.json", f"{text}\n"


def _read(path: Path) -> Schema:
    return Schema.from_json(path.read_bytes())
