"""A rule in lanes gives the integers that plain Python gives, and a struct reads alike compiled and not."""

import struct
from collections.abc import Sequence
from typing import Annotated

import numpy as np
import pytest

from fusewire.jit import long_kernel, rule_kernel
from fusewire.jit.lanes import lanes, mask, members
from fusewire.jit.structs import IN_LANES, LANES, Int8, Int16, UInt16, column, layout_of, view
from fusewire.jit.threads import all_finished, share_out, take
from fusewire.protocol.integers import anywhere, divide, root, where, wide


class Item:
    a: int
    b: Int16
    c: UInt16
    results: Annotated[list[int], 9]
    flag: Int8


class Items:
    flagged: int
    count: int
    items: Annotated[Sequence[Item], IN_LANES]


ITEMS = layout_of(Items)


@rule_kernel
def work_out(memory):
    for row in range(len(memory)):
        state = view(ITEMS, memory, row)
        for item in lanes(state.items, LANES):
            a, b, c, out = item.a, item.b, item.c, item.results
            out[0], out[1], out[2], out[3] = divide(a, c), a // c, a % c, divide(a, 64)
            out[4], out[5] = root(abs(a)), root(wide(a) * a + wide(b) * c * c * (b > 0))
            out[6], out[7] = where((a > b) ^ (b > 0), min(a, -b), max(b, c)), (a >> 3 ^ b << 2 | c) & 0xFFFFF
            if anywhere(b == 7):
                out[8] = where(b == 7, 1, 0)
            item.flag = a < 0
            state.flagged |= mask(item, b < 0)
        for number in members(state.flagged):
            state.count += state.items[number].b < 0


def test_lanes_and_plain_python_agree():
    chance, memory = np.random.default_rng(0), ITEMS.zeros(200)
    for row in range(len(memory)):
        for item in view(ITEMS, memory, row).items:
            size = 10 ** chance.integers(1, 8)
            item.a, item.b, item.c = chance.integers([-size, -min(size, 30_000), 1], [size, min(size, 30_000), 65_536])
    plain = memory.copy()
    work_out(memory)
    work_out.py_func(plain)
    assert memory.tobytes() == plain.tobytes()
    first = view(ITEMS, memory, 0)
    assert first.count == sum(b < 0 for b in column(first.items[0], "b")) > 0


def test_plain_python_refuses_what_does_not_fit():
    item = view(ITEMS, ITEMS.zeros(), 0).items[3]
    with pytest.raises(struct.error):
        item.flag = 128
    with pytest.raises(IndexError):
        item.results[9] = 0
    with pytest.raises(AttributeError, match="typo"):
        item.typo = 0


@long_kernel
def visit(visits, queue, wait):
    done, place = 0, take(queue, 1)
    while place < len(visits):
        visits[place] += 1
        done, place = done + 1, take(queue, 1)
    return all_finished(queue, done, len(visits), wait)


@pytest.mark.parametrize("threads", [1, 2, 4])
def test_threads_visit_each_item_once_before_the_call_returns(threads):
    for size in (0, 1, 50_000) * 20:
        visits = np.zeros(size, np.int64)
        share_out(lambda queue, wait, visits=visits: visit(visits, queue, wait), threads)
        assert (visits == 1).all()
