"""Where shots go and what they do. Bullets pass through teammates."""

from fusewire.games.defusal import codes
from fusewire.games.defusal.bomb import drop_bomb, stop_using
from fusewire.games.defusal.chance import SPREAD, draw, first_of, player_at, turns_of
from fusewire.games.defusal.equipment import lose_belongings, pay
from fusewire.games.defusal.signals import (
    ACTOR,
    AMOUNT,
    BEARING,
    HEADSHOT,
    TARGET,
    WEAPON,
    field,
    heard_bearing,
    make_noise,
    tell,
    tell_all,
)
from fusewire.games.defusal.state import NOBODY, MatchState, Player, World
from fusewire.jit import inlined_rule, rule
from fusewire.jit.lanes import members
from fusewire.protocol.defusal.aiming import recoil, spread
from fusewire.protocol.defusal.behaviours import Rules
from fusewire.protocol.defusal.geometry import ONE, RIGHT_ANGLE, TURN, clamp, cosine, sine
from fusewire.protocol.defusal.terrain import clear_share
from fusewire.protocol.defusal.tuning import BODY_RADIUS
from fusewire.protocol.integers import divide, root

_FINE = 256  # distances along a shot are in 1/256 cm, so that steep shots stay accurate
_MISS = 1 << 50


@rule
def fight(match: MatchState, world: World, firing: int) -> None:
    """Fire a mask of seats' weapons. Every shot is aimed before any lands, so two players can kill each other."""
    hitting = 0
    for seat in members(firing):
        _shoot(match, world, match.players[seat])
        hitting |= (match.players[seat].shot.victim != NOBODY) << seat
    for turn in members(turns_of(match, hitting)):
        _land_shot(match, world, player_at(match, turn))


@rule
def _shoot(match: MatchState, world: World, player: Player) -> None:
    """Find what a shot hits, and record it."""
    rules, weapon, shot = world.rules, player.weapon, player.shot
    yaw, pitch = _heading(match, rules, player)
    east, north, level, rise = cosine(yaw), sine(yaw), cosine(pitch), sine(pitch)
    x, y, z, reach = player.x, player.y, player.z + player.eye, rules.WEAPONS[weapon].range
    dx, dy = divide(reach * east * level, ONE * ONE), divide(reach * north * level, ONE * ONE)
    dz = divide(reach * rise, ONE)
    nearest = clear_share(world.heights, world.cell, x, y, z, dx, dy, dz) * reach * _FINE // ONE
    shot.victim, shot.percent = NOBODY, 0
    for seat in range(match.seats):
        other = match.players[seat]
        if other.health > 0 and other.team != player.team:
            ahead = divide(((other.x - x) * east + (other.y - y) * north) * _FINE, ONE)
            aside = divide(((other.y - y) * east - (other.x - x) * north) * _FINE, ONE)
            distance, percent = _strike_body(rules, other, z, ahead, aside, level, rise)
            tied = distance == nearest and shot.victim != NOBODY
            if distance < nearest or (tied and first_of(match, 1 << seat | 1 << shot.victim).seat == seat):
                nearest, shot.victim, shot.percent = distance, seat, percent
    shot.tick, shot.weapon, shot.from_x, shot.from_y, shot.from_z = match.tick, weapon, x, y, z
    shot.landed = weapon != codes.KNIFE and nearest < reach * _FINE
    shot.to_x = max(x + divide(dx * nearest, reach * _FINE), 0)
    shot.to_y = max(y + divide(dy * nearest, reach * _FINE), 0)
    shot.to_z = z + divide(dz * nearest, reach * _FINE)
    player.heat += rules.WEAPONS[weapon].heat_a_shot
    if player.heat > rules.CLIMB_HEAT + rules.SWAY_HEAT:
        player.heat -= rules.SWAY_HEAT
    make_noise(player, codes.SHOT_SOUND[weapon])


