"""Who gives way to whom, and what to try when a walk makes no headway."""

import math

from fusewire.agent_api.defusal.chart import Chart
from fusewire.agent_api.defusal.crowd import TOUCHING, Other, body_ahead, gap, retreat
from fusewire.protocol.defusal import Body, Snapshot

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


class Traffic:
    """Needs no radio: every teammate ranks the team alike, the bomb's carrier first and then by seat."""

    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        self.stuck_ticks = 0
        self._x = self._y = math.inf  # where headway was last made
        self._yield_to, self._yield_until, self._turn = -1, 0, 0
        self._next_detour = DETOUR_TICKS
        self._alive, self._forget_at = 0, 0

    def forget(self) -> None:
        self.stuck_ticks = self._yield_until = self._forget_at = 0
        if self._chart.crowded:
            self._chart.crowded.clear()
            self._chart.edition += 1

    def watch(self, seen: Snapshot, ticks: int, walking: bool) -> None:
        me = seen.me
        enough = HEADWAY if self.stuck_ticks < WRIGGLE_TICKS else BREAKING_FREE
        if not walking or abs(me.x - self._x) > enough or abs(me.y - self._y) > enough:
            self._x, self._y, self.stuck_ticks, self._next_detour = me.x, me.y, 0, DETOUR_TICKS
        else:
            self.stuck_ticks += ticks
        if self._chart.crowded and (seen.match.alive != self._alive or 0 < self._forget_at < seen.tick):
            self.forget()

    def give_way(self, seen: Snapshot, near: list[Other], standing: bool) -> tuple[float, float] | None:
        """The point to back away to, if a teammate should pass first."""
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
            retreat(self._chart, me, pusher, near, self._turn + self.stuck_ticks // WRIGGLE_TICKS)
            if gap(me, pusher) < CLOSE
            else (me.x, me.y)
        )

    def _pusher(self, seen: Snapshot, team: list[Other], standing: bool) -> Other | None:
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

    def wants_detour(self, seen: Snapshot, near: list[Other], east: float, north: float) -> bool:
        """After a while, chart whatever is in the way, so that the next search goes round it if it can."""
        if self.stuck_ticks < self._next_detour:
            return False
        self._next_detour = self.stuck_ticks + DETOUR_TICKS
        chart, me = self._chart, seen.me
        length = math.hypot(east, north) or 1.0
        if blocker := body_ahead(me, near, east, north):
            x, y, enemy = blocker.x, blocker.y, isinstance(blocker, Body) and blocker.team != me.team
        elif self.stuck_ticks < BACK_OFF_TICKS and any(gap(me, other) < CLOSE for other in near):
            return False  # only jostled
        else:  # it can only be an enemy out of sight
            x, y, enemy = me.x + east * TOUCHING / length, me.y + north * TOUCHING / length, True
        if chart.cell_at(x, y) == chart.cell_at(me.x, me.y):  # a search pays only for the cells that it enters
            x, y = x + east * chart.cell_size / length, y + north * chart.cell_size / length
        chart.crowded[chart.cell_at(x, y)] = ENEMY_DETOUR if enemy else TEAMMATE_DETOUR
        lasting = ENEMY_DETOUR in chart.crowded.values()
        self._alive, self._forget_at = seen.match.alive, 0 if lasting else seen.tick + TEAMMATE_MEMORY_TICKS
        chart.edition += 1
        return True


def _rank(seen: Snapshot, seat: int) -> int:
    return -1 if seat == seen.bomb.carrier else seat


def _queue(seen: Snapshot, touching: list[Other]) -> list[Other]:
    queue, teammates = list(touching), seen.teammates
    for member in queue:
        queue += [other for other in teammates if other not in queue and gap(member, other) < TOUCHING]
    return queue
