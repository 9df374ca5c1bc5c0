"""Playing matches on a Ray cluster. Bots' folders travel to the nodes, and replays travel back."""

import io
import logging
import os
import re
import sys
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fusewire.files.output import create_file
from fusewire.matches.entrants import Entrant
from fusewire.matches.workers.tasks import Attempt, MatchTask, Pool, TaskFailure, attempt
from fusewire.protocol import FusewireError

os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
try:
    import ray
except ImportError:
    raise FusewireError("--ray needs Ray: run `pip install '.[ray]'` in a clone of Fusewire") from None

_unpacked: dict[str, TemporaryDirectory[str]] = {}  # in a worker, which Ray keeps for the next match


@contextmanager
def ray_pool(address: str, workers: int | None) -> Iterator[Pool]:
    """Join a cluster for the length of the block. It never starts one."""
    if not re.fullmatch(r"auto|(ray://)?\S+:\d+", address):
        raise FusewireError(f"{address!r} is not a Ray cluster's address: give HOST:PORT, ray://HOST:PORT or auto")
    try:
        ray.init(address=address, logging_level=logging.ERROR)
    except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        raise FusewireError(f"cannot join the Ray cluster at {address}: {_last_line(error)}") from None
    try:
        yield _RayPool(workers)
    finally:
        ray.shutdown()


class _RayPool:
    def __init__(self, workers: int | None) -> None:
        # Retries are the caller's, so that each is counted and reported.
        self._remote, self._workers = ray.remote(max_retries=0)(_attempt_on_node), workers
        self._running: dict[Any, tuple[int, Path | None, float]] = {}  # each match's number, record and CPUs
        self._archives: dict[Path, Any] = {}

    def has_room(self, cores: int) -> bool:
        if self._workers:
            return len(self._running) < self._workers
        return sum(cpus for *_, cpus in self._running.values()) + self._cpus_for(cores) <= sum(_cpus_by_node())

    def _cpus_for(self, cores: int) -> float:
        """A match asks for no more than every node has, or the match might wait for ever."""
        return 1 if self._workers else min([cores, *_cpus_by_node()])

    def start(self, number: int, task: MatchTask, cores: int) -> None:
        folders = {entrant.folder for entrant in task.entrants if entrant.folder}
        self._archives |= {folder: ray.put(_archive(folder)) for folder in folders - self._archives.keys()}
        archives, cpus = {folder: self._archives[folder] for folder in folders}, self._cpus_for(cores)
        future = self._remote.options(num_cpus=cpus).remote(task, archives, sys.executable)
        self._running[future] = number, task.record, cpus

    def next_finished(self) -> tuple[int, Attempt]:
        (future,), _ = ray.wait([*self._running])
        number, record, _ = self._running.pop(future)
        try:
            result, replay = ray.get(future)
        except ray.exceptions.RayError as error:
            return number, TaskFailure(f"a Ray worker failed: {_last_line(error)}")
        if record and replay:
            with create_file(record, overwrite=True) as file:
                file.write(replay)
        return number, result


def _cpus_by_node() -> list[float]:
    return [cpus for node in ray.nodes() if node["Alive"] and (cpus := node["Resources"].get("CPU", 0))]


def _archive(folder: Path) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        archive.add(folder, ".")
    return packed.getvalue()


def _attempt_on_node(task: MatchTask, archives: dict[Path, Any], their_python: str) -> tuple[Attempt, bytes]:
    def here(entrant: Entrant) -> Entrant:
        command = tuple(sys.executable if word == their_python else word for word in entrant.command)
        return replace(entrant, command=command, folder=entrant.folder and _unpack(archives[entrant.folder]))

    with TemporaryDirectory(prefix="fusewire-") as scratch:
        record = task.record and Path(scratch, "match.fwr")
        result = attempt(replace(task, entrants=[*map(here, task.entrants)], record=record))
        return result, record.read_bytes() if record and not isinstance(result, TaskFailure) else b""


def _unpack(archive: Any) -> Path:
    if archive.hex() not in _unpacked:
        folder = TemporaryDirectory(prefix="fusewire-bot-")
        with tarfile.open(fileobj=io.BytesIO(ray.get(archive))) as files:
            # The archive is our own, and may hold a virtual environment's links. `filter=` needs Python 3.11.4.
            files.extraction_filter = lambda member, _: member
            files.extractall(folder.name)
        _unpacked[archive.hex()] = folder
    return Path(_unpacked[archive.hex()].name)


def _last_line(error: BaseException) -> str:
    return str(error).strip().rpartition("\n")[2] or type(error).__name__
