"""Spending money as a team: a lone rifle among pistols is soon lost, so a poor team saves together."""

from fusewire.agent_api.defusal import Call, DefusalBot
from fusewire.protocol.defusal import Command, Phase, Snapshot
from fusewire.protocol.defusal.tuning import ARMOUR_PRICE, HALF_ROUNDS, KIT_PRICE, LOSS_PAY, RIFLE_PRICE
from fusewire.reference_bot.calls import Topic
from fusewire.reference_bot.saving import is_last_chance

WORN_ARMOUR = 50
DECIDING_TIME = 4.0  # seconds left of the buy phase, by when every teammate has been heard


class Shopper:
    """For one round. A snapshot tells only the seat's own money, so the poor say so."""

    def __init__(self, bot: DefusalBot, seen: Snapshot) -> None:
        self._broke: set[int] = set()
        if seen.match.phase == Phase.BUY and not seen.me.has_rifle and seen.me.money < RIFLE_PRICE:
            self._broke.add(seen.seat)
            bot.say(Topic.BROKE)

    def on_call(self, call: Call) -> None:
        if call.topic == Topic.BROKE:
            self._broke.add(call.seat)

    def shop(self, seen: Snapshot) -> Command:
        """A rifle, then armour, then a kit."""
        me, match = seen.me, seen.match
        if match.clock > DECIDING_TIME:
            return Command()
        last_chance = is_last_chance(seen)
        saving = 2 * len(self._broke) > match.team_size and not last_chance
        left = me.money - (RIFLE_PRICE + ARMOUR_PRICE - LOSS_PAY) * saving  # enough for both after a loss
        rifle = not me.has_rifle and left >= RIFLE_PRICE
        left -= RIFLE_PRICE * rifle
        spending = rifle or me.has_rifle or last_chance
        armour = spending and me.armour < WORN_ARMOUR and left >= ARMOUR_PRICE
        left -= ARMOUR_PRICE * armour
        first_of_half = match.round % HALF_ROUNDS == 1  # nothing else is affordable
        kit = not (me.attacking or me.has_kit) and ((spending and left >= KIT_PRICE) or (first_of_half and not rifle))
        return Command(buy_rifle=rifle, buy_armour=armour, buy_kit=kit)
