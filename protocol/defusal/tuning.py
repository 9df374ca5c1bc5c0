"""Every number in defusal's newest rules. Lengths are centimetres, times ticks, angles hundredths of a degree.

A name with a unit is a rule: the simulation reads it as data, and the Welcome sends it to every client.
To change one, add a row to `behaviours.BEHAVIOURS` that keeps the old value for stored replays.
"""

from typing import Annotated, NamedTuple

TICK_RATE = 64

# Each unit has the name that clients are sent, and how many of ours make one of those.
Count = Annotated[int, "count", 1]
Money = Annotated[int, "money", 1]
Points = Annotated[int, "points", 1]  # of health or armour
Percent = Annotated[int, "%", 1]
Heat = Annotated[int, "heat", 1]
HeatRate = Annotated[int, "heat/s", 1 / TICK_RATE]
Ticks = Annotated[int, "s", TICK_RATE]
Centiticks = Annotated[int, "s", 100 * TICK_RATE]
Length = Annotated[int, "m", 100]
Lengths = Annotated[tuple[int, ...], "m", 100]
Pace = Annotated[int, "m/s", 100 / TICK_RATE]  # cm a tick
Speed = Annotated[int, "m/s", 100]  # cm/s
Acceleration = Annotated[int, "m/s2", 100 / TICK_RATE]  # cm/s gained in a tick
Angle = Annotated[int, "deg", 100]
TurnSpeed = Annotated[int, "deg/s", 100 / TICK_RATE]  # a tick
TurnAcceleration = Annotated[int, "deg/s2", 100 / TICK_RATE**2]  # a tick, each tick
Ratio = Annotated[tuple[int, int], "ratio", 1]  # a numerator and a denominator

# The match
ROUNDS_TO_WIN: Count = 13
HALF_ROUNDS: Count = 12
BUY_TICKS: Ticks = 5 * TICK_RATE
ROUND_TICKS: Ticks = 115 * TICK_RATE
PAUSE_TICKS: Ticks = 2 * TICK_RATE

# The bomb
PLANT_TICKS: Ticks = 3 * TICK_RATE
FUSE_TICKS: Ticks = 40 * TICK_RATE
DEFUSE_TICKS: Ticks = 10 * TICK_RATE
KIT_DEFUSE_TICKS: Ticks = 5 * TICK_RATE
PICK_UP_REACH: Length = 100  # along the ground
DEFUSE_REACH: Length = 150
REACH_HEIGHT: Length = 150  # above or below the feet
BOMB_HEIGHT: Length = 15

# Money
START_MONEY: Money = 800
MAX_MONEY: Money = 16_000
WIN_PAY: Money = 3_250
LOSS_PAY: Money = 1_400
LOSS_PAY_RISE: Money = 500
MAX_LOSS_PAY: Money = 3_400
DEED_PAY: Money = 300  # a kill, a plant or a defuse
RIFLE_PRICE: Money = 2_700
ARMOUR_PRICE: Money = 1_000
KIT_PRICE: Money = 400
SMOKE_PRICE: Money = 300
FLASH_PRICE: Money = 200

# Bodies. Pairs of heights are standing, then crouched.
FULL_HEALTH: Points = 100
FULL_ARMOUR: Points = 100
HEAD_RADIUS: Length = 10
BODY_HEIGHT: Lengths = (180, 130)
NECK_HEIGHT: Lengths = (155, 105)
HIP_HEIGHT: Lengths = (85, 45)
EYE_HEIGHT: Lengths = (165, 115)
EYE_EASE: Pace = 4  # of a crouch, and after a step
EYE_HEADROOM: Length = 15  # the eye stays this far under the top of the body, which cannot crouch until the eye has
CROUCH_FATIGUE: Ticks = 64  # added by each crouch. Each such time that is left over takes 1 off EYE_EASE.
EYE_RANGE: Lengths = (20, 255)  # how far the eye can lag on a long stair

# Movement
RUN_SPEED: Speed = 550
WALK_SPEED: Speed = 286
CROUCH_SPEED: Speed = 187
ACCELERATION: Acceleration = 60
FRICTION: Acceleration = 50
AIR_ACCELERATION: Acceleration = 12
JUMP_SPEED: Speed = 680
GRAVITY: Acceleration = 32
MAX_FALL_SPEED: Speed = 1_200
SLOWED_TICKS: Ticks = 40  # after a hit
SLOWED_PERCENT: Percent = 45  # of the speed that is asked for


class WeaponRules(NamedTuple):
    """One row of the table of weapons."""

    damage: Points
    through_armour: Percent
    shot_interval: Centiticks  # 0.17 s and 0.1 s are not whole ticks
    magazine: Count
    reserve: Count
    reload_time: Ticks
    range: Length
    still_spread: Angle  # the radius of the cone
    running_spread: Angle  # added at full speed, from nothing at crouching speed
    airborne_spread: Angle
    heat_a_shot: Heat


