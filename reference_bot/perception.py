"""Perception turns sight, sound, pain and radio into one guess at where an enemy is, and chooses where to look.

Distances are metres on the ground, and directions are degrees of yaw.
"""

import math
from collections import deque
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple, TypeVar

from fusewire.agent_api.defusal import Call, DefusalBot, Point
from fusewire.protocol.defusal import Body, Event, EventKind, Place, Snapshot, SoundKind
from fusewire.protocol.defusal.blocks import BEARINGS
from fusewire.protocol.defusal.tuning import TICK_RATE

LONG_AGO = -1_000_000  # the tick of something that has not happened
RAY_DEGREES = 360 / BEARINGS  # between the rays of the surroundings block
CLUE_TICKS = 2 * TICK_RATE  # for which a clue stays fresh
CONCERN_RANGE = 25.0  # metres beyond which a sound or a call is somebody else's fight
COUNT_TICKS = 3 * TICK_RATE  # within which three sightings make a crowd
CROWD_STEPS, CROWD_TICKS = 5, TICK_RATE // 2  # two runners cannot make so many footsteps in so short a time
OPENING_DEPTH = 1.5  # metres by which a ray must pass its neighbour to show a way round a corner
GLANCE_TICKS = (TICK_RATE, 2 * TICK_RATE)  # the shortest and longest look down one lane
RETHINK_TICKS = TICK_RATE // 4  # between choices of the corner to watch

AnyPlace = TypeVar("AnyPlace", bound=Place)


class Spot(NamedTuple):
    """A spot is a point in the air, `eye` metres above `z`, for `line_of_sight` to look at."""

    x: float
    y: float
    z: float
    eye: float


class Topic(IntEnum):
    """A topic is something that teammates tell each other with `DefusalBot.say`."""

    ATTACK_A = 0  # the bomb is going there, by the approach that starts at the place
    ATTACK_B = 1
    ENEMY = 2  # one is at the place
    ENEMIES = 3  # three or more are
    BOMB = 4  # it is planted at the place
    BROKE = 5  # the sender cannot have a rifle this round
    POST = 6  # the sender will stand at the place
    FLASH = 7  # the sender's flash is about to burst at the place
    SMOKE = 8  # the sender's smoke is on its way to the place


class Clue(IntEnum):
    """A clue is a way of knowing of an enemy. A later member is more pressing."""

    CALLED = 0
    HEARD = 1
    SEEN = 2
    FELT = 3


class Senses:
    """The senses keep one round's most pressing clue, and pass on to teammates what they see and hear."""

    def __init__(self, bot: DefusalBot) -> None:
        self._bot = bot
        self.enemies: list[Body] = []  # in sight now
        self.threat: Point | None = None  # the place of the clue, while it is fresh
        self.clue = Clue.CALLED
        self.hit_tick = self.defuse_tick = LONG_AGO  # of the latest hit given, and the latest defuse heard
        self.clue_tick = LONG_AGO
        self._news: tuple[Topic, Place] | None = None
        self._step_ticks = deque([LONG_AGO] * CROWD_STEPS, maxlen=CROWD_STEPS)

    def update(self, seen: Snapshot) -> None:
        if self.threat and seen.tick - self.clue_tick > CLUE_TICKS:
            self.threat = None
        self.enemies = seen.enemies if seen.bodies else []
        if seen.sounds:
            self._listen(seen)
        if self.enemies:
            enemy = nearest(self.enemies, seen.me)
            self._suspect(seen, Clue.SEEN, enemy)
            lately = sum(seen.tick - sighting.tick < COUNT_TICKS for sighting in self._bot.last_known.values())
            self._news = Topic.ENEMIES if lately > 2 else Topic.ENEMY, enemy

    def on_event(self, seen: Snapshot, event: Event) -> None:
        if event.kind == EventKind.HIT_TAKEN and event.bearing is not None:  # a hit tells no distance
            self._suspect(seen, Clue.FELT, point_at(seen.me, event.bearing, max(reach(seen, event.bearing), 2.0)))
        elif event.kind == EventKind.HIT_GIVEN:
            self.hit_tick = seen.tick
        elif event.kind == EventKind.KILL and event.actor == seen.seat:
            self.clue = Clue.CALLED  # others may follow the dead, so keep the place until there is any better

    def on_call(self, seen: Snapshot, call: Call) -> None:
        sighting = call.topic in (Topic.ENEMY, Topic.ENEMIES)
        if sighting and call.place and distance(seen.me, call.place) < CONCERN_RANGE:
            self._suspect(seen, Clue.CALLED, call.place)

    def runner(self, seen: Snapshot) -> Point | None:
        """Return the threat, if an enemy's footstep was heard within the last second."""
        return self.threat if seen.tick - self._step_ticks[-1] < TICK_RATE else None

    def report(self, seen: Snapshot) -> None:
        """Call out the latest enemy. Do so last in a decision, so that more urgent calls get the radio first."""
        if self._news and seen.me.radio_ready:
            self._bot.say(*self._news)
            self._news = None

    def _listen(self, seen: Snapshot) -> None:
        sounds = [sound for sound in seen.sounds if not sound.teammate and sound.kind in _BODY_SOUNDS]
        for sound in sounds:
            if sound.kind == SoundKind.DEFUSING:
                self.defuse_tick = seen.tick
            elif sound.kind == SoundKind.FOOTSTEP:
                self._step_ticks.append(seen.tick)
        if sounds and (sound := min(sounds, key=lambda sound: sound.distance)).distance < CONCERN_RANGE:
            place = point_at(seen.me, sound.bearing, max(sound.distance, 1.0))
            self._suspect(seen, Clue.HEARD, place)
            if not self.enemies:
                self._news = Topic.ENEMIES if seen.tick - self._step_ticks[0] < CROWD_TICKS else Topic.ENEMY, place

    def _suspect(self, seen: Snapshot, clue: Clue, place: Place) -> None:
        if self.threat is None or clue >= self.clue or seen.tick - self.clue_tick > CLUE_TICKS // 2:
            self.threat, self.clue, self.clue_tick = Point(place.x, place.y), clue, seen.tick


