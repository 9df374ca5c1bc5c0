"""This measures the reference bot's skills, reliability and speed. Name the parts to run, or none for all."""

import argparse
import gc
import json
import math
import runpy
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import Any, Self

from fusewire.agent_api import Briefing, Idle
from fusewire.games.defusal.maps import read_map
from fusewire.matches.compare.statistics import share_of
from fusewire.matches.local import LocalMatch
from fusewire.matches.skills import PRESETS
from fusewire.protocol.defusal import Command, Phase, Reason, Snapshot
from fusewire.protocol.defusal.tuning import TICK_RATE
from fusewire.reference_bot import ReferenceBot

ROOT = Path(__file__).parent.parent
NASTY = runpy.run_path(str(ROOT / "tests/reference_bot/nasty_maps.py"))
COMPETITIVE = ["kiln", "quarry", "abbey"]
STYLES = 7  # of generated map
LEAST_PAIRS = 6  # for an interval
SELF_PLAY_MATCHES = 21
STUCK_TICKS, STUCK_METRES = 3 * TICK_RATE, 1.0
Options = argparse.Namespace


def report(name: str, figure: str, target: str = "") -> None:
    print(f"{name:<52}{figure:>34}   {target and f'target: {target}'}".rstrip(), flush=True)


def share(won: int, rounds: int, interval: Iterable[float] | None = None) -> str:
    bounds = " ({:.1%} to {:.1%})".format(*interval) if interval else ""
    return f"{won}/{rounds} = {won / rounds:.1%}{bounds}"


def generated_maps(options: Options, count: int) -> list[str]:
    return [f"generated:{options.seed + n}" for n in range(count)]


def compare(options: Options, one: str, other: str, target: str) -> None:
    """The real command, on the competitive maps and then on one generated map of each style."""
    groups = {"shipped": COMPETITIVE, "generated": generated_maps(options, STYLES)}
    for group, maps in ({"your": options.map} if options.map else groups).items():
        pairs = options.count or math.ceil(LEAST_PAIRS / len(maps))
        settings = {"seed": options.seed, "pairs": pairs, "rounds": options.rounds}
        command = [sys.executable, "-P", "-m", "fusewire.cli", "compare", one, other, "--json"]
        command += [f"--{name}={value}" for name, value in settings.items() if value is not None]
        command += [f"--map={name}" for name in maps] + ["--no-layout"] * options.no_layout
        overall = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, cwd=ROOT).stdout)["overall"]
        report(f"{one} v {other}, {group} maps", share(overall["won"], overall["rounds"], overall["interval"]), target)


def first_bot(options: Options) -> None:
    compare(options, "reference", "examples/first_bot.py", "85%")


def lowest(options: Options) -> None:
    compare(options, "reference", "reference:0", "75%")


def presets(options: Options) -> None:
    for weaker, stronger in pairwise(PRESETS):
        compare(options, f"reference:{stronger}", f"reference:{weaker}", "all above 50%")


def idle(options: Options) -> None:
    """Only the first round on each map: without a floor plan it is the hardest, since nothing has been learnt."""
    generated = [read_map(name) for name in options.map or generated_maps(options, options.count or 10 * STYLES)]
    for name, maps in (("generated", generated), ("trap", list(NASTY["nasty_maps"](options.seed).values()))):
        for layout in (True, False):
            matches = (
                LocalMatch([ReferenceBot, Idle], seed=options.seed + n, map_text=text, rounds=1, layout=layout)
                for n, text in enumerate(maps)
            )
            rounds = [match.run().details["rounds"][0] for match in matches]
            label, judged = f"v idle, {name} maps, {'with' if layout else 'no'} floor plan", name == "generated"
            report(f"{label}: won", share(sum(each["winner"] == 0 for each in rounds), len(maps)), "95%" * judged)
            report(f"{label}: planted", share(sum(each["planted"] for each in rounds), len(maps)), "85%" * judged)


class Watched(ReferenceBot):
    """Times each decision with the helpers' part of it, and notes the rounds in which it was stuck."""

    @classmethod
    def seated(cls, briefing: Briefing) -> Self:
        bot = super().seated(briefing)
        decide, bot.spent, bot.spent_in_play, bot.stuck_in = bot.act, [], [], set()
        anchor, since = (0.0, 0.0), 0

        def act(seen: Snapshot) -> Command:
            nonlocal anchor, since
            start = time.thread_time()
            command = decide(seen)
            bot.spent.append(time.thread_time() - start)
            if playing := seen.me.alive and seen.match.phase == Phase.LIVE:
                bot.spent_in_play.append(bot.spent[-1])
            # Waiting for a search or for a teammate to pass counts as wanting to move.
            wants_to_move = playing and bot.purpose != "fight" and not (command.use or bot.navigator.arrived)
            if not wants_to_move or math.dist(anchor, (seen.me.x, seen.me.y)) > STUCK_METRES:
                anchor, since = (seen.me.x, seen.me.y), seen.tick
            elif seen.tick - since >= STUCK_TICKS:
                bot.stuck_in.add(seen.match.round)
            return command

        bot.act = act
        return bot


