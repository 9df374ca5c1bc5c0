"""One round as a defender: hold a site, go to the other when it is attacked, and retake."""

from fusewire.agent_api.defusal import Call, DefusalBot
from fusewire.protocol.defusal import Letter, Snapshot
from fusewire.reference_bot.holding import Holder
from fusewire.reference_bot.orders import Order
from fusewire.reference_bot.retaking import Retake
from fusewire.reference_bot.roles import rank, role_of
from fusewire.reference_bot.rotating import Rotation
from fusewire.reference_bot.routes import Routes
from fusewire.reference_bot.saving import Saver
from fusewire.reference_bot.senses import Senses
from fusewire.reference_bot.trading import Trader


class Defence:
    def __init__(self, bot: DefusalBot, seen: Snapshot, senses: Senses, routes: Routes) -> None:
        self._bot = bot
        self.role, self._saver = role_of(seen), Saver(seen)
        # Seats alternate between the sites, and the odd one out goes to either.
        turn, parity = divmod(rank(seen), 2)
        odd_one_out = not parity and rank(seen) == len(seen.teammates)
        self._rotation = Rotation(bot.random.choice(seen.sites) if odd_one_out else seen.sites[parity], self.role)
        self._holder, self._trader = Holder(bot, senses, routes, turn), Trader(seen)
        self._retake: Retake | None = None

    def on_call(self, seen: Snapshot, call: Call) -> None:
        self._rotation.on_call(seen, call)
        if self._retake:
            self._retake.on_call(call)

    def order(self, seen: Snapshot) -> Order:
        if seen.bomb.site is None:
            return self._trader.order(seen) or self._holder.order(seen, self._rotation.site(seen))
        if self._retake is None:
            self._retake = Retake(self._bot, seen.sites[seen.bomb.site == Letter.B], self._saver, self._holder)
        return self._retake.order(seen)
