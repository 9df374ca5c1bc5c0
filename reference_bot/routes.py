"""The ways into each site, and which of them each side is likely to use."""

from fusewire.agent_api.defusal import Approach, DefusalBot
from fusewire.protocol.defusal import Letter, Phase, Site, Snapshot

DETOUR = 20.0  # metres more than the shortest, up to which a route is worth taking


class Routes:
    """Measured from where this seat's side starts. The navigator takes a few decisions to work them out."""

    def __init__(self, bot: DefusalBot) -> None:
        self._bot = bot
        self._approaches: dict[Letter, list[Approach]] = {}
        self._good_for: bool | None = None  # the value of `me.attacking` for which they need no second look

    @property
    def ready(self) -> bool:
        return len(self._approaches) == len(Letter)

    def new_round(self, seen: Snapshot) -> None:
        if self._good_for != seen.me.attacking or not self.ready:
            self._approaches = {}
            # With no floor plan each round teaches more, and one who joins late is not at its spawn.
            lasting = self._bot.briefing.floor_plan is not None and seen.match.phase == Phase.BUY
            self._good_for = seen.me.attacking if lasting else None

    def study(self, seen: Snapshot) -> None:
        if not self.ready:
            site = seen.sites[len(self._approaches)]
            if (found := self._bot.navigator.approaches(seen, site)) is not None:
                self._approaches[site.letter] = found

    def every(self, site: Site) -> list[Approach]:
        """Shortest first. There is none while the site is unexplored."""
        return self._approaches.get(site.letter, [])

    def ours(self, site: Site) -> list[Approach]:
        every = self.every(site)
        return [approach for approach in every if approach.metres <= every[0].metres + DETOUR]

    def theirs(self, site: Site) -> list[Approach]:
        """No plan shows the enemy's spawn, but its routes are likely to be the longest from ours."""
        every = self.every(site)
        return [approach for approach in reversed(every) if approach.metres >= every[-1].metres - DETOUR]