_BODY_SOUNDS = frozenset(
    SoundKind(name) for name in ("footstep", "landing", "knife", "pistol", "rifle", "reload", "planting", "defusing")
)


class Gaze:
    """The gaze chooses where to look while there is nobody to shoot."""

    def __init__(self, bot: DefusalBot, senses: Senses) -> None:
        self._bot, self._senses = bot, senses
        self._lane, self._lane_until = 0.0, 0
        self._corner, self._corner_until = Point(0.0, 0.0), 0

    def yaw(self, seen: Snapshot, watch: Place | None, heading: float | None) -> float:
        """Look where a threat will appear, or else as ordered, or else along the way, or else round about."""
        me, threat = seen.me, self._senses.threat
        if threat and self._senses.clue >= Clue.SEEN:
            return bearing(me, threat)
        if threat and seen.tick >= self._corner_until:
            in_the_open = self._bot.line_of_sight(me, threat)
            self._corner = threat if in_the_open else opening_toward(seen, threat)
            self._corner_until = seen.tick + RETHINK_TICKS
        if threat and (watch is None or self._corner == threat or heading is not None):
            return bearing(me, self._corner)
        if watch is not None:
            return bearing(me, watch)
        if heading is not None:
            return heading
        if seen.tick >= self._lane_until:
            # Enemies come from where the ground is open, so look down the long rays most often.
            weights = [0.01 + metres * metres for metres in seen.surroundings.ranges]
            self._lane = self._bot.random.choices(range(BEARINGS), weights)[0] * RAY_DEGREES
            self._lane_until = seen.tick + self._bot.random.randint(*GLANCE_TICKS)
        return self._lane


def opening_toward(seen: Snapshot, place: Place) -> Point:
    """Return where someone at a place would most likely come into sight. It needs no floor plan."""
    me, ranges = seen.me, seen.surroundings.ranges
    yaw, metres = bearing(me, place), distance(me, place)
    best, least = Point(place.x, place.y), math.inf
    if metres < reach(seen, yaw):
        return best
    for ray, far in enumerate(ranges):
        corner = min(ranges[ray - 1], ranges[(ray + 1) % BEARINGS])
        if far - corner > OPENING_DEPTH:
            abreast = metres * math.cos(math.radians(ray * RAY_DEGREES - yaw))
            opening = point_at(me, ray * RAY_DEGREES, min(max(abreast, corner + 1), far - 0.5))
            if (gap := distance(opening, place)) < least:
                best, least = opening, gap
    return best


def reach(seen: Snapshot, yaw: float) -> float:
    """Return the metres of open ground on a yaw."""
    return seen.surroundings.ranges[round(yaw / RAY_DEGREES) % BEARINGS]


def distance(one: Place, other: Place) -> float:
    return math.hypot(other.x - one.x, other.y - one.y)


def bearing(start: Place, end: Place) -> float:
    return math.degrees(math.atan2(end.y - start.y, end.x - start.x))


def turn(start: float, end: float) -> float:
    """Return the degrees of the shorter turn from one yaw to another, whichever way it goes."""
    return abs((end - start + 180) % 360 - 180)


def point_at(start: Place, yaw: float, metres: float) -> Point:
    return Point(start.x + metres * math.cos(math.radians(yaw)), start.y + metres * math.sin(math.radians(yaw)))


def nearest(places: Iterable[AnyPlace], to: Place) -> AnyPlace:
    return min(places, key=lambda place: distance(place, to))
