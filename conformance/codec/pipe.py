"""Asking a program one question a line, whatever it does in return."""

import contextlib
import json
import os
import select
import subprocess
import time
from collections.abc import Mapping
from typing import Any

import msgspec

from fusewire.conformance.testees import PipingLauncher, Tail, how_it_ended
from fusewire.matches.entrants import Entrant
from fusewire.matches.launch.processes import Process

MAX_LINE_BYTES = 1024 * 1024
_EXIT_SECONDS = 1.0


class BreakdownError(Exception):
    """The testee gave no answer: it crashed, hung, flooded or printed something else."""


class Pipe:
    """Starts the testee when it is first needed, and again after each breakdown."""

    def __init__(self, launcher: PipingLauncher, testee: Entrant, settings: Mapping[str, str], timeout: float) -> None:
        self._launcher, self._testee, self._settings, self._timeout = launcher, testee, settings, timeout
        self._running: tuple[Process, Tail] | None = None
        self._unread, self._id = b"", 0

    def ask(self, question: Mapping[str, Any]) -> dict[str, Any]:
        """The answer, which has exactly one of `ok` and `refused`."""
        self._running = self._running or self._launcher.launch_piped(self._testee, self._settings, talks=True)
        process, tail = self._running
        self._id += 1
        try:
            _write(process, json.dumps({"id": self._id, **question}).encode() + b"\n")
            return self._parse(self._read_line(process))
        except BreakdownError as error:
            self.close(patience=0)
            raise BreakdownError(f"{error}{tail.quoted()}") from None

    def close(self, patience: float = _EXIT_SECONDS) -> None:
        if self._running:
            (process, _), self._running, self._unread = self._running, None, b""
            assert process.stdin
            assert process.stdout
            process.stdin.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(patience)
            self._launcher.kill(process)
            process.stdout.close()

    def _read_line(self, process: Process) -> bytes:
        assert process.stdout
        give_up = time.monotonic() + self._timeout
        while b"\n" not in self._unread:
            left = give_up - time.monotonic()
            if len(self._unread) > MAX_LINE_BYTES:
                raise BreakdownError(f"it printed over {MAX_LINE_BYTES:,} bytes with no end of line")
            if left <= 0 or not select.select([process.stdout], [], [], left)[0]:
                raise BreakdownError(f"it gave no answer in {self._timeout:g} s: does it flush after each line?")
            if not (chunk := process.stdout.read(65536)):
                raise BreakdownError(f"it {_why_silent(process)} without an answer, and a refusal must be an answer")
            self._unread = (self._unread + chunk).lstrip()
        line, _, rest = self._unread.partition(b"\n")
        self._unread = rest.lstrip()
        return line

    def _parse(self, line: bytes) -> dict[str, Any]:
        shown = repr(line[:200].decode(errors="replace"))
        try:
            answer = msgspec.json.decode(line.removeprefix(b"\xef\xbb\xbf"), type=dict[str, Any])
        except (msgspec.DecodeError, ValueError, RecursionError):
            raise BreakdownError(f"it printed {shown}, which is not a JSON object: log to standard error") from None
        if answer.get("id") != self._id or ("ok" in answer) == ("refused" in answer):
            raise BreakdownError(f'it printed {shown}: an answer has "id": {self._id}, and "ok" or "refused"')
        return answer


def _write(process: Process, line: bytes) -> None:
    assert process.stdin
    os.set_blocking(process.stdin.fileno(), False)
    with contextlib.suppress(BrokenPipeError):  # reading will tell how it ended
        if process.stdin.write(line) != len(line):
            raise BreakdownError("it does not read its standard input")


def _why_silent(process: Process) -> str:
    try:
        return how_it_ended(process.wait(_EXIT_SECONDS))
    except subprocess.TimeoutExpired:
        return "closed its standard output"
