"""The loader finds a map's text by name, checks that it can be played, and places its sites and start points."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np

from fusewire.games.defusal.maps.file_format import MAX_BYTES, TOO_LARGE, MapError, MapFile, Zone, parse_file
from fusewire.games.defusal.maps.grid import CellIndices, Grid, Mask, Moves, Position
from fusewire.protocol.defusal.tuning import MAX_SEATS, SITE_HEADROOM, STEP_HEIGHT
from fusewire.protocol.floor_plan import FloorPlan

DEFAULT_MAP = "kiln"
_GENERATED = "generated:"
_BOX_STEP = 10  # site boxes travel in decimetres
_SPAWN_ZONES: tuple[Zone, Zone] = ("attack_spawn", "defend_spawn")
_TEAM_SIZE = MAX_SEATS // 2
_SPACINGS = (200, 140, 100, 70, 50)  # centimetres between teammates: the widest that fits a team is used

SiteBox = tuple[int, int, int, int, int, int]  # min_x, min_y, min_z, max_x, max_y, max_z
Spawns = tuple[tuple[Position, ...], tuple[Position, ...]]


@dataclass(frozen=True)
class Map:
    """A map is ready to play, in centimetres. Maps are cached and shared, so nothing may write to `plan.heights`."""

    name: str
    plan: FloorPlan
    sites: tuple[SiteBox, SiteBox]  # A, B
    spawns: Spawns  # attack, defend; a team of n takes the first n


def read_map(name_or_path: str | None = None) -> str:
    """Return the checked text of a shipped map, of `generated:SEED`, or of a TOML file."""
    name_or_path = DEFAULT_MAP if name_or_path is None else name_or_path
    try:
        text = _find_text(name_or_path)
        parse_map(text)
    except MapError as error:
        raise MapError(error.problem, name_or_path) from None
    return text


def _shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}


def _find_text(name_or_path: str) -> str:
    name = name_or_path.lower()
    if name.startswith(_GENERATED):
        return _generate(name.removeprefix(_GENERATED))
    return _read_file(_shipped().get(name, Path(name_or_path)))


def _generate(seed: str) -> str:
    if not re.fullmatch(r"[0-9]{1,40}", seed):
        raise MapError(f"the seed is not a whole number of 1 to 40 digits. Write it as in {_GENERATED}7.")
    from fusewire.games.defusal.maps.generator import generate_map  # most matches never need it

    return generate_map(int(seed))


def _read_file(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise MapError(
            f"it is not a shipped map, and cannot be read as a file ({cause}). "
            f"Give {', '.join(_shipped())}, {_GENERATED}SEED or the path of a TOML file."
        ) from None
    if len(data) > MAX_BYTES:
        raise MapError(TOO_LARGE)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise MapError(f"line {line} is not UTF-8 text. Save the file as UTF-8.") from None


@lru_cache(maxsize=8)
def parse_map(text: str) -> Map:
    """Turn a file's text into a map, or raise `MapError`."""
    file = parse_file(text)
    _check_one_piece(file, "site_a")
    _check_one_piece(file, "site_b")
    sites = _site_box(file, "site_a"), _site_box(file, "site_b")
    _check_apart(file, *sites)
    playable = _cells_leading_to(file, "site_a") & _cells_leading_to(file, "site_b")
    return Map(file.name, file.grid.plan, sites, _choose_spawns(file, playable))


def _check_one_piece(file: MapFile, site: Zone) -> None:
    cells, among = file.zones[site], np.zeros(len(file.grid.floors), np.bool_)
    among[cells] = True
    strays = cells[~file.grid.joins(among).search(cells[:1]).mask[cells]]
    if len(strays):
        raise MapError(
            f"{file.place(strays[0])}: {site} is scattered; this cell is not connected to the one at "
            f"{file.place(cells[0])}. Join the site's cells side to side, or remove the stray ones."
        )


