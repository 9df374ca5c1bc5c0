"""What every seat sees of a match that runs in this process. The public API gives that to no client."""

from collections.abc import Callable, Sequence

from fusewire.agent_api.replay import Moment
from fusewire.agent_api.server import Match, Watcher
from fusewire.agent_api.server.feeds import Broadcast
from fusewire.protocol.game import SPECTATOR


class Eyes(Watcher):
    """A snapshot's answer has not come yet, so it goes with the command and debug bytes that came just before."""

    def __init__(self, publish: Callable[[int, Moment], None]) -> None:
        self._publish = publish
        self._commands: dict[int, bytes] = {}
        self._debug: dict[int, list[bytes]] = {}

    def stepped(self, match: Match, commands: Sequence[bytes], ticks: int) -> None:
        self._commands = dict(enumerate(commands))

    def noted(self, match: Match, seat: int, tick: int, debug: bytes) -> None:
        self._debug[seat] = [debug]

    def showed(self, match: Match, broadcast: Broadcast, snapshots: Sequence[bytes]) -> None:
        for seat, snapshot in zip(broadcast.viewers, snapshots, strict=True):
            if seat != SPECTATOR:
                moment = Moment(match.game.tick, snapshot, self._commands.get(seat), self._debug.pop(seat, []))
                self._publish(seat, moment)
