"""Starting bots as processes, none of which outlives its launcher."""

import contextlib
import errno
import os
import secrets
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from fusewire.agent_api import Result, Seating
from fusewire.matches import runner
from fusewire.matches.entrants import Entrant
from fusewire.matches.launch import guardian
from fusewire.protocol import FusewireError

Process = subprocess.Popen[bytes]
STANDARD_ERROR = 2


@contextlib.contextmanager
def ended_at_once_by_ctrl_c() -> Iterator[None]:
    """Let Ctrl-C end a compile, which asyncio's own handler would wait out. The guardian still ends the bots."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


class Launcher:
    """A launcher starts processes and kills them all when it ends. Its guardian does so if it is killed itself."""

    def __enter__(self) -> Self:
        self.trees: dict[Process, guardian.ProcessTree] = {}
        command = [sys.executable, "-I", "-S", guardian.__file__]
        quiet = subprocess.DEVNULL
        self._guardian = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=quiet, bufsize=0, start_new_session=True
        )
        return self

    def __exit__(self, *_: object) -> None:
        self.kill_all()
        self._guardian.communicate()

    def launch(self, entrant: Entrant, settings: Mapping[str, str], **streams: Any) -> Process:
        """Start a bot. `settings` become FUSEWIRE_* variables, which keeps the token off the command line.

        Unless `streams` tell Popen otherwise, its prints go to standard error, which leaves output to the result.
        """
        environment = {name: value for name, value in os.environ.items() if not name.startswith("FUSEWIRE_")}
        environment |= {f"FUSEWIRE_{name.upper()}": value for name, value in settings.items()}
        # So that "python" and "fusewire" in a bot.toml are the ones that are running now.
        environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])
        # Its name is not FUSEWIRE_*, so that the bots of a worker keep the worker's mark beside their own.
        environment[mark := f"LAUNCHED_BY_FUSEWIRE_{secrets.token_hex(8)}"] = "1"
        streams = {"stdout": STANDARD_ERROR, **streams}
        try:
            # In a session of its own it misses Ctrl-C, and can be killed with all its children.
            process = subprocess.Popen(
                entrant.command, cwd=entrant.folder, env=environment, start_new_session=True, **streams
            )
        except OSError as error:
            raise FusewireError(_why_it_cannot_start(entrant, error)) from None
        self.trees[process] = guardian.ProcessTree(process.pid, mark)
        self._tell_guardian(f"+{process.pid} {mark}")
        return process

    def kill(self, process: Process) -> None:
        self.trees.pop(process).kill()
        process.wait()
        self._tell_guardian(f"-{process.pid}")

    def kill_all(self) -> None:
        for process in list(self.trees):
            self.kill(process)

    def _tell_guardian(self, line: str) -> None:
        assert self._guardian.stdin
        self._guardian.stdin.write(f"{line}\n".encode())


def how_it_ended(code: int) -> str:
    return f"was killed by signal {-code} ({signal.strsignal(-code)})" if code < 0 else f"exited with code {code}"


def _why_it_cannot_start(entrant: Entrant, error: OSError) -> str:
    program, hints = entrant.command[0], entrant.hints
    if (Path(entrant.folder or "") / program).is_file():
        if os.sep not in program:
            hints = [f"A program in the bot's folder needs its path: write './{program}'"]
        elif error.errno == errno.EACCES:
            hints = ["Make it executable with `chmod +x`"]
        elif error.errno in (errno.ENOENT, errno.ENOEXEC):
            hints = [
                "It must be built for this machine, or have Unix line ends and a #! line that names a program here"
            ]
    return ". ".join([f"{entrant.name} cannot start: {program!r}: {error.strerror}", *hints])


def join_with(entrant: Entrant, seating: Seating, game: str | None = None) -> Result | None:
    """Play on a running server. A Python bot plays in this process; any other is launched, and gives no result."""
    if entrant.source:
        bot = runner.resolve_bot(entrant.source)
        return runner.play_as(type(bot.__name__, (bot,), {"plays": game}) if game else bot, seating)
    if seating.team is not None:
        raise FusewireError("--team works for Python bots only: any other chooses its team in its own Join")
    join, ca = seating.request(), seating.ca or os.environ.get("FUSEWIRE_CA")
    ca = str(Path(ca).absolute()) if ca else ""  # the bot runs in a folder of its own
    told = {"server": seating.address, "room": join.room, "token": join.token, "ca": ca}
    with Launcher() as launcher:
        shares = [1] * join.seats if entrant.process_per_seat else [join.seats]
        for process in [launcher.launch(entrant, {**told, "seats": str(seats)}) for seats in shares]:
            if code := process.wait():
                raise FusewireError(". ".join([f"{entrant.name} {how_it_ended(code)}", *entrant.hints]))
    return None
