"""The vectors as files. Run this module to write those that ship."""

import json
from pathlib import Path

import msgspec

from fusewire.conformance.codec.command_vectors import command_vectors
from fusewire.conformance.codec.snapshot_vectors import snapshot_vectors
from fusewire.conformance.codec.vector import Vector
from fusewire.files.output import create_files
from fusewire.protocol import FusewireError, Schema
from fusewire.protocol.game import installed_games

SHIPPED = Path(__file__).parent.parent / "vectors"
# A file for each, in the order in which they run: the plainest faults show first.
GROUPS = (
    *("views", "fields", "withheld", "unknown", "blocks", "envelope", "truncated"),
    *("commands", "rounding", "wrapping"),
)


def derived_files(schema: Schema) -> dict[str, str]:
    groups: dict[str, list[str]] = {group: [] for group in GROUPS}
    for vector in (*snapshot_vectors(schema), *command_vectors(schema)):
        keys = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in msgspec.to_builtins(vector).items()]
        groups[vector.name.partition("/")[0]].append(" {" + ",\n  ".join(keys) + "}")
    return {f"{group}.json": "[\n" + ",\n".join(vectors) + "\n]\n" for group, vectors in groups.items()}


def files_of(schema: Schema) -> dict[str, str]:
    """Those that ship or, for someone else's game, the same derived now."""
    folder = SHIPPED / schema.game
    if not folder.is_dir():
        return derived_files(schema)
    return {f"{group}.json": (folder / f"{group}.json").read_text() for group in GROUPS}


def vectors_of(schema: Schema) -> list[Vector]:
    return vectors_in(files_of(schema))


def vectors_in(files: dict[str, str]) -> list[Vector]:
    return [vector for text in files.values() for vector in msgspec.json.decode(text, type=list[Vector])]


def export(schema: Schema, folder: Path) -> None:
    files = {folder / name: text.encode() for name, text in files_of(schema).items()}
    try:
        for path, data in files.items():
            if path.exists() and path.read_bytes() != data:
                raise FusewireError(f"{str(path)!r} exists and differs: remove it, or export to another folder")
        folder.mkdir(parents=True, exist_ok=True)
        create_files({path: data for path, data in files.items() if not path.exists()})
    except OSError as error:
        raise FusewireError(f"cannot write in {str(folder)!r}: {error.strerror}") from None


def own_schemas() -> list[Schema]:
    return [game.schema for game in installed_games().values() if game.create.startswith("fusewire.")]


if __name__ == "__main__":
    for own in own_schemas():
        (SHIPPED / own.game).mkdir(exist_ok=True)
        for name, text in derived_files(own).items():
            (SHIPPED / own.game / name).write_text(text)
