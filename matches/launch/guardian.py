"""Finding and killing all that a bot started. As a program, it does so when the launcher ends, however it ends.

Its standard input is a pipe from the launcher: "+PID MARK" adds a tree and "-PID" removes one.
Nothing else holds the pipe, so even `kill -9` closes it. It imports nothing of ours, so that it starts quickly.
"""

import contextlib
import os
import signal
import sys
from pathlib import Path

PROC = Path("/proc")
_STARTED_AT = 19  # among `stat_fields`


class ProcessTree:
    """A launched process and its descendants. One that detaches keeps the variable `mark` in its environment."""

    def __init__(self, leader: int, mark: str) -> None:
        self.leader, self.mark = leader, mark
        self._known = {leader: _started_at(leader)}  # the time tells a process from a later one with its number

    def members(self) -> list[int]:
        """List the processes that Linux shows now. Each is remembered, in case it loses its parent and the mark."""
        found = [pid for pid, started in self._known.items() if started and started == _started_at(pid)]
        for pid in found:
            for children in read_threads(pid, "children"):
                found.extend({*map(int, children.split())}.difference(found))
        self._known = {pid: _started_at(pid) for pid in found}
        return found

    def kill(self) -> None:
        gone = contextlib.suppress(ProcessLookupError, PermissionError)  # macOS gives the second for a finished group
        doomed, killed = {*self.members()}, set[int]()
        with gone:
            os.killpg(self.leader, signal.SIGKILL)
        while doomed := (doomed | self._marked()) - killed:  # again, since one may have forked meanwhile
            for pid in doomed:
                with gone:
                    os.kill(pid, signal.SIGKILL)
            killed |= doomed

    def _marked(self) -> set[int]:
        mark = f"{self.mark}=".encode()
        if sys.platform == "darwin":
            import subprocess

            lines = subprocess.run(["/bin/ps", "-xEww", "-o", "pid=,command="], capture_output=True, check=False).stdout
            return {int(line.split()[0]) for line in lines.splitlines() if mark in line and line.split()[0].isdigit()}
        return {int(each.name) for each in PROC.iterdir() if each.name.isdecimal() and mark in read(each / "environ")}


def read(path: Path) -> bytes:
    """Read a kernel's file, which is empty here if its process has ended or this system does not have it."""
    try:
        return path.read_bytes()
    except OSError:
        return b""


def threads_of(pid: int) -> list[Path]:
    try:
        return list((PROC / f"{pid}/task").iterdir())
    except OSError:
        return []


def read_threads(pid: int, name: str) -> list[bytes]:
    return [read(thread / name) for thread in threads_of(pid)]


def stat_fields(pid: int) -> list[bytes]:
    """Return the fields of proc_pid_stat(5), from the state on."""
    return read(PROC / f"{pid}/stat").rpartition(b")")[2].split()


def _started_at(pid: int) -> bytes | None:
    return fields[_STARTED_AT] if (fields := stat_fields(pid)) else None


if __name__ == "__main__":
    trees: dict[int, ProcessTree] = {}
    for line in sys.stdin:
        leader, _, mark = line[1:].strip().partition(" ")
        if line[0] == "+":
            trees[int(leader)] = ProcessTree(int(leader), mark)
        else:
            del trees[int(leader)]
    for tree in trees.values():
        tree.kill()
