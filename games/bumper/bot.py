"""Bumper's practice bot. It knows only its snapshots and the public numbers."""

from collections import deque

from fusewire.agent_api import Bot
from fusewire.games.bumper import tuning
from fusewire.games.bumper.blocks import Ball, BallState, Command, Snapshot
from fusewire.games.bumper.physics import TOUCHING, clamped, length
from fusewire.protocol import Dice

# Each pair is at skill 0 and at skill 1.
_REACTION = (0.5, 0.1)  # seconds by which its idea of the other balls is late
_WOBBLE = (0.7, 0.4)  # the most that its stick is off, as a tangent
_DAWDLING = (0.35, 0.0)  # the share of the time that it coasts

_FIRST_WAIT = 3.0  # seconds in which a person can find their ball. It ends once a rival moves.
_MOOD_SECONDS = 0.5  # between draws of the error, the nerve and whether to dawdle
_NERVE = (0.2, 1.2)  # the metres of platform that it plans to have left when it stops


class PracticeBot(Bot):
    """Rams the nearest rival, and brakes for the edge."""

    plays = "bumper"
    skill = 1.0

    def on_start(self) -> None:
        briefing = self.briefing
        late = round(self._level(_REACTION) * briefing.tick_rate / briefing.step)
        self._recent: deque[Snapshot] = deque(maxlen=1 + late)
        self._dice, self._mood_until = Dice.seeded(briefing.seed), 0.0
        self._error, self._margin, self._dawdling = 0.0, _NERVE[1], False

    def act(self, seen: Snapshot) -> Command:
        self._recent.append(seen)
        if seen.tick < _FIRST_WAIT * self.briefing.tick_rate and not any(ball.vx or ball.vy for ball in seen.balls):
            return Command()
        if seen.tick >= self._mood_until:
            self._change_mood(seen.tick)
        me = seen.balls[self.briefing.seat]
        rivals = [ball for ball in self._recent[0].balls if ball.seat != me.seat and ball.state == BallState.ROLLING]
        if not rivals or _stopping_radius(me) > seen.arena.radius - self._margin:
            return _stick(*_retreat(me))
        x, y = _charge(me, min(rivals, key=lambda ball: length(ball.x - me.x, ball.y - me.y)))
        return Command() if self._dawdling else _stick(x - y * self._error, y + x * self._error)

    def _level(self, ends: tuple[float, float]) -> float:
        return ends[0] + (ends[1] - ends[0]) * self.skill

    def _change_mood(self, tick: int) -> None:
        self._mood_until = tick + _MOOD_SECONDS * self.briefing.tick_rate
        self._error = self._dice.uniform(-1, 1) * self._level(_WOBBLE)
        self._margin = self._dice.uniform(*_NERVE)
        self._dawdling = self._dice.random() < self._level(_DAWDLING)


def _stopping_radius(me: Ball) -> float:
    """How far from the centre the ball would stop, if it braked from the next snapshot on."""
    seconds = length(me.vx, me.vy) / (2 * tuning.ACCELERATION) + 0.1
    return length(me.x + me.vx * seconds, me.y + me.vy * seconds)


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
