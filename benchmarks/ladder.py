"""Rebuilding a ladder of 100,000 facts, beside a baseline that only loads them with the standard json module.

    python benchmarks/ladder.py [FACTS] [BOTS]

Half of the facts are duels and half are four-way. Each figure is the median of five, with a warm disk cache.
"""

import json
import os
import random
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from fusewire.ladder.jobs.results import RESULTS_A_COMMIT
from fusewire.ladder.repository import Ladder, create
from fusewire.ladder.storage import transaction
from fusewire.ladder.storage.documents import CatalogEntry
from fusewire.ladder.storage.records import Fact, sha256

REPEATS = 5
FACTS, BOTS = (int(given) for given in [*sys.argv[1:], *["100000", "20"][len(sys.argv) - 1 :]])
PEAK = (
    "import resource as r, subprocess as s, sys; s.run(sys.argv[1:]); print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
)
rng, pair_numbers = random.Random(1), iter(range(1, 10**9))


def enter_bots(state):
    entries = [
        CatalogEntry(game_type=name, name=f"bot{n}", version="1.0")
        for name in state.settings.games
        for n in range(BOTS)
    ]
    state.put(state.catalog.changed(bots=entries))


def add_facts(state, count):
    types, made = [(name, game, state.eligible(name)) for name, game in state.settings.games.items()], []
    for _ in range(count // 2):
        pair = next(pair_numbers)
        name, game, eligible = types[pair % len(types)]
        bots, seed = rng.sample(eligible, game.bots_a_battle), str(rng.getrandbits(128))
        for leg, teams in zip("ab", (bots, bots[::-1]), strict=True):
            fact = Fact(
                job=f"{pair}{leg}",
                client="operator",
                game_type=name,
                rules=game.rules,
                map=sha256(name),
                seed=seed,
                bots=teams,
                scores=[rng.randrange(14) for _ in teams],
                forfeited=[False] * len(teams),
                replay=sha256(seed + leg),
                accepted=state.time,
            )
            made.append((state.put_fact(fact), fact))
    return made


def baseline(root):
    facts = []
    for folder in os.scandir(root / "facts"):
        for entry in os.scandir(folder):
            with open(entry.path, "rb") as file:  # noqa: PTH123, since a Path would slow the baseline
                facts.append(json.loads(file.read()))
    return facts


def arrive(ladder, count):
    """Facts that are committed and not yet ranked."""
    state = ladder.state()
    add_facts(state, count)
    with transaction.begin(ladder.root) as opened:
        opened.commit(state.files, "Accept", state.now)


def timed(action, before=lambda: None):
    def cpu():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    times = []
    for _ in range(REPEATS):
        before()
        began = time.perf_counter(), cpu()
        action()
        times.append((time.perf_counter() - began[0], cpu() - began[1]))
    return [statistics.median(each) for each in zip(*times, strict=True)]


def main(ladder):
    create(ladder, "Benchmark")
    ladder.write(enter_bots)
    arrive(ladder, FACTS)
    ladder.rebuild()
    os.sync()
    command = [sys.executable, "-P", "-m", "fusewire.cli", "ladder", "rebuild", "--root", ladder.root]
    figures = {
        "baseline: json.loads of every fact": timed(lambda: baseline(ladder.root)),
        "rebuild and commit after a batch": timed(ladder.rebuild, lambda: arrive(ladder, RESULTS_A_COMMIT)),
        "  storing the batch too, as ingest does": timed(
            lambda: ladder.write(lambda state: state.table.add(add_facts(state, RESULTS_A_COMMIT)))
        ),
        "  as a command, with Python's start": timed(
            lambda: subprocess.run(command, check=True, capture_output=True), lambda: arrive(ladder, RESULTS_A_COMMIT)
        ),
        "cold rebuild": timed(lambda: ladder.rebuild(cached=False)),
    }
    print(f"{FACTS:,} facts, {BOTS} bots in each game type, batches of {RESULTS_A_COMMIT}")
    base = next(iter(figures.values()))
    for name, (wall, cpu) in figures.items():
        print(f"{name:42} {wall:6.3f} s, {base[0] / wall:4.1f}x    CPU {cpu:6.3f} s, {base[1] / cpu:4.1f}x")
    peak = subprocess.check_output([sys.executable, "-c", PEAK, *command, "--cold"]).split()[-1]
    print(f"peak memory of `fusewire ladder rebuild --cold`: {int(peak) / 1024:.0f} MB")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Ladder(Path(scratch)))
