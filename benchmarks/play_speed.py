"""How fast `fusewire play` starts and plays, and what its replays and `map check` cost. It runs the real commands.

Without --scale, it sets the processor time of `compare` beside that of the same matches in one process.

python benchmarks/play_speed.py [--scale] [--json]
"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from large_map import large_map
from table import case, race, report

from fusewire.protocol.game import find_game

FUSEWIRE = [sys.executable, "-P", "-m", "fusewire.cli"]
PAIRS, SEED = 5, 101
IN_ONE_PROCESS = f"""
from fusewire.matches.local import LocalMatch
from fusewire.reference_bot import ReferenceBot
for number in range({2 * PAIRS}):
    match = LocalMatch([ReferenceBot] * 2, seed={SEED} + number // 2)
    match.run()
    print(match.match.state_hash())
"""


def processor_time(*command):
    """A command's output, and the processor seconds that it and all its children used."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    output = subprocess.check_output([*map(str, command)], text=True)
    return output, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def races():
    play("--rounds", 1, "--step", 16)  # compiles, if need be
    output, ours = processor_time(*FUSEWIRE, "compare", "reference", "--pairs", PAIRS, "--seed", SEED, "--json")
    hashes, alone = processor_time(sys.executable, "-P", "-c", IN_ONE_PROCESS)
    assert [match["state_hash"] for match in json.loads(output)["matches"]] == hashes.split()
    path, matches = "`compare` of reference bots, on inherited sockets", 2 * PAIRS
    yield race(path, ours / matches, "one process", alone / matches, "processor-s a match", lower_wins=True)


def timed(*arguments):
    began = time.monotonic()
    output = subprocess.run([*FUSEWIRE, *map(str, arguments)], stdout=subprocess.PIPE, check=True).stdout
    return output, time.monotonic() - began


def play(*arguments, game="defusal"):
    """Game time over wall time, and the seconds spent outside the match."""
    output, seconds = timed("play", "--json", "--game", game, "--seed", SEED, *arguments)
    result = json.loads(output)
    return result["ticks"] / find_game(game).tick_rate / result["seconds"], seconds - result["seconds"]


def cases(folder):
    replay, large = folder / "match.fwr", folder / "large.toml"
    large.write_text(large_map())
    play("idle", "idle", "--rounds", 1, "--step", 16)  # compiles, if need be
    matches = {
        "a whole 5v5, recorded": play("--record", replay),
        "5v5": play("--rounds", 6),
        "5v5, no floor plan": play("--no-layout", "--rounds", 3),
        "1v1": play("--seats", 2, "--rounds", 6),
        "8v8": play("--seats", 16, "--rounds", 3),
        "Bumper": play(game="bumper"),
    }
    on_large = play("--map", large, "--rounds", 1)
    for name, (speed, _) in (matches | {"5v5 on 512 by 512 cells": on_large}).items():
        yield case(f"`play`, {name}", speed, "times real time")
    yield case("`play`, starting and stopping", statistics.median(each[1] for each in matches.values()), "s")
    yield case("The same, on 512 by 512 cells", on_large[1], "s")
    timed("map", "check", "paddock")  # compiles, if need be
    yield case("`map check`, on 512 by 512 cells", timed("map", "check", large)[1], "s")
    yield case("`fusewire --help`", timed("--help")[1], "s")
    yield case("That whole match's replay", replay.stat().st_size / 1e6, "MB")
    yield case("`replay verify`", timed("replay", "verify", replay)[1], "s")
    for name in ("seat.jsonl", "seat.npz"):
        seconds = timed("replay", "export", replay, "--seat", 0, "--out", folder / name)[1]
        yield case(f"`replay export` to `{name}`", seconds, "s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        report(cases(Path(scratch)) if "--scale" in sys.argv else races())
