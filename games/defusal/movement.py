"""Running, jumping and falling, against walls and other bodies."""

from typing import Any

from fusewire.games.defusal import codes
from fusewire.games.defusal.bomb import is_using
from fusewire.games.defusal.hearing import make_noise
from fusewire.games.defusal.state import NOBODY, Ground, MatchState, Player
from fusewire.jit import inlined_rule, rule
from fusewire.protocol.defusal import tuning
from fusewire.protocol.defusal.geometry import clamp, divide, limit, root
from fusewire.protocol.defusal.terrain import cell_height, floor_under
from fusewire.protocol.defusal.tuning import BODY_RADIUS, STEP_HEIGHT, TICK_RATE

_FULL_STICK = 100
_TOUCHING = 2 * BODY_RADIUS
_SILENT_SPEED = tuning.WALK_SPEED + 4  # rounding can take a walker who turns or slides just past walking speed


@inlined_rule
def move(match: MatchState, ground: Ground, player: Player, command: Any, jump: bool) -> None:
    rooted = match.phase == codes.BUY or is_using(player)
    player.crouched = command.crouch
    if not rooted:
        _accelerate(player, command)
        if jump and not player.airborne:
            player.vz, player.airborne = tuning.JUMP_SPEED, 1
    if player.vx or player.vy or player.airborne:
        _travel(match, ground, player)
        _settle(ground, player)
    eye = player.eye + clamp(tuning.EYE_HEIGHT[player.crouched] - player.eye, -tuning.EYE_EASE, tuning.EYE_EASE)
    player.eye = clamp(eye, tuning.EYE_RANGE[0], tuning.EYE_RANGE[1])


@inlined_rule
def _accelerate(player: Player, command: Any) -> None:
    top = tuning.CROUCH_SPEED if command.crouch else tuning.WALK_SPEED if command.walk else tuning.RUN_SPEED
    east, north = divide(int(command.move_x) * top, _FULL_STICK), divide(int(command.move_y) * top, _FULL_STICK)
    east, north = limit(east, north, top)
    pushing = east != 0 or north != 0
    if player.airborne:
        most = tuning.AIR_ACCELERATION if pushing else 0
    else:
        most = tuning.ACCELERATION if pushing else tuning.FRICTION
    gain_x, gain_y = limit(east - player.vx, north - player.vy, most)
    player.vx, player.vy = limit(player.vx + gain_x, player.vy + gain_y, tuning.RUN_SPEED)


@inlined_rule
def _travel(match: MatchState, ground: Ground, player: Player) -> None:
    dx, dy = divide(player.spare_x + player.vx, TICK_RATE), divide(player.spare_y + player.vy, TICK_RATE)
    player.spare_x += player.vx - dx * TICK_RATE
    player.spare_y += player.vy - dy * TICK_RATE
    other = _body_in_the_way(match, player, player.x + dx, player.y + dy)
    if other != NOBODY:
        away_x, away_y = player.x - match.players[other].x, player.y - match.players[other].y
        dx, dy = _slide(dx, dy, away_x, away_y)
        player.vx, player.vy = _slide(player.vx, player.vy, away_x, away_y)
    x, y, stopped_x, stopped_y = _past_walls(ground, player, dx, dy)
    diverted = other != NOBODY or x != player.x + dx or y != player.y + dy
    if diverted and _body_in_the_way(match, player, x, y) != NOBODY:
        x, y, stopped_x, stopped_y = player.x, player.y, True, True
    if stopped_x:
        player.vx = player.spare_x = 0
    if stopped_y:
        player.vy = player.spare_y = 0
    if not player.airborne and player.vx * player.vx + player.vy * player.vy > _SILENT_SPEED**2:
        player.stride += root((x - player.x) ** 2 + (y - player.y) ** 2)
    player.x, player.y = x, y
    if player.stride >= tuning.STRIDE:
        player.stride = 0
        make_noise(player, codes.FOOTSTEP_SOUND)


