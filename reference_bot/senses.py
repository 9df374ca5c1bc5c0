"""What the bot has noticed of the enemy, by sight, sound, pain and radio."""

from fusewire.agent_api.defusal import Point
from fusewire.protocol.defusal import Body, EventKind, Snapshot, SoundKind, Weapon
from fusewire.protocol.defusal.tuning import TICK_RATE
from fusewire.reference_bot.bearings import distance, point_at
from fusewire.reference_bot.radio import Call, Topic, calls_in

# How pressing each clue is. A weaker one does not replace a stronger one while that is fresh.
CALLED, HEARD, SEEN, FELT = range(4)
CLUE_TICKS = 3 * TICK_RATE // 2
SHOOTER_RANGE = 15.0  # metres: a hit gives only a bearing
CONCERN_RANGE = 30.0  # metres beyond which a sound or a call is somebody else's fight
LONG_AGO = -1_000_000
_EVENT_NUMBERS = 1 << 16


class Senses:
    def __init__(self) -> None:
        self.enemies: list[Body] = []  # in sight now
        self.calls: list[Call] = []  # since the previous snapshot
        self.threat: Point | None = None  # where an enemy probably is, while the clue is fresh
        self.last_sighting: Point | None = None  # by anyone in the team, this round
        self.provoked = False  # some enemy has moved, armed or fired in this match
        self.sighting_tick = self.hit_tick = LONG_AGO  # of the latest enemy seen, and the latest hit given
        self._clue, self._clue_tick = CALLED, LONG_AGO
        self._last_event: int | None = None

    def new_round(self) -> None:
        self.threat = self.last_sighting = None

    def update(self, seen: Snapshot) -> None:
        me = seen.me
        if self.threat and seen.tick - self._clue_tick > CLUE_TICKS:
            self.threat = None
        self.calls = calls_in(seen) if seen.radio else []
        for call in self.calls:
            if call.topic == Topic.ENEMY:
                self.last_sighting = Point(call.x, call.y)
                if distance(me, call) < CONCERN_RANGE:
                    self._suspect(seen, CALLED, self.last_sighting)
        for sound in seen.sounds:
            if not sound.teammate and sound.kind != SoundKind.BEEP:
                self.provoked = True
                if sound.distance < CONCERN_RANGE:
                    self._suspect(seen, HEARD, point_at(me, sound.bearing, max(sound.distance, 1.0)))
                break
        self.enemies = seen.enemies if seen.bodies else []
        if self.enemies:
            nearest = min(self.enemies, key=lambda enemy: distance(me, enemy))
            self.last_sighting, self.sighting_tick = Point(nearest.x, nearest.y), seen.tick
            self._suspect(seen, SEEN, self.last_sighting)
            self.provoked = self.provoked or any(map(_shows_life, self.enemies))
        if seen.events:
            self._read_events(seen)

    def report(self, seen: Snapshot) -> Call | None:
        """An enemy that this seat has just seen or heard for itself."""
        fresh = seen.tick == self._clue_tick and self._clue in (HEARD, SEEN)
        return Call.about(Topic.ENEMY, self.threat) if fresh and self.threat else None

    def _read_events(self, seen: Snapshot) -> None:
        for event in seen.events:
            # An event repeats until the server has heard that it arrived.
            last = self._last_event
            if last is not None and (last - event.number) % _EVENT_NUMBERS < _EVENT_NUMBERS // 2:
                continue
            self._last_event = event.number
            if event.kind == EventKind.HIT_TAKEN and event.bearing is not None:
                self.provoked = True
                self._suspect(seen, FELT, point_at(seen.me, event.bearing, SHOOTER_RANGE))
            elif event.kind == EventKind.HIT_GIVEN:
                self.hit_tick = seen.tick
            elif event.kind == EventKind.KILL and event.target is not None:
                self.provoked |= event.target // seen.match.team_size == seen.me.team
                if event.actor == seen.seat and not self.enemies:
                    self.threat = None

    def _suspect(self, seen: Snapshot, clue: int, place: Point) -> None:
        if self.threat is None or clue >= self._clue:
            self.threat, self._clue, self._clue_tick = place, clue, seen.tick


def _shows_life(enemy: Body) -> bool:
    return bool(enemy.vx or enemy.vy or enemy.firing or enemy.crouched or enemy.weapon != Weapon.PISTOL)
