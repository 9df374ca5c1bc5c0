"""How fast `fusewire play` starts and plays, and what its replays cost. It runs the real command."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FUSEWIRE = [sys.executable, "-P", "-m", "fusewire.cli"]
SEEDS = (101, 102, 103)
TICK_RATE = 64


def timed(*arguments):
    began = time.monotonic()
    output = subprocess.run([*FUSEWIRE, *map(str, arguments)], stdout=subprocess.PIPE, check=True).stdout
    return output, time.monotonic() - began


def play(label, *arguments):
    """Returns the seconds spent outside the match."""
    output, seconds = timed("play", "--json", *arguments)
    result = json.loads(output)
    game_time, outside = result["ticks"] / TICK_RATE, seconds - result["seconds"]
    print(
        f"{label:<24} {game_time / result['seconds']:5.1f}x real time, {game_time / seconds:5.1f}x with "
        f"{outside:.2f} s of starting and stopping; {len(result['rounds'])} rounds",
        flush=True,
    )
    return outside


if __name__ == "__main__":
    timed("play", "idle", "idle", "--rounds", 1, "--step", 16)  # compiles, if need be
    print("Targets: a whole 5v5 at 30x real time, about 2 s to start, and a replay of 15 MB or less.")
    outside = [play(f"5v5, seed {seed}", "--seed", seed) for seed in SEEDS]
    print(f"Starting and stopping, median: {statistics.median(outside):.2f} s")
    for seats in (2, 16):
        play(f"{seats // 2}v{seats // 2}", "--seed", SEEDS[0], "--seats", seats, "--rounds", 6)
    play("5v5, no floor plan", "--seed", SEEDS[0], "--no-layout", "--rounds", 6)
    with tempfile.TemporaryDirectory() as folder:
        replay = Path(folder, "match.fwr")
        play("5v5, recorded", "--seed", SEEDS[0], "--record", replay)
        print(f"Replay: {replay.stat().st_size / 1e6:.1f} MB, verified in {timed('replay', 'verify', replay)[1]:.1f} s")
        for name in ("seat.jsonl", "seat.npz"):
            seconds = timed("replay", "export", replay, "--seat", 0, "--out", Path(folder, name))[1]
            print(f"Export to {name}: {seconds:.1f} s")
