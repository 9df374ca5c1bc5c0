"""What the JavaScript repeats or promises, checked against its source."""

import ast
import re

import numpy as np
import pytest

from fusewire.protocol import WALL
from fusewire.protocol.game import installed_games
from fusewire.viewer import bridge, replay
from support import ROOT

RENDERER = ROOT / "games/defusal/renderer"
# Linear RGB as each kind of eye sees it: Machado, Oliveira and Fernandes (2009), at full severity.
EYES = {
    "typical": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


def constant(path, name):
    return re.search(rf"const {name} = (.*?);", path.read_text())[1]


def test_the_renderer_knows_a_wall():
    assert constant(RENDERER / "ground.js", "WALL") == str(WALL)


def test_the_page_keeps_within_the_bridges_limits():
    assert int(constant(ROOT / "viewer/page/clocks.js", "MAX_RANGE_TICKS")) == replay.MAX_RANGE_TICKS
    assert 1000 / int(constant(ROOT / "viewer/page/main.js", "COMMAND_MS")) < 0.6 * bridge.MAX_MESSAGES_A_SECOND


def test_the_viewer_names_no_game_and_writes_no_markup():
    sources = [path for path in (ROOT / "viewer").rglob("*") if path.suffix in (".py", ".js", ".css", ".html")]
    forbidden = "|".join([*installed_games(), "innerHTML", "outerHTML", "insertAdjacentHTML", r"document\.write"])
    assert len(sources) > 20
    assert [path.name for path in sources if re.search(forbidden, path.read_text(), re.IGNORECASE)] == []


@pytest.mark.parametrize("eyes", EYES)
def test_the_two_teams_stand_out_alike_and_differ_for_every_kind_of_eye(eyes):
    def seen(colour):
        linear = [((channel / 255 + 0.055) / 1.055) ** 2.4 for channel in colour]
        return np.clip(np.dot(EYES[eyes], linear), 0, 1)

    def brightness(colour):
        return seen(colour) @ [0.2126, 0.7152, 0.0722] + 0.05

    teams = [bytes.fromhex(text[1:]) for text in ast.literal_eval(constant(ROOT / "viewer/page/kit.js", "COLOURS"))[:2]]
    floor = ast.literal_eval(re.search(r"low: (\[.*?\])", constant(RENDERER / "ground.js", "SHADES"))[1])
    contrasts = [brightness(team) / brightness(floor) for team in teams]
    assert min(contrasts) > 4.5
    assert max(contrasts) / min(contrasts) < 1.3
    assert np.linalg.norm(seen(teams[0]) - seen(teams[1])) > 0.8
