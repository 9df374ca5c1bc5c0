"""Testees as processes whose output is ours to read."""

import subprocess
import threading
from collections.abc import Mapping
from typing import IO

from fusewire.matches.entrants import Entrant
from fusewire.matches.launch.processes import Launcher, Process

_TAIL_BYTES = 800
_LAST_WORDS_SECONDS = 0.2


class Tail:
    """Drains a pipe, so that its writer never blocks, and keeps only the end."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._end = b""
        self._thread = threading.Thread(target=self._drain, args=(pipe,), daemon=True)
        self._thread.start()

    def _drain(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := pipe.read(65536):
                self._end = (self._end + chunk)[-_TAIL_BYTES:]

    def quoted(self) -> str:
        """To follow a problem, once the process has been ended."""
        self._thread.join(_LAST_WORDS_SECONDS)
        lines = self._end.decode(errors="replace").strip().splitlines()
        return "".join(f"\n| {line}" for line in lines[len(self._end) == _TAIL_BYTES and len(lines) > 1 :])


class PipingLauncher(Launcher):
    def launch_piped(self, entrant: Entrant, settings: Mapping[str, str], *, talks: bool) -> tuple[Process, Tail]:
        """The tail is of standard error and, unless the testee `talks` on its standard streams, of output too."""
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
