"""These are the tactics that both sides share: roles, going in together, trading kills, and spending as a team."""

from enum import StrEnum, auto
from typing import Self

import msgspec

from fusewire.agent_api.defusal import Call, DefusalBot, Goal, Point
from fusewire.protocol.defusal import Activity, Command, Phase, Place, Snapshot, tuning
from fusewire.protocol.defusal.tuning import TICK_RATE
from fusewire.reference_bot.perception import Topic, distance, point_at
from fusewire.reference_bot.profiles import Style

PRE_AIM_RANGE = (7.0, 20.0)  # metres from a place that enemies may hold
AT_ELBOW = 0.8  # metres from a teammate

GATHERED = 4.0  # metres farther from a site than this seat, within which a teammate is ready
READY = 22.0  # metres from a site's middle, within which any teammate is
UNDER_WAY = 10.0  # metres from it, within which a teammate has gone in and must not be left alone
HEAD_START = 2.0  # metres that the bomb gives a teammate

TRADE_RANGE = 9.0  # metres from the fallen
TRADE_TICKS = 5 * TICK_RATE // 2  # after which the killer will have moved on
KILLER_RANGE = 10.0  # metres: a guess, along the way that the fallen was facing

HOPELESS_ODDS = 3  # enemies for each of the team, at which a rifle is worth more than the try
COMMITTED = 15.0  # metres from the objective within which it is too late to leave
WORN_ARMOUR = 50
DECIDING_TIME = 4.0  # seconds left of the buy phase, by when every teammate has been heard


class Order(msgspec.Struct):
    """An order is what a side's tactics ask of the legs, eyes and hands."""

    purpose: str  # in a word, for the replay's debug text
    goal: Goal | None = None  # None stays put
    watch: Place | None = None  # None looks where it is going, or round about once it is there
    use: bool = False
    hold_fire: bool = False  # there is something better to do than fight
    urgent: bool = False  # there is no time to lie in wait for an enemy who is heard
    walk: bool = False
    flash: Place | None = None  # where enemies may be waiting
    smoke: Place | None = None  # where their sight should be cut
    spray: Place | None = None  # where one is known to be, though smoke may hide it

    @classmethod
    def going_in(cls, purpose: str, seen: Snapshot, place: Place) -> Self:
        """Go to a place, facing it through the last few corners, so that whoever holds it is in view at once."""
        return cls(purpose, place, place if PRE_AIM_RANGE[0] < distance(seen.me, place) < PRE_AIM_RANGE[1] else None)


class Role(StrEnum):
    """A role is a seat's job for a round. Every seat works them out alike, so they need no radio."""

    CARRIER = auto()  # calls the attack, and follows the entry in with the bomb
    ENTRY = auto()  # goes first, by the carrier's route
    FLANK = auto()  # comes in by another route
    ANCHOR = auto()  # stays on a site until the attack is surely elsewhere
    ROTATOR = auto()  # leaves at the first word of an enemy near the other site


def rank(seen: Snapshot) -> int:
    """Return this seat's place, from 0, among the living of its team who have no bomb."""
    return sum(seat < seen.seat and seat != seen.bomb.carrier for seat in seen.match.living(seen.me.team))


def role_of(seen: Snapshot, style: Style) -> Role:
    if seen.me.has_bomb:
        return Role.CARRIER
    if seen.me.attacking:
        return Role.FLANK if style.splits and rank(seen) % 2 else Role.ENTRY
    return Role.ANCHOR if rank(seen) < style.anchors else Role.ROTATOR


def is_beside_worker(seen: Snapshot) -> bool:
    """Tell whether a teammate at this seat's elbow is planting or defusing, and so cannot make way."""
    if seen.bomb.plant_left is None and seen.bomb.defuser is None:
        return False
    working = (Activity.PLANTING, Activity.DEFUSING)
    return any(other.activity in working and distance(seen.me, other) < AT_ELBOW for other in seen.teammates)


