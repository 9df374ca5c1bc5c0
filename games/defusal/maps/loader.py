"""From a map's text to a `Map` that can be played."""

from functools import lru_cache

from fusewire.games.defusal.maps.document import Zone, parse_document
from fusewire.games.defusal.maps.drawing import Drawing, read_drawing
from fusewire.games.defusal.maps.model import Box, Map, MapError
from fusewire.games.defusal.maps.spawns import choose_spawns
from fusewire.protocol.defusal.tuning import SITE_HEADROOM, STEP_HEIGHT

_BOX_STEP = 10  # site boxes travel in decimetres
_SPAWN_ZONES: tuple[Zone, Zone] = ("attack_spawn", "defend_spawn")


@lru_cache(maxsize=8)
def parse_map(text: str) -> Map:
    document = parse_document(text.removeprefix("\ufeff"))
    drawing = read_drawing(document)
    _check_one_piece(drawing, "site_a")
    _check_one_piece(drawing, "site_b")
    sites = _site_box(drawing, "site_a"), _site_box(drawing, "site_b")
    _check_apart(drawing, *sites)
    playable = _cells_leading_to(drawing, "site_a") & _cells_leading_to(drawing, "site_b")
    spawns = choose_spawns(drawing.ground, drawing.zones["attack_spawn"], drawing.zones["defend_spawn"], playable)
    return Map(document.name, drawing.ground.plan, sites, spawns)


def _check_one_piece(drawing: Drawing, site: Zone) -> None:
    cells = drawing.zones[site]
    piece = drawing.ground.joined_to(cells[0], set(cells))
    if len(piece) < len(cells):
        stray = next(cell for cell in cells if cell not in piece)
        raise MapError(
            f"{drawing.place(stray)}: {site} is scattered; this cell is not connected to the one at "
            f"{drawing.place(cells[0])}. Join the site's cells side to side, or remove the stray ones."
        )


def _site_box(drawing: Drawing, site: Zone) -> Box:
    ground, cells = drawing.ground, drawing.zones[site]
    columns, rows = zip(*map(ground.position, cells), strict=True)
    floors = [ground.floors[cell] for cell in cells]
    bottom = min(floors) // _BOX_STEP * _BOX_STEP
    top = -(-max(floors) // _BOX_STEP) * _BOX_STEP + SITE_HEADROOM
    size = ground.plan.cell
    return min(columns) * size, min(rows) * size, bottom, (max(columns) + 1) * size, (max(rows) + 1) * size, top


def _check_apart(drawing: Drawing, a: Box, b: Box) -> None:
    west, south, east, north = max(a[0], b[0]), max(a[1], b[1]), min(a[3], b[3]), min(a[4], b[4])
    if west < east and south < north:
        corner = drawing.ground.cell_at((west, north - 1))
        raise MapError(
            f"{drawing.place(corner)}: the boxes of site_a and site_b overlap. "
            "A site's box is the rectangle around all its cells, so move the sites apart."
        )


def _cells_leading_to(drawing: Drawing, site: Zone) -> set[int]:
    """The cells from which a site can be reached, which must include both spawn zones."""
    cells = set(drawing.ground.leading_to(drawing.zones[site], hopping=True))
    for spawn in _SPAWN_ZONES:
        for start in drawing.zones[spawn]:
            if start not in cells:
                raise MapError(
                    f"{drawing.place(drawing.zones[site][0])}: {site} is unreachable on foot from {spawn} at "
                    f"{drawing.place(start)}. Open a way between them, side to side, "
                    f"with steps up of at most {STEP_HEIGHT / 100} m."
                )
    return cells
