import pytest

LEGEND = """[legend]
"." = { height = 0.0 }
"1" = { height = 0.45 }
"2" = { height = 0.9 }
"c" = { height = 1.0 }
"m" = { height = 1.4 }
"H" = { height = 2.2 }
"_" = { height = -3.0 }
"T" = { height = 0.0, zone = "attack_spawn" }
"D" = { height = 0.0, zone = "defend_spawn" }
"A" = { height = 0.0, zone = "site_a" }
"B" = { height = 0.0, zone = "site_b" }
"""


@pytest.fixture
def draw():
    """Makes a map's text from its rows, north first, and any further legend lines."""

    def text(*rows, cell=1.0, legend=""):
        grid = "\n".join(rows)
        return f'name = "test"\ncell = {cell}\ngrid = """\n{grid}\n"""\n{LEGEND}{legend}\n'

    return text


@pytest.fixture
def closet(draw):
    return draw(
        "############",
        "#TT..c..AA.#",
        "#TT.#...AA.#",
        "#...#.BB.DD#",
        "############",
    )
