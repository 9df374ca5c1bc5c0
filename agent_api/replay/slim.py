"""Slim replays hold the commands and state hashes, and no snapshots or debug bytes. The rules can fill them again."""

import io
import itertools
from collections.abc import Iterable, Iterator
from typing import BinaryIO, TypeVar

import numpy as np

from fusewire.agent_api.replay.format import ReplayError, read_index, unpacked_size
from fusewire.agent_api.replay.reader import Replay
from fusewire.agent_api.replay.writer import CHUNK_ITEMS, Frames, Hash, Item, Step, write_whole
from fusewire.protocol.game import SPECTATOR
from fusewire.protocol.rows import NONE

MAX_BYTES = 16_000_000
MAX_UNPACKED_BYTES = 32_000_000
_SLIM_CHUNK_ITEMS = 16 * CHUNK_ITEMS  # nobody seeks in one, and long chunks compress better
Each = TypeVar("Each")


def write_slim(replay: Replay, file: BinaryIO) -> None:
    """Write a slim copy of a match that was just recorded. Its state hashes are copied, and not made again."""
    with replay.naming_errors():
        closing = replay.check_whole()
    write_whole(file, replay.opening, batched(_steps_and_hashes(replay), _SLIM_CHUNK_ITEMS), closing)


def check_size(data: bytes) -> None:
    """Refuse a slim replay that is too large. Call it before opening one that is not trusted."""
    file = io.BytesIO(data)
    if len(data) > MAX_BYTES or sum(unpacked_size(file, each) for each in read_index(file)[0]) > MAX_UNPACKED_BYTES:
        raise ReplayError(f"it is over {MAX_BYTES:,} bytes, or {MAX_UNPACKED_BYTES:,} unpacked")


def is_slim(replay: Replay) -> bool:
    return replay.has_ticks and not any(chunk.viewers or chunk.debug for chunk in replay.chunks())


def write_filled(replay: Replay, file: BinaryIO) -> None:
    """Write a full copy of a lockstep replay, with what the spectator and every seat saw at each step."""
    from fusewire.agent_api.replay.verify import verify  # Numba is slow to load, and `is_slim` does not need it

    closing = verify(replay)  # or the snapshots might be those of another match
    write_whole(file, replay.opening, batched(_played_again(replay), CHUNK_ITEMS), closing)


def _steps_and_hashes(replay: Replay) -> Iterator[Step | Hash]:
    for chunk in replay.chunks():
        items: list[Step | Hash] = [*itertools.starmap(Hash, chunk.hashes), *itertools.starmap(Step, chunk.steps)]
        yield from sorted(items, key=lambda item: item.tick)


def _played_again(replay: Replay) -> Iterator[Item]:
    from fusewire.agent_api.replay.verify import Resimulation

    match, viewers = Resimulation(replay), np.arange(SPECTATOR, replay.opening.seats)
    game, marks, rows = match.game, match.game.marks(viewers), match.empty_rows(len(viewers))

    def observe(answered: int) -> Frames:
        before = marks.copy()
        game.view(viewers, marks, before, rows)
        rows["last_command"] = np.where(viewers == SPECTATOR, NONE, answered)
        return Frames(game.tick, viewers.tolist(), match.encode(rows), (before, before))

    yield observe(NONE)
    for item in _steps_and_hashes(replay):
        if isinstance(item, Hash):
            yield Hash(item.tick, match.state_digest())
        else:
            yield item
            match.step(item.commands, item.ticks)
            yield observe(item.tick)


def batched(items: Iterable[Each], size: int) -> Iterator[list[Each]]:
    """Python 3.12 has this in itertools."""
    waiting = iter(items)
    while batch := list(itertools.islice(waiting, size)):
        yield batch
