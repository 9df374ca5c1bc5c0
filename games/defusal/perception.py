"""What a player can see. Only views call this, so no state depends on it."""

from fusewire.games.defusal import codes
from fusewire.games.defusal.state import Ground, MatchState, Player
from fusewire.jit import inlined_rule, rule
from fusewire.protocol.defusal import tuning
from fusewire.protocol.defusal.geometry import ONE, cosine, divide, root, sine
from fusewire.protocol.defusal.terrain import line_of_sight
from fusewire.protocol.defusal.tuning import BODY_RADIUS, VIEW_HEIGHT, VIEW_WIDTH
from fusewire.protocol.floor_plan import WALL

_BALL = (tuning.BODY_HEIGHT[0] + BODY_RADIUS) * ONE * ONE  # around the feet, it holds the whole body
_PARTS = 8
_EXACT = 40  # bits of a reciprocal, with which multiplying gives what dividing would
Gaze = tuple[int, int, int, int]  # the cosine and sine of the yaw, then of the pitch


@inlined_rule
def gaze_of(player: Player) -> Gaze:
    return cosine(player.yaw), sine(player.yaw), cosine(player.pitch), sine(player.pitch)


@inlined_rule
def _from_the_eye(viewer: Player, gaze: Gaze, x: int, y: int, z: int) -> tuple[int, int, int]:
    """How far ahead, to the left and above, in 1 / ONE ** 2 of a centimetre."""
    east, north, level, rise = gaze
    dx, dy, dz = x - viewer.x, y - viewer.y, z - viewer.z - viewer.eye
    ahead, aside = dx * east + dy * north, (dy * east - dx * north) * ONE
    return ahead * level + dz * rise * ONE, aside, dz * level * ONE - ahead * rise


@inlined_rule
def _in_view(viewer: Player, gaze: Gaze, x: int, y: int, z: int) -> bool:
    depth, aside, above = _from_the_eye(viewer, gaze, x, y, z)
    return abs(aside) * VIEW_WIDTH[1] <= depth * VIEW_WIDTH[0] and abs(above) * VIEW_HEIGHT[1] <= depth * VIEW_HEIGHT[0]


@inlined_rule
def _meets_a_wall(ground: Ground, x: int, y: int, to_x: int, to_y: int) -> bool:
    """Whether one of a few points along a line is in a wall. That settles most lines, at a fifth of a walk's cost."""
    per_cell, highest = (1 << _EXACT) // (_PARTS * ground.cell) + 1, 0
    for part in range(1, _PARTS):
        column = (x * _PARTS + (to_x - x) * part) * per_cell >> _EXACT
        row = (y * _PARTS + (to_y - y) * part) * per_cell >> _EXACT
        highest = max(highest, int(ground.heights[abs(row), abs(column)]))
    return highest == WALL


@rule
def _sees_point(ground: Ground, viewer: Player, gaze: Gaze, x: int, y: int, z: int) -> bool:
    return (
        _in_view(viewer, gaze, x, y, z)
        and not _meets_a_wall(ground, viewer.x, viewer.y, x, y)
        and line_of_sight(ground.heights, ground.cell, viewer.x, viewer.y, viewer.z + viewer.eye, x, y, z)
    )


@inlined_rule
def _is_out_of_view(viewer: Player, gaze: Gaze, body: Player) -> bool:
    """A quick test for most bodies that are: the ball around this one is all to one side of the view."""
    depth, aside, _ = _from_the_eye(viewer, gaze, body.x, body.y, body.z)
    return (abs(aside) - _BALL) * VIEW_WIDTH[1] > (depth + _BALL) * VIEW_WIDTH[0]


@inlined_rule
def sees_body(ground: Ground, viewer: Player, gaze: Gaze, body: Player) -> bool:
    """Whether the top of the head, either shoulder, the hip or the feet show."""
    stance, dx, dy = body.crouched, body.x - viewer.x, body.y - viewer.y
    top = body.z + tuning.BODY_HEIGHT[stance]
    if _is_out_of_view(viewer, gaze, body):
        return False
    if _sees_point(ground, viewer, gaze, body.x, body.y, top):
        return True
    distance = max(root(dx * dx + dy * dy), 1)
    side_x, side_y = divide(-dy * (BODY_RADIUS - 1), distance), divide(dx * (BODY_RADIUS - 1), distance)
    neck = body.z + tuning.NECK_HEIGHT[stance]
    if _sees_point(ground, viewer, gaze, body.x + side_x, body.y + side_y, neck):
        return True
    if _sees_point(ground, viewer, gaze, body.x - side_x, body.y - side_y, neck):
        return True
    # Nothing overhangs, so ground that hides the head hides all below it.
    return not _in_view(viewer, gaze, body.x, body.y, top) and (
        _sees_point(ground, viewer, gaze, body.x, body.y, body.z + tuning.HIP_HEIGHT[stance])
        or _sees_point(ground, viewer, gaze, body.x, body.y, body.z + 1)
    )


@rule
def sees_bomb(match: MatchState, ground: Ground, viewer: Player, gaze: Gaze) -> bool:
    bomb = match.bomb
    return bomb.phase != codes.CARRIED and _sees_point(
        ground, viewer, gaze, bomb.x, bomb.y, bomb.z + tuning.BOMB_HEIGHT
    )