def watch(name: str, games: list[dict[str, Any]]) -> list[list[dict[str, Any]]]:
    """Self-play inside this process, which gives the matches that `compare` would. Returns each one's rounds."""
    matches, stuck, slowest, seconds, decisions = [], 0, 0.0, Counter[str](), Counter[str]()
    for settings in games:
        match = LocalMatch([Watched] * 2, **settings)
        gc.collect()
        gc.freeze()  # or the bot would be charged for collections of Numba's objects, which its own process lacks
        matches.append(match.run().details["rounds"])
        gc.unfreeze()
        stuck += len(set().union(*(bot.stuck_in for bot in match.bots)))
        for team in (match.bots[:5], match.bots[5:]):
            slowest = max(slowest, *map(sum, zip(*(bot.spent for bot in team), strict=True)))
        for bot in match.bots:
            seconds.update(all=sum(bot.spent), playing=sum(bot.spent_in_play))
            decisions.update(all=len(bot.spent), playing=len(bot.spent_in_play))
    means = [f"{seconds[kind] / decisions[kind] * 1e6:.0f}" for kind in ("all", "playing")]
    report(f"{name}: rounds with a bot stuck", share(stuck, sum(map(len, matches))), "1%")
    report(f"{name}: mean decision, and while playing", "{} µs, {} µs".format(*means), "150 µs")
    report(f"{name}: slowest decision of five seats", f"{slowest * 1e3:.1f} ms", "15.6 ms")
    return matches


def report_rounds(name: str, matches: list[list[bool]], target: str) -> None:
    """Money ties a match's rounds together, so the interval is taken over matches."""
    found = share_of([(sum(flags), len(flags)) for flags in matches])
    report(name, share(found.won, found.rounds, found.interval), target)


def self_play(options: Options) -> None:
    seeds, every = range(options.seed, options.seed + (options.count or SELF_PLAY_MATCHES)), []
    common = {"rounds": options.rounds, "layout": not options.no_layout}
    for name in options.map or [*COMPETITIVE, "generated"]:
        maps = generated_maps(options, len(seeds)) if name == "generated" else [name] * len(seeds)
        matches = watch(name, [{"seed": seed, "map": each, **common} for seed, each in zip(seeds, maps, strict=True)])
        every += matches
    report_rounds("team 0 won", [[each["winner"] == 0 for each in match] for match in every], "holds 50%")
    endings = Counter(each["reason"] for match in every for each in match)
    for reason in Reason:
        report(f"ended: {reason}", share(endings[reason], endings.total()), "occurs")


def largest(options: Options) -> None:
    """The slowest decisions, on maps of 512 by 512 cells."""
    head, grid, legend = read_map("kiln").replace("cell = 1.0", "cell = 0.5").split('"""')
    enlarged = "\n".join("".join(mark * 6 for mark in row) for row in grid.split() for _ in range(6))
    shapes = {"yard": NASTY["yard"](512), "traps": NASTY["traps"](512), "maze": NASTY["maze"](255, Random(1))}
    maps = {name: NASTY["toml"](rows, 0.5) for name, rows in shapes.items()}
    for name, text in {"kiln enlarged": f'{head}"""\n{enlarged}\n"""{legend}', **maps}.items():
        for layout in (True, False):
            game = {"seed": options.seed, "rounds": options.rounds or 1, "map_text": text}
            watch(f"{name}, {'with' if layout else 'no'} plan", [{**game, "layout": layout}])


def main() -> None:
    parts = {part.__name__: part for part in (first_bot, lowest, presets, idle, self_play, largest)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--seed", type=int, default=50_000, help="the first seed of matches and generated maps")
    parser.add_argument("--map", action="append", help="in place of the usual ones; repeat it for more")
    parser.add_argument("--count", type=int, help="on each map, pairs or self-play matches; for idle, maps")
    parser.add_argument("--rounds", type=int, help="stop each match early")
    parser.add_argument("--no-layout", action="store_true", help="withhold the floor plan")
    options = parser.parse_args()
    if unknown := [name for name in options.parts if name not in parts]:
        parser.error(f"no part is called {unknown[0]}: choose from {', '.join(parts)}")
    for name in options.parts or parts:
        parts[name](options)


if __name__ == "__main__":
    main()
