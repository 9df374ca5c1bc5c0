import pickle

import pytest

from fusewire.games.defusal.maps import MapError, parse_map, read_map


@pytest.fixture
def refusal(tmp_path):
    """Saves a map, and returns the message that refuses it."""

    def message(content):
        path = tmp_path / "bad.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        with pytest.raises(MapError, match=r"bad\.toml") as caught:
            read_map(str(path))
        assert str(caught.value).isprintable()
        return str(caught.value)

    return message


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["TADB", "..?."], "row 2, column 3: unknown character '?'"),
        (["TADB", r".\u001b.."], r"row 2, column 2: unknown character '\x1b'"),
        (["TADB", " ...."], "row 2, column 1: unknown character ' '. Indent all rows alike"),
        (["TADB", "...", "...."], "row 2, column 4: ragged rows"),
        (["TADB.", "....", "...."], "row 1, column 5: ragged rows"),
        (["TADB", "", "...."], "Remove the blank line"),
        ([], "the grid is empty"),
        (["TAD."], "zone site_b is missing from the grid. Draw at least one cell with legend key 'B'"),
        (["TA.D", "B.A."], "row 2, column 3: site_a is scattered"),
        (["TAAD", ".AB."], "row 2, column 3: the boxes of site_a and site_b overlap"),
        (["TAD#B"], "row 1, column 5: site_b is unreachable on foot from attack_spawn at row 1, column 1"),
        (["TAB#D"], "site_a is unreachable on foot from defend_spawn at row 1, column 5"),
        (["T#TABD"], "from attack_spawn at row 1, column 1"),
        (["T###", "#ABD"], "unreachable"),
        (["T_ABD"], "unreachable"),
        (["TmABD"], "unreachable"),
        (["TccABD"], "unreachable"),
        (["TABD" + "." * 509], "513 columns, over the limit of 512 x 512"),
        (["TABD", *["...."] * 512], "513 rows"),
    ],
)
def test_a_bad_grid_is_refused_with_its_place(draw, refusal, rows, expected):
    assert expected in refusal(draw(*rows))


@pytest.mark.parametrize("row", ["T12ABD", "T12mABD", "TcABD", "TABD" + "." * 508])
def test_the_last_legal_grid_loads(draw, row):
    assert parse_map(draw(row)).plan.heights.shape == (1, len(row))


def test_a_step_up_is_at_most_45_centimetres_and_a_drop_is_any_depth(draw, refusal):
    def with_site_at(height):
        return draw("TDBa", legend=f'"a" = {{ height = {height}, zone = "site_a" }}')

    assert parse_map(with_site_at(0.45)).sites[0][2] == 40
    assert parse_map(with_site_at(-100)).sites[0][2] == -10_000
    assert "site_a is unreachable" in refusal(with_site_at(0.46))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("cell = 1.0", "cell = 0.75", "cell cannot be 0.75. Write cell = 0.5 or cell = 1.0"),
        ("cell = 1.0", "cell = true", "cell cannot be True"),
        ("cell = 1.0", "cell = 1,0", "line 2, column 9"),
        ("cell = 1.0", "", "cell is missing"),
        ("cell = 1.0", "cells = 1.0", "unknown key 'cells'"),
        ("cell = 1.0", "cell = " + "[" * 5000, "too deeply nested"),
        ("cell = 1.0", "cell = " + "1" * 5000, "too long"),
        ('"test"', r'"\u001b[2J"', r"name cannot be '\x1b[2J'"),
        ('#\n"""', "#", "Unterminated string (at line 22, column 1)"),
        ("height = 2.2", "height = nan", "legend key 'H': height cannot be nan"),
        ("height = 2.2", "height = -inf", "legend key 'H': height cannot be -inf"),
        ("height = 2.2", "height = 100.01", "from -100 to 100"),
        ("height = 2.2", "height = 1" + "0" * 400, "from -100 to 100"),
        ("height = 2.2", 'height = "2.2"', "without quotes"),
        ("height = 2.2", "hieght = 2.2", "legend key 'H': unknown key 'hieght'"),
        ("{ height = 2.2 }", "2.2", "legend key 'H': 2.2 is not a table"),
        ('"H" =', '"#" =', "legend key '#' is always a wall"),
        ('"H" =', '"HH" =', "legend key 'HH' is not one visible character"),
        ('"H" =', '" " =', "legend key ' ' is not one visible character"),
        ('"site_b"', '"site_c"', "legend key 'B': zone cannot be 'site_c'"),
        (', zone = "site_b"', "", "zone site_b is missing"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_key_or_value_is_refused_by_name(closet, refusal, old, new, expected):
    assert expected in refusal(closet.replace(old, new))


def test_a_file_in_another_encoding_is_refused(closet, refusal):
    assert "line 1 is not UTF-8" in refusal(closet.encode("utf-16"))


def test_an_oversize_file_is_refused(closet, refusal):
    assert "over 2,000,000 bytes" in refusal(closet + "#" * 2_000_000)


@pytest.mark.parametrize("name", ["no such map", "", ".", "a\0b", "\x1b[2J"])
def test_an_unknown_name_is_told_the_choices(name):
    with pytest.raises(MapError, match="Give abbey, kiln, paddock, quarry, generated:SEED") as caught:
        read_map(name)
    assert repr(name) in str(caught.value)


@pytest.mark.parametrize("seed", ["", "x", "-1", "1.5", "9" * 41])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(MapError, match="the seed is not a whole number"):
        read_map(f"generated:{seed}")


def test_a_refusal_crosses_between_processes():
    assert str(pickle.loads(pickle.dumps(MapError("no grid", "a.toml")))) == "map 'a.toml': no grid"