class Rally:
    """A rally is one wait outside a site for the rest of the team. The radar shows them, so it needs no call."""

    def __init__(self, style: Style) -> None:
        self._patience = style.patience * TICK_RATE
        self._since: int | None = None
        self._over = False

    def waits(self, seen: Snapshot, site: Place, spare_seconds: float) -> bool:
        """Tell a seat that is ready whether to go on waiting."""
        if not self._over:
            self._since = seen.tick if self._since is None else self._since
            gaps = [distance(teammate, site) for teammate in seen.teammates]
            stragglers = (
                bool(gaps) and max(gaps) > max(READY, distance(seen.me, site) + GATHERED) and min(gaps) > UNDER_WAY
            )
            first_in = seen.me.has_bomb and bool(gaps) and min(gaps) > distance(seen.me, site) - HEAD_START
            patient = spare_seconds > 0 and seen.tick - self._since < self._patience
            self._over = not (patient and (stragglers or first_in))
        return not self._over


class Trader:
    """The trader goes for the killer of a teammate nearby, who is known to be there and is likely to be hurt."""

    def __init__(self, seen: Snapshot) -> None:
        self._before = seen
        self._order: Order | None = None
        self._until = 0

    def order(self, seen: Snapshot) -> Order | None:
        before, self._before = self._before, seen
        if seen.match.alive != before.match.alive:
            for teammate in before.teammates:
                if not seen.match.alive >> teammate.seat & 1 and distance(seen.me, teammate) < TRADE_RANGE:
                    killer = point_at(teammate, teammate.yaw, KILLER_RANGE)
                    self._order = Order("trade", Point(teammate.x, teammate.y), killer)
                    self._until = seen.tick + TRADE_TICKS
        return self._order if seen.tick < self._until else None


class Saver:
    """The saver gives up a lost round, to keep a rifle for the next."""

    def __init__(self, seen: Snapshot) -> None:
        self.retreat = Order("save", Point(seen.me.x, seen.me.y))
        self._leaving = False

    def order(self, seen: Snapshot, objective: Place) -> Order | None:
        me, match = seen.me, seen.match
        hopeless = me.has_rifle and len(match.living(1 - me.team)) >= HOPELESS_ODDS * len(match.living(me.team))
        # The way home may pass the objective, so one who has left does not weigh the distance again.
        free_to_leave = self._leaving or distance(me, objective) > COMMITTED
        self._leaving = hopeless and free_to_leave and not _is_last_chance(seen)
        return self.retreat if self._leaving else None


class Shopper:
    """The shopper buys for one round. A lone rifle among pistols is soon lost, so a poor team saves together."""

    def __init__(self, bot: DefusalBot, seen: Snapshot) -> None:
        self._broke: set[int] = set()
        if seen.match.phase == Phase.BUY and not seen.me.has_rifle and seen.me.money < tuning.RIFLE_PRICE:
            self._broke.add(seen.seat)
            bot.say(Topic.BROKE)  # a snapshot tells only the seat's own money

    def on_call(self, call: Call) -> None:
        if call.topic == Topic.BROKE:
            self._broke.add(call.seat)

    def shop(self, seen: Snapshot) -> Command:
        """Buy a rifle, then armour, then a flash, a kit and a smoke, as far as the money goes."""
        me, match = seen.me, seen.match
        if match.clock > DECIDING_TIME:
            return Command()
        pistol_round = match.round % tuning.HALF_ROUNDS == 1 and me.money < tuning.RIFLE_PRICE
        all_in = pistol_round or _is_last_chance(seen)
        saving = 2 * len(self._broke) > match.team_size and not all_in
        left = me.money - (tuning.RIFLE_PRICE + tuning.ARMOUR_PRICE - tuning.LOSS_PAY) * saving  # both, after a loss

        def affords(price: int) -> bool:
            nonlocal left
            left -= price * (enough := left >= price)
            return enough

        rifle = not me.has_rifle and affords(tuning.RIFLE_PRICE)
        if not (rifle or me.has_rifle or all_in):
            return Command()
        status = seen.status
        return Command(
            buy_rifle=rifle,
            buy_armour=me.armour < WORN_ARMOUR and affords(tuning.ARMOUR_PRICE),
            buy_flash=status is not None and not status.has_flash and affords(tuning.FLASH_PRICE),
            buy_kit=not (me.attacking or me.has_kit) and affords(tuning.KIT_PRICE),
            buy_smoke=status is not None and not status.has_smoke and affords(tuning.SMOKE_PRICE),
        )


def _is_last_chance(seen: Snapshot) -> bool:
    """Tell whether losing this round ends the half or the match, so that nothing is worth keeping."""
    match = seen.match
    return match.round % tuning.HALF_ROUNDS == 0 or match.score[1 - seen.me.team] == tuning.ROUNDS_TO_WIN - 1
