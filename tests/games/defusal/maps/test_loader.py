import re
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

from fusewire.games.defusal.maps import DEFAULT_MAP, parse_map, read_map
from fusewire.protocol.floor_plan import WALL

MANUAL = Path(__file__).parents[4] / "docs" / "maps.md"


def facts(game_map):
    return game_map.name, game_map.plan.cell, game_map.plan.heights.tolist(), game_map.sites, game_map.spawns


def test_the_first_row_drawn_is_the_last_row_of_the_plan(draw):
    plan = parse_map(draw("#m1_", "TADB", cell=0.5)).plan
    assert plan.cell == 50
    assert plan.heights.tolist() == [[0, 0, 0, 0], [WALL, 140, 45, -300]]
    assert plan.heights.dtype == np.int16
    assert plan.heights.flags.c_contiguous


def test_a_site_is_the_box_around_its_cells(closet):
    assert parse_map(closet).sites == ((800, 200, 0, 1000, 400, 200), (600, 100, 0, 800, 200, 200))


def test_a_box_rounds_outward_to_decimetres(draw):
    legend = '"a" = { height = -0.11, zone = "site_a" }\n"e" = { height = 0.21, zone = "site_a" }'
    assert parse_map(draw("TaeD", ".a.B", cell=0.5, legend=legend)).sites[0] == (50, 0, -20, 150, 100, 230)


def test_the_manuals_example_holds_eight_a_side():
    [example] = re.findall(r"```toml\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    attack, defend = parse_map(example).spawns
    assert (len(attack), len(defend), len({*attack, *defend})) == (8, 8, 16)


@pytest.mark.parametrize(
    "save",
    [
        pytest.param(lambda text: text.replace("\n", "\r\n"), id="crlf"),
        pytest.param(lambda text: "\ufeff" + text, id="bom"),
        pytest.param(lambda text: text.replace("\n", " \t\n"), id="trailing spaces"),
        pytest.param(
            lambda text: text.replace('"""\n#', '"""\n\n \n#').replace('#\n"""', '#\n\n"""'), id="blank lines"
        ),
        pytest.param(lambda text: textwrap.indent(text, "    "), id="indented"),
        pytest.param(lambda text: textwrap.indent(text, "\t"), id="tabbed"),
        pytest.param(lambda text: text.replace("site_a", "Site_A"), id="zone case"),
        pytest.param(lambda text: text.replace(".0", ""), id="integers"),
        pytest.param(lambda text: text.replace('"""', "'''"), id="literal string"),
        pytest.param(lambda text: text.replace("..c..", "..▒..").replace('"c"', '"▒"'), id="any character"),
    ],
)
def test_a_file_saved_another_way_is_the_same_map(closet, tmp_path, save):
    path = tmp_path / "my map.toml"
    path.write_bytes(save(closet).encode())
    assert save(closet) != closet
    assert facts(parse_map(read_map(str(path)))) == facts(parse_map(save(closet))) == facts(parse_map(closet))


def test_a_name_may_be_in_any_script(closet):
    name = "Печь 👩\u200d🎨"
    assert parse_map(closet.replace("test", name)).name == name


def test_names_ignore_letter_case():
    assert parse_map(read_map(DEFAULT_MAP.upper())).name == DEFAULT_MAP
    assert read_map("Generated:3") == read_map("generated:3")


def test_a_text_is_parsed_once(closet):
    assert parse_map(closet) is parse_map(closet)


def test_the_largest_map_loads(draw):
    text = draw("TA" + "." * 510, *["." * 512] * 510, "." * 510 + "BD")
    assert parse_map(text).plan.heights.shape == (512, 512)


def test_loading_a_map_imports_nothing_slow():
    script = "import sys, fusewire.games.defusal.maps as maps; maps.read_map(maps.DEFAULT_MAP); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "fusewire.games.defusal.maps.loader" in loaded
    assert not {"numba", "scipy", "fusewire.games.defusal.maps.generator"} & set(loaded)
