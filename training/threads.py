"""Spreading kernel calls over the cores.

Numba's own thread pools end the process after a fork, or when two threads use them at once. Python's do neither.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

from numba import config

Piece = TypeVar("Piece")
CORES: int = config.NUMBA_NUM_THREADS  # those that this process may use


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """A forked child has none of its parent's threads, so it gets a pool of its own."""
    return ThreadPoolExecutor(CORES, "fusewire")


def share_out(work: Callable[[Piece], None], pieces: Sequence[Piece], threads: int) -> None:
    """Each thread takes the next piece when it is free, so a busy core holds nobody up."""
    waiting = iter(pieces)

    def drain() -> None:
        for piece in waiting:
            work(piece)

    helpers = [_pool(os.getpid()).submit(drain) for _ in range(min(threads, len(pieces)) - 1)]
    try:
        drain()
    finally:
        started = [helper for helper in helpers if not helper.cancel()]
        if started:
            wait(started)
    for helper in started:
        helper.result()
