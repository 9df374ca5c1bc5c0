"""What a player can see. Only views ask, so no state depends on it.

Walking a line of sight is slow, so two cheap tests come first. Neither ever rejects a body that can be seen.
"""

from fusewire.games.defusal import codes
from fusewire.games.defusal.grenades import centre_of, grenade_in, is_clear, is_smoked
from fusewire.games.defusal.state import HORIZON_SECTORS, Cell, MatchState, Player, World
from fusewire.jit import inlined_rule, rule
from fusewire.jit.lanes import lanes, mask, members
from fusewire.protocol.defusal.behaviours import Rules
from fusewire.protocol.defusal.geometry import ONE, cosine, sine
from fusewire.protocol.defusal.grenades import Vector
from fusewire.protocol.defusal.terrain import cell_height, first_obstacle, line_of_sight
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
    if viewer.blind_until > match.tick:
        return 0
    gaze, rules = gaze_of(viewer), world.rules
    ahead = possible = seen = 0
    for body in lanes(match.players, match.seats):
        ahead |= mask(body, (body.health > 0) & (body.seat != viewer.seat) & _may_be_in_view(rules, viewer, gaze, body))
    cell = cell_under(world, viewer)
    for seat in members(ahead):
        possible |= _is_within_horizon(world, cell, viewer, match.players[seat].x, match.players[seat].y) << seat
    for seat in members(possible):
        seen |= _sees_body(match, world, viewer, gaze, match.players[seat]) << seat
    bomb = match.bomb
    if bomb.phase != codes.CARRIED and viewer.team != match.attackers:  # attackers know anyway
        near = _is_within_horizon(world, cell, viewer, bomb.x, bomb.y)
        top = bomb.x, bomb.y, bomb.z + rules.BOMB_HEIGHT
        seen |= BOMB_IN_SIGHT * (near and sees_point(match, world, viewer, gaze, top))
    return seen


@inlined_rule
def gaze_of(player: Player) -> Gaze:
    return cosine(player.yaw), sine(player.yaw), cosine(player.pitch), sine(player.pitch)


@inlined_rule
def _eye_of(player: Player) -> Vector:
    return player.x, player.y, player.z + player.eye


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
    """Return False if all of a body is outside the view. It is `_in_view`, made rough to fit 32 bits."""
    east, north, level, rise = gaze[0] >> 4, gaze[1] >> 4, gaze[2] >> 4, gaze[3] >> 4
    half = rules.BODY_HEIGHT[0] // 2
    dx, dy, dz = body.x - viewer.x, body.y - viewer.y, body.z + (half - viewer.z - viewer.eye)
    ahead, aside = dx * east + dy * north >> 12, dy * east - dx * north >> 12
    depth, above = ahead * level + dz * rise >> 12, dz * level - ahead * rise >> 12
    radius = BODY_RADIUS + 4 + (abs(dx) + abs(dy) + abs(dz) >> 10)  # with room for the rounding
    deepest, width, height = depth + radius + (half * abs(rise) >> 12), rules.VIEW_WIDTH, rules.VIEW_HEIGHT
    across: bool = (abs(aside) - radius) * width[1] <= deepest * width[0]
    upright: bool = (abs(above) - radius - half) * height[1] <= deepest * height[0]
    return across & upright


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
def sees_point(match: MatchState, world: World, viewer: Player, gaze: Gaze, point: Vector) -> bool:
    """Return whether a point is in the view, with a clear line to it. The caller allows for blindness."""
    x, y, z = point
    return _in_view(world.rules, viewer, gaze, x, y, z) and is_clear(match, world, _eye_of(viewer), point)


@rule
def sees_smoke(match: MatchState, world: World, viewer: Player, gaze: Gaze, slot: int) -> bool:
    """Return whether a player is in a smoke, or sees its middle, top, either side or near face."""
    (x, y, z), radius = centre_of(grenade_in(match, slot)), world.rules.SMOKE_RADIUS
    eye, dx, dy = _eye_of(viewer), x - viewer.x, y - viewer.y
    if dx * dx + dy * dy + (z - eye[2]) ** 2 <= radius * radius:
        return True
    distance = max(root(dx * dx + dy * dy), 1)
    east, north = divide(dx * radius, distance), divide(dy * radius, distance)
    for point in (
        (x, y, z),
        (x, y, z + radius),
        (x - north, y + east, z),
        (x + north, y - east, z),
        (x - east, y - north, z),
    ):
        if (
            _in_view(world.rules, viewer, gaze, point[0], point[1], point[2])
            and line_of_sight(world.heights, world.cell, eye[0], eye[1], eye[2], point[0], point[1], point[2])
            and not is_smoked(match, world.rules, match.smoking & ~(1 << slot), eye, point)
        ):
            return True
    return False


