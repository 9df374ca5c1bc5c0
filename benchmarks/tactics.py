"""This prints the table that shows whether tactics beat twitching. Name the rows to run, or none for all.

Each row plays whole matches, taking the maps and the teams in turn, and has the interval of `fusewire compare`. They
run inside this process, which gives the matches that `compare` would in less time, and lets it count headshots.
"""

import argparse
import gc
import re
import secrets
import tempfile
from collections import Counter
from itertools import count, cycle
from pathlib import Path
from typing import NamedTuple

import rivals
from typer.testing import CliRunner

from fusewire.agent_api import Bot
from fusewire.cli import app
from fusewire.matches.compare.statistics import share_of
from fusewire.matches.loading import load_bot
from fusewire.matches.local import LocalMatch
from fusewire.matches.skills import with_skill
from fusewire.protocol.defusal import Event, EventKind, Snapshot
from fusewire.reference_bot import ReferenceBot

TUTORIAL = Path(__file__).parent.parent / "docs/tutorial.md"
COMPETITIVE = ("kiln", "quarry", "abbey")
CHEAP = (
    "Brawler",
    "Headhunter",
    "Weaver",
    "SlowDancer",
    "Sprinter",
    "Jumper",
    "Prefirer",
    "Camper",
    "Percher",
    "Smoker",
)


class Row(NamedTuple):
    """A row measures the share of rounds that one bot takes from another. With no other, it is the attackers' share."""

    bot: str
    other: str | None
    target: str
    maps: tuple[str, ...] = COMPETITIVE


ROWS = {
    "dancer": Row("Dancer", "expert", "30% or less"),
    "dancer-generated": Row("Dancer", "expert", "30% or less", ("generated",)),
    "dodging": Row("Dodger", "Brawler", "60% or less"),
    "ducking": Row("Ducker", "Brawler", "55% or less"),
    "head-aim": Row("Headhunter", "Brawler", "65% or less"),
    "teamwork": Row("expert", "Loner", "70% or more"),
    "grenades": Row("expert", "NoGrenades", "58% or more"),
    "expert-rush": Row("expert", "rush", "no style over 60% against both"),
    "expert-hold": Row("expert", "hold", "no style over 60% against both"),
    "rush-hold": Row("rush", "hold", "no style over 60% against both"),
    "tutorial-easy": Row("tutorial", "easy", "over 50%"),
    "tutorial-hard": Row("tutorial", "hard", "under 50%"),
    **{name: Row("expert", None, "45 to 55%, with 25 to 55% headshots", (name,)) for name in COMPETITIVE},
    **{name.lower(): Row(name, "expert", "40% or less") for name in CHEAP},
}


def tutorial_bot() -> type[Bot]:
    """Return the bot that the tutorial ends with, made as its reader would make it."""
    with tempfile.TemporaryDirectory() as folder:
        scout = Path(folder, "scout")
        CliRunner().invoke(app, ["new", str(scout)], catch_exceptions=False)
        (scout / "bot.py").rename(scout / "first.py")
        (scout / "bot.py").write_text(re.findall(r"```python\n(.*?)```", TUTORIAL.read_text(), re.DOTALL)[-1])
        return load_bot(scout / "bot.py")


def find_bot(name: str) -> type[Bot]:
    if name == "tutorial":
        return tutorial_bot()
    return load_bot(name) if name.endswith(".py") else getattr(rivals, name, None) or with_skill(ReferenceBot, name)


def counting(bot: type[Bot], kills: Counter[bool]) -> type[Bot]:
    """Return a subclass that counts its kills, by whether they were to the head."""

    class Counting(bot):
        def on_event(self, seen: Snapshot, event: Event) -> None:
            if event.kind == EventKind.KILL and event.actor == seen.seat:
                kills[event.headshot] += 1
            super().on_event(seen, event)

    return Counting


def play(bots: list[type[Bot]], map_name: str, seed: int) -> list[dict]:
    match = LocalMatch(bots, seed=seed, map=f"generated:{seed}" if map_name == "generated" else map_name)
    gc.collect()
    gc.freeze()  # or every collection would walk Numba's objects
    rounds = match.run().details["rounds"]
    gc.unfreeze()
    return rounds


def measure(name: str, row: Row, first_seed: int, least_rounds: int) -> None:
    kills, samples = Counter[bool](), []
    bot, other = counting(find_bot(row.bot), kills), row.other and find_bot(row.other)
    for seed, map_name in zip(count(first_seed), cycle(row.maps)):
        team = seed % 2
        rounds = play([other or bot, bot] if team else [bot, other or bot], map_name, seed)
        wins = [each["winner"] == (team if other else each["attackers"]) for each in rounds]
        samples.append((sum(wins), len(wins)))
        if map_name == row.maps[-1] and sum(played for _, played in samples) >= least_rounds:
            break
    found = share_of(samples)
    interval = " ({:.0%} to {:.0%})".format(*found.interval) if found.interval else ""
    sides = f"{row.bot} v {row.other}" if other else "attackers"
    figure = f"{found.won}/{found.rounds} = {found.share:.0%}{interval}"
    headshots = f"headshots {kills[True]}/{kills.total()}"
    print(f"{name:<18}{sides:<24}{figure:<30}{headshots:<22}target: {row.target}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)}, or a bot's .py file to try")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="the first; a fresh one by default")
    parser.add_argument("--rounds", type=int, default=400, help="the least in each row, which plays every map alike")
    parser.add_argument("--map", action="append", help="in place of each row's own; `generated` is new for each seed")
    options = parser.parse_args()
    if unknown := [name for name in options.rows if name not in ROWS and not name.endswith(".py")]:
        parser.error(f"no row is called {unknown[0]}: choose from {', '.join(ROWS)}")
    print(f"seeds from {options.seed}", flush=True)
    for name in options.rows or ROWS:
        row = ROWS.get(name) or Row(name, "expert", "40% or less")
        measure(name, row._replace(maps=tuple(options.map or row.maps)), options.seed, options.rounds)


if __name__ == "__main__":
    main()