@rule
def _body_in_the_way(match: MatchState, player: Player, x: int, y: int) -> int:
    """Bodies that overlap, after one has fallen into the other, can always move apart."""
    for seat in range(match.seats):  # usually nobody is near, and that is quicker to learn in seat order
        other = match.players[seat]
        if (max(abs(other.x - x), abs(other.y - y)) < _TOUCHING) & (seat != player.seat):
            break
    else:
        return NOBODY
    for place in range(match.seats):
        other = match.players[match.order[place]]
        gap = (other.x - x) ** 2 + (other.y - y) ** 2
        if gap < _TOUCHING**2 and other.health > 0 and gap < (other.x - player.x) ** 2 + (other.y - player.y) ** 2:
            above, below = other.z + tuning.BODY_HEIGHT[other.crouched], other.z - tuning.BODY_HEIGHT[player.crouched]
            if below < player.z < above:
                return other.seat
    return NOBODY


@rule
def _slide(x: int, y: int, away_x: int, away_y: int) -> tuple[int, int]:
    """A vector without its part toward a body. Rounding leans away, or it would stick."""
    toward, square = -(x * away_x + y * away_y), away_x * away_x + away_y * away_y
    if toward <= 0:
        return x, y
    return x + _divide_outward(toward * away_x, square), y + _divide_outward(toward * away_y, square)


@rule
def _divide_outward(amount: int, divisor: int) -> int:
    return -(-amount // divisor) if amount >= 0 else amount // divisor


@inlined_rule
def _past_walls(ground: Ground, player: Player, dx: int, dy: int) -> tuple[int, int, bool, bool]:
    """Where a move ends, and whether a wall stopped it on each axis."""
    highest = player.z + (0 if player.airborne else STEP_HEIGHT)
    x, y = player.x, player.y
    if floor_under(ground.heights, ground.cell, x + dx, y + dy) <= highest:
        return x + dx, y + dy, False, False
    # The longer part goes first, so that a body clipping a corner keeps its heading.
    if abs(dx) >= abs(dy):
        x, y, stopped_x, nudged = _along_axis(ground, highest, x, y, dx, True)
        y, x, stopped_y, _ = _along_axis(ground, highest, y, x, 0 if nudged else dy, False)
    else:
        y, x, stopped_y, nudged = _along_axis(ground, highest, y, x, dy, False)
        x, y, stopped_x, _ = _along_axis(ground, highest, x, y, 0 if nudged else dx, True)
    return x, y, stopped_x, stopped_y


@rule
def _along_axis(
    ground: Ground, highest: int, along: int, aside: int, distance: int, eastward: bool
) -> tuple[int, int, bool, bool]:
    """Move on one axis. Returns both coordinates, whether it was stopped, and whether it was nudged aside."""
    cell, target = ground.cell, along + distance
    x, y = (target, aside) if eastward else (aside, target)
    if floor_under(ground.heights, cell, x, y) <= highest:
        return target, aside, False, False
    ahead = (target + BODY_RADIUS - 1 if distance > 0 else target - BODY_RADIUS) // cell
    column, row = (ahead, aside // cell) if eastward else (aside // cell, ahead)
    if cell_height(ground.heights, column, row) <= highest:
        # Only a shoulder has caught the corner, so slip round it: one-cell doors need no perfect aim.
        lane = aside // cell * cell
        clear = clamp(aside, lane + BODY_RADIUS, lane + cell - BODY_RADIUS)
        return along, aside + clamp(clear - aside, -abs(distance), abs(distance)), False, True
    touching = ahead * cell - BODY_RADIUS if distance > 0 else (ahead + 1) * cell + BODY_RADIUS
    return touching, aside, True, False


@inlined_rule
def _settle(ground: Ground, player: Player) -> None:
    floor = floor_under(ground.heights, ground.cell, player.x, player.y)
    if not player.airborne and floor >= player.z - STEP_HEIGHT:
        player.eye -= floor - player.z  # the feet take a step at once, and the eye follows
        player.z = floor
        return
    player.airborne = 1
    player.vz = max(player.vz - tuning.GRAVITY, -tuning.MAX_FALL_SPEED)
    dz = divide(player.spare_z + player.vz, TICK_RATE)
    player.spare_z += player.vz - dz * TICK_RATE
    player.z += dz
    if player.z <= floor and player.vz <= 0:
        player.z, player.vz, player.spare_z, player.airborne = floor, 0, 0, 0
        make_noise(player, codes.LANDING_SOUND)
