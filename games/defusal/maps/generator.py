"""The generator makes a map from a seed, so that bots can be tested on ground that they were not tuned on."""

import string
from itertools import combinations

import numpy as np

from fusewire.games.defusal.maps.file_format import WALL_MARK, ZONES, Zone
from fusewire.games.defusal.maps.grid import Grid
from fusewire.games.defusal.maps.styles import STYLES, Canvas, MapDice
from fusewire.protocol.defusal.tuning import RUN_SPEED
from fusewire.protocol.floor_plan import WALL, FloorPlan, Heights

SIDE_METRES = (30, 90)
SITE_METRES = (2, 10)
LONGEST_WALK = 45 * RUN_SPEED  # centimetres from either spawn to either site
_SPAWN_METRES = (1, 4)
_LEAST_GAP = 4  # metres between zones
_LEAST_SPAWN_GAP = 16
_LEAST_FLOOR_PERCENT = 15
_ZONE_MARKS: dict[Zone, str] = {"attack_spawn": "T", "defend_spawn": "D", "site_a": "A", "site_b": "B"}
_FLOOR_MARKS = string.ascii_lowercase + string.digits + "EFGHIJKLMNOPQRSUVWXYZ+-*/<>()[]{}!?%&@^~:;"

Zones = dict[Zone, tuple[slice, slice]]


def generate_map(seed: int) -> str:
    """Return a map's TOML, which must never change for a seed. Successive seeds take the styles in turn."""
    dice = MapDice.seeded(seed)
    style = list(STYLES)[seed % len(STYLES)]
    metre = dice.choice((1, 2))
    # A draw fails when a zone lands on the only stairs, or far down a maze. Most do not.
    while True:
        rows, columns = (dice.randint(*SIDE_METRES) * metre for _ in range(2))
        canvas = Canvas(np.full((rows, columns), WALL, np.int16), metre, dice)
        STYLES[style](canvas)
        zones = _place_zones(canvas)
        if zones and _is_playable(canvas, zones):
            return _write(f"{style}-{seed}", canvas, zones)


def _grid(canvas: Canvas) -> Grid:
    return Grid(FloorPlan(100 // canvas.metre, canvas.heights))


def _place_zones(canvas: Canvas) -> Zones | None:
    """Level a rectangle for each zone, all within a walk of one random cell."""
    grid = _grid(canvas)
    origin = canvas.dice.choice(np.flatnonzero(grid.floors != WALL).tolist())
    reached = grid.steps.search([origin], limit=LONGEST_WALK // grid.plan.cell).cells
    nearby = reached[grid.steps.backward.search([origin]).mask[reached]].tolist()
    for _ in range(50):
        anchors = {zone: canvas.dice.choice(nearby) for zone in ZONES}
        zones = {zone: _around(canvas, zone, *grid.column_and_row(cell)) for zone, cell in anchors.items()}
        if _gap(zones["attack_spawn"], zones["defend_spawn"]) < _LEAST_SPAWN_GAP * canvas.metre:
            continue
        if all(_gap(*pair) >= _LEAST_GAP * canvas.metre for pair in combinations(zones.values(), 2)):
            for zone, cell in anchors.items():
                canvas.heights[zones[zone]] = grid.floors[cell]
            return zones
    return None


def _around(canvas: Canvas, zone: Zone, column: int, row: int) -> tuple[slice, slice]:
    def span(middle: int, side: int) -> slice:
        length = canvas.length(*(SITE_METRES if zone.startswith("site") else _SPAWN_METRES))
        start = min(max(middle - length // 2, 0), side - length)
        return slice(start, start + length)

    return span(row, canvas.heights.shape[0]), span(column, canvas.heights.shape[1])


def _gap(one: tuple[slice, slice], other: tuple[slice, slice]) -> int:
    return int(max(max(a.start - b.stop, b.start - a.stop) for a, b in zip(one, other, strict=True)))


def _is_playable(canvas: Canvas, zones: Zones) -> bool:
    """Tell whether both sides have a short enough walk to both sites, and nobody can be trapped on the way."""
    grid = _grid(canvas)
    middles = {
        zone: grid.cell((columns.start + columns.stop) // 2, (rows.start + rows.stop) // 2)
        for zone, (rows, columns) in zones.items()
    }
    way_back = grid.steps.backward.search([middles["attack_spawn"]]).mask
    for spawn in (middles["attack_spawn"], middles["defend_spawn"]):
        cells, steps = grid.steps.search([spawn])
        if not way_back[cells].all() or len(cells) * 100 < canvas.heights.size * _LEAST_FLOOR_PERCENT:
            return False
        if max(steps[middles["site_a"]], steps[middles["site_b"]]) * grid.plan.cell > LONGEST_WALK:
            return False
    return True


def _write(name: str, canvas: Canvas, zones: Zones) -> str:
    marks = _height_marks(canvas.heights)
    grid = np.array([[marks[height] for height in row] for row in canvas.heights.tolist()])
    legend = [f'"{mark}" = {{ height = {height / 100} }}' for height, mark in marks.items() if height != WALL]
    for zone, cells in zones.items():
        grid[cells] = _ZONE_MARKS[zone]
        height = int(canvas.heights[cells][0, 0])
        legend.append(f'"{_ZONE_MARKS[zone]}" = {{ height = {height / 100}, zone = "{zone}" }}')
    rows = ["".join(row) for row in grid[::-1].tolist()]
    return "\n".join(
        [f'name = "{name}"', f"cell = {1 / canvas.metre}", 'grid = """', *rows, '"""', "[legend]", *legend, ""]
    )


def _height_marks(heights: Heights) -> dict[int, str]:
    raised = sorted(set(heights.ravel().tolist()) - {0, WALL})
    return {WALL: WALL_MARK, 0: "."} | {height: _FLOOR_MARKS[index] for index, height in enumerate(raised)}
