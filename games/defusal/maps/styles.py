"""A style is a kind of terrain that the generator draws. Each fills a canvas that starts as solid wall."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from random import Random
from typing import Self

import numpy as np

from fusewire.protocol import Dice
from fusewire.protocol.floor_plan import WALL, Heights

COVER_HEIGHTS = (100, 140, 220)
_RISER = 40

Plot = tuple[int, int]  # a row and column in a coarse grid laid over the canvas


class MapDice(Dice, kw_only=True):
    """These dice roll the stream that `generated:SEED` stands for, which Python keeps the same across versions."""

    stream: Random

    @classmethod
    def seeded(cls, seed: int) -> Self:
        return cls(b"", stream=Random(seed))

    def random(self) -> float:
        return self.stream.random()

    def chance(self, percent: int) -> bool:
        return self.uniform(0, 100) < percent


@dataclass(frozen=True)
class Canvas:
    """A canvas is the height field that a style draws on, with its scale and its dice."""

    heights: Heights
    metre: int  # in cells
    dice: MapDice

    def length(self, least_metres: int, most_metres: int) -> int:
        return self.dice.randint(least_metres * self.metre, most_metres * self.metre)

    def patch(self, least_metres: int, most_metres: int) -> tuple[slice, slice]:
        """Pick a rectangle of random size, anywhere."""
        rows, columns = self.heights.shape
        deep, wide = self.length(least_metres, most_metres), self.length(least_metres, most_metres)
        row, column = self.dice.randint(0, rows - deep), self.dice.randint(0, columns - wide)
        return slice(row, row + deep), slice(column, column + wide)

    def one_for_each(self, square_metres: int) -> range:
        return range(self.heights.size // (square_metres * self.metre**2))


def _rooms(canvas: Canvas) -> None:
    """Draw separate rooms, joined by corridors from one cell to 3 m wide."""
    centres: list[tuple[int, int]] = []
    for _ in canvas.one_for_each(60):
        rows, columns = canvas.patch(5, 14)
        with_walls = canvas.heights[
            max(rows.start - 1, 0) : rows.stop + 1, max(columns.start - 1, 0) : columns.stop + 1
        ]
        if (with_walls == WALL).all():
            canvas.heights[rows, columns] = 0
            centres.append(((rows.start + rows.stop) // 2, (columns.start + columns.stop) // 2))
    _scatter_cover(canvas, 90)
    for built, (row, column) in enumerate(centres[1:], 1):
        nearest = sorted(centres[:built], key=lambda other: abs(other[0] - row) + abs(other[1] - column))
        for to_row, to_column in nearest[: 2 if canvas.dice.chance(35) else 1]:
            width = canvas.dice.randint(1, 3 * canvas.metre)
            canvas.heights[row : row + width, min(column, to_column) : max(column, to_column) + width] = 0
            canvas.heights[min(row, to_row) : max(row, to_row) + width, to_column : to_column + width] = 0


def _building(canvas: Canvas) -> None:
    """Draw rooms behind thin walls, with doors one cell wide."""
    canvas.heights[:] = 0
    _partition(canvas, canvas.heights, canvas.length(3, 7))
    _scatter_cover(canvas, 150)


def _partition(canvas: Canvas, room: Heights, least: int) -> None:
    if room.shape[0] < room.shape[1]:
        room = room.T
    length, width = room.shape
    if length <= 2 * least + 1:
        return
    # Walls take odd lines and doors even ones, so a later wall never stands in an earlier door.
    line = canvas.dice.randint(least, length - least - 2) | 1
    room[line] = WALL
    for _ in range(1 + width // canvas.length(12, 30)):
        room[line, canvas.dice.randint(0, width - 1) & ~1] = 0
    _partition(canvas, room[:line], least)
    _partition(canvas, room[line + 1 :], least)


def _maze(canvas: Canvas, loop_percent: int) -> None:
    """Draw winding lanes with long dead ends. With no loops there is one way between any two places."""
    lane = canvas.length(1, 4)
    pitch = lane + canvas.length(1, 2)
    rows, columns = ((side - lane) // pitch + 1 for side in canvas.heights.shape)
    loops = [border for border in _borders(rows, columns) if canvas.dice.chance(loop_percent)]
    for border in _winding_tree(canvas.dice, rows, columns) + loops:
        (row, column), (to_row, to_column) = sorted(border)
        canvas.heights[row * pitch : to_row * pitch + lane, column * pitch : to_column * pitch + lane] = 0


def _caves(canvas: Canvas) -> None:
    """Draw noise, and smooth it by letting each square metre side with most of its neighbours."""
    rows, columns = (side // canvas.metre for side in canvas.heights.shape)
    rock_percent = canvas.dice.randint(42, 47)
    rock = np.array([[canvas.dice.chance(rock_percent) for _ in range(columns)] for _ in range(rows)])
    for _ in range(4):
        rock = np.lib.stride_tricks.sliding_window_view(np.pad(rock, 1, constant_values=True), (3, 3)).sum((2, 3)) >= 5
    canvas.heights[~rock.repeat(canvas.metre, 0).repeat(canvas.metre, 1)] = 0
    _scatter_cover(canvas, 120)


def _yard(canvas: Canvas) -> None:
    """Draw open ground with blocks, fences and much cover."""
    canvas.heights[:] = 0
    for _ in canvas.one_for_each(canvas.dice.randint(200, 600)):
        canvas.heights[canvas.patch(2, 9)] = WALL
        rows, columns = canvas.patch(5, 18)
        fence = canvas.heights[rows.start, columns] if canvas.dice.chance(50) else canvas.heights[rows, columns.start]
        fence[:] = canvas.dice.choice((*COVER_HEIGHTS, WALL))
    _scatter_cover(canvas, canvas.dice.randint(25, 70))


def _terraces(canvas: Canvas) -> None:
    """Draw plots at different heights. Stairs join them all; any other border is a wall or a one-way drop."""
    heights, dice = canvas.heights, canvas.dice
    pitch = canvas.length(10, 15)
    row_edges, column_edges = (
        [side * n // (side // pitch) for n in range(side // pitch + 1)] for side in heights.shape
    )
    plots = {
        (row, column): heights[south:north, west:east]
        for row, (south, north) in enumerate(pairwise(row_edges))
        for column, (west, east) in enumerate(pairwise(column_edges))
    }
    rows, columns = len(row_edges) - 1, len(column_edges) - 1
    tree = _winding_tree(dice, rows, columns)
    levels = {tree[0][0]: 0}
    for parent, child in tree:
        rise = dice.choice((-4, -3, -2, 2, 3, 4)) * _RISER
        levels[child] = levels[parent] + (rise if abs(levels[parent] + rise) <= 10 * _RISER else -rise)
    for plot, level in levels.items():
        plots[plot][:] = level
    _scatter_cover(canvas, 110)
    for plot, other in _borders(rows, columns):
        if (plot, other) not in tree and (other, plot) not in tree and dice.chance(45):
            _facing(plots[plot], plot, other)[0] = WALL
    for border in tree:
        low, high = sorted(border, key=levels.__getitem__)
        foot, head = _facing(plots[low], low, high), _facing(plots[high], high, low)
        width = dice.randint(1, 3 * canvas.metre)
        first = dice.randint(3 * canvas.metre, foot.shape[1] - 3 * canvas.metre - width)
        for tread, height in enumerate(range(levels[high] - _RISER, levels[low] - 1, -_RISER)):
            foot[tread * canvas.metre : (tread + 1) * canvas.metre, first : first + width] = height
        head[: canvas.metre, first : first + width] = levels[high]


def _facing(cells: Heights, plot: Plot, other: Plot) -> Heights:
    """Return a view of a plot's cells, turned so that its first row borders the other plot."""
    turned = cells.T if plot[0] == other[0] else cells
    return turned[::-1] if other > plot else turned


