"""A room's matches are recorded here, each to one file or into a server's folder of replays."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

import numpy as np

from fusewire.agent_api.replay.format import SUFFIX, Closing, Opening, ReplayError
from fusewire.agent_api.replay.reader import Replay
from fusewire.agent_api.replay.writer import Debug, Frames, Hash, Opener, Step, Writer
from fusewire.agent_api.server import HostedMatch, RoomSettings, Watcher
from fusewire.agent_api.server.feeds import Broadcast, seat_array
from fusewire.agent_api.server.match import state_digest
from fusewire.agent_api.server.messages import setup_message
from fusewire.codec.arrays import array_codec_for
from fusewire.files.output import DRAFT_SUFFIX, create_file
from fusewire.protocol.game import SPECTATOR

DEBUG_ALLOWANCE = 16 * 1024 * 1024  # for a seat in one match, so that one bot cannot fill the disk
_SPECTATOR = seat_array([SPECTATOR])


class Recorder(Watcher):
    """A recorder watches a room and records each match. It calls `open_file` and `on_error` from another thread."""

    def __init__(self, room: RoomSettings, open_file: Opener, on_error: Callable[[str], None]) -> None:
        self._room, self._open_file, self._on_error = room, open_file, on_error

    def started(self, match: HostedMatch) -> None:
        self._codec = array_codec_for(match.spec.schema)
        self._writer = Writer(self._open_file, self._opening(match), self._on_error)
        self._marks, self._row = match.game.marks(_SPECTATOR), np.zeros(1, self._codec.snapshot_dtype)
        self._debug_bytes = Counter[int]()
        self._next_hash = 0
        self._observe(match)

    def stepped(self, match: HostedMatch, commands: Sequence[bytes], ticks: int) -> None:
        tick = match.game.tick
        self._writer.add(Step(tick - ticks, ticks, list(commands)))
        if tick % match.step == 0 or match.game.finished:
            self._observe(match)

    def showed(self, match: HostedMatch, broadcast: Broadcast, snapshots: Sequence[bytes]) -> None:
        seats, marks = broadcast.viewers, broadcast.cursors()
        if SPECTATOR in seats:  # the replay has a spectator's view of its own, with no gaps
            kept = [index for index, seat in enumerate(seats) if seat != SPECTATOR]
            seats, snapshots = [seats[n] for n in kept], [snapshots[n] for n in kept]
            marks = marks[0][kept], marks[1][kept]
        self._writer.add(Frames(match.game.tick, seats, snapshots, marks))

    def noted(self, match: HostedMatch, seat: int, tick: int, debug: bytes) -> None:
        self._debug_bytes[seat] += len(debug)
        if self._debug_bytes[seat] <= DEBUG_ALLOWANCE:
            self._writer.add(Debug(tick, seat, debug))

    def ended(self, match: HostedMatch) -> None:
        outcome = match.game.outcome()
        closing = Closing(
            finished=match.game.finished,
            ticks=match.game.tick,
            state_hash=match.state_hash(),
            score=list(outcome.score),
            placements=[list(group) for group in outcome.placements],
            details=dict(outcome.details),
            names=dict(match.names),
            debug_cut=sorted(seat for seat, size in self._debug_bytes.items() if size > DEBUG_ALLOWANCE),
            forfeits=list(match.forfeits.values()),
            digest=b"",
        )
        self._writer.close(closing)

    def _observe(self, match: HostedMatch) -> None:
        tick, before = match.game.tick, self._marks.copy()
        match.game.view(_SPECTATOR, self._marks, before, self._row)
        self._writer.add(Frames(tick, [SPECTATOR], self._codec.encode(self._row), (before, before)))
        if tick >= self._next_hash:
            self._writer.add(Hash(tick, state_digest(match.game)))
            self._next_hash = tick + match.spec.tick_rate

    def _opening(self, match: HostedMatch) -> Opening:
        spec, settings = match.spec, match.settings
        return Opening(
            game=spec.key,
            behaviour_version=spec.behaviour_version,
            schema_json=spec.schema.to_json(),
            setup=setup_message(match.game.setup(), layout=True).SerializeToString(),
            room=self._room.name,
            began=datetime.now(UTC).isoformat(timespec="seconds"),
            seed=str(match.seed),
            seats=settings.seats,
            teams=[spec.team_of(seat, settings.seats) for seat in range(settings.seats)],
            map=settings.map,
            rounds=settings.rounds,
            motor_seats=sorted(settings.motor_seats),
            tick_rate=spec.tick_rate,
            step=match.step,
            realtime=self._room.realtime,
            layout=self._room.layout,
            names=dict(match.names),
            ranked=self._room.ranked,
        )


@contextmanager
def create_recording(path: Path, *, overwrite: bool) -> Iterator[BinaryIO]:
    """Open a replay to write. If it fails with any tick written, its draft is kept, and the error says so.

    Only its owner may read it, since it holds the seed and every seat's view while the match goes on.
    """
    kept = ""

    def holds_ticks(draft: Path) -> bool:
        nonlocal kept
        with suppress(ReplayError), Replay(draft) as replay:
            kept = f". Ticks 0 to {replay.last_tick:,} are in {str(draft)!r}" * replay.has_ticks
        return bool(kept)

    try:
        with create_file(path, overwrite=overwrite, keep_draft=holds_ticks) as file:
            yield file
    except (OSError, ReplayError) as error:
        raise ReplayError(f"{getattr(error, 'strerror', None) or error}{kept}") from None


class Archive:
    """An archive is a folder of replays with a limit on its size. None in it is ever deleted or overwritten."""

    def __init__(self, folder: Path, limit_bytes: int) -> None:
        self._folder, self._limit = folder, limit_bytes
        try:
            folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=folder).close()
        except OSError as error:
            raise ReplayError(f"cannot write in the replay folder {str(folder)!r}: {error.strerror}") from None

    def open_file(self, room: str) -> AbstractContextManager[BinaryIO]:
        """Open a file for a match that starts now. The limit is checked only here, so no recording is cut short."""
        sizes = self._sizes()
        if sum(sizes.values()) >= self._limit:
            raise ReplayError(f"the folder holds its limit of {self._limit:,} bytes: move some replays out")
        stem = f"{room}-{datetime.now(UTC):%Y%m%dT%H%M%SZ}"
        names = (f"{stem}{f'-{number}' * (number > 1)}{SUFFIX}" for number in itertools.count(1))
        free = next(name for name in names if name not in sizes and name + DRAFT_SUFFIX not in sizes)
        return create_recording(self._folder / free, overwrite=False)

    def _sizes(self) -> dict[str, int]:
        """Measure each replay and draft. A file may be renamed or moved out at any moment."""
        sizes = {}
        for path in self._folder.iterdir():
            if path.suffix in (SUFFIX, DRAFT_SUFFIX):
                sizes[path.name] = 0
                with suppress(FileNotFoundError):
                    sizes[path.name] = path.stat().st_size
        return sizes
