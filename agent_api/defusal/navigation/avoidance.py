"""Avoidance gets a body past others: it steps round them, gives way to teammates, and notices when it is stuck."""

import math

from fusewire.agent_api.defusal.navigation.grid import SIDES, NavGrid
from fusewire.protocol.defusal import Blip, Body, Me, Snapshot
from fusewire.protocol.defusal.tuning import BODY_RADIUS

RADIUS = BODY_RADIUS / 100
NEAR = 1.6  # metres within which another body matters
TOUCHING = 2 * RADIUS + 0.16  # metres between centres
BERTH = 2 * RADIUS + 0.08  # metres between centres when passing
BRUSH = 0.05  # metres toward a body that a step aside may go, and still slide past it
SQUEEZE = 0.5  # metres aside for each metre ahead
LEVEL = 1.8  # metres of height beyond which bodies do not meet

Neighbour = Body | Blip

HEADWAY = 0.35  # metres that count as getting somewhere
BREAKING_FREE = 0.8  # the same once wriggling, which by itself moves a body across a door
GIVE_WAY_TICKS = 10  # without headway before the lower rank gives way
WRIGGLE_TICKS = 32  # without headway before trying sideways
DETOUR_TICKS = 56  # without headway before looking for another way
BACK_OFF_TICKS = 160  # without headway before even the higher rank gives way
YIELD_TICKS = 20  # spent giving way, once the teammate is no longer close
LONGEST_YIELD_TICKS = 192  # spent giving way without moving
CLOSE = 1.1  # metres
TEAMMATE_DETOUR, ENEMY_DETOUR = 20.0, 400.0  # metres that it is worth to go round one who does not move
TEAMMATE_MEMORY_TICKS = 256


def bodies_near(seen: Snapshot) -> list[Neighbour]:
    me = seen.me
    x, y = me.x, me.y
    return [
        other
        for others in (seen.bodies, seen.radar)
        for other in others
        if -NEAR < other.x - x < NEAR and -NEAR < other.y - y < NEAR and abs(other.z - me.z) < LEVEL
    ]


def gap(one: Me | Neighbour, other: Me | Neighbour) -> float:
    return math.hypot(other.x - one.x, other.y - one.y)


def is_taken(x: float, y: float, near: list[Neighbour]) -> bool:
    return any(math.hypot(other.x - x, other.y - y) < TOUCHING for other in near)


def body_ahead(me: Me, near: list[Neighbour], east: float, north: float) -> Neighbour | None:
    """Find the body that touches this one and is most squarely in the way of a move."""
    blocker, most = None, 0.0
    for other in near:
        ahead = (other.x - me.x) * east + (other.y - me.y) * north
        if ahead > most and gap(me, other) < TOUCHING:
            blocker, most = other, ahead
    return blocker


def step_round(grid: NavGrid, me: Me, near: list[Neighbour], east: float, north: float) -> tuple[float, float]:
    """Turn a move of (east, north) metres to pass the first body in its way, if there is room."""
    length = math.hypot(east, north)
    if not length:
        return east, north
    along_x, along_y = east / length, north / length
    nearest, offset = min(length + RADIUS, NEAR), None
    for other in near:
        ahead = (other.x - me.x) * along_x + (other.y - me.y) * along_y
        left = (other.y - me.y) * along_x - (other.x - me.x) * along_y
        if 0 < ahead < nearest and abs(left) < BERTH:
            nearest, offset = ahead, left
    if offset is None:
        return east, north
    # Two who meet head-on both keep right.
    for side in (-1, 1) if offset > -0.05 else (1, -1):
        left, outer = offset + side * BERTH, offset + side * (2 * RADIUS + RADIUS / 2)
        x, y = me.x + along_x * nearest - along_y * outer, me.y + along_y * nearest + along_x * outer
        if grid.is_straight_walk(me.x, me.y, x, y):
            scale = length / math.hypot(nearest, left)
            return (along_x * nearest - along_y * left) * scale, (along_y * nearest + along_x * left) * scale
    # With no room for a berth, squeeze by: bodies slide round each other unless they meet squarely.
    lean = -SQUEEZE if offset > -0.05 else SQUEEZE
    return east - north * lean, north + east * lean


def retreat(grid: NavGrid, me: Me, pusher: Neighbour, near: list[Neighbour], turn: int) -> tuple[float, float]:
    """Find a point that is out of a teammate's way: aside if possible, and otherwise farther off.

    `turn` varies the choice between equal ways out.
    """
    here, distance = grid.cell_at(me.x, me.y), gap(me, pusher) or 1.0
    away_x, away_y = (me.x - pusher.x) / distance, (me.y - pusher.y) / distance
    best, best_merit = (me.x + away_x * RADIUS, me.y + away_y * RADIUS), -1.0
    for index in range(4):
        side = (index + turn) % 4
        beside = here + SIDES[side]
        # A drop would be a long way back.
        if not (grid.can_walk(here, side) and grid.can_walk(beside, (side + 2) % 4)):
            continue
        x, y = grid.centre(beside)
        if (x - me.x) * away_x + (y - me.y) * away_y < -BRUSH:
            continue
        ahead = (away_x, away_y, -away_x, -away_y)[side]
        taken = any(math.hypot(other.x - x, other.y - y) < 2 * RADIUS for other in near)
        merit = (2.0 if ahead < 0.7 else 1.0) - 1.5 * taken
        if merit > best_merit:
            best, best_merit = (x, y), merit
    return best


