"""One round as a defender: hold a site, go to the other when it is attacked, and retake."""

from random import Random

from fusewire.agent_api.defusal import Navigator, Point
from fusewire.protocol.defusal import Letter, Snapshot
from fusewire.reference_bot.bearings import distance
from fusewire.reference_bot.guarding import Guard
from fusewire.reference_bot.orders import Order
from fusewire.reference_bot.radio import Call, Topic
from fusewire.reference_bot.retaking import Retake
from fusewire.reference_bot.senses import Senses

ALARM_RANGE = 30.0  # metres from a site within which an enemy draws the whole defence to it


class Defence:
    def __init__(self, seen: Snapshot, senses: Senses, navigator: Navigator, dice: Random) -> None:
        self._senses, self._navigator = senses, navigator
        self._guard = Guard(navigator, dice)
        self._home = Point(seen.me.x, seen.me.y)
        self._retake: Retake | None = None
        # Seats alternate between the sites, and the odd one out goes to either.
        size = seen.match.team_size
        odd_one_out = size % 2 == 1 and seen.seat % size == size - 1
        self._site = seen.sites[dice.randrange(2) if odd_one_out else seen.seat % 2]

    def order(self, seen: Snapshot) -> Order:
        if seen.bomb.site is not None:
            if self._retake is None:
                site = seen.sites[seen.bomb.site == Letter.B]
                self._retake = Retake(site, self._home, self._senses, self._navigator, self._guard)
            return self._retake.order(seen)
        for call in self._senses.calls:
            if call.topic == Topic.ENEMY:
                site = min(seen.sites, key=lambda site: distance(site, call))
                if distance(site, call) < ALARM_RANGE:
                    self._site = site
        return self._guard.order(seen, self._site)

    def take_call(self, seen: Snapshot) -> Call | None:
        """What teammates should be told now, if anything."""
        if self._retake is None:
            return None
        call, self._retake.call = self._retake.call, None
        return call
