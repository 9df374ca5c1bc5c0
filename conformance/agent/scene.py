"""A situation as it plays out: the room, its live state, and what the agent has done so far."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from fusewire.agent_api.server import Access, Host, Match, Room, RoomSettings, Watcher
from fusewire.agent_api.server.claims import new_token
from fusewire.agent_api.server.session import Session, Transport
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.codec import decode
from fusewire.games.defusal.game import Defusal
from fusewire.games.defusal.state import Player
from fusewire.protocol import SessionError

HALL = Path(__file__).with_name("hall.toml")
_CELLS = ((150, 1050), (350, 1050), (550, 1050))  # the hall's sealed ones, in centimetres

Rewrite = Callable[["Scene", pb.PlayResponse], Iterable[pb.PlayResponse]]


def _nothing(_: "Scene") -> None:
    pass


@dataclass(frozen=True)
class Situation:
    name: str
    rule: str
    # What passes. "plays": `goal` comes true. "finishes": exit code 0 after the Result.
    # "stops": any exit after the Goodbye. "declines": any exit, with no command sent.
    ending: Literal["plays", "finishes", "stops", "declines"] = "plays"
    goal: Callable[["Scene"], object] = _nothing
    seats: tuple[int, ...] = (0,)  # a whole team
    settings: Mapping[str, Any] = field(default_factory=dict)
    arrange: Callable[["Scene"], None] = _nothing  # before the agent joins
    after_step: Callable[["Scene"], None] = _nothing
    rewrite: Rewrite = lambda _, response: (response,)  # what is sent in place of each response


class Scene(Watcher):
    def __init__(self, situation: Situation) -> None:
        self.situation = situation
        self.steps = 0
        self.skipping = 0  # frames passed over since the last one sent
        self.connected = self.has_commanded = self.got_result = self.hung_up = False
        self.goodbye: SessionError | None = None
        self.moved_at = time.monotonic()
        self._directing = False

        rules = {"realtime": False, "deadline": 0, "wait": 0, "countdown": 0, "rounds": 1, **situation.settings}
        settings = RoomSettings(
            name="conformance", map=str(HALL), seats=2 * len(situation.seats), seed=0, layout=False, keep=True, **rules
        )
        self.room = Room(settings, time.monotonic(), watchers=[self])
        self.match, game = self.room.match, self.room.match.game
        assert isinstance(game, Defusal)
        self.game, self.state = game, game.state
        self.token = self.room.claims.reserve(situation.seats, new_token()).token
        self.host = _TappedHost(self)
        self.host.add(self.room)
        situation.arrange(self)
        self._lock_up_opponents()
        self.first_tick = game.tick

    @property
    def player(self) -> Player:
        """The agent's last seat, which is the one that carries the bomb."""
        return self.state.players[self.situation.seats[-1]]

    def stepped(self, match: Match, commands: Sequence[bytes], ticks: int) -> None:
        if not self._directing:  # a script may itself step the match
            self._directing, self.steps, self.moved_at = True, self.steps + 1, time.monotonic()
            self.situation.after_step(self)
            self._lock_up_opponents()
            self._directing = False

    def showed(self, match: Match, seats: Sequence[int], snapshots: Sequence[bytes], marks: object) -> None:
        if snapshots and not self.has_commanded:
            self.has_commanded = decode(snapshots[0]).last_command is not None

    def _lock_up_opponents(self) -> None:
        others = [seat for seat in range(self.state.seats) if seat not in self.situation.seats]
        for seat, (x, y) in zip(others, _CELLS, strict=False):
            self.state.players[seat].x, self.state.players[seat].y = x, y


class _Tap:
    """Stands between a session and its stream."""

    def __init__(self, scene: Scene, transport: Transport) -> None:
        self._scene, self._transport = scene, transport

    @property
    def backlog(self) -> int:
        return 0  # what a script adds must not count against the window

    def send(self, response: pb.PlayResponse) -> None:
        scene = self._scene
        scene.got_result |= response.HasField("result")
        for each in scene.situation.rewrite(scene, response):
            self._transport.send(each)

    def end(self, error: SessionError | None) -> None:
        scene = self._scene
        if not (scene.goodbye or scene.hung_up):  # or an agent that keeps trying would be waited on for ever
            scene.moved_at = time.monotonic()
        scene.goodbye = scene.goodbye or error
        scene.hung_up |= error is None and not scene.got_result
        self._transport.end(error)


class _TappedHost(Host):
    def __init__(self, scene: Scene) -> None:
        super().__init__(Access(guests=False))
        self._scene = scene

    def connect(self, transport: Transport, now: float) -> Session:
        self._scene.connected = True
        return super().connect(_Tap(self._scene, transport), now)
