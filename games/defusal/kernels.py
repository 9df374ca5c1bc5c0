"""The compiled entry points. Each takes a batch of matches on one map: a room's is a batch of one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import fusewire.games.defusal.public_rules  # noqa: F401
from fusewire.games.defusal import codes
from fusewire.games.defusal.rounds import start_round
from fusewire.games.defusal.state import MARK, Ground, Ranges
from fusewire.games.defusal.tick import advance
from fusewire.games.defusal.views import write_view
from fusewire.jit import kernel, long_kernel
from fusewire.protocol.defusal.terrain import MAX_RANGE, RANGE_STEP, can_step, cell_height
from fusewire.protocol.floor_plan import WALL, Heights
from fusewire.protocol.game import Seats
from fusewire.protocol.rows import Rows

Records = NDArray[Any]


@kernel
def step(matches: Records, heights: Heights, landmarks: Records, commands: Rows, ticks: int) -> None:
    """`commands` has a row for each match and seat. A match that has not begun gets its first round."""
    ground = Ground(heights, landmarks[0].cell, landmarks[0])
    for index in range(len(matches)):
        match = matches[index]
        if match.round_number == 0:
            start_round(match, ground)
        for tick in range(ticks):
            if match.phase != codes.FINISHED:
                advance(match, ground, commands[index], tick == 0)


@kernel
def view(
    matches: Records,
    heights: Heights,
    landmarks: Records,
    ranges: Ranges,
    viewers: Seats,
    sent: NDArray[np.int64],
    acknowledged: NDArray[np.int64],
    rows: Rows,
) -> None:
    """The marks and rows run through the viewers of the first match, then of the next."""
    ground = Ground(heights, landmarks[0].cell, landmarks[0])
    sent_marks, acknowledged_marks = sent.view(MARK), acknowledged.view(MARK)
    for index in range(len(rows)):
        cells = rows[index : index + 1].view(np.int32)
        for column in range(len(cells)):
            cells[column] = 0  # or records past a block's count would show what the row's last viewer saw
        match, viewer = matches[index // len(viewers)], viewers[index % len(viewers)]
        write_view(match, ground, ranges, viewer, sent_marks[index, 0], acknowledged_marks[index, 0], rows[index])


@long_kernel
def measure_ranges(heights: Heights, rays: NDArray[np.int64], lengths: NDArray[np.int64], ranges: Ranges) -> None:
    """The surroundings block of every cell. `rays` holds each bearing's `terrain.bearing_steps`."""
    for row in range(heights.shape[0]):
        for column in range(heights.shape[1]):
            for bearing in range(len(rays) if heights[row, column] != WALL else 0):
                here, found = cell_height(heights, column, row), MAX_RANGE // RANGE_STEP
                for index in range(lengths[bearing]):
                    there = cell_height(heights, column + rays[bearing, index, 0], row + rays[bearing, index, 1])
                    if not can_step(here, there):
                        found = rays[bearing, index, 2]
                        break
                    here = there
                ranges[row, column, bearing] = found
