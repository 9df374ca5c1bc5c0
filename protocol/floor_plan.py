"""The floor plan that a person has on the radar."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Heights = NDArray[np.int16]
WALL = 32767  # the height of a cell that nothing can enter or see over


@dataclass(frozen=True, eq=False)
class FloorPlan:
    """A height field in centimetres. Beyond its edges, all is wall.

    A cell is a square with sides of `cell` centimetres, and a wall's height is `WALL`, which is 32767.
    `heights[row, column]` is the floor of the square whose south-west corner is at
    x = column * cell, y = row * cell. So row 0 is the southernmost.
    """

    cell: int
    heights: Heights
