"""Every number in defusal's rules. Lengths are centimetres, times ticks, angles hundredths of a degree."""

TICK_RATE = 64
MAX_SEATS = 16

# The match
ROUNDS_TO_WIN = 13
HALF_ROUNDS = 12
MAX_ROUNDS = 2 * HALF_ROUNDS
BUY_TICKS = 5 * TICK_RATE
ROUND_TICKS = 115 * TICK_RATE
PAUSE_TICKS = 2 * TICK_RATE

# The bomb
PLANT_TICKS = 3 * TICK_RATE
FUSE_TICKS = 40 * TICK_RATE
DEFUSE_TICKS = 10 * TICK_RATE
KIT_DEFUSE_TICKS = 5 * TICK_RATE
PICK_UP_REACH = 100  # along the ground
DEFUSE_REACH = 150
REACH_HEIGHT = 150  # above or below the feet
BOMB_HEIGHT = 15
SITE_HEADROOM = 200

# Money
START_MONEY = 800
MAX_MONEY = 16_000
WIN_PAY = 3_250
LOSS_PAY = 1_400
LOSS_PAY_RISE = 500
MAX_LOSS_PAY = 3_400
DEED_PAY = 300  # a kill, a plant or a defuse
RIFLE_PRICE = 2_700
ARMOUR_PRICE = 1_000
KIT_PRICE = 400

# Bodies. Pairs are standing, then crouched.
FULL_HEALTH = 100
FULL_ARMOUR = 100
BODY_RADIUS = 22  # under half the smallest cell, so a body fits wherever there is floor
HEAD_RADIUS = 12
BODY_HEIGHT = (180, 130)
NECK_HEIGHT = (150, 100)
HIP_HEIGHT = (85, 45)
EYE_HEIGHT = (165, 115)
EYE_EASE = 5  # a tick
EYE_RANGE = (20, 255)  # how far the eye can lag on a long stair

# Movement. Speeds are cm/s, and accelerations cm/s gained in a tick.
RUN_SPEED = 550
WALK_SPEED = RUN_SPEED * 52 // 100
CROUCH_SPEED = RUN_SPEED * 34 // 100
ACCELERATION = 60
FRICTION = 50
AIR_ACCELERATION = 12
JUMP_SPEED = 680  # clears 1 m cover
GRAVITY = 32
MAX_FALL_SPEED = 1_200
STEP_HEIGHT = 45

# Weapons. Triples are knife, pistol, rifle.
DAMAGE = (40, 35, 36)
THROUGH_ARMOUR_PERCENT = (85, 50, 75)
SHOT_CENTITICKS = (3_200, 1_088, 640)  # 0.5 s, 0.17 s and 0.1 s are not whole ticks
MAGAZINE = (0, 13, 30)
RESERVE = (0, 52, 90)
RELOAD_TICKS = (0, 140, 160)
RANGE = (150, 15_000, 15_000)
DRAW_TICKS = 32
HEAD_PERCENT = 400
LEGS_PERCENT = 75
STILL_SPREAD = (0, 30, 15)  # the radius of the cone
RUNNING_SPREAD = (0, 250, 500)  # added at full speed, from nothing at crouching speed
AIRBORNE_SPREAD = (0, 500, 700)
HEAT_A_SHOT = (0, 16, 12)
CLIMB_HEAT = 100  # up to here the muzzle climbs; past it, it sways
SWAY_HEAT = 120  # one whole sway, left and right
MAX_HEAT = CLIMB_HEAT + SWAY_HEAT
COOLING = 3  # a tick, while the weapon is ready and not firing

# The motor model
MOTOR_DELAY = 13
MAX_TURN = 90_000 // TICK_RATE  # a tick: 900 degrees a second
TURN_ACCELERATION = 220  # a tick, each tick
TREMOR_PERCENT = 10  # of the recent turn speed

# The senses
VIEW_WIDTH = (4, 3)  # the tangent of half the field of view: 106 degrees across
VIEW_HEIGHT = (3, 4)  # 74 degrees high
FIRING_TICKS = 8
STRIDE = 180  # between footsteps
EARSHOT = (2_000, 2_000, 800, 5_000, 6_000, 1_000, 2_000, 2_000, 3_000)  # in the order of SoundKind
BEEP_TICKS = TICK_RATE
EVENT_BACKLOG = 64
RADIO_TICKS = 32  # between one seat's messages
RADIO_BACKLOG = 32