WEAPONS: Annotated[tuple[WeaponRules, ...], "table"] = (
    WeaponRules(40, 85, 3_200, 0, 0, 0, 150, 0, 0, 0, 0),  # knife
    WeaponRules(35, 50, 1_088, 13, 52, 140, 15_000, 30, 250, 500, 16),  # pistol
    WeaponRules(36, 75, 640, 30, 90, 160, 15_000, 15, 500, 700, 12),  # rifle
)
DRAW_TICKS: Ticks = 32
HEAD_PERCENT: Percent = 400
LEGS_PERCENT: Percent = 75
CLIMB_HEAT: Heat = 100  # up to here the muzzle climbs; past it, it sways
SWAY_HEAT: Heat = 120  # one whole sway, left and right
COOLING: HeatRate = 3  # while the weapon is ready and not firing
# Shots spread as if at a speed called unsteadiness, which lingers. It is raised to the speed of the feet, and to
# STANCE_UNSTEADINESS while the player crouches or rises. Changes of velocity add up in it, so no dodge is free.
JOLT_PERCENT: Percent = 200  # of each change of velocity
STANCE_UNSTEADINESS: Speed = 420
STEADYING: Acceleration = 10

# Grenades
MOST_GRENADES: Count = 1  # that a player carries of each kind: 0 or 1
THROW_SPEED: Speed = 1_800
THROW_TICKS: Ticks = 32  # until the weapon can fire
GRENADE_GRAVITY: Acceleration = 16
BOUNCE_PERCENT: Percent = 35  # of the speed into a wall or the floor
SKID_PERCENT: Percent = 45  # of the speed along the floor, at each bounce
REST_SPEED: Speed = 80  # a bounce slower than this ends the flight
SMOKE_FUSE_TICKS: Ticks = 6 * TICK_RATE  # at the longest: a smoke goes off once it is at rest
SMOKE_TICKS: Ticks = 15 * TICK_RATE
SMOKE_RADIUS: Length = 300
SMOKE_RISE: Length = 100  # from the grenade to the ball's centre
SMOKE_DEPTH: Length = 80  # that sight passes through
FLASH_FUSE_TICKS: Ticks = 44  # so short that one from round a corner cannot be turned away from
FLASH_RANGE: Length = 3_500
BLIND_TICKS: Ticks = 4 * TICK_RATE  # for one who faces it from no distance

# The motor model
MOTOR_DELAY: Ticks = 13
MAX_TURN: TurnSpeed = 90_000 // TICK_RATE
TURN_ACCELERATION: TurnAcceleration = 220
TREMOR_PERCENT: Percent = 10  # of the recent turn speed
LEAST_TREMOR: Angle = 80  # which never dies away
TREMOR_TICKS: Ticks = 8  # for which each error holds
MOST_STRAIN: Angle = 800  # strain adds up how far the aim has moved, and loses a sixteenth each tick
STRAIN_PERCENT: Percent = 12  # of it joins the tremor

# The senses
VIEW_WIDTH: Ratio = (4, 3)  # the tangent of half the field of view: 106 degrees across
VIEW_HEIGHT: Ratio = (3, 4)  # 74 degrees high
SIGHT_STEP: Length = 2  # between the lines that look for a sliver of a body; with 0, only its shoulders are tried
FIRING_TICKS: Ticks = 8
STRIDE: Length = 180  # between footsteps
# In the order of SoundKind.
EARSHOT: Lengths = (2_000, 2_000, 800, 5_000, 6_000, 1_000, 2_000, 2_000, 3_000, 1_600, 3_000, 5_000)
BEEP_TICKS: Ticks = TICK_RATE
RADIO_TICKS: Ticks = 32  # between one seat's messages

# Maps are checked and measured with these two, so they are the same in every behaviour version.
BODY_RADIUS: Length = 22  # under half the smallest cell, so a body fits wherever there is floor
STEP_HEIGHT: Length = 45

# Sizes that the wire, the maps and the state are built to.
MAX_SEATS = 16
SITE_HEADROOM = 200
EVENT_BACKLOG = 64
RADIO_BACKLOG = 32

# What follows from the rules.
MAX_ROUNDS = 2 * HALF_ROUNDS
MAX_HEAT = CLIMB_HEAT + SWAY_HEAT
# The highest cover that a jump clears: the top of its arc, in whole decimetres.
JUMP_HEIGHT = sum(range(JUMP_SPEED - GRAVITY, 0, -GRAVITY)) // TICK_RATE // 10 * 10
# The table of weapons, by column.
_COLUMNS: tuple[tuple[int, ...], ...] = tuple(zip(*WEAPONS, strict=True))
DAMAGE, THROUGH_ARMOUR_PERCENT, SHOT_CENTITICKS, MAGAZINE, RESERVE, RELOAD_TICKS, RANGE = _COLUMNS[:7]
STILL_SPREAD, RUNNING_SPREAD, AIRBORNE_SPREAD, HEAT_A_SHOT = _COLUMNS[7:11]
