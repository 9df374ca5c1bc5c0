"""Bumper's practice bot. It knows only its snapshots and the public numbers."""

from collections import deque

from fusewire.agent_api import Bot
from fusewire.games.bumper import tuning
from fusewire.games.bumper.blocks import Ball, BallState, Command, Snapshot
from fusewire.games.bumper.physics import TOUCHING, clamped, length
from fusewire.protocol import Dice

_SLOWEST_REACTION = 0.4  # seconds, at skill 0
_WORST_AIM = 0.6  # the tangent of the error, at skill 0
_MOOD_SECONDS = 0.5  # between draws of the error and of whether to dawdle


class PracticeBot(Bot):
    """Rams the nearest rival, and brakes for the edge. Less skill means later news, worse aim and more dawdling."""

    skill = 1.0

    def on_start(self) -> None:
        briefing = self.briefing
        self._dice, self._flaw = Dice.seeded(briefing.seed), 1 - self.skill
        late = round(self._flaw * _SLOWEST_REACTION * briefing.tick_rate / briefing.step)
        self._recent: deque[Snapshot] = deque(maxlen=1 + late)
        self._error, self._pace, self._mood_until = 0.0, 1.0, 0.0

    def act(self, seen: Snapshot) -> Command:
        self._recent.append(seen)
        self._change_mood(seen.tick)
        seat, noticed = self.briefing.seat, self._recent[0]
        me = seen.balls[seat]
        rivals = [ball for ball in noticed.balls if ball.seat != seat and ball.state == BallState.ROLLING]
        if me.state != BallState.ROLLING:
            return Command()
        if not rivals or _in_danger(noticed.balls[seat], me, seen.arena.radius, self._flaw):
            return _stick(*_retreat(me))
        x, y = _charge(me, min(rivals, key=lambda ball: length(ball.x - me.x, ball.y - me.y)))
        return _stick((x - y * self._error) * self._pace, (y + x * self._error) * self._pace)

    def _change_mood(self, tick: int) -> None:
        if tick >= self._mood_until:
            self._mood_until = tick + _MOOD_SECONDS * self.briefing.tick_rate
            # Even an expert wavers, or two of them would mirror each other for ever.
            self._error = self._dice.uniform(-1, 1) * (0.1 + self._flaw * _WORST_AIM)
            self._pace = 0.0 if self._dice.random() < self._flaw / 3 else 1.0


def _in_danger(noticed: Ball, me: Ball, radius: float, flaw: float) -> bool:
    """Whether braking now would stop the ball near the edge."""
    seconds = length(me.vx, me.vy) / (2 * tuning.ACCELERATION) + 0.1
    return length(me.x + me.vx * seconds, me.y + me.vy * seconds) > radius - 1.0


def _retreat(me: Ball) -> tuple[float, float]:
    return -me.x - me.vx, -me.y - me.vy


def _charge(me: Ball, rival: Ball) -> tuple[float, float]:
    """The push that brings the ball to top speed, towards where the rival will be."""
    seconds = max(length(rival.x - me.x, rival.y - me.y) - TOUCHING, 0) / tuning.TOP_SPEED / 2
    x, y = rival.x + rival.vx * seconds - me.x, rival.y + rival.vy * seconds - me.y
    scale = 1.5 * tuning.TOP_SPEED / max(length(x, y), 0.001)
    return x * scale - me.vx, y * scale - me.vy


def _stick(x: float, y: float) -> Command:
    x, y = clamped(x, y, 1)
    return Command(move_x=x, move_y=y)
