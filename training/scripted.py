"""A compiled opponent. It knows what a bot would: its seat's snapshots, the floor plan, and a seed for its team.

Lengths are centimetres and angles hundredths of a degree, as in a snapshot's row.
"""

import math
from typing import Any

from fusewire.games.defusal import codes
from fusewire.games.defusal.sound_priority import DISTANCE_STEP, HEARD_SECTORS
from fusewire.games.defusal.state import World
from fusewire.games.defusal.views import BODY_SPEED_STEP, BOX_STEP
from fusewire.jit import rule
from fusewire.protocol.defusal import tuning
from fusewire.protocol.defusal.aiming import RECOIL_STEP
from fusewire.protocol.defusal.blocks import BEARINGS
from fusewire.protocol.defusal.geometry import HALF_TURN, ONE, TURN, cosine, sine, turn_between
from fusewire.protocol.rows import NONE
from fusewire.training import actions
from fusewire.training.actions import Stick, push_for
from fusewire.training.routes import Routes, way_to_point, way_to_site

__all__ = ["Routes", "ScriptMemory", "decide", "newest_aim"]

HEARD, SEEN = 1, 2
_SLOWEST_REACTION = 48  # ticks, at skill 0
_WORST_AIM = 120  # how far it is off at the target, at skill 0
_STEADY = 400  # it fires once its aim has less than this to turn
_ALARM_TICKS = 128
_STUCK_TICKS, _STUCK_SPEED = 24, 60
_POST_TICKS, _GLANCE_TICKS = 512, 96  # how long a guard keeps its place, and its view
_ARRIVED = 60


class ScriptMemory:
    """What a scripted player remembers of its snapshots."""

    round_number: int
    calm_tick: int  # the latest with no enemy in sight
    alarm_tick: int  # the latest with a sign of one
    alarm_yaw: int
    moving_tick: int  # the latest on which it was not stuck
    bomb_known: int  # 0, HEARD or SEEN
    bomb_x: int
    bomb_y: int


@rule
def decide(
    seen: Any, memory: ScriptMemory, world: World, routes: Routes, salt: int, skill: float, stick: Stick
) -> None:
    """Set every control of the stick."""
    for control in range(len(stick)):
        stick[control] = 0
    me = seen.me
    if seen.match.phase != codes.LIVE or memory.round_number != seen.match.round or seen.tick < memory.moving_tick:
        memory.round_number, memory.bomb_known, memory.alarm_tick = seen.match.round, 0, -_ALARM_TICKS
        memory.calm_tick = memory.moving_tick = seen.tick
    if seen.match.phase == codes.BUY:
        stick[actions.BUY_RIFLE] = 1
        stick[actions.BUY_ARMOUR] = stick[actions.BUY_KIT] = me.has_rifle or seen.match.round % tuning.HALF_ROUNDS == 1
    if seen.match.phase != codes.LIVE or me.health == 0:
        return
    _notice(seen, memory)
    if me.has_rifle and me.rifle_ammo + me.rifle_reserve == 0:
        stick[actions.WEAPON] = actions.VALUES[actions.WEAPON, 1 + codes.PISTOL]
    enemy = _nearest_enemy(seen)
    if enemy == NONE:
        memory.calm_tick = seen.tick
    if seen.tick - memory.calm_tick > (1 - skill) * _SLOWEST_REACTION:
        _shoot(seen, memory, seen.bodies[enemy], _chance(salt, seen.seat, seen.tick), skill, stick)
    elif me.can_use:
        stick[actions.USE], memory.moving_tick = 1, seen.tick
    else:
        _go(seen, memory, world, routes, salt, stick)


@rule
def newest_aim(seen: Any) -> tuple[int, int]:
    return (seen.motor.newest_yaw, seen.motor.newest_pitch) if seen.motor_count else (seen.me.yaw, seen.me.pitch)


@rule
def _chance(salt: int, first: int, second: int) -> int:
    """32 well-mixed bits."""
    bits = salt ^ first * 0x9E3779B1 ^ second * 0x85EBCA6B
    for _ in range(2):
        bits = ((bits >> 16 ^ bits) & 0xFFFF_FFFF) * 0x45D9F3B
    return (bits >> 16 ^ bits) & 0xFFFF_FFFF


@rule
def _angle(along: float, aside: float) -> int:
    return int(math.atan2(aside, along) * HALF_TURN / math.pi)


@rule
def _look(seen: Any, yaw: int, pitch: int, stick: Stick) -> int:
    """Returns how far the aim has to move."""
    from_yaw, from_pitch = newest_aim(seen)
    across, up = turn_between(from_yaw, yaw), pitch - from_pitch
    stick[actions.YAW], stick[actions.PITCH] = push_for(across, actions.MOST_YAW), push_for(up, actions.MOST_PITCH)
    return abs(across) + abs(up)


