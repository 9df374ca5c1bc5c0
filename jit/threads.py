"""Sharing a kernel's loop among threads.

Numba's own thread pools end the process after a fork, or when two threads use them at once. Python's do neither.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, extending, types
from numpy.typing import NDArray

from fusewire.jit.compiler import rule
from fusewire.jit.structs import declare

CORES: int = 1 if config.DISABLE_JIT else config.NUMBA_NUM_THREADS  # those that this process may use
Queue = NDArray[np.int64]  # how many items have been taken, and how many finished
_TAKEN, _FINISHED = 0, 8  # a cache line apart
_POLLS = 20_000  # about 50 microseconds, which is less than falling asleep and waking takes


def share_out(work: Callable[[Queue, bool], bool], threads: int) -> None:
    """Run a kernel in several threads, each of which `take`s items until none is left.

    `work` is told whether it is in the calling thread. There it ends by returning `all_finished`.
    """
    queue = np.zeros(2 * _FINISHED, np.int64)
    if threads <= 1:
        work(queue, False)
        return
    helpers = [_pool(os.getpid()).submit(work, queue, False) for _ in range(threads - 1)]
    finished = False
    try:
        finished = work(queue, True)
    finally:
        # Once all is finished, a helper that has yet to wake will find nothing to take, so nobody waits for it.
        for helper in () if finished else helpers:
            if not helper.cancel():
                helper.result()


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Return this process's pool. A forked child has none of its parent's threads."""
    return ThreadPoolExecutor(CORES, "fusewire")


@rule
def take(queue: Queue, count: int) -> int:
    """Return the first of the next `count` items, which no other thread will get."""
    return _add(queue, _TAKEN, count)


@rule
def all_finished(queue: Queue, own: int, total: int, wait: bool) -> bool:
    """Count this thread's items as finished. With `wait`, give the others a moment to finish theirs."""
    finished = _add(queue, _FINISHED, own) + own
    for _ in range(_POLLS if wait else 0):
        if finished == total:
            break
        finished = _add(queue, _FINISHED, 0)
    return finished == total


def _add(queue: Queue, place: int, amount: int) -> int:
    """Add to a counter atomically, and return what it was. Uncompiled, there is only one thread."""
    queue[place] += amount
    return int(queue[place]) - amount


declare(_add, lambda *_: types.int64)


@extending.lower_builtin(_add, types.Array, types.Integer, types.Integer)
def _lower_add(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
    counter = builder.gep(context.make_array(signature.args[0])(context, builder, values[0]).data, [values[1]])
    return builder.atomic_rmw("add", counter, values[2], "seq_cst")
