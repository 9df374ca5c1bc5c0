"""Bumper's numbers, in metres and seconds."""

TICK_RATE = 60
MAX_SEATS = 4

ACCELERATION = 16.0  # at full stick
TOP_SPEED = 7.0  # by the stick; a bump can add to it
PUSHING_DRAG, COASTING_DRAG = 0.3, 1.4  # speed falls by a factor of e to this power each second
DEAD_ZONE = 0.1  # a shorter stick counts as coasting
BALL_RADIUS = 0.85
LEAST_KICK = 2.2  # the change of speed that even a nudge gives each ball

START_RING = 4.5  # from the centre, so a ball that never moves is never dropped
FIRST_RADIUS, LAST_RADIUS = 9.0, 5.0
SHRINK_FROM, TIME_LIMIT = 25, 60
GRAVITY = 20.0
WATER = -3.0  # the height at which a falling ball splashes
