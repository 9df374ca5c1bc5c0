"""The promise of each layout version, as lines in tools/layouts/. A version may gain lines, and never lose one."""

from collections.abc import Iterator
from pathlib import Path

from fusewire.conformance.codec.files import own_schemas
from fusewire.protocol import WIRE_VERSION, Block, FusewireError, Schema
from fusewire.protocol.declare import HEADER
from fusewire.protocol.schema import PREFIX_BYTES, Layout

FOLDER = Path(__file__).parent / "layouts"
_FIELD_FACTS = ("kind", "offset", "bits", "signed", "count", "low", "high", "absent", "step", "unit", "press")
_BLOCK_FACTS = ("id", "size", "least", "most", "many", "readers", "fleeting")


def generate_layouts() -> dict[Path, str]:
    """The text that each record should have, by its path. Raises if that would break a promise."""
    envelope = [f"prefix: size={PREFIX_BYTES}", *_facts(HEADER)]
    return dict([_record(f"wire-{WIRE_VERSION}", envelope, "WIRE_VERSION"), *map(record_of, own_schemas())])


def record_of(schema: Schema) -> tuple[Path, str]:
    # As one line, so that a new block keeps the promise only if it is optional.
    required = f"required: {' '.join(block.name for block in schema.blocks if block.least)}"
    facts = [fact for layout in (schema.command, *schema.blocks) for fact in _facts(layout)]
    name, version = f"{schema.game}-{schema.layout_version}", f"{schema.game}'s layout_version"
    return _record(name, [f"game: id={schema.game_id}", required, *facts], version)


def _record(name: str, facts: list[str], version: str) -> tuple[Path, str]:
    path = FOLDER / f"{name}.txt"
    promised = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    if broken := [fact for fact in promised if fact not in facts]:
        lines = "".join(f"\n  {fact}" for fact in broken)
        raise FusewireError(f"clients of {name} rely on what has changed. Undo it, or raise {version}. It was:{lines}")
    return path, "".join(f"{fact}\n" for fact in facts)


def _facts(layout: Layout) -> Iterator[str]:
    yield _line(layout.name, layout, _BLOCK_FACTS if isinstance(layout, Block) else ("size",))
    for field in layout.fields:
        name = f"{layout.name}.{field.name}"
        yield _line(name, field, _FIELD_FACTS)
        # A closed choice cannot gain a name without changing its `high`.
        yield from (f"{name}: {code} is {choice}" for code, choice in enumerate(field.choices))


def _line(name: str, part: object, facts: tuple[str, ...]) -> str:
    return f"{name}: {' '.join(f'{fact}={getattr(part, fact)!r}' for fact in facts)}"
