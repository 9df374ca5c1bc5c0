"""Which changes need a new layout version. `make generate` and the staleness test both ask `record_of`."""

import pytest
from generate import record_of
from msgspec.structs import replace

from fusewire.protocol import FusewireError, Schema
from fusewire.protocol.defusal import SCHEMA

BLOCKS = {block.name: block for block in SCHEMA.blocks}


def with_blocks(**changed):
    blocks = [block for block in (BLOCKS | changed).values() if block]
    return replace(SCHEMA, blocks=tuple(sorted(blocks, key=lambda block: block.id)))


def field_changed(layout, which, **change):
    return replace(layout, fields=tuple(replace(f, **change) if f.name == which else f for f in layout.fields))


def with_field(block, which, **change):
    return with_blocks(**{block: field_changed(BLOCKS[block], which, **change)})


def choices(block, name):
    return next(field.choices for field in BLOCKS[block].fields if field.name == name)


BREAKING = {
    "a field's step": with_field("me", "x", step=(1, 50)),
    "a field's name": with_field("me", "eye", name="eyes"),
    "a field's range": with_field("me", "health", high=150),
    "a field's unit": with_field("me", "x", unit="ft"),
    "a reserved value": with_field("bomb", "carrier", absent=16),
    "a new name in a closed choice": with_field("me", "weapon", choices=(*choices("me", "weapon"), "bow"), high=3),
    "reordered event kinds": with_field("events", "kind", choices=choices("events", "kind")[::-1]),
    "a block's count": with_blocks(sounds=replace(BLOCKS["sounds"], most=9)),
    "a block's id": with_blocks(radio=replace(BLOCKS["radio"], id=63)),
    "a block's readers": with_blocks(radio=replace(BLOCKS["radio"], readers=("seat", "spectator"))),
    "a removed block": with_blocks(radio=None),
    "a new block that old snapshots lack": with_blocks(twin=replace(BLOCKS["me"], name="twin", id=250)),
    "the command": replace(SCHEMA, command=field_changed(SCHEMA.command, "fire", press=True)),
}
HARMLESS = {
    "a new block": with_blocks(twin=replace(BLOCKS["radio"], name="twin", id=250)),
    "a new event kind": with_field("events", "kind", choices=(*choices("events", "kind"), "sneezed")),
    "a new sound kind": with_field("sounds", "kind", choices=(*choices("sounds", "kind"), "sneeze")),
    "a description": with_field("me", "x", meaning="Put another way."),
}


@pytest.mark.parametrize("change", BREAKING)
def test_a_breaking_change_cannot_be_recorded_until_the_version_rises(change):
    with pytest.raises(FusewireError, match="raise defusal's layout_version"):
        record_of(BREAKING[change])
    path, _ = record_of(replace(BREAKING[change], layout_version=SCHEMA.layout_version + 1))
    assert path != record_of(SCHEMA)[0]


@pytest.mark.parametrize("change", HARMLESS)
def test_an_addition_keeps_the_version_and_every_promise(change):
    (path, text), (old_path, old_text) = record_of(HARMLESS[change]), record_of(SCHEMA)
    assert path == old_path
    assert Schema.from_json(text) == HARMLESS[change]
    assert (text == old_text) == (change == "a description")


def test_a_needless_new_version_is_refused_since_it_locks_clients_out():
    with pytest.raises(FusewireError, match=r"only extends layout 1, .* keep layout_version at 1"):
        record_of(replace(SCHEMA, layout_version=2))
