"""Real matches, and not states set by hand, supply every part of the wire layout."""

import random
from collections import defaultdict
from functools import cache

import numpy as np
from scenes import ARRAYS
from scripted import COURT, FIGHT, WARREN, Scripted

from fusewire.codec import Codec, decode, encode
from fusewire.matches.local import LocalMatch
from fusewire.protocol.defusal import SCHEMA
from fusewire.protocol.rows import NONE
from fusewire.reference_bot import ReferenceBot


@cache
def harvest():
    """The bytes of a round between reference bots, then of two scripted matches, spectators' views included."""
    snapshots, bots = [], LocalMatch([ReferenceBot, ReferenceBot], seed=2, rounds=1, step=8)
    while not bots.game.finished:
        bots.advance()
        snapshots += bots.snapshots
    for match in (Scripted(COURT, 4, 1, FIGHT), Scripted(WARREN, 10, 2, FIGHT, rounds=6)):
        for _ in match.steps():
            snapshots += ARRAYS.encode(match.rows)
        match.advance()  # the finished match is shown too
        snapshots += ARRAYS.encode(match.rows)
    return snapshots


@cache
def values_seen():
    """The raw values of each block's fields, by block and field name."""
    seen, snapshots = defaultdict(set), harvest()
    for start in range(0, len(snapshots), 4_096):
        rows = ARRAYS.decode(snapshots[start : start + 4_096])
        for block in SCHEMA.blocks:
            counts = rows[f"{block.name}_count"]
            records = rows[block.name].reshape(len(rows), -1)[np.arange(block.most) < counts[:, np.newaxis]]
            for field in block.fields:
                seen[block.name, field.name].update(np.unique(records[field.name]).tolist())
    return seen


def fields():
    return [((block.name, field.name), field) for block in SCHEMA.blocks for field in block.fields]


def test_every_field_of_every_block_takes_more_than_one_value():
    assert [name for name, _ in fields() if len(values_seen()[name] - {NONE}) < 2] == []


def test_every_field_that_can_be_withheld_sometimes_is():
    always_told = [name for name, field in fields() if field.absent is not None and NONE not in values_seen()[name]]
    assert always_told == [("players", "health")]


def test_every_named_value_occurs_in_every_field_that_can_hold_it():
    missing = [
        (*name, choice)
        for name, field in fields()
        for raw, choice in enumerate(field.choices)
        if raw not in values_seen()[name]
    ]
    assert missing == []


def test_those_snapshots_decode_alone_in_any_order():
    sample, one_reader = harvest()[::37], Codec(SCHEMA)
    in_order = list(zip(sample, map(one_reader.decode, sample), strict=True))
    random.Random(0).shuffle(in_order)
    for data, snapshot in in_order:
        assert decode(data) == snapshot
        assert encode(snapshot) == data