@rule
def _notice(seen: Any, memory: ScriptMemory) -> None:
    for index in range(seen.sounds_count - 1, -1, -1):  # so the loudest counts
        sound = seen.sounds[index]
        yaw = sound.bearing * TURN // HEARD_SECTORS
        if sound.kind == codes.BEEP_SOUND:
            if memory.bomb_known != SEEN:
                reach = max(sound.distance * DISTANCE_STEP, DISTANCE_STEP // 2)
                memory.bomb_x, memory.bomb_y = (
                    seen.me.x + reach * cosine(yaw) // ONE,
                    seen.me.y + reach * sine(yaw) // ONE,
                )
                memory.bomb_known = HEARD
        elif not sound.teammate:
            memory.alarm_tick, memory.alarm_yaw = seen.tick, yaw
    for index in range(seen.events_count):
        if seen.events[index].kind == codes.HIT_TAKEN_EVENT:
            memory.alarm_tick, memory.alarm_yaw = seen.tick, seen.events[index].bearing * TURN // HEARD_SECTORS
    if seen.bomb.phase == codes.PLANTED and seen.bomb.x != NONE:
        memory.bomb_known, memory.bomb_x, memory.bomb_y = SEEN, seen.bomb.x, seen.bomb.y


@rule
def _nearest_enemy(seen: Any) -> int:
    found, least = NONE, 1 << 60
    for index in range(seen.bodies_count):
        body = seen.bodies[index]
        square = (body.x - seen.me.x) ** 2 + (body.y - seen.me.y) ** 2
        if body.team != seen.me.team and square < least:
            found, least = index, square
    return found


@rule
def _shoot(seen: Any, memory: ScriptMemory, enemy: Any, bits: int, skill: float, stick: Stick) -> None:
    """Stand still, and aim at the chest, where it will be by the time that the hands follow."""
    me, lead = seen.me, (tuning.MOTOR_DELAY + 2) * seen.motor_count * BODY_SPEED_STEP / tuning.TICK_RATE
    dx, dy = enemy.x + enemy.vx * lead - me.x, enemy.y + enemy.vy * lead - me.y
    distance, error = math.sqrt(dx * dx + dy * dy), (1 - skill) * _WORST_AIM / 128
    dz = enemy.z + tuning.NECK_HEIGHT[enemy.crouched] - tuning.HEAD_RADIUS - me.z - me.eye
    memory.alarm_tick, memory.alarm_yaw, memory.moving_tick = seen.tick, _angle(dx, dy), seen.tick
    yaw = memory.alarm_yaw + _angle(distance, ((bits & 255) - 128) * error) - me.recoil_yaw * RECOIL_STEP
    pitch = _angle(distance, dz + ((bits >> 24) - 128) * error) - me.recoil_pitch * RECOIL_STEP
    stick[actions.FIRE] = _look(seen, yaw, pitch, stick) < _STEADY + _angle(distance, 2 * error * 128)


@rule
def _go(seen: Any, memory: ScriptMemory, world: World, routes: Routes, salt: int, stick: Stick) -> None:
    me = seen.me
    x, y = _next_point(seen, memory, world, routes, salt)
    dx, dy, yaw = x - me.x, y - me.y, _open_yaw(seen, _chance(salt, seen.seat, seen.tick // _GLANCE_TICKS))
    going = abs(dx) + abs(dy) > _ARRIVED
    if not going or abs(me.vx) + abs(me.vy) > _STUCK_SPEED:
        memory.moving_tick = seen.tick
    if going:
        heading = yaw = _angle(dx, dy)
        if seen.tick - memory.moving_tick > _STUCK_TICKS:
            heading += _chance(salt, seen.seat, seen.tick // _STUCK_TICKS) % HALF_TURN - HALF_TURN // 2
            stick[actions.JUMP] = 1
        stick[actions.MOVE_X], stick[actions.MOVE_Y] = cosine(heading) / ONE, sine(heading) / ONE
    _look(seen, memory.alarm_yaw if seen.tick - memory.alarm_tick < _ALARM_TICKS else yaw, 0, stick)
    if seen.tick - memory.alarm_tick > _ALARM_TICKS and me.weapon == codes.RIFLE:
        stick[actions.RELOAD] = 2 * me.rifle_ammo < tuning.MAGAZINE[codes.RIFLE]


@rule
def _next_point(seen: Any, memory: ScriptMemory, world: World, routes: Routes, salt: int) -> tuple[int, int]:
    """Attackers all make for one site, and defenders split between the two until the bomb is planted."""
    me, bomb = seen.me, seen.bomb
    site = (_chance(salt, seen.match.round, 0) + (0 if me.attacking else seen.seat)) % 2
    if bomb.site != NONE:
        site = bomb.site
    if me.attacking and bomb.phase == codes.DROPPED:
        return way_to_point(world, routes[site], me.x, me.y, bomb.x, bomb.y)
    if not me.attacking and memory.bomb_known == SEEN:
        return way_to_point(world, routes[site], me.x, me.y, memory.bomb_x, memory.bomb_y)
    box = seen.sites[site]
    west, south, east, north = box.min_x * BOX_STEP, box.min_y * BOX_STEP, box.max_x * BOX_STEP, box.max_y * BOX_STEP
    if not (west <= me.x <= east and south <= me.y <= north):
        return way_to_site(world, routes[site], me.x, me.y)
    if not me.attacking and memory.bomb_known:
        return memory.bomb_x, memory.bomb_y
    bits = _chance(salt, seen.seat, seen.tick // _POST_TICKS)
    return west + (bits & 0xFFFF) % (east - west), south + (bits >> 16) % (north - south)


@rule
def _open_yaw(seen: Any, bits: int) -> int:
    """The longest view of a few at random."""
    ranges, best = seen.surroundings.ranges, bits % BEARINGS
    for _ in range(4):
        bits //= BEARINGS
        if ranges[bits % BEARINGS] > ranges[best]:
            best = bits % BEARINGS
    return best * TURN // BEARINGS
