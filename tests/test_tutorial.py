"""The tutorial, followed from top to bottom in an empty folder."""

import re
import shlex
import shutil
from functools import partial

from typer.testing import CliRunner

from fusewire.cli import app
from fusewire.matches.loading import load_bot
from fusewire.matches.local import LocalMatch
from fusewire.matches.scenarios import DRILLS
from support import ROOT

MAP = str(ROOT / "matches/drills/maps/range.toml")  # which no release changes
SHORT = ("--seats", 2, "--rounds", 1, "--step", 16, "--map", MAP, "--seed", 1, "--pairs", 1, "--workers", 1)


def failures(test_file):
    """The names of the tests in a file that fail, without the cost of starting pytest."""
    exec(test_file.read_text(), names := {"__file__": str(test_file)})
    tests = {drill: partial(names["test_drill"], drill) for drill in DRILLS}
    tests |= {name: test for name, test in names.items() if name.startswith("test_it_")}
    failed = []
    for name, test in tests.items():
        try:
            test()
        except AssertionError:
            failed.append(name)
    return failed


def follow(block):
    """Each process costs seconds. `failures` stands in for pytest, and `compare` runs the matches that `play` would."""
    for program, *arguments in map(shlex.split, block.splitlines()):
        if program == "cp":
            shutil.copy(*arguments)
        elif program == "fusewire" and arguments[0] != "play":
            done = CliRunner().invoke(app, [*arguments, *map(str, SHORT if arguments[0] == "compare" else ())])
            assert done.exit_code == 0, done


def test_the_tutorial_leads_to_a_better_bot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/tutorial.md").read_text()
    make, tests, keep, bot, measure = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)
    follow(make)
    test_file = tmp_path / "scout/test_scout.py"
    test_file.write_text(f"{test_file.read_text()}\n\n{tests}")
    assert failures(test_file) == ["test_it_turns_on_an_enemy_behind_it", "test_it_buys_a_rifle"]
    follow(keep)
    (tmp_path / "scout/bot.py").write_text(bot)
    assert failures(test_file) == []
    # Launched by its bot.toml or as a file, a bot gets its own neighbours, and the SDK gets the libraries.
    for name in ("json", "fusewire", "grpc"):
        (tmp_path / f"scout/{name}.py").write_text("MINE = True")
        with (tmp_path / "scout/first.py").open("a") as first:
            first.write(f"from {name} import MINE\n")
    follow(measure)

    new, old = load_bot("scout/bot.py"), load_bot("scout/first.py")
    lineups = [[new, old], [old, new]]
    won = [
        LocalMatch(bots, seed=seed, seats=4, rounds=2, map=MAP).run().score[bots.index(new)]
        for seed in range(5)
        for bots in lineups
    ]
    assert sum(won) >= 15  # of 20, which an equal bot would reach 2% of the time
