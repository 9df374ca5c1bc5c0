"""The floor plan that a person has on the radar."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Heights = NDArray[np.int16]
WALL = 32767  # the height of a cell that nothing can enter or see over
MAX_SIDE = 512  # cells, on a side of the largest plan


@dataclass(frozen=True, eq=False)
class FloorPlan:
    """A floor plan is a grid of square cells, each with the height of its floor in centimetres.

    `heights[row, column]` is the floor of the cell whose south-west corner is at x = column * cell, y = row * cell.
    So row 0 is the southernmost. Snapshots are in metres, so the floor under a player at (x, y) is
    `heights[int(y * 100) // cell, int(x * 100) // cell] / 100` metres high.

    A wall has the height `WALL`, which is 32767. Beyond the grid's edges, all is wall.
    """

    cell: int  # the side of one square, in centimetres
    heights: Heights  # a NumPy array of int16, in centimetres
