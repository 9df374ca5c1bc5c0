"""Maps drawn to trap a bot. `nasty_maps(seed)` gives the TOML of each by name; the benchmark plays them too."""

from random import Random

LEGEND = """[legend]
"." = { height = 0.0 }
"1" = { height = 0.4 }
"2" = { height = 0.8 }
"3" = { height = 1.2 }
"4" = { height = 1.6 }
"c" = { height = 1.0 }
"H" = { height = 2.2 }
"_" = { height = -3.0 }
"T" = { height = 0.0, zone = "attack_spawn" }
"t" = { height = 1.6, zone = "attack_spawn" }
"D" = { height = 0.0, zone = "defend_spawn" }
"A" = { height = 0.0, zone = "site_a" }
"B" = { height = 0.0, zone = "site_b" }
"a" = { height = 1.6, zone = "site_a" }
"b" = { height = 1.6, zone = "site_b" }
"""

DRAWN = {
    "closet": """
        ############
        #TT..c..AA.#
        #TT.#...AA.#
        #...#.BB.DD#
        ############""",
    "behind_defenders": """
        ##############################
        #TT.....######....######..AA.#
        #TT...........DDDD........AA.#
        #TT.....######DDDD######.....#
        #.......######....######..BB.#
        ##############################""",
    "defenders_in_door": """
        ########################
        #TT.......###......AAA.#
        #TT.......###......AAA.#
        #TT.......DDD..........#
        #.........###......BBB.#
        #.........###.D.D..BBB.#
        ########################""",
    "defenders_on_site": """
        ######################
        #TT.......#...#AAAAA##
        #TT............ADDDA##
        #TT.......#...#ADDAA##
        #.........#...########
        #.........#.....D.BB##
        ######################""",
    "one_cell_sites": """
        ##########################
        #TTTTT..................A#
        ##########.###############
        #DDDDD..................B#
        ##########################""",
    "hollow_sites": """
        ##########################
        #TTT.....#...AAAAAAA.....#
        #TTT.....#...A#####A.....#
        #............A#####A..DD.#
        #.BBBBBB.#...A#####A..DD.#
        #.BHHHHH.#...AAAAAAA..DD.#
        #.BHHHHH.#...............#
        #.BHHHHH.#################
        ##########################""",
    "stairs": """
        ################################
        #TTT.........44444444444444444##
        #TTT.........44aaa444444bbb444##
        #............44aaa444444bbb444##
        #............44444444444444444##
        #............................3##
        #............................2##
        #....DDD.....................1##
        #....DDD.......................#
        ################################""",
    "drops": """
        ##############################
        #ttt4444444444444............#
        #ttt4444444444444......AAA...#
        #444####44444####......AAA...#
        #321....44444................#
        #####...........#####..DD....#
        #BB##...........#####..DD....#
        #BB....................DD....#
        ##############################""",
}


def toml(rows, cell):
    grid = "\n".join("".join(row) for row in rows)
    return f'name = "nasty"\ncell = {cell}\ngrid = """\n{grid}\n"""\n{LEGEND}'


def _canvas(width, height, mark):
    rows = [["#"] * width for _ in range(height)]
    _fill(rows, 1, 1, width - 2, height - 2, mark)
    return rows


def _fill(rows, left, top, width, height, mark):
    for row in rows[top : top + height]:
        row[left : left + width] = mark * width


def serpentine(width, lanes, lane):
    pitch = lane + 1
    rows = _canvas(width, lanes * pitch + 1, ".")
    for index in range(1, lanes):
        _fill(rows, 1 + lane * (index % 2 == 0), index * pitch, width - 2 - lane, 1, "#")
    last = (lanes - 1) * pitch + 1
    for left, top, mark in ((1, 1, "T"), (width // 2 - 4, last, "A"), (width // 2 + 2, last, "B")):
        _fill(rows, left, top, 3, lane, mark)
    _fill(rows, width - 6 if lanes % 2 else 1, last, 5, lane, "D")
    return rows


def comb(teeth, depth):
    """Every tooth points at the sites, and only the farthest goes through."""
    width = 3 * teeth + 1
    rows = _canvas(width, depth + 10, ".")
    _fill(rows, 1, 4, width - 2, depth + 1, "#")
    for tooth in range(teeth):
        _fill(rows, 1 + 3 * tooth, 4, 2, depth + (tooth == teeth - 1), ".")
    for left, top, mark in ((1, 1, "T"), (5, depth + 6, "A"), (10, depth + 6, "B"), (1, depth + 6, "D")):
        _fill(rows, left, top, 3, 3, mark)
    return rows


def maze(side, dice):
    """One-cell corridors, with one way between any two places."""
    rows = _canvas(2 * side + 1, 2 * side + 1, "#")
    trail = [(1, 1)]
    rows[1][1] = "."
    while trail:
        x, y = trail[-1]
        beside = ((x + 2, y), (x - 2, y), (x, y + 2), (x, y - 2))
        onward = [(a, b) for a, b in beside if 0 < a < 2 * side and 0 < b < 2 * side and rows[b][a] == "#"]
        if onward:
            a, b = dice.choice(onward)
            rows[b][a] = rows[(y + b) // 2][(x + a) // 2] = "."
            trail.append((a, b))
        else:
            trail.pop()
    far = 2 * side - 3
    for left, top, mark in ((1, 1, "T"), (far, 1, "A"), (1, far, "B"), (far, far, "D")):
        _fill(rows, left, top, 3, 3, mark)
    return rows


def yard(side):
    rows = _canvas(side, side, ".")
    for left, top, mark in (
        (2, 2, "T"),
        (side - 8, side // 2, "A"),
        (side // 2, side - 8, "B"),
        (side - 8,) * 2 + ("D",),
    ):
        _fill(rows, left, top, 4, 4, mark)
    return rows


def traps(side):
    """Nested U shapes round the attackers, open on alternate sides."""
    rows, middle = _canvas(side, side, "."), side // 2
    for ring, radius in enumerate(range(6, middle - 5, 7)):
        near, span = middle - radius, 2 * radius + 1
        _fill(rows, near, near, span, 1, "#")
        _fill(rows, near, middle + radius, span, 1, "#")
        _fill(rows, near if ring % 2 else middle + radius, near, 1, span, "#")
    for left, top, mark in (
        (middle, middle, "T"),
        (side - 5, middle - 6, "A"),
        (side - 5, middle + 4, "B"),
        (1, 1, "D"),
    ):
        _fill(rows, left, top, 3, 3, mark)
    return rows


def nasty_maps(seed):
    shapes = {name: drawing.split() for name, drawing in DRAWN.items()} | {
        "serpentine": serpentine(40, 9, 2),
        "narrow_serpentine": serpentine(30, 11, 1),
        "comb": comb(10, 16),
        "maze": maze(21, Random(seed)),
        "yard": yard(160),
        "traps": traps(56),
    }
    return {f"{name}@{cell}": toml(rows, cell) for name, rows in shapes.items() for cell in (1.0, 0.5)}