class Traffic:
    """Traffic rules say who gives way to whom, and what to try when a walk makes no headway.

    They need no radio, since every teammate ranks the team alike: the bomb's carrier first, and then by seat.
    """

    def __init__(self, grid: NavGrid) -> None:
        self._grid = grid
        self.stuck_ticks = 0
        self._x = self._y = math.inf  # where headway was last made
        self._yield_to, self._yield_until, self._turn = -1, 0, 0
        self._next_detour = DETOUR_TICKS
        self._alive, self._forget_at = 0, 0

    def forget(self) -> None:
        self.stuck_ticks = self._yield_until = self._forget_at = 0
        if self._grid.crowded:
            self._grid.crowded.clear()
            self._grid.version += 1

    def watch(self, seen: Snapshot, ticks: int, walking: bool) -> None:
        me = seen.me
        enough = HEADWAY if self.stuck_ticks < WRIGGLE_TICKS else BREAKING_FREE
        if not walking or abs(me.x - self._x) > enough or abs(me.y - self._y) > enough:
            self._x, self._y, self.stuck_ticks, self._next_detour = me.x, me.y, 0, DETOUR_TICKS
        else:
            self.stuck_ticks += ticks
        if self._grid.crowded and (seen.match.alive != self._alive or 0 < self._forget_at < seen.tick):
            self.forget()

    def give_way(self, seen: Snapshot, near: list[Neighbour], standing: bool) -> tuple[float, float] | None:
        """Return the point to back away to, if a teammate should pass first."""
        me, tick = seen.me, seen.tick
        team = [other for other in near if not isinstance(other, Body) or other.team == me.team]
        pusher = None
        if tick < self._yield_until and self.stuck_ticks < LONGEST_YIELD_TICKS:
            pusher = next((other for other in team if other.seat == self._yield_to), None)
        if pusher is None or _rank(seen, pusher.seat) >= 0:
            newcomer = self._pusher(seen, team, standing)
            if newcomer is not None and (pusher is None or _rank(seen, newcomer.seat) < 0):
                pusher, self._yield_to, self._yield_until = newcomer, newcomer.seat, tick + YIELD_TICKS
                self._turn = (tick // 16 + seen.seat) % 4
                if self.stuck_ticks > BACK_OFF_TICKS:
                    self.stuck_ticks, self._yield_until = 0, tick + YIELD_TICKS * (2 + self._turn)
        if pusher is None:
            return None
        if gap(me, pusher) < TOUCHING:
            self._yield_until = max(self._yield_until, tick + YIELD_TICKS)
        return (
            retreat(self._grid, me, pusher, near, self._turn + self.stuck_ticks // WRIGGLE_TICKS)
            if gap(me, pusher) < CLOSE
            else (me.x, me.y)
        )

    def _pusher(self, seen: Snapshot, team: list[Neighbour], standing: bool) -> Neighbour | None:
        if not standing and self.stuck_ticks < GIVE_WAY_TICKS:
            return None
        touching = [other for other in team if gap(seen.me, other) < TOUCHING]
        if not touching:
            return None
        first = min(touching, key=lambda other: _rank(seen, other.seat))
        if standing or self.stuck_ticks > BACK_OFF_TICKS:
            return first
        # In a queue, pass on the push of its highest rank, which may be several bodies away.
        queue = _queue(seen, touching)
        leader = min(queue, key=lambda other: _rank(seen, other.seat))
        if _rank(seen, leader.seat) > _rank(seen, seen.seat):
            return None
        return min(touching, key=lambda other: gap(other, leader))

    def wriggle(self, east: float, north: float) -> tuple[float, float]:
        """Lean to each side in turn, and now and then step back, to slide off a body that may be out of sight."""
        if self.stuck_ticks < WRIGGLE_TICKS:
            return east, north
        if self.stuck_ticks % BACK_OFF_TICKS >= BACK_OFF_TICKS - WRIGGLE_TICKS // 2:
            return -east, -north
        lean = 1.5 if self.stuck_ticks // WRIGGLE_TICKS % 2 else -1.5
        return east - north * lean, north + east * lean

    def wants_detour(self, seen: Snapshot, near: list[Neighbour], east: float, north: float) -> bool:
        """After a while, mark whatever is in the way, so that the next search goes round it if it can."""
        if self.stuck_ticks < self._next_detour:
            return False
        self._next_detour = self.stuck_ticks + DETOUR_TICKS
        grid, me = self._grid, seen.me
        length = math.hypot(east, north) or 1.0
        if blocker := body_ahead(me, near, east, north):
            x, y, enemy = blocker.x, blocker.y, isinstance(blocker, Body) and blocker.team != me.team
        elif self.stuck_ticks < BACK_OFF_TICKS and any(gap(me, other) < CLOSE for other in near):
            return False  # only jostled
        else:  # it can only be an enemy out of sight
            x, y, enemy = me.x + east * TOUCHING / length, me.y + north * TOUCHING / length, True
        if grid.cell_at(x, y) == grid.cell_at(me.x, me.y):  # a search pays only for the cells that it enters
            x, y = x + east * grid.cell_size / length, y + north * grid.cell_size / length
        grid.crowded[grid.cell_at(x, y)] = ENEMY_DETOUR if enemy else TEAMMATE_DETOUR
        lasting = ENEMY_DETOUR in grid.crowded.values()
        self._alive, self._forget_at = seen.match.alive, 0 if lasting else seen.tick + TEAMMATE_MEMORY_TICKS
        grid.version += 1
        return True


def _rank(seen: Snapshot, seat: int) -> int:
    return -1 if seat == seen.bomb.carrier else seat


def _queue(seen: Snapshot, touching: list[Neighbour]) -> list[Neighbour]:
    queue, teammates = list(touching), seen.teammates
    for member in queue:
        queue += [other for other in teammates if other not in queue and gap(member, other) < TOUCHING]
    return queue
