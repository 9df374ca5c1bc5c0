"""docs/games.md quotes Bumper as it is, and its bot plays."""

import re

from fusewire.agent_api import Idle
from fusewire.conformance.game.checks import CHECKS
from fusewire.matches.local import LocalMatch
from support import ROOT

PAGE = (ROOT / "docs/games.md").read_text()
*EXCERPTS, BOT = re.findall(r"```(?:python|toml)\n(.*?)```", PAGE, re.DOTALL)


def test_each_excerpt_is_lines_of_the_source_in_order():
    names = ("games/bumper/blocks.py", "games/bumper/simulation.py", "games/bumper/__init__.py", "pyproject.toml")
    for excerpt, name in zip(EXCERPTS, names, strict=True):
        source = iter((ROOT / name).read_text().splitlines())
        assert [line for line in excerpt.splitlines() if line.strip(" .") and line not in source] == []


def test_every_check_is_described():
    assert [check.name for check in CHECKS if f"`{check.name}`" not in PAGE] == []


def test_the_bot_rolls_to_the_centre():
    exec(BOT, names := {})
    match = LocalMatch([names["Homing"], Idle], game="bumper", seats=2)
    match.run()
    home = match.game.simulation.bodies[0]
    assert abs(home.x) + abs(home.y) < 0.1
