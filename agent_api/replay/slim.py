"""Slim replays hold the commands and state hashes, and no snapshots or debug bytes. The rules can fill them again."""

import io
import itertools
from collections.abc import Iterable, Iterator
from typing import BinaryIO, TypeVar

import msgspec
import numpy as np

from fusewire.agent_api.replay.container import ReplayError, read_index, unpacked_size
from fusewire.agent_api.replay.reader import Replay
from fusewire.agent_api.replay.verify import start_again, verify
from fusewire.agent_api.replay.writer import CHUNK_ITEMS, Frames, Hash, Item, Step, write_whole
from fusewire.agent_api.server.match import state_digest
from fusewire.codec.arrays import array_codec_for
from fusewire.protocol import Game
from fusewire.protocol.game import SPECTATOR, find_game
from fusewire.protocol.rows import NONE

MAX_BYTES = 16_000_000
MAX_UNPACKED_BYTES = 32_000_000
_SLIM_CHUNK_ITEMS = 16 * CHUNK_ITEMS  # nobody seeks in one, and long chunks compress better
Each = TypeVar("Each")


def write_slim(replay: Replay, file: BinaryIO) -> None:
    with replay.naming_errors():
        closing = replay.check_whole()
    write_whole(file, replay.opening, batched(_kept(replay), _SLIM_CHUNK_ITEMS), closing)


def check_size(data: bytes) -> None:
    """Before a stranger's slim replay is opened."""
    file = io.BytesIO(data)
    if len(data) > MAX_BYTES or sum(unpacked_size(file, each) for each in read_index(file)[0]) > MAX_UNPACKED_BYTES:
        raise ReplayError(f"it is over {MAX_BYTES:,} bytes, or {MAX_UNPACKED_BYTES:,} unpacked")


def is_slim(replay: Replay) -> bool:
    return not any(chunk.viewers or chunk.debug for chunk in replay.chunks())


def write_filled(replay: Replay, file: BinaryIO) -> None:
    """A lockstep replay, with what the spectator and every seat saw at each step."""
    closing, game = verify(replay), start_again(replay)
    chunks = list(batched(_played_again(replay, game), CHUNK_ITEMS))
    write_whole(file, replay.opening, chunks, msgspec.structs.replace(closing, state_hash=state_digest(game).hex()))


def _kept(replay: Replay) -> Iterator[Step | Hash]:
    for chunk in replay.chunks():
        items: list[Step | Hash] = [*itertools.starmap(Hash, chunk.hashes), *itertools.starmap(Step, chunk.steps)]
        yield from sorted(items, key=lambda item: item.tick)


def _played_again(replay: Replay, game: Game) -> Iterator[Item]:
    schema = find_game(replay.opening.game).schema
    codec, viewers = array_codec_for(schema), np.arange(SPECTATOR, replay.opening.seats)
    marks, rows = game.marks(viewers), np.zeros(len(viewers), codec.snapshot_dtype)

    def look(answered: int) -> Frames:
        before = marks.copy()
        game.view(viewers, marks, before, rows)
        rows["last_command"] = np.where(viewers == SPECTATOR, NONE, answered)
        return Frames(game.tick, viewers.tolist(), codec.encode(rows), (before, before))

    yield look(NONE)
    for item in _kept(replay):
        if isinstance(item, Hash):
            yield Hash(item.tick, state_digest(game))
        else:
            yield item
            game.step(codec.decode_commands(item.commands), item.ticks)
            yield look(item.tick)


def batched(items: Iterable[Each], size: int) -> Iterator[list[Each]]:
    """Python 3.12 has this in itertools."""
    waiting = iter(items)
    while batch := list(itertools.islice(waiting, size)):
        yield batch
