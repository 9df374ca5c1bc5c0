"""Walking and seeing over a floor plan, in centimetres. The server runs these very functions."""

from fusewire.protocol.defusal.blocks import BEARINGS
from fusewire.protocol.defusal.geometry import ONE, TURN, cosine, nearest, sine
from fusewire.protocol.defusal.tuning import BODY_RADIUS, STEP_HEIGHT
from fusewire.protocol.floor_plan import WALL, Heights

RANGE_STEP = 10  # of the surroundings block
MAX_RANGE = 255 * RANGE_STEP
NEVER = 1 << 60


def cell_height(heights: Heights, column: int, row: int) -> int:
    """Return the height of a cell's floor, or `WALL` for a wall or a cell that is off the plan."""
    if 0 <= row < heights.shape[0] and 0 <= column < heights.shape[1]:
        return int(heights[row, column])
    return WALL


def can_step(here: int, there: int) -> bool:
    """Return whether a body can walk from a floor of one height onto the next. It can drop any distance."""
    return there <= here + STEP_HEIGHT


def floor_under(heights: Heights, cell: int, x: int, y: int) -> int:
    """Return the highest floor under a body whose feet are centred here. To walls, a body is a square."""
    west, east = (x - BODY_RADIUS) // cell, (x + BODY_RADIUS - 1) // cell
    south, north = (y - BODY_RADIUS) // cell, (y + BODY_RADIUS - 1) // cell
    return max(
        max(cell_height(heights, west, south), cell_height(heights, east, south)),
        max(cell_height(heights, west, north), cell_height(heights, east, north)),
    )


def clear_share(heights: Heights, cell: int, x: int, y: int, z: int, dx: int, dy: int, dz: int) -> int:
    """Return how much of the line from (x, y, z) along (dx, dy, dz) is open. `ONE`, or 65536, is all of it."""
    return first_obstacle(heights, cell, x, y, z, dx, dy, dz)[0]


def first_obstacle(
    heights: Heights, cell: int, x: int, y: int, z: int, dx: int, dy: int, dz: int
) -> tuple[int, int, int]:
    """Return the line's `clear_share`, and the column and row of the cell in which the open part ends."""
    column, row = x // cell, y // cell
    # Progress is counted in 1/whole of the line, which makes every border crossing an integer.
    across, along = max(abs(dx), 1), max(abs(dy), 1)
    whole = across * along
    next_x = ((column + 1) * cell - x if dx > 0 else x - column * cell) * along if dx else NEVER
    next_y = ((row + 1) * cell - y if dy > 0 else y - row * cell) * across if dy else NEVER
    entered = 0
    while True:
        left = min(next_x, next_y, whole)
        floor = cell_height(heights, column, row)
        if floor == WALL or dz * entered < (floor - z) * whole:
            return entered * ONE // whole, column, row
        if dz * left < (floor - z) * whole:
            return min((z - floor) * ONE // -dz, ONE - 1), column, row
        if left == whole:
            return ONE, column, row
        entered = left
        if next_x == next_y:
            # Through the very corner, the cells on both sides count, or sight would be one-way.
            beside = cell_height(heights, column, row + (1 if dy > 0 else -1))
            if beside == WALL or dz * entered < (beside - z) * whole:
                return entered * ONE // whole, column, row + (1 if dy > 0 else -1)
        if next_x <= next_y:
            column += 1 if dx > 0 else -1
            next_x += cell * along
        else:
            row += 1 if dy > 0 else -1
            next_y += cell * across


def line_of_sight(heights: Heights, cell: int, x: int, y: int, z: int, to_x: int, to_y: int, to_z: int) -> bool:
    """Return whether no wall or floor lies between two points. Bodies and smoke are not counted."""
    return clear_share(heights, cell, x, y, z, to_x - x, to_y - y, to_z - z) == ONE


def bearing_steps(cell: int, bearing: int) -> list[tuple[int, int, int]]:
    """List the cells that one of the surroundings' rays enters, in order, each beside the one before.

    Each is (columns east, rows north, range): the range is what the block reports, in steps of
    RANGE_STEP, when that cell is the first that cannot be walked into.
    """
    dx, dy = cosine(bearing * TURN // BEARINGS), sine(bearing * TURN // BEARINGS)
    column = row = 0
    steps: list[tuple[int, int, int]] = []
    while True:
        # Twice the distance to the next border on each axis, from the first cell's centre.
        to_x, to_y = (2 * abs(column) + 1) * cell, (2 * abs(row) + 1) * cell
        if to_x * abs(dy) <= to_y * abs(dx):
            column += 1 if dx > 0 else -1
            reported = nearest(to_x * ONE, 2 * abs(dx) * RANGE_STEP)
        else:
            row += 1 if dy > 0 else -1
            reported = nearest(to_y * ONE, 2 * abs(dy) * RANGE_STEP)
        if reported * RANGE_STEP >= MAX_RANGE:
            return steps
        steps.append((column, row, reported))
