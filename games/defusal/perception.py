"""What a player can see. Only views call this, so no state depends on it."""

from fusewire.codec.compiled import rule
from fusewire.games.defusal import codes
from fusewire.games.defusal.state import Ground, MatchState, Player
from fusewire.protocol.defusal import tuning
from fusewire.protocol.defusal.geometry import ONE, cosine, divide, root, sine
from fusewire.protocol.defusal.terrain import line_of_sight
from fusewire.protocol.defusal.tuning import BODY_RADIUS, VIEW_HEIGHT, VIEW_WIDTH

Gaze = tuple[int, int, int, int]  # the cosine and sine of the yaw, then of the pitch


@rule
def gaze_of(player: Player) -> Gaze:
    return cosine(player.yaw), sine(player.yaw), cosine(player.pitch), sine(player.pitch)


@rule
def _in_view(viewer: Player, gaze: Gaze, x: int, y: int, z: int) -> bool:
    east, north, level, rise = gaze
    dx, dy, dz = x - viewer.x, y - viewer.y, z - viewer.z - viewer.eye
    ahead, aside = dx * east + dy * north, (dy * east - dx * north) * ONE
    depth, above = ahead * level + dz * rise * ONE, dz * level * ONE - ahead * rise
    return abs(aside) * VIEW_WIDTH[1] <= depth * VIEW_WIDTH[0] and abs(above) * VIEW_HEIGHT[1] <= depth * VIEW_HEIGHT[0]


@rule
def _sees_point(ground: Ground, viewer: Player, gaze: Gaze, x: int, y: int, z: int) -> bool:
    return _in_view(viewer, gaze, x, y, z) and line_of_sight(
        ground.heights, ground.cell, viewer.x, viewer.y, viewer.z + viewer.eye, x, y, z
    )


@rule
def sees_body(ground: Ground, viewer: Player, gaze: Gaze, body: Player) -> bool:
    """Whether the top of the head, either shoulder, the hip or the feet show."""
    stance, dx, dy = body.crouched, body.x - viewer.x, body.y - viewer.y
    top = body.z + tuning.BODY_HEIGHT[stance]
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
