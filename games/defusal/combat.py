"""Where shots go and what they do. Bullets pass through teammates."""

from fusewire.games.defusal import codes
from fusewire.games.defusal.bomb import drop_bomb, stop_using
from fusewire.games.defusal.chance import SPREAD, draw
from fusewire.games.defusal.economy import lose_belongings, pay
from fusewire.games.defusal.hearing import heard_bearing, make_noise
from fusewire.games.defusal.notices import audience, note
from fusewire.games.defusal.state import NOBODY, Ground, Happening, MatchState, Player
from fusewire.jit import rule
from fusewire.protocol.defusal import tuning
from fusewire.protocol.defusal.aiming import recoil, spread
from fusewire.protocol.defusal.geometry import ONE, RIGHT_ANGLE, TURN, clamp, cosine, divide, root, sine
from fusewire.protocol.defusal.terrain import clear_share
from fusewire.protocol.rows import NONE

_FINE = 256  # distances along a shot are in 1/256 cm, so that steep shots stay accurate
_MISS = 1 << 50


@rule
def shoot(match: MatchState, ground: Ground, player: Player) -> None:
    """Find what the shot hits, and record it. Nobody is hurt until every shot of the tick is found."""
    weapon, shot = player.weapon, player.shot
    yaw, pitch = _heading(match, player)
    east, north, level, rise = cosine(yaw), sine(yaw), cosine(pitch), sine(pitch)
    x, y, z, reach = player.x, player.y, player.z + player.eye, tuning.RANGE[weapon]
    dx, dy, dz = (
        divide(reach * east * level, ONE * ONE),
        divide(reach * north * level, ONE * ONE),
        divide(reach * rise, ONE),
    )
    nearest = clear_share(ground.heights, ground.cell, x, y, z, dx, dy, dz) * reach * _FINE // ONE
    shot.victim, shot.percent = NOBODY, 0
    for place in range(match.seats):
        other = match.players[match.order[place]]
        if other.health > 0 and other.team != player.team:
            ahead = divide(((other.x - x) * east + (other.y - y) * north) * _FINE, ONE)
            aside = divide(((other.y - y) * east - (other.x - x) * north) * _FINE, ONE)
            distance, percent = _strike_body(other, z, ahead, aside, level, rise)
            if distance < nearest:
                nearest, shot.victim, shot.percent = distance, other.seat, percent
    shot.tick, shot.weapon, shot.from_x, shot.from_y, shot.from_z = match.tick, weapon, x, y, z
    shot.to_x = max(x + divide(dx * nearest, reach * _FINE), 0)
    shot.to_y = max(y + divide(dy * nearest, reach * _FINE), 0)
    shot.to_z = z + divide(dz * nearest, reach * _FINE)
    player.heat += tuning.HEAT_A_SHOT[weapon]
    if player.heat > tuning.MAX_HEAT:
        player.heat -= tuning.SWAY_HEAT
    make_noise(player, codes.SHOT_SOUND[weapon])


@rule
def _heading(match: MatchState, player: Player) -> tuple[int, int]:
    cone = spread(player.weapon, root(player.vx * player.vx + player.vy * player.vy), player.airborne != 0)
    bits = draw(match, SPREAD, player.seat)
    around, stray = (bits & 0xFFFF) * TURN // ONE, (bits >> 16) * cone // ONE
    kick_yaw, kick_pitch = recoil(player.heat)
    pitch = player.pitch + kick_pitch + divide(stray * sine(around), ONE)
    return player.yaw + kick_yaw + divide(stray * cosine(around), ONE), clamp(pitch, -RIGHT_ANGLE, RIGHT_ANGLE)


@rule
def _strike_body(body: Player, eye: int, ahead: int, aside: int, level: int, rise: int) -> tuple[int, int]:
    """A body is three upright cylinders. Returns the distance to the first that is hit, and its share of damage."""
    if abs(aside) > tuning.BODY_RADIUS * _FINE:
        return _MISS, 0
    feet, stance = body.z - eye, body.crouched
    hip, neck, top = (
        feet + tuning.HIP_HEIGHT[stance],
        feet + tuning.NECK_HEIGHT[stance],
        feet + tuning.BODY_HEIGHT[stance],
    )
    legs = _strike_cylinder(tuning.BODY_RADIUS, feet, hip, ahead, aside, level, rise)
    torso = _strike_cylinder(tuning.BODY_RADIUS, hip, neck, ahead, aside, level, rise)
    head = _strike_cylinder(tuning.HEAD_RADIUS, neck, top, ahead, aside, level, rise)
    first = min(legs, torso, head)
    return first, 100 if first == torso else tuning.HEAD_PERCENT if first == head else tuning.LEGS_PERCENT


@rule
def _strike_cylinder(radius: int, bottom: int, top: int, ahead: int, aside: int, level: int, rise: int) -> int:
    """Heights are from the eye; `level` and `rise` are the cosine and sine of the pitch."""
    chord = (radius * _FINE) ** 2 - aside * aside
    if chord < 0 or (rise == 0 and not bottom <= 0 <= top):
        return _MISS
    enter, leave = (ahead - root(chord)) * ONE // max(level, 1), (ahead + root(chord)) * ONE // max(level, 1)
    if rise:
        low, high = bottom * _FINE * ONE // rise, top * _FINE * ONE // rise
        enter, leave = max(enter, min(low, high)), min(leave, max(low, high))
    return max(enter, 0) if max(enter, 0) <= leave else _MISS


@rule
def land_shot(match: MatchState, ground: Ground, shooter: Player) -> None:
    """The shooter may have died on this same tick: the shot counts all the same."""
    shot = shooter.shot
    if shot.victim == NOBODY or match.players[shot.victim].health == 0:
        return
    victim = match.players[shot.victim]
    damage = harm = tuning.DAMAGE[shot.weapon] * shot.percent // 100
    if victim.armour:
        harm = damage * tuning.THROUGH_ARMOUR_PERCENT[shot.weapon] // 100
        victim.armour = max(victim.armour - (damage - harm), 0)
    harm = min(harm, victim.health)
    victim.health -= harm
    shooter.damage += harm
    # The shooter is told the damage before armour, since the real figure would give away armour and health.
    _describe(note(match.events[shooter.seat], codes.HIT_GIVEN_EVENT, shooter.seat, damage), shooter)
    taken = note(match.events[victim.seat], codes.HIT_TAKEN_EVENT, NONE, harm)
    _describe(taken, shooter)
    taken.bearing = heard_bearing(shooter.x - victim.x, shooter.y - victim.y)
    if victim.health == 0:
        _kill(match, ground, shooter, victim)


@rule
def _describe(event: Happening, shooter: Player) -> None:
    shot = shooter.shot
    event.target, event.weapon, event.headshot = shot.victim, shot.weapon, shot.percent == tuning.HEAD_PERCENT


@rule
def _kill(match: MatchState, ground: Ground, shooter: Player, victim: Player) -> None:
    shooter.kills += 1
    victim.deaths += 1
    pay(shooter, tuning.DEED_PAY)
    for index in range(match.seats + 1):
        _describe(note(audience(match, index), codes.KILL_EVENT, shooter.seat, NONE), shooter)
    stop_using(match, victim)
    drop_bomb(match, ground, victim)
    lose_belongings(victim)
    victim.vx = victim.vy = victim.vz = victim.airborne = victim.heat = victim.cooldown = 0
    victim.weapon, victim.activity = codes.PISTOL, codes.NOTHING
