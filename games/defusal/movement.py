"""How players move: their feet, against walls and other bodies, and their view, under the motor model.

Most moves touch nothing, so they are made for everyone at once, in lanes. A move that crosses into another cell or
comes near a body is made by itself, and in turn.
"""

from fusewire.games.defusal import codes
from fusewire.games.defusal.chance import TREMOR, draw_for, first_of, player_at, turns_of
from fusewire.games.defusal.equipment import is_using
from fusewire.games.defusal.signals import make_noise
from fusewire.games.defusal.state import Intent, MatchState, Player, World
from fusewire.jit import inlined_rule, rule
from fusewire.jit.lanes import lanes, mask, members
from fusewire.protocol.defusal.aiming import next_turn
from fusewire.protocol.defusal.behaviours import Rules
from fusewire.protocol.defusal.geometry import RIGHT_ANGLE, TURN, clamp, limit, turn_between
from fusewire.protocol.defusal.terrain import cell_height, floor_under
from fusewire.protocol.defusal.tuning import BODY_RADIUS, STEP_HEIGHT, TICK_RATE
from fusewire.protocol.integers import anywhere, divide, root, where

_TOUCHING = 2 * BODY_RADIUS
_ROUNDING = 4  # cm/s, by which a walker who turns or slides can pass walking speed
_METRE = 100
_HALF = 1 << 15


@inlined_rule
def move(match: MatchState, world: World) -> None:
    """Move every living player for one tick."""
    rules, apart = world.rules, 0
    for player in lanes(match.players, match.seats):
        _steer(rules, player, (player.health > 0) & (is_using(player) == 0) & (match.phase != codes.BUY))
    crowded = _crowded(match)
    for player in lanes(match.players, match.seats):
        alive, dx, dy = player.health > 0, _due(player.spare_x, player.vx), _due(player.spare_y, player.vy)
        crossing = _crosses(world.cell, player.x, dx) | _crosses(world.cell, player.y, dy)
        hindered = alive & (crossing | (crowded >> player.seat & 1 != 0))
        apart |= mask(player, hindered)
        _glide(rules, player, alive ^ hindered, dx, dy)
    for seat in members(apart & ~crowded):
        _travel(match, world, match.players[seat], 0)
    for turn in members(turns_of(match, apart & crowded) if apart & crowded else 0):
        _travel(match, world, player_at(match, turn), crowded)
    for player in lanes(match.players, match.seats):
        _ease_eye(rules, player)


@inlined_rule
def _steer(rules: Rules, player: Player, free: bool) -> None:
    pushing = (player.wish_x != 0) | (player.wish_y != 0)
    on_foot, in_air = where(pushing, rules.ACCELERATION, rules.FRICTION), where(pushing, rules.AIR_ACCELERATION, 0)
    most = where(player.airborne, in_air, on_foot)
    wish_x, wish_y = _wish(rules, player)
    change_x, change_y = where(free, wish_x - player.vx, 0), where(free, wish_y - player.vy, 0)
    gain_x, gain_y = limit(change_x, change_y, most)
    _unsettle(rules, player, root(gain_x * gain_x + gain_y * gain_y))
    vx, vy = limit(player.vx + gain_x, player.vy + gain_y, rules.RUN_SPEED)
    player.vx, player.vy = where(free, vx, player.vx), where(free, vy, player.vy)
    jumping = free & (player.wish_jump != 0) & (player.airborne == 0)
    player.wish_jump = 0
    if anywhere(jumping):
        player.vz, player.floor = where(jumping, rules.JUMP_SPEED, player.vz), where(jumping, player.z, player.floor)
        player.airborne |= jumping


@inlined_rule
def _wish(rules: Rules, player: Player) -> tuple[int, int]:
    """Return the velocity that a player asks for, which is less for a while after a hit."""
    if not anywhere(player.slowed > 0):
        return player.wish_x, player.wish_y
    percent = where(player.slowed > 0, rules.SLOWED_PERCENT, 100)
    player.slowed = max(player.slowed - 1, 0)
    return divide(player.wish_x * percent, 100), divide(player.wish_y * percent, 100)


