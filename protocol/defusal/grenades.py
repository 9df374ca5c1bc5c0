"""How grenades fly, and what smoke and flashes do to sight. The server runs these very functions.

Lengths are centimetres and angles hundredths of a degree. Each takes the newest rules unless it is given others.
"""

from fusewire.protocol.defusal import tuning
from fusewire.protocol.defusal.behaviours import Rules
from fusewire.protocol.defusal.geometry import ONE, clamp, cosine, sine
from fusewire.protocol.defusal.terrain import cell_height
from fusewire.protocol.floor_plan import Heights
from fusewire.protocol.integers import divide, root

FINE = tuning.TICK_RATE  # a flying grenade's place is in this many parts of a centimetre, so a tick adds its speed
PLACE_STEP = 10  # a smoke settles on the wire's own steps, so what a seat reads is exact
Vector = tuple[int, int, int]


def launch(yaw: int, pitch: int, rules: Rules = tuning) -> Vector:
    """Return the velocity of a throw east, north and up, in cm/s. The thrower's own is not added."""
    level = rules.THROW_SPEED * cosine(pitch)
    east, north = divide(level * cosine(yaw), ONE * ONE), divide(level * sine(yaw), ONE * ONE)
    return east, north, divide(rules.THROW_SPEED * sine(pitch), ONE)


def fly(
    heights: Heights, cell: int, place: Vector, velocity: Vector, rules: Rules = tuning
) -> tuple[Vector, Vector, bool]:
    """Return a grenade's place and velocity a tick later, and whether it bounced.

    A place is in centimetres times `FINE`, and a velocity in cm/s. At rest, the velocity is zero.
    """
    (x, y, z), (vx, vy, vz), side = place, velocity, cell * FINE
    east_wall = cell_height(heights, (x + vx) // side, y // side) * FINE > z
    x, vx = (x, divide(-vx * rules.BOUNCE_PERCENT, 100)) if east_wall else (x + vx, vx)
    north_wall = cell_height(heights, x // side, (y + vy) // side) * FINE > z
    y, vy = (y, divide(-vy * rules.BOUNCE_PERCENT, 100)) if north_wall else (y + vy, vy)
    floor = cell_height(heights, x // side, y // side) * FINE
    vz = max(vz - rules.GRENADE_GRAVITY, -rules.THROW_SPEED)
    if z + vz >= floor:
        return (x, y, z + vz), (vx, vy, vz if vz else -1), east_wall or north_wall  # it is never at rest in the air
    vx, vy, vz = (
        divide(vx * rules.SKID_PERCENT, 100),
        divide(vy * rules.SKID_PERCENT, 100),
        -vz * rules.BOUNCE_PERCENT // 100,
    )
    return (x, y, floor), (vx, vy, vz) if vz > rules.REST_SPEED else (0, 0, 0), True


def smoke_hides(centre: Vector, start: Vector, end: Vector, rules: Rules = tuning) -> bool:
    """Return whether the line from `start` to `end` crosses enough of the smoke at `centre` to be blocked."""
    dx, dy, dz = end[0] - start[0], end[1] - start[1], end[2] - start[2]
    to_x, to_y, to_z = centre[0] - start[0], centre[1] - start[1], centre[2] - start[2]
    length, along = max(root(dx * dx + dy * dy + dz * dz), 1), to_x * dx + to_y * dy + to_z * dz
    off_x, off_y, off_z = to_y * dz - to_z * dy, to_z * dx - to_x * dz, to_x * dy - to_y * dx
    off = root((off_x // 16) ** 2 + (off_y // 16) ** 2 + (off_z // 16) ** 2) * 16 // length  # so no square overflows
    if off >= rules.SMOKE_RADIUS:
        return False
    half, middle = root(rules.SMOKE_RADIUS * rules.SMOKE_RADIUS - off * off), divide(along, length)
    depth: int = rules.SMOKE_DEPTH
    return min(middle + half, length) - max(middle - half, 0) > depth


def blind_ticks(eye: Vector, yaw: int, pitch: int, flash: Vector, rules: Rules = tuning) -> int:
    """Return for how many ticks a flash in plain sight blinds an eye that looks along `yaw` and `pitch`.

    The time falls evenly with distance, and to nothing for a flash behind the player.
    """
    dx, dy, dz = flash[0] - eye[0], flash[1] - eye[1], flash[2] - eye[2]
    distance = max(root(dx * dx + dy * dy + dz * dz), 1)
    ahead = divide((dx * cosine(yaw) + dy * sine(yaw)) * cosine(pitch), ONE) + dz * sine(pitch)
    facing = clamp(divide(ahead, distance) + ONE // 4, 0, ONE)  # whole within 41 degrees, and none past 104
    ticks: int = rules.BLIND_TICKS * facing * max(rules.FLASH_RANGE - distance, 0) // (ONE * rules.FLASH_RANGE)
    return ticks