def _scatter_cover(canvas: Canvas, square_metres_each: int) -> None:
    for _ in canvas.one_for_each(square_metres_each):
        rows, columns = canvas.patch(1, 3)
        # A crate needs level floor all round it, so it never blocks a way.
        around = canvas.heights[max(rows.start - 1, 0) : rows.stop + 1, max(columns.start - 1, 0) : columns.stop + 1]
        if around.min() == around.max() != WALL:
            canvas.heights[rows, columns] += canvas.dice.choice(COVER_HEIGHTS)


def _borders(rows: int, columns: int) -> list[tuple[Plot, Plot]]:
    return [
        ((row, column), other)
        for row in range(rows)
        for column in range(columns)
        for other in ((row + 1, column), (row, column + 1))
        if other[0] < rows and other[1] < columns
    ]


def _winding_tree(dice: MapDice, rows: int, columns: int) -> list[tuple[Plot, Plot]]:
    """List the borders that a random depth-first walk crosses to visit every plot, each as (from, to)."""
    trail = [(dice.randint(0, rows - 1), dice.randint(0, columns - 1))]
    unvisited = {(row, column) for row in range(rows) for column in range(columns)} - {trail[0]}
    crossed: list[tuple[Plot, Plot]] = []
    while trail:
        row, column = trail[-1]
        beside = ((row + 1, column), (row, column + 1), (row - 1, column), (row, column - 1))
        if onward := [plot for plot in beside if plot in unvisited]:
            plot = dice.choice(onward)
            unvisited.remove(plot)
            crossed.append((trail[-1], plot))
            trail.append(plot)
        else:
            trail.pop()
    return crossed


STYLES: dict[str, Callable[[Canvas], None]] = {
    "rooms": _rooms,
    "building": _building,
    "maze": partial(_maze, loop_percent=0),
    "braid": partial(_maze, loop_percent=20),
    "caves": _caves,
    "yard": _yard,
    "terraces": _terraces,
}