@inlined_rule
def _unsettle(rules: Rules, player: Player, jolt: int) -> None:
    """Add this tick's change of velocity to a player's unsteadiness, and let it settle."""
    stooping = player.eye != _eye_height(rules, player)
    least = max(root(player.vx * player.vx + player.vy * player.vy), where(stooping, rules.STANCE_UNSTEADINESS, 0))
    level = min(max(player.unsteadiness + jolt * rules.JOLT_PERCENT // 100, least), rules.RUN_SPEED)
    player.unsteadiness = max(level - rules.STEADYING, 0)


@inlined_rule
def _stance(rules: Rules, player: Player) -> bool:
    """Return whether a body is to be crouched. It rises at once, and sinks only when the eye is low enough for it."""
    low: bool = player.eye <= rules.BODY_HEIGHT[1] - rules.EYE_HEADROOM
    return (player.wish_crouch != 0) & low


@inlined_rule
def _eye_height(rules: Rules, player: Player) -> int:
    return where(player.wish_crouch, rules.EYE_HEIGHT[1], rules.EYE_HEIGHT[0])


@inlined_rule
def _due(spare: int, speed: int) -> int:
    """Return the whole centimetres that a speed covers on this tick."""
    return divide(spare + speed, TICK_RATE)


@inlined_rule
def _crosses(cell: int, place: int, distance: int) -> bool:
    """Return whether either edge of a body passes into another cell, along one axis."""
    before = place - divide(place, _METRE) * _METRE
    before -= where(before >= cell, cell, 0)  # a cell is a metre or half of one
    after, low, high = before + distance, BODY_RADIUS, cell - BODY_RADIUS
    return ((before < low) ^ (after < low)) | ((before > high) ^ (after > high))


@inlined_rule
def _reach(player: Player) -> int:
    """Return more than a player can move on either axis on this tick, even if it is turned aside."""
    speed = abs(player.vx) + abs(player.vy)
    return where(speed > 0, divide(speed + (speed >> 1), TICK_RATE) + 6, 0)


@inlined_rule
def _crowded(match: MatchState) -> int:
    """Return a mask of the players who move or crouch on this tick, and could touch another."""
    crowded = moving = 0
    for player in lanes(match.players, match.seats):
        player.reach = _reach(player)
        moving |= mask(player, (player.reach > 0) | (player.airborne != 0) | (player.crouched != player.wish_crouch))
    for seat in members(moving):
        mover, near = match.players[seat], 0
        for other in lanes(match.players, match.seats):
            gap = max(abs(other.x - mover.x), abs(other.y - mover.y)) - other.reach
            near |= mask(other, (gap < _TOUCHING + mover.reach) & (other.health > 0))
        crowded |= (near & ~(1 << seat) != 0) << seat
    return crowded


@inlined_rule
def _glide(rules: Rules, player: Player, free: bool, dx: int, dy: int) -> None:
    """Make the moves that nothing can hinder, over a floor that stays the same."""
    player.crouched = where(free, _stance(rules, player), player.crouched)
    _keep_remainder(player, free, dx, dy)
    _step(rules, player, where(free, dx, 0), where(free, dy, 0))
    if anywhere(free & (player.airborne != 0)):
        _fall(rules, player, free & (player.airborne != 0))


@inlined_rule
def _keep_remainder(player: Player, moving: bool, dx: int, dy: int) -> None:
    player.spare_x += where(moving, player.vx - dx * TICK_RATE, 0)
    player.spare_y += where(moving, player.vy - dy * TICK_RATE, 0)


@inlined_rule
def _step(rules: Rules, player: Player, dx: int, dy: int) -> None:
    """Move the feet, and sound a footstep after each stride of running."""
    silent = rules.WALK_SPEED + _ROUNDING
    running = (player.airborne == 0) & (player.vx * player.vx + player.vy * player.vy > silent * silent)
    stride = player.stride + where(running, root(dx * dx + dy * dy), 0)
    player.x += dx
    player.y += dy
    player.stride = where(stride >= rules.STRIDE, 0, stride)
    make_noise(player, codes.FOOTSTEP_SOUND, stride >= rules.STRIDE)


@inlined_rule
def _fall(rules: Rules, player: Player, falling: bool) -> None:
    vz = max(player.vz - rules.GRAVITY, -rules.MAX_FALL_SPEED)
    dz = _due(player.spare_z, vz)
    landing = falling & (player.z + dz <= player.floor) & (vz <= 0)
    flying = falling ^ landing
    player.z = where(flying, player.z + dz, where(landing, player.floor, player.z))
    player.spare_z = where(flying, player.spare_z + vz - dz * TICK_RATE, where(landing, 0, player.spare_z))
    player.vz = where(flying, vz, where(landing, 0, player.vz))
    player.airborne = where(falling, flying, player.airborne)
    make_noise(player, codes.LANDING_SOUND, landing)


@inlined_rule
def _ease_eye(rules: Rules, player: Player) -> None:
    pace = rules.EYE_EASE - tiredness(rules, player)
    player.fatigue = max(player.fatigue - 1, 0)
    eye = player.eye + clamp(_eye_height(rules, player) - player.eye, -pace, pace)
    top = where(player.crouched, rules.BODY_HEIGHT[1], rules.BODY_HEIGHT[0]) - rules.EYE_HEADROOM
    player.eye = where(player.health > 0, clamp(eye, rules.EYE_RANGE[0], min(top, rules.EYE_RANGE[1])), player.eye)


@inlined_rule
def tiredness(rules: Rules, player: Player) -> int:
    """Return what fatigue takes off the pace of a crouch. One crouch by itself takes nothing."""
    if not anywhere(player.fatigue > rules.CROUCH_FATIGUE):
        return 0
    return divide(max(player.fatigue - 1, 0), rules.CROUCH_FATIGUE)


@rule
def _travel(match: MatchState, world: World, player: Player, crowd: int) -> None:
    """Make one player's move, past walls and the bodies in the mask `crowd`."""
    player.crouched = _stance(world.rules, player)
    dx, dy = _due(player.spare_x, player.vx), _due(player.spare_y, player.vy)
    _keep_remainder(player, True, dx, dy)
    blockers = crowd and _bodies_in_the_way(match, world.rules, player, player.x + dx, player.y + dy)
    if blockers:
        other = first_of(match, blockers)
        away_x, away_y = player.x - other.x, player.y - other.y
        dx, dy = _slide(dx, dy, away_x, away_y)
        player.vx, player.vy = _slide(player.vx, player.vy, away_x, away_y)
    x, y, stopped_x, stopped_y = player.x + dx, player.y + dy, False, False
    highest, floor = player.z + (0 if player.airborne else STEP_HEIGHT), floor_under(world.heights, world.cell, x, y)
    if floor > highest or blockers:
        if floor > highest:
            x, y, stopped_x, stopped_y = _along_walls(world, player, highest, dx, dy)
        if crowd and _bodies_in_the_way(match, world.rules, player, x, y):
            x, y, stopped_x, stopped_y = player.x, player.y, True, True
        floor = floor_under(world.heights, world.cell, x, y)
    if stopped_x:
        player.vx = player.spare_x = 0
    if stopped_y:
        player.vy = player.spare_y = 0
    _step(world.rules, player, x - player.x, y - player.y)
    player.floor = floor
    if player.airborne or floor < player.z - STEP_HEIGHT:
        _fall(world.rules, player, True)
    else:
        player.eye -= floor - player.z  # the feet take a step at once, and the eye follows
        player.z = floor


@rule
def _bodies_in_the_way(match: MatchState, rules: Rules, player: Player, x: int, y: int) -> int:
    """Return a mask. Bodies that overlap, after one has fallen into the other, can always move apart."""
    near = found = 0
    for each in lanes(match.players, match.seats):
        near |= mask(each, (max(abs(each.x - x), abs(each.y - y)) < _TOUCHING) & (each.health > 0))
    for seat in members(near & ~(1 << player.seat)):
        other = match.players[seat]
        gap, gap_before = (other.x - x) ** 2 + (other.y - y) ** 2, (other.x - player.x) ** 2 + (other.y - player.y) ** 2
        level = other.z - rules.BODY_HEIGHT[player.crouched] < player.z < other.z + rules.BODY_HEIGHT[other.crouched]
        found |= (level and gap < min(_TOUCHING**2, gap_before)) << seat
    return found


@rule
def _slide(x: int, y: int, away_x: int, away_y: int) -> tuple[int, int]:
    """Return a vector without its part toward a body. Rounding leans away, or it would stick."""
    toward, square = -(x * away_x + y * away_y), away_x * away_x + away_y * away_y
    if toward <= 0:
        return x, y
    return x + _divide_outward(toward * away_x, square), y + _divide_outward(toward * away_y, square)


@rule
def _divide_outward(amount: int, divisor: int) -> int:
    return -(-amount // divisor) if amount >= 0 else amount // divisor


@inlined_rule
def _along_walls(world: World, player: Player, highest: int, dx: int, dy: int) -> tuple[int, int, bool, bool]:
    """Return where a blocked move ends, and whether a wall stopped it on each axis."""
    # The longer part goes first, so that a body clipping a corner keeps its heading.
    if abs(dx) >= abs(dy):
        x, y, stopped_x, nudged = _along_axis(world, highest, player.x, player.y, dx, True)
        y, x, stopped_y, _ = _along_axis(world, highest, y, x, 0 if nudged else dy, False)
    else:
        y, x, stopped_y, nudged = _along_axis(world, highest, player.y, player.x, dy, False)
        x, y, stopped_x, _ = _along_axis(world, highest, x, y, 0 if nudged else dx, True)
    return x, y, stopped_x, stopped_y


@rule
def _along_axis(
    world: World, highest: int, along: int, aside: int, distance: int, eastward: bool
) -> tuple[int, int, bool, bool]:
    """Move on one axis. Returns both coordinates, whether it was stopped, and whether it was nudged aside."""
    cell, target = world.cell, along + distance
    x, y = (target, aside) if eastward else (aside, target)
    if floor_under(world.heights, cell, x, y) <= highest:
        return target, aside, False, False
    ahead = (target + BODY_RADIUS - 1 if distance > 0 else target - BODY_RADIUS) // cell
    column, row = (ahead, aside // cell) if eastward else (aside // cell, ahead)
    if cell_height(world.heights, column, row) <= highest:
        # Only a shoulder has caught the corner, so slip round it: one-cell doors need no perfect aim.
        lane = aside // cell * cell
        clear = clamp(aside, lane + BODY_RADIUS, lane + cell - BODY_RADIUS)
        return along, aside + clamp(clear - aside, -abs(distance), abs(distance)), False, True
    touching = ahead * cell - BODY_RADIUS if distance > 0 else (ahead + 1) * cell + BODY_RADIUS
    return touching, aside, True, False


# The view. The motor model limits hands, never eyes.


@rule
def face(player: Player, yaw: int) -> None:
    """Put the view at rest, with nothing on its way to the hands."""
    player.yaw, player.pitch, player.yaw_speed, player.pitch_speed, player.shake = yaw, 0, 0, 0, 0
    player.newest.yaw, player.newest.pitch, player.strain = yaw, 0, 0
    _set(player.active, yaw, 0, 0)
    for slot in range(len(player.delayed)):
        _set(player.delayed[slot], yaw, 0, 0)


@inlined_rule
def _set(intent: Intent, yaw: int, pitch: int, fire: int) -> None:
    intent.yaw, intent.pitch, intent.fire = yaw, pitch, fire


@inlined_rule
def turn_views(match: MatchState, rules: Rules) -> None:
    """Turn every living player's view for one tick."""
    moment = match.tick // rules.TREMOR_TICKS
    for player in lanes(match.players, match.seats):
        if match.tremor_moment != moment + 1:
            player.tremor = draw_for(match, moment, TREMOR, player.seat)
        alive, slow = player.health > 0, player.under_motor != 0
        newest, active, due = player.newest, player.active, player.delayed[match.tick % rules.MOTOR_DELAY]
        yaw = where(alive, where(slow, due.yaw, newest.yaw), active.yaw)
        pitch = where(alive, where(slow, due.pitch, newest.pitch), active.pitch)
        across = abs(yaw - active.yaw)
        strain = player.strain - (player.strain + 15 >> 4) + min(across, TURN - across) + abs(pitch - active.pitch)
        player.strain = where(slow, min(strain, rules.MOST_STRAIN), 0)
        _set(active, yaw, pitch, where(slow, due.fire, newest.fire))
        _set(due, newest.yaw, newest.pitch, newest.fire)
        player.yaw, player.pitch = where(slow, player.yaw, yaw), where(slow, player.pitch, pitch)
        unrest = yaw - player.yaw | pitch - player.pitch | player.yaw_speed | player.pitch_speed | player.shake
        if anywhere(alive & slow & ((unrest | rules.LEAST_TREMOR | player.strain) != 0)):
            _turn_hands(rules, player, alive & slow, yaw, pitch)
    match.tremor_moment = moment + 1


@inlined_rule
def _turn_hands(rules: Rules, player: Player, turning: bool, yaw: int, pitch: int) -> None:
    # Tremor moves the target and not the view, so the limits on speed hold with it.
    reach = rules.LEAST_TREMOR + divide(player.shake * rules.TREMOR_PERCENT + player.strain * rules.STRAIN_PERCENT, 100)
    bits = player.tremor
    to_yaw = yaw + divide(((bits & 0xFFFF) - _HALF) * reach, _HALF)
    to_pitch = clamp(pitch + divide(((bits >> 16 & 0xFFFF) - _HALF) * reach, _HALF), -RIGHT_ANGLE, RIGHT_ANGLE)
    yaw_left, pitch_left = (
        where(turning, turn_between(player.yaw, to_yaw), 0),
        where(turning, to_pitch - player.pitch, 0),
    )
    yaw_speed, pitch_speed = next_turn(yaw_left, pitch_left, player.yaw_speed, player.pitch_speed, rules)
    player.yaw_speed, player.pitch_speed = where(turning, yaw_speed, 0), where(turning, pitch_speed, 0)
    turned = player.yaw + player.yaw_speed
    player.yaw = turned + where(turned < 0, TURN, where(turned >= TURN, -TURN, 0))
    player.pitch = clamp(player.pitch + player.pitch_speed, -RIGHT_ANGLE, RIGHT_ANGLE)
    speed = root(yaw_speed * yaw_speed + pitch_speed * pitch_speed)
    player.shake = where(turning, max(speed, player.shake * 7 >> 3), 0)