def _site_box(file: MapFile, site: Zone) -> SiteBox:
    grid, cells = file.grid, file.zones[site]
    bottom = int(grid.floors[cells].min()) // _BOX_STEP * _BOX_STEP
    top = -(-int(grid.floors[cells].max()) // _BOX_STEP) * _BOX_STEP + SITE_HEADROOM
    corners, size = np.array(grid.column_and_row(cells)) * grid.plan.cell, grid.plan.cell
    (west, south), (east, north) = corners.min(axis=1).tolist(), corners.max(axis=1).tolist()
    return west, south, bottom, east + size, north + size, top


def _check_apart(file: MapFile, a: SiteBox, b: SiteBox) -> None:
    west, south, east, north = max(a[0], b[0]), max(a[1], b[1]), min(a[3], b[3]), min(a[4], b[4])
    if west < east and south < north:
        corner = file.grid.cell_at((west, north - 1))
        raise MapError(
            f"{file.place(corner)}: the boxes of site_a and site_b overlap. "
            "A site's box is the rectangle around all its cells, so move the sites apart."
        )


def _cells_leading_to(file: MapFile, site: Zone) -> Mask:
    """Find the cells from which a site can be reached, which must include both spawn zones."""
    leading = file.grid.steps_and_hops.backward.search(file.zones[site]).mask
    for spawn in _SPAWN_ZONES:
        if len(cut_off := file.zones[spawn][~leading[file.zones[spawn]]]):
            raise MapError(
                f"{file.place(file.zones[site][0])}: {site} is unreachable on foot from {spawn} at "
                f"{file.place(cut_off[0])}. Open a way between them, side to side, "
                f"with steps up of at most {STEP_HEIGHT / 100} m."
            )
    return leading


def _choose_spawns(file: MapFile, playable: Mask) -> Spawns:
    """Choose each side's start points. Nobody starts outside `playable`, the cells that lead to both sites."""
    grid, moves = file.grid, file.grid.steps_and_hops.within(playable)
    attack_group, defend_group = (_group(grid, file.zones[spawn]) for spawn in _SPAWN_ZONES)
    attack: list[int] = []
    defend: list[int] = []
    turns = (
        (attack, _preferences(moves, attack_group, defend_group)),
        (defend, _preferences(moves, defend_group, attack_group)),
    )
    # The sides choose in turn, so that a tiny map is shared evenly.
    for _ in range(_TEAM_SIZE):
        for team, preferences in turns:
            if (choice := next((cell for cell in preferences if cell not in attack + defend), None)) is not None:
                team.append(choice)
    return tuple(map(grid.centre, attack)), tuple(map(grid.centre, defend))


def _group(grid: Grid, zone: CellIndices) -> list[int]:
    """Pick up to a team's worth of a zone's cells, from its middle outward."""
    points = np.stack(np.divmod(zone, grid.stride), axis=1) * grid.plan.cell
    middle = points[((points - points.sum(axis=0) // len(zone)) ** 2).sum(axis=1).argmin()]
    outward = ((points - middle) ** 2).sum(axis=1).argsort(kind="stable")
    group: list[int] = []
    for spacing in _SPACINGS:
        group, left = [], outward
        while len(left) and len(group) < _TEAM_SIZE:
            group.append(int(zone[left[0]]))
            left = left[((points[left] - points[left[0]]) ** 2).sum(axis=1) >= spacing**2]
        if len(group) == min(_TEAM_SIZE, len(zone)):
            break
    return group


def _preferences(moves: Moves, own: list[int], other: list[int]) -> Iterator[int]:
    """List a side's own group, then the nearest cells, and last those that the other side is least likely to need."""
    # At worst a side passes over the other's group and all of its choices, so three teams' worth is enough.
    nearest = moves.search(own, limit=3 * _TEAM_SIZE).cells.tolist()
    return chain((cell for cell in nearest if cell not in other), reversed(other))
