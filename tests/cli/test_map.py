import json

import pytest
from PIL import Image
from typer.testing import CliRunner

from fusewire.cli import app
from fusewire.games.defusal.maps import picture, read_map
from fusewire.protocol import FusewireError

LANE = '''name = "[red]lane"
cell = 1.0
grid = """
#############
#T.........A#
#c###########
#.1222222B2D#
#############
"""
[legend]
"." = { height = 0.0 }
"c" = { height = 1.0 }
"1" = { height = 0.4 }
"2" = { height = 0.8 }
"T" = { height = 0.0, zone = "attack_spawn" }
"D" = { height = 0.8, zone = "defend_spawn" }
"A" = { height = 0.0, zone = "site_a" }
"B" = { height = 0.8, zone = "site_b" }
'''


def invoke(*arguments):
    return CliRunner().invoke(app, ["map", *arguments], catch_exceptions=False).stdout


@pytest.fixture(autouse=True)
def beside_a_map(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lane.toml").write_text(LANE)


def test_it_reports_runs_sight_and_reach():
    lines = [" ".join(line.split()) for line in invoke("check", "lane.toml").splitlines()]
    assert lines[0] == "[red]lane: 13 by 5 m. Both sides can reach both sites."
    assert {
        "attackers' run 1.8 s needs a jump",
        "defenders' run needs a jump 0.4 s",
        "Walkable cells 22 of the 23 that are not wall",
        "Longest sight line 10.0 m, from (1.5, 1.5) to (11.5, 1.5)",
    } <= set(lines)


def test_json_is_in_metres_and_seconds():
    found = json.loads(invoke("check", "lane.toml", "--json"))
    assert (found["name"], found["size"], found["cover_heights"]) == ("[red]lane", [13, 5], [1])
    assert sorted(found["longest_sight"]["ends"]) == [[1.5, 1.5], [11.5, 1.5]]
    assert found["sites"]["A"]["attack_seconds"] == pytest.approx(10 / 5.5)
    assert found["sites"]["B"]["attack_seconds"] is None


def test_the_image_has_north_up_and_replaces_no_file_unasked(tmp_path):
    (tmp_path / "lane.png").write_text("mine")
    with pytest.raises(FusewireError, match="exists"):
        invoke("check", "lane.toml", "--image", "lane.png")
    assert (tmp_path / "lane.png").read_text() == "mine"
    invoke("check", "lane.toml", "--image", "lane.png", "--overwrite")
    scale = 1024 // 13
    with Image.open("lane.png") as image:
        for column, row, colour in [
            (0.5, 0.5, picture.WALLS),
            (1.5, 1.5, picture.ATTACK),
            (11.5, 3.5, picture.DEFEND),
            (1.5, 2.5, picture.LOW_COVER),
            (5.05, 1.05, picture.LOW_FLOOR),
            (5.05, 3.05, picture.HIGH_FLOOR),
            (3.05, 3.5, picture.SIGHT),
            (11.01, 1.1, picture.SITE),
        ]:
            assert image.getpixel((int(column * scale), int(row * scale))) == colour


def test_generate_prints_the_map_of_that_seed():
    assert invoke("generate", "7") == read_map("generated:7") != invoke("generate", "8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check", "wide.toml"], "over the limit of 512 x 512"),
        (["check", "shut.toml"], "unreachable on foot"),
        (["check", "nowhere"], "not a shipped map"),
        (["check", "lane.toml", "--image", "lane.toml", "--overwrite"], "end it with .png"),
        (["check", "lane.toml", "--image", "missing/lane.png"], "there is no folder"),
        (["check", "lane.toml", "--image", "folder.png", "--overwrite"], "cannot write 'folder.png'"),
        (["generate", "-1"], "not a whole number"),
    ],
)
def test_bad_input_is_refused(tmp_path, arguments, cause):
    (tmp_path / "wide.toml").write_text(LANE.replace("#\n", "#" * 501 + "\n"))
    (tmp_path / "shut.toml").write_text(LANE.replace("#c#", "###"))
    (tmp_path / "folder.png").mkdir()
    with pytest.raises(FusewireError, match=cause):
        invoke(*arguments)
