"""Where an enemy probably is, by sight, sound, pain and radio."""

from fusewire.agent_api.defusal import Call, DefusalBot, Point
from fusewire.protocol.defusal import Body, Event, EventKind, Place, Snapshot, SoundKind
from fusewire.protocol.defusal.tuning import TICK_RATE
from fusewire.reference_bot.bearings import distance, nearest, point_at, reach
from fusewire.reference_bot.calls import Topic

# How pressing each clue is. A weaker one does not replace a stronger one while that is fresh.
CALLED, HEARD, SEEN, FELT = range(4)
CLUE_TICKS = 3 * TICK_RATE // 2
CONCERN_RANGE = 25.0  # metres beyond which a sound or a call is somebody else's fight
COUNT_TICKS = 3 * TICK_RATE  # within which two sightings make a group
LONG_AGO = -1_000_000


class Senses:
    def __init__(self, bot: DefusalBot) -> None:
        self._bot = bot
        self.enemies: list[Body] = []  # in sight now
        self.threat: Point | None = None  # the most pressing clue, while it is fresh
        self.clue = CALLED
        self.hit_tick = self.defuse_tick = LONG_AGO  # of the latest hit given, and the latest defuse heard
        self._clue_tick = LONG_AGO

    def update(self, seen: Snapshot) -> None:
        if self.threat and seen.tick - self._clue_tick > CLUE_TICKS:
            self.threat = None
        self.enemies = seen.enemies if seen.bodies else []
        if seen.sounds:
            self._listen(seen)
        if self.enemies:
            enemy = nearest(self.enemies, seen.me)
            self._suspect(seen, SEEN, enemy)
            lately = sum(seen.tick - sighting.tick < COUNT_TICKS for sighting in self._bot.last_known.values())
            self._bot.say(Topic.ENEMIES if lately > 1 else Topic.ENEMY, enemy)

    def on_event(self, seen: Snapshot, event: Event) -> None:
        if event.kind == EventKind.HIT_TAKEN and event.bearing is not None:  # a hit tells no distance
            self._suspect(seen, FELT, point_at(seen.me, event.bearing, max(reach(seen, event.bearing), 2.0)))
        elif event.kind == EventKind.HIT_GIVEN:
            self.hit_tick = seen.tick
        elif event.kind == EventKind.KILL and event.actor == seen.seat:
            self.threat = None

    def on_call(self, seen: Snapshot, call: Call) -> None:
        sighting = call.topic in (Topic.ENEMY, Topic.ENEMIES)
        if sighting and call.place and distance(seen.me, call.place) < CONCERN_RANGE:
            self._suspect(seen, CALLED, call.place)

    def _listen(self, seen: Snapshot) -> None:
        sounds = [sound for sound in seen.sounds if not sound.teammate and sound.kind != SoundKind.BEEP]
        if any(sound.kind == SoundKind.DEFUSING for sound in sounds):
            self.defuse_tick = seen.tick
        if sounds and (sound := min(sounds, key=lambda sound: sound.distance)).distance < CONCERN_RANGE:
            place = point_at(seen.me, sound.bearing, max(sound.distance, 1.0))
            self._suspect(seen, HEARD, place)
            if not self.enemies:
                self._bot.say(Topic.ENEMY, place)

    def _suspect(self, seen: Snapshot, clue: int, place: Place) -> None:
        if self.threat is None or clue >= self.clue:
            self.threat, self.clue, self._clue_tick = Point(place.x, place.y), clue, seen.tick
