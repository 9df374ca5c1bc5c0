"""Bumper's rules."""

from collections.abc import Sequence
from itertools import combinations
from math import sqrt
from typing import Any

from msgspec import field

from fusewire.games.bumper import physics, tuning
from fusewire.games.bumper.blocks import Arena, Ball, BallState, Command, Event, EventKind
from fusewire.games.bumper.physics import Body
from fusewire.protocol import MatchSettings, Simulation, ranked

LAST_TICK = tuning.TIME_LIMIT * tuning.TICK_RATE
_CREDIT_TICKS = 2 * tuning.TICK_RATE  # for which a bump is the cause of a fall
_TURNS = {2: (-1.0, 0.0), 3: (-0.5, sqrt(3) / 2), 4: (0.0, 1.0)}  # the cosine and sine from one ball to the next


def radius_at(seconds: float) -> float:
    share = min(max((seconds - tuning.SHRINK_FROM) / (tuning.TIME_LIMIT - tuning.SHRINK_FROM), 0), 1)
    return tuning.FIRST_RADIUS + (tuning.LAST_RADIUS - tuning.FIRST_RADIUS) * share


class Bumper(Simulation):
    bodies: list[Body] = field(default_factory=list)

    def start(self, settings: MatchSettings) -> None:
        (x, y), (cos, sin) = physics.any_direction(self.dice), _TURNS[self.seats]
        for seat in self.dice.shuffled(range(self.seats)):
            self.bodies.append(Body(seat, x * tuning.START_RING, y * tuning.START_RING))
            x, y = x * cos - y * sin, x * sin + y * cos
        self.bodies.sort(key=lambda body: body.seat)

    def setup(self) -> dict[str, Any]:
        names = ("BALL_RADIUS", "FIRST_RADIUS", "LAST_RADIUS", "SHRINK_FROM", "TIME_LIMIT", "WATER")
        return {name.lower(): getattr(tuning, name) for name in names}

    def step(self, commands: Sequence[Command]) -> None:
        for body in self._those(BallState.FALLING):
            physics.drop(body)
            if body.z <= tuning.WATER:
                body.state, body.z, body.vx, body.vy = BallState.OUT, tuning.WATER, 0.0, 0.0
                self.emit(Event(EventKind.SPLASH, body.seat, None, body.x, body.y))
        rolling = self._those(BallState.ROLLING)
        for body in rolling:
            physics.roll(body, commands[body.seat].move_x, commands[body.seat].move_y)
        # In a seeded order, so that no seat has an edge in a pile-up.
        for a, b in self.dice.shuffled(pair for pair in combinations(rolling, 2) if physics.overlap(*pair)):
            if physics.overlap(a, b) and (bump := physics.bounce(a, b, self.dice)):
                self._bumped(*bump)
        for body in rolling:
            if physics.length(body.x, body.y) > self.radius:
                self._fell(body)

    def view(self, seat: int | None) -> dict[str, Any]:
        return {
            "arena": Arena(self.radius, (LAST_TICK - self.tick) / tuning.TICK_RATE),
            "balls": [Ball(b.seat, b.state, b.x, b.y, b.z, b.vx, b.vy) for b in self.bodies],
        }

    def placements(self) -> list[list[int]] | None:
        # The last splash is waited for. It cannot change the order.
        if self.tick < LAST_TICK and (len(self._those(BallState.ROLLING)) > 1 or self._those(BallState.FALLING)):
            return None
        return ranked([body.fell_at or LAST_TICK + 1 for body in self.bodies])

    def tallies(self, seat: int) -> dict[str, int]:
        body = self.bodies[seat]
        seconds = (body.fell_at or self.tick) // tuning.TICK_RATE
        return {"seconds": seconds, "bumps": body.bumps, "knockouts": body.knockouts}

    @property
    def radius(self) -> float:
        return radius_at(self.tick / tuning.TICK_RATE)

    def _those(self, state: BallState) -> list[Body]:
        return [body for body in self.bodies if body.state == state]

    def _bumped(self, kick: float, faster: Body, slower: Body) -> None:
        faster.bumps += 1
        for body, other in ((faster, slower), (slower, faster)):
            body.bumped_by, body.bumped_at = other.seat, self.tick
        x, y = (faster.x + slower.x) / 2, (faster.y + slower.y) / 2
        self.emit(Event(EventKind.BUMP, faster.seat, slower.seat, x, y, min(kick, 25.5)))

    def _fell(self, body: Body) -> None:
        body.state, body.fell_at = BallState.FALLING, self.tick
        pusher = body.bumped_by if self.tick - body.bumped_at <= _CREDIT_TICKS else None
        if pusher is not None:
            self.bodies[pusher].knockouts += 1
        self.emit(Event(EventKind.FALL, body.seat, pusher, body.x, body.y))
