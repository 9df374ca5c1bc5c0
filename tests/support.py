"""What many tests share: the command, a served room, and real matches."""

import contextlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent
FUSEWIRE = [sys.executable, "-P", "-m", "fusewire.cli"]


def fusewire(*arguments, timeout=180, **options):
    command = [*FUSEWIRE, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=timeout, check=False, **options)


def play_json(*arguments, **options):
    done = fusewire("play", *arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@contextlib.contextmanager
def running(*arguments, env=None, program=FUSEWIRE, **options):
    """A `fusewire` process, killed on the way out."""
    command, environment = [*program, *map(str, arguments)], {**os.environ, **(env or {})}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def served(*arguments, **options):
    """The address of a `fusewire serve` on a free loopback port."""
    with running("serve", "--port", 0, *arguments, **options) as process:
        yield address_of(process)


def address_of(server):
    line = server.stdout.readline()
    assert line.startswith("listening on "), line
    return line.split()[-1]


def eventually(happened, seconds=30):
    give_up = time.monotonic() + seconds
    while not (result := happened()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.02)
    return result
