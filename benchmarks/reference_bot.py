"""Measures the reference bot against its targets: python benchmarks/reference_bot.py [PART ...] [--seed N]"""

import argparse
import runpy
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from fusewire.agent_api import Bot, Idle
from fusewire.games.defusal.maps import read_map
from fusewire.matches.local import LocalMatch
from fusewire.protocol.defusal import Command, Phase, Reason, Snapshot
from fusewire.reference_bot import ReferenceBot

ROOT = Path(__file__).parent.parent
NASTY = runpy.run_path(str(ROOT / "tests/reference_bot/nasty_maps.py"))
FIRST_BOT: type[Bot] = runpy.run_path(str(ROOT / "examples/first_bot.py"))["FirstBot"]
GENERATED_MAPS = 70  # ten of each style
SELF_PLAY_MATCHES = 20
TIMED_ROUNDS = 8
IMPORT_PROBE = """
import time, fusewire.agent_api
start = time.process_time()
import fusewire.reference_bot
print(time.process_time() - start)
"""


def report(name: str, figure: str, target: str = "") -> None:
    print(f"{name:<58}{figure:>22}   {target and f'target: {target}'}".rstrip(), flush=True)


def share(flags: Iterable[bool]) -> str:
    counted = list(flags)
    return f"{sum(counted)}/{len(counted)} = {statistics.mean(counted):.1%}"


def against_idle(name: str, bot: type[Bot], maps: list[str], seed: int) -> None:
    """Only the first round on each map: without a floor plan it is the hardest, since nothing has been learnt."""
    for layout in (True, False):
        rounds = [
            LocalMatch([bot, Idle], seed=seed + n, map_text=text, rounds=1, layout=layout).run().details["rounds"][0]
            for n, text in enumerate(maps)
        ]
        label, judged = f"{name}, {'with' if layout else 'no'} floor plan", bot is ReferenceBot
        report(f"{label}: won", share(each["winner"] == 0 for each in rounds), "95%" * judged)
        report(f"{label}: planted", share(each["planted"] for each in rounds), "85%" * judged)


def generated(seed: int) -> None:
    against_idle(
        "generated maps", ReferenceBot, [read_map(f"generated:{seed + n}") for n in range(GENERATED_MAPS)], seed
    )


def nasty(seed: int, name: str = "nasty maps", bot: type[Bot] = ReferenceBot) -> None:
    against_idle(name, bot, list(NASTY["nasty_maps"](seed).values()), seed)


def first_bot(seed: int) -> None:
    against_idle("first bot, generated maps", FIRST_BOT, [read_map(f"generated:{seed + n}") for n in range(21)], seed)
    nasty(seed, "first bot, nasty maps", FIRST_BOT)


def self_play(seed: int) -> None:
    matches: list[list[dict[str, Any]]] = [
        LocalMatch([ReferenceBot] * 2, seed=seed + n).run().details["rounds"] for n in range(SELF_PLAY_MATCHES)
    ]
    rounds = [each for match in matches for each in match]
    endings = Counter(each["reason"] for each in rounds)
    for reason in Reason:
        report(f"self-play: {reason}", f"{endings[reason]} = {endings[reason] / len(rounds):.1%}", "occurs")
    report("self-play: attackers won", share(each["winner"] == each["attackers"] for each in rounds), "35 to 65%")
    # Money ties a match's rounds together, so the interval is taken over matches.
    shares = [statistics.mean(each["winner"] == 0 for each in match) for match in matches]
    margin = 2.09 * statistics.stdev(shares) / len(shares) ** 0.5  # Student's t, 95%, 19 degrees of freedom
    report("self-play: team 0's share", f"{statistics.mean(shares):.1%} ± {margin:.1%}", "holds 50%")


def time_decisions(name: str, mean_target: str, worst_target: str, **settings: Any) -> None:
    spent: list[float] = []
    alive: list[float] = []

    class Timed(ReferenceBot):
        def act(self, seen: Snapshot) -> Command:
            start = time.process_time()
            command = super().act(seen)
            spent.append(time.process_time() - start)
            if seen.me.alive and seen.match.phase == Phase.LIVE:
                alive.append(spent[-1])
            return command

    LocalMatch([Timed] * 2, **settings).run()
    report(f"{name}: mean act", f"{statistics.mean(spent) * 1e6:.0f} µs", mean_target)
    report(f"{name}: mean act of a living seat in play", f"{statistics.mean(alive) * 1e6:.0f} µs")
    report(f"{name}: slowest act", f"{max(spent) * 1e3:.1f} ms", worst_target)


def speed(seed: int) -> None:
    time_decisions("kiln", "50 µs", "5 ms", seed=seed, rounds=TIMED_ROUNDS)
    time_decisions("kiln, no floor plan", "", "5 ms", seed=seed, rounds=TIMED_ROUNDS, layout=False)
    largest = NASTY["toml"](NASTY["traps"](512), 0.5)
    for name, layout in (("512x512", True), ("512x512, no floor plan", False)):
        time_decisions(name, "", "bounded", seed=seed, rounds=1, map_text=largest, layout=layout)
    seconds = subprocess.run([sys.executable, "-c", IMPORT_PROBE], capture_output=True, check=True, text=True).stdout
    report("importing the bot, after the SDK", f"{float(seconds) * 1e3:.0f} ms")


def main() -> None:
    parts: dict[str, Callable[[int], None]] = {
        part.__name__: part for part in (generated, nasty, first_bot, self_play, speed)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--seed", type=int, default=30_000, help="the first seed of matches and maps")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.parts if name not in parts]:
        parser.error(f"no part is called {unknown[0]}: choose from {', '.join(parts)}")
    for name in arguments.parts or parts:
        parts[name](arguments.seed)


if __name__ == "__main__":
    main()
