"""The programs under test, which are called testees, as processes whose output is ours to read.

A testee may crash, hang or flood, so each of those is a verdict on it and never stops the kit.
"""

import contextlib
import json
import os
import select
import subprocess
import threading
import time
from collections.abc import Mapping
from typing import IO, Any

import msgspec

from fusewire.matches.entrants import Entrant
from fusewire.matches.launch.processes import Launcher, Process

_TAIL_BYTES = 800
_LAST_WORDS_SECONDS = 0.2
MAX_LINE_BYTES = 1024 * 1024
_EXIT_SECONDS = 1.0


class Tail:
    """The end of what a process has printed. A thread drains the pipe, so that its writer never blocks."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._end = b""
        self._thread = threading.Thread(target=self._drain, args=(pipe,), daemon=True)
        self._thread.start()

    def _drain(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := pipe.read(65536):
                self._end = (self._end + chunk)[-_TAIL_BYTES:]

    def quoted(self) -> str:
        """Quote the last lines, to follow a problem. End the process first."""
        self._thread.join(_LAST_WORDS_SECONDS)
        lines = self._end.decode(errors="replace").strip().splitlines()
        return "".join(f"\n| {line}" for line in lines[len(self._end) == _TAIL_BYTES and len(lines) > 1 :])


class PipingLauncher(Launcher):
    """A launcher whose processes print to pipes."""

    def launch_piped(self, entrant: Entrant, settings: Mapping[str, str], *, talks: bool) -> tuple[Process, Tail]:
        """Start a testee, and tail its standard error. Unless it `talks` to us, tail its standard output too."""
        process = self.launch(
            entrant,
            settings,
            bufsize=0,
            stdin=subprocess.PIPE if talks else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if talks else subprocess.STDOUT,
        )
        printed = process.stderr or process.stdout
        assert printed
        return process, Tail(printed)


def how_it_ended(code: int) -> str:
    return f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"


class BreakdownError(Exception):
    """The testee gave no answer: it crashed, hung, flooded or printed something else."""

    def __init__(self, problem: str, exit_code: int | None = None) -> None:
        super().__init__(problem)
        self.exit_code = exit_code  # None unless it ended by itself


class Pipe:
    """A testee that is asked one question a line. It is started when first needed, and after each breakdown."""

    def __init__(self, launcher: PipingLauncher, testee: Entrant, settings: Mapping[str, str], timeout: float) -> None:
        self._launcher, self._testee, self._settings, self._timeout = launcher, testee, settings, timeout
        self._running: tuple[Process, Tail] | None = None
        self._unread, self._id = b"", 0

    def ask(self, question: Mapping[str, Any]) -> dict[str, Any]:
        """Send a question and return the answer, which has exactly one of `ok` and `refused`."""
        self._running = self._running or self._launcher.launch_piped(self._testee, self._settings, talks=True)
        process, tail = self._running
        self._id += 1
        try:
            _write(process, json.dumps({"id": self._id, **question}).encode() + b"\n")
            return self._parse(self._read_line(process))
        except BreakdownError as error:
            self.close(patience=0)
            raise BreakdownError(f"{error}{tail.quoted()}", error.exit_code) from None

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
                raise _output_ended(process)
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


def _output_ended(process: Process) -> BreakdownError:
    try:
        how = how_it_ended(code := process.wait(_EXIT_SECONDS))
    except subprocess.TimeoutExpired:
        how, code = "closed its standard output", None
    return BreakdownError(f"it {how} without an answer, and a refusal must be an answer", code)
