"""Waiting outside a site for the rest of the team, so as to go in together."""

from fusewire.protocol.defusal import Place, Snapshot
from fusewire.protocol.defusal.tuning import TICK_RATE
from fusewire.reference_bot.bearings import distance

GATHERED = 27.0  # metres from the site's middle, within which a teammate is ready
UNDER_WAY = 10.0  # metres from it, within which a teammate has gone in and must not be left alone
HEAD_START = 2.0  # metres that the bomb gives a teammate
PATIENCE_TICKS = 5 * TICK_RATE


class Gathering:
    def __init__(self) -> None:
        self._since: int | None = None
        self._over = False

    def waits(self, seen: Snapshot, site: Place, spare_seconds: float) -> bool:
        """Ask once this seat is ready. The radar shows where the others are, so it needs no call."""
        if not self._over:
            self._since = seen.tick if self._since is None else self._since
            gaps = [distance(teammate, site) for teammate in seen.teammates]
            stragglers = bool(gaps) and max(gaps) > GATHERED and min(gaps) > UNDER_WAY
            first_in = seen.me.has_bomb and bool(gaps) and min(gaps) > distance(seen.me, site) - HEAD_START
            self._over = not (stragglers or first_in) or spare_seconds <= 0 or seen.tick - self._since > PATIENCE_TICKS
        return not self._over
