"""This module draws a map from above, with north up."""

from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from fusewire.games.defusal.maps.grid import Grid, Position
from fusewire.games.defusal.maps.loader import Map
from fusewire.protocol.floor_plan import WALL

if TYPE_CHECKING:
    from fusewire.games.defusal.maps.analysis import SightLine

Colour = tuple[int, int, int]
WALLS, PAPER = (38, 42, 51), (255, 255, 255)
LOW_FLOOR, HIGH_FLOOR = (238, 236, 229), (139, 157, 173)
LOW_COVER, HIGH_COVER = (226, 184, 116), (122, 76, 32)
ATTACK, DEFEND, SITE, SIGHT = (213, 62, 36), (0, 104, 190), (0, 138, 92), (196, 40, 176)
_SIDE = 1024  # pixels, at most, for the map's longer side
_KEY_WIDTH, _KEY_LINE, _MARGIN = 290, 30, 16


def draw_map(game_map: Map, sight: "SightLine") -> Image.Image:
    """Draw the map at the top left, and a key to its right."""
    plan = game_map.plan
    rows, columns = plan.heights.shape
    scale = _SIDE // max(rows, columns)
    ground, key = paint_ground(game_map)
    key += [(ATTACK, "attackers start"), (DEFEND, "defenders start"), (SITE, "site")]
    key += [(SIGHT, f"longest sight line, {sight.metres:.1f} m")]
    size = columns * scale + _KEY_WIDTH, max(rows * scale, (len(key) + 1) * _KEY_LINE + 2 * _MARGIN)
    image = Image.new("RGB", size, PAPER)
    image.paste(ground.resize((columns * scale, rows * scale), Image.Resampling.NEAREST))
    pen = ImageDraw.Draw(image)

    def pixel(point: Position) -> tuple[float, float]:
        return point[0] / plan.cell * scale, (rows - point[1] / plan.cell) * scale

    pen.line([pixel(end) for end in sight.ends], SIGHT, width=3)
    for letter, (west, south, _, east, north, _) in zip("AB", game_map.sites, strict=True):
        pen.rectangle([pixel((west, north)), pixel((east, south))], outline=SITE, width=3)
        middle = pixel(((west + east) // 2, (south + north) // 2))
        pen.text(middle, letter, SITE, ImageFont.load_default(36), anchor="mm", stroke_width=2, stroke_fill=PAPER)
    for colour, starts in zip((ATTACK, DEFEND), game_map.spawns, strict=True):
        for start in starts:
            pen.circle(pixel(start), max(scale * 0.4, 3), colour)
    _write_key(pen, columns * scale + _MARGIN, f"{columns * plan.cell / 100:g} by {rows * plan.cell / 100:g} m", key)
    return image


def paint_ground(game_map: Map) -> tuple[Image.Image, list[tuple[Colour, str]]]:
    """Paint a pixel for each cell, and say what the colours mean. What cannot be walked onto is shown as cover."""
    grid, heights = Grid(game_map.plan), game_map.plan.heights
    walkable = grid.on_plan(grid.steps.search([grid.cell_at(start) for side in game_map.spawns for start in side]).mask)
    pixels, key = np.full((*heights.shape, 3), WALLS, np.uint8), [(WALLS, "wall")]
    for name, cells, pale, dark in (
        ("floor", walkable, LOW_FLOOR, HIGH_FLOOR),
        ("cover, top", ~walkable & (heights != WALL), LOW_COVER, HIGH_COVER),
    ):
        if cells.any():
            low, high = int(heights[cells].min()), int(heights[cells].max())
            rise = (heights[cells].astype(float) - low) / max(high - low, 1)
            pixels[cells] = pale + np.outer(rise, np.subtract(dark, pale))
            shades = reversed({high: dark, low: pale}.items())
            key += [(colour, f"{name} at {height / 100:g} m") for height, colour in shades]
    return Image.fromarray(pixels[::-1]), key


def _write_key(pen: ImageDraw.ImageDraw, left: int, title: str, key: list[tuple[Colour, str]]) -> None:
    font = ImageFont.load_default(18)
    pen.text((left, _MARGIN), f"{title}, north up", WALLS, font)
    for line, (colour, meaning) in enumerate(key, 1):
        top = _MARGIN + line * _KEY_LINE
        pen.rectangle((left, top, left + 20, top + 20), colour, outline=WALLS)
        pen.text((left + 30, top), meaning, WALLS, font)
