"""A lockstep match inside this process. It has the real room, messages and bytes, and no sockets."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fusewire.agent_api import Bot, Frame, Result, Seating
from fusewire.agent_api.client import Driver
from fusewire.agent_api.conversation import Conversation, read_result
from fusewire.agent_api.server import Access, Host, HostedMatch, Room, RoomSettings, Watcher, messages
from fusewire.agent_api.server.auth import new_token
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.protocol import Outcome, Record, SessionError

_NOW = 0.0  # lockstep with no deadline never looks at the time


class LocalStream:
    """A client whose transport is a queue."""

    backlog = 0

    def __init__(self, host: Host, seating: Seating) -> None:
        self.inbox: deque[pb.PlayResponse] = deque()
        self.send = self.inbox.append
        self.session = host.connect(self, _NOW)
        self.session.receive(seating.join(), _NOW)
        self.conversation = Conversation(self.inbox.popleft())

    def end(self, error: SessionError | None) -> None:
        """The result or the goodbye is already in the inbox."""

    def next_frame(self) -> Frame:
        self.conversation.hear([self.inbox.popleft()])
        frame = self.conversation.take(_NOW)
        assert frame
        return frame

    def reply(self, commands: Sequence[Record], debug: Sequence[bytes] = ()) -> None:
        self.session.receive(self.conversation.answer(commands, debug), _NOW)


class LocalMatch:
    """A local match plays in this process, so a test can look inside it. `bots` has a class for each team.

    It is the same match as `fusewire play` gives with the same bots, seed and settings. The `settings` are fields of
    `RoomSettings`: `game`, `map`, `map_text`, `seats`, `rounds`, `step`, `layout` and `motor`. It is always in
    lockstep with no deadline, so `realtime`, `deadline`, `countdown` and `keep` cannot be given.
    """

    def __init__(
        self, bots: Sequence[type[Bot]], *, seed: int = 0, watchers: Sequence[Watcher] = (), **settings: Any
    ) -> None:
        fixed = RoomSettings(seed=seed, realtime=False, deadline=0, countdown=0, keep=True, **settings)
        host, room = Host(Access(guests=False)), Room(fixed, _NOW, watchers=watchers)
        host.add(room)
        self.match, self.game = room.match, room.match.game
        self.snapshots: list[bytes] = []  # those that the bots last answered, by seat
        self._teams: list[tuple[LocalStream, Driver]] = []
        for bot, seats in zip(bots, room.spec.seats_by_team(room.match.settings.seats), strict=True):
            stream = LocalStream(host, Seating(token=room.claims.reserve(seats, new_token()).token, room=fixed.name))
            self._teams.append((stream, Driver(bot, stream.conversation.briefings)))
        self.bots = [bot for _, driver in self._teams for bot in driver.bots]  # the instances, by seat

    def advance(self) -> None:
        """Play one decision by every seat, and the ticks that follow it."""
        for stream, _ in self._teams:
            if ready := stream.conversation.owed():
                stream.session.receive(ready, _NOW)
        self.snapshots = []
        for stream, driver in self._teams:
            frame = stream.next_frame()
            self.snapshots += frame.data
            driver.answer(frame.snapshots, stream.reply)
        if self.game.finished:
            for stream, driver in self._teams:
                driver.answer(stream.next_frame().snapshots, stream.reply)
            self.stop()

    def run(self) -> Outcome:
        """Play to the end, and return the outcome."""
        while not self.game.finished:
            self.advance()
        return self.game.outcome()

    def stop(self) -> None:
        """Give the bots the result as it stands. A match that is played to its end does so by itself."""
        result = result_of(self.match)
        for _, driver in self._teams:
            driver.end(result)


def result_of(match: HostedMatch) -> Result:
    """Return the result as a client would read it, even if the match has not finished."""
    return replace(read_result(messages.result(match).result), finished=match.game.finished)