@inlined_rule
def _sees_body(match: MatchState, world: World, viewer: Player, gaze: Gaze, body: Player) -> bool:
    """Return whether any part of a body shows. Most that do show the top of the head."""
    crown = body.x, body.y, body.z + world.rules.BODY_HEIGHT[body.crouched]
    return sees_point(match, world, viewer, gaze, crown) or _sees_more(match, world, viewer, gaze, body, crown)


@rule
def _sees_more(match: MatchState, world: World, viewer: Player, gaze: Gaze, body: Player, crown: Vector) -> bool:
    rules, dx, dy = world.rules, body.x - viewer.x, body.y - viewer.y
    distance = max(root(dx * dx + dy * dy), 1)
    # Nothing overhangs, so ground that hides the head hides all below it.
    if not _in_view(rules, viewer, gaze, crown[0], crown[1], crown[2]):
        for height in (rules.HIP_HEIGHT[body.crouched], 1):
            if sees_point(match, world, viewer, gaze, (body.x, body.y, body.z + height)):
                return True
    if rules.SIGHT_STEP:
        return _sees_sliver(match, world, viewer, gaze, body, distance)
    for aside in (BODY_RADIUS - 1, 1 - BODY_RADIUS):
        x, y = body.x + divide(-dy * aside, distance), body.y + divide(dx * aside, distance)
        if sees_point(match, world, viewer, gaze, (x, y, body.z + rules.NECK_HEIGHT[body.crouched])):
            return True
    return False


@inlined_rule
def _sees_sliver(match: MatchState, world: World, viewer: Player, gaze: Gaze, body: Player, distance: int) -> bool:
    """Sweep a line over a body's outline, from right to left. It skips the whole shadow of each cell that stops it."""
    rules, eye, dx, dy = world.rules, _eye_of(viewer), body.x - viewer.x, body.y - viewer.y
    aside = 1 - BODY_RADIUS
    while aside < BODY_RADIUS:
        on_head = abs(aside) < rules.HEAD_RADIUS
        radius = where(on_head, rules.HEAD_RADIUS, BODY_RADIUS) - 1
        z = body.z + where(on_head, rules.BODY_HEIGHT[body.crouched], rules.NECK_HEIGHT[body.crouched])
        # From above, the far rim of a cylinder shows first over cover; from below, the near one.
        beyond = root(radius * radius - aside * aside) * where(z < eye[2], 1, -1)
        x, y = body.x + divide(dx * beyond - dy * aside, distance), body.y + divide(dy * beyond + dx * aside, distance)
        low, next_aside = (
            body.z + rules.HIP_HEIGHT[body.crouched],
            aside + min(rules.SIGHT_STEP, max(BODY_RADIUS - 1 - aside, 1)),
        )
        if not _in_view(rules, viewer, gaze, x, y, z):
            if _in_view(rules, viewer, gaze, x, y, low) and is_clear(match, world, eye, (x, y, low)):
                return True
        elif not (match.smoking and is_smoked(match, rules, match.smoking, eye, (x, y, z))):
            share, column, row = first_obstacle(
                world.heights, world.cell, eye[0], eye[1], eye[2], x - eye[0], y - eye[1], z - eye[2]
            )
            if share == ONE:
                return True
            if _hides_all_behind(world, eye, body, distance, column, row):
                next_aside = max(next_aside, _shadows_edge(world.cell, eye, (dx, dy, distance), column, row) + 1)
        aside = next_aside
    return False


@inlined_rule
def _hides_all_behind(world: World, eye: Vector, body: Player, distance: int, column: int, row: int) -> bool:
    """Return whether a cell is too high for any line to a body to pass over it."""
    height, cell = cell_height(world.heights, column, row), world.cell
    if height == WALL:
        return True
    rise: int = body.z + world.rules.BODY_HEIGHT[body.crouched] - eye[2]
    to_cell = root((column * cell + cell // 2 - eye[0]) ** 2 + (row * cell + cell // 2 - eye[1]) ** 2)
    toward = where(rise > 0, 1, -1)  # the highest line is the steepest if it climbs, and the flattest if it falls
    return rise * (to_cell + toward * cell * 3 // 4) < (height - eye[2]) * max(distance - toward * BODY_RADIUS, 1)


@inlined_rule
def _shadows_edge(cell: int, eye: Vector, to_body: Vector, column: int, row: int) -> int:
    """Return how far to the left of a body's middle a cell's shadow ends. `to_body` ends with its own length."""
    dx, dy, distance = to_body
    edge = -BODY_RADIUS
    for corner in range(4):
        x, y = (column + corner % 2) * cell - eye[0], (row + corner // 2) * cell - eye[1]
        ahead, left = x * dx + y * dy, y * dx - x * dy
        edge = max(edge, left * distance // ahead if ahead > 0 else where(left > 0, BODY_RADIUS, edge))
    return edge
