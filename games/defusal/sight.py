"""What a player can see. Only views ask, so no state depends on it.

Walking a line of sight is slow, so two cheap tests come first. Neither ever rejects a body that can be seen.
"""

from fusewire.games.defusal import codes
from fusewire.games.defusal.state import HORIZON_SECTORS, Cell, MatchState, Player, World
from fusewire.jit import inlined_rule, rule
from fusewire.jit.lanes import lanes, mask, members
from fusewire.protocol.defusal.behaviours import Rules
from fusewire.protocol.defusal.geometry import ONE, cosine, sine
from fusewire.protocol.defusal.terrain import cell_height, line_of_sight
from fusewire.protocol.defusal.tuning import BODY_RADIUS
from fusewire.protocol.floor_plan import WALL
from fusewire.protocol.integers import divide, root, where

Gaze = tuple[int, int, int, int]  # the cosine and sine of the yaw, then of the pitch
BOMB_IN_SIGHT = 1 << 16  # beside the seats, in what `look` returns

_PARTS = HORIZON_SECTORS // 2  # of a cell; a sector is that much wider for each cell that it runs
_NARROW = BODY_RADIUS * (1 + 3 * _PARTS // 2)  # from this far, a body's edge is within one sector of its middle
_ENDLESS = 255


@rule
def look(match: MatchState, world: World, viewer: Player) -> int:
    """Return a mask of the other living seats that a player sees, and of the bomb if it lies in sight."""
    gaze, rules = (cosine(viewer.yaw), sine(viewer.yaw), cosine(viewer.pitch), sine(viewer.pitch)), world.rules
    ahead = possible = seen = 0
    for body in lanes(match.players, match.seats):
        ahead |= mask(body, (body.health > 0) & (body.seat != viewer.seat) & _may_be_in_view(rules, viewer, gaze, body))
    cell = cell_under(world, viewer)
    for seat in members(ahead):
        possible |= _is_within_horizon(world, cell, viewer, match.players[seat].x, match.players[seat].y) << seat
    for seat in members(possible):
        seen |= _sees_body(world, viewer, gaze, match.players[seat]) << seat
    bomb = match.bomb
    if bomb.phase != codes.CARRIED and viewer.team != match.attackers:  # attackers know anyway
        near = _is_within_horizon(world, cell, viewer, bomb.x, bomb.y)
        seen |= BOMB_IN_SIGHT * (near and _sees_point(world, viewer, gaze, bomb.x, bomb.y, bomb.z + rules.BOMB_HEIGHT))
    return seen


@inlined_rule
def cell_under(world: World, player: Player) -> Cell:
    columns: int = world.heights.shape[1]
    return world.cells[divide(player.y, world.cell) * columns + divide(player.x, world.cell)]


@inlined_rule
def _from_the_eye(viewer: Player, gaze: Gaze, x: int, y: int, z: int) -> tuple[int, int, int]:
    """Return how far ahead, to the left and above a point is, in 1 / ONE ** 2 of a centimetre."""
    east, north, level, rise = gaze
    dx, dy, dz = x - viewer.x, y - viewer.y, z - (viewer.z + viewer.eye)
    ahead, aside = dx * east + dy * north, dy * (east * ONE) - dx * (north * ONE)
    return ahead * level + dz * (rise * ONE), aside, dz * (level * ONE) - ahead * rise


@inlined_rule
def _in_view(rules: Rules, viewer: Player, gaze: Gaze, x: int, y: int, z: int) -> bool:
    depth, aside, above = _from_the_eye(viewer, gaze, x, y, z)
    width, height = rules.VIEW_WIDTH, rules.VIEW_HEIGHT
    return bool((abs(aside) * width[1] <= depth * width[0]) & (abs(above) * height[1] <= depth * height[0]))


@inlined_rule
def _may_be_in_view(rules: Rules, viewer: Player, gaze: Gaze, body: Player) -> bool:
    """Return False if a ball that holds the whole body is all to one side of the view."""
    depth, aside, _ = _from_the_eye(viewer, gaze, body.x, body.y, body.z)
    ball, width = (rules.BODY_HEIGHT[0] + BODY_RADIUS) * ONE * ONE, rules.VIEW_WIDTH
    within: bool = (abs(aside) - ball) * width[1] <= (depth + ball) * width[0]
    return within


@inlined_rule
def _is_within_horizon(world: World, cell: Cell, viewer: Player, x: int, y: int) -> bool:
    """Return False if walls hide a body at a place from everywhere in the viewer's cell."""
    dx, dy = x - viewer.x, y - viewer.y
    northward = abs(dy) > abs(dx)
    along, aside = where(northward, dy, dx), where(northward, dx, dy)
    distance = max(abs(along), 1)
    sector = min(divide((aside + distance) * _PARTS, distance), HORIZON_SECTORS - 1)
    place = (2 * northward + (along < 0)) * HORIZON_SECTORS + sector
    if cell.horizons[place] == 0:  # two threads that race here write the same number
        column, row = viewer.x // world.cell, viewer.y // world.cell
        cell.horizons[place] = _horizon(world, column, row, northward, where(along < 0, -1, 1), sector - _PARTS)
    horizon = cell.horizons[place]
    return (distance < _NARROW) | (horizon == _ENDLESS) | (distance - BODY_RADIUS <= horizon * world.cell)


@rule
def _horizon(world: World, column: int, row: int, northward: bool, forward: int, slope: int) -> int:
    """Return how many cells on, walls have stopped every line from a cell through a sector or the two beside it.

    The lines that are left lie between `low` and `high`, in parts of a cell to the side.
    """
    low, high = min(slope - 1, 0), _PARTS + max(slope + 2, 0)
    for gone in range(1, _ENDLESS):
        for ahead in (gone - 1, gone):  # at each border, a line needs room on both sides
            while low < high and _is_wall(world, column, row, northward, forward * ahead, low // _PARTS):
                low = (low // _PARTS + 1) * _PARTS
            while low < high and _is_wall(world, column, row, northward, forward * ahead, (high - 1) // _PARTS):
                high = (high - 1) // _PARTS * _PARTS
        if low >= high:
            return gone
        low, high = low + slope - 1, high + slope + 2
    return _ENDLESS


@inlined_rule
def _is_wall(world: World, column: int, row: int, northward: bool, ahead: int, aside: int) -> bool:
    east, north = (aside, ahead) if northward else (ahead, aside)
    return cell_height(world.heights, column + east, row + north) == WALL


@rule
def _sees_point(world: World, viewer: Player, gaze: Gaze, x: int, y: int, z: int) -> bool:
    return _in_view(world.rules, viewer, gaze, x, y, z) and line_of_sight(
        world.heights, world.cell, viewer.x, viewer.y, viewer.z + viewer.eye, x, y, z
    )


@inlined_rule
def _sees_body(world: World, viewer: Player, gaze: Gaze, body: Player) -> bool:
    """Return whether the top of the head, either shoulder, the hip or the feet show."""
    rules, stance, dx, dy = world.rules, body.crouched, body.x - viewer.x, body.y - viewer.y
    top = body.z + rules.BODY_HEIGHT[stance]
    if _sees_point(world, viewer, gaze, body.x, body.y, top):
        return True
    distance = max(root(dx * dx + dy * dy), 1)
    side_x, side_y = divide(-dy * (BODY_RADIUS - 1), distance), divide(dx * (BODY_RADIUS - 1), distance)
    neck = body.z + rules.NECK_HEIGHT[stance]
    if _sees_point(world, viewer, gaze, body.x + side_x, body.y + side_y, neck):
        return True
    if _sees_point(world, viewer, gaze, body.x - side_x, body.y - side_y, neck):
        return True
    # Nothing overhangs, so ground that hides the head hides all below it.
    return not _in_view(rules, viewer, gaze, body.x, body.y, top) and (
        _sees_point(world, viewer, gaze, body.x, body.y, body.z + rules.HIP_HEIGHT[stance])
        or _sees_point(world, viewer, gaze, body.x, body.y, body.z + 1)
    )
