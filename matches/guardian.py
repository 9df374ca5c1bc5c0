"""A tiny process that kills bots when their launcher ends, however it ends.

Its standard input is a pipe from the launcher: "+N" adds a process group and "-N" removes one.
Nothing else holds the pipe, so even `kill -9` closes it.
"""

import contextlib
import os
import signal
import sys

if __name__ == "__main__":
    groups: set[int] = set()
    for line in sys.stdin:
        (groups.add if line[0] == "+" else groups.discard)(int(line[1:]))
    for group in groups:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)