@inlined_rule
def cone_of(rules: Rules, player: Player) -> int:
    """Return the radius of the cone that a player's shot would fall in now."""
    speed = max(root(player.vx * player.vx + player.vy * player.vy), player.unsteadiness)
    return spread(player.weapon, speed, player.airborne != 0, rules)


@rule
def _heading(match: MatchState, rules: Rules, player: Player) -> tuple[int, int]:
    cone, bits = cone_of(rules, player), draw(match, SPREAD, player.seat)
    around, stray = (bits & 0xFFFF) * TURN // ONE, (bits >> 16) * cone // ONE
    kick_yaw, kick_pitch = recoil(player.heat, rules)
    pitch = player.pitch + kick_pitch + divide(stray * sine(around), ONE)
    return player.yaw + kick_yaw + divide(stray * cosine(around), ONE), clamp(pitch, -RIGHT_ANGLE, RIGHT_ANGLE)


@rule
def _strike_body(
    rules: Rules, body: Player, eye: int, ahead: int, aside: int, level: int, rise: int
) -> tuple[int, int]:
    """Return the distance to the first of a body's three upright cylinders that is hit, and its share of damage."""
    if abs(aside) > BODY_RADIUS * _FINE:
        return _MISS, 0
    feet, stance = body.z - eye, body.crouched
    hip, neck, top = feet + rules.HIP_HEIGHT[stance], feet + rules.NECK_HEIGHT[stance], feet + rules.BODY_HEIGHT[stance]
    legs = _strike_cylinder(BODY_RADIUS, feet, hip, ahead, aside, level, rise)
    torso = _strike_cylinder(BODY_RADIUS, hip, neck, ahead, aside, level, rise)
    head = _strike_cylinder(rules.HEAD_RADIUS, neck, top, ahead, aside, level, rise)
    first = min(legs, torso, head)
    return first, 100 if first == torso else rules.HEAD_PERCENT if first == head else rules.LEGS_PERCENT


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
def _land_shot(match: MatchState, world: World, shooter: Player) -> None:
    """Hurt the victim. The shooter may have died on this same tick: the shot counts all the same."""
    shot, rules = shooter.shot, world.rules
    victim, weapon = match.players[shot.victim], rules.WEAPONS[shot.weapon]
    if victim.health == 0:
        return
    damage = harm = weapon.damage * shot.percent // 100
    if victim.armour:
        harm = damage * weapon.through_armour // 100
        victim.armour = max(victim.armour - (damage - harm), 0)
    harm = min(harm, victim.health)
    victim.health -= harm
    victim.slowed = rules.SLOWED_TICKS
    shooter.damage += harm
    blow = field(TARGET, victim.seat) | field(WEAPON, shot.weapon) | HEADSHOT * (shot.percent == rules.HEAD_PERCENT)
    by_shooter, bearing = field(ACTOR, shooter.seat), heard_bearing(shooter.x - victim.x, shooter.y - victim.y)
    # The shooter is told the damage before armour, since the real figure would give away armour and health.
    tell(match, shooter.seat, codes.HIT_GIVEN_EVENT | blow | by_shooter | field(AMOUNT, damage))
    tell(match, victim.seat, codes.HIT_TAKEN_EVENT | blow | field(BEARING, bearing) | field(AMOUNT, harm))
    if victim.health == 0:
        tell_all(match, codes.KILL_EVENT | blow | by_shooter)
        _kill(match, world, shooter, victim)


@rule
def _kill(match: MatchState, world: World, shooter: Player, victim: Player) -> None:
    shooter.kills += 1
    victim.deaths += 1
    pay(world.rules, shooter, world.rules.DEED_PAY)
    stop_using(match, victim)
    drop_bomb(match, world, victim)
    lose_belongings(victim)
    victim.vx = victim.vy = victim.vz = victim.airborne = victim.heat = victim.cooldown = 0
    victim.yaw_speed = victim.pitch_speed = victim.shake = victim.strain = 0
    victim.weapon, victim.activity = codes.PISTOL, codes.NOTHING
