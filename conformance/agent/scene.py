"""A situation as it plays out: the room, its live state, and what the agent has done so far."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from fusewire.agent_api.server import Access, Host, HostedMatch, Room, RoomSettings, Watcher
from fusewire.agent_api.server.auth import new_token
from fusewire.agent_api.server.session import Session, Transport
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.codec import decode
from fusewire.protocol import GameSpec, SessionError
from fusewire.protocol.rows import idle_commands

Rewrite = Callable[["Scene", pb.PlayResponse], Iterable[pb.PlayResponse]]


def _nothing(_: Any) -> None:
    pass


@dataclass(frozen=True)
class Situation:
    """One test of an agent: a room, the scripts that act on its scene, and what counts as a pass."""

    name: str
    rule: str
    # What passes. "plays": `goal` comes true. "finishes": exit code 0 after the Result.
    # "stops": any exit after the Goodbye. "declines": any exit, with no command sent.
    ending: Literal["plays", "finishes", "stops", "declines"] = "plays"
    goal: Callable[[Any], object] = _nothing
    seats: tuple[int, ...] = (0,)
    settings: Mapping[str, Any] = field(default_factory=dict)
    arrange: Callable[[Any], None] = _nothing  # before the agent joins
    after_step: Callable[[Any], None] = _nothing
    rewrite: Rewrite = lambda _, response: (response,)  # what is sent in place of each response


class Scene(Watcher):
    """A situation under way, with the other seats empty. A subclass that knows the game can arrange its state."""

    def __init__(self, spec: GameSpec, situation: Situation, **arena: Any) -> None:
        self.situation = situation
        self.steps = 0
        self.skipping = 0  # frames passed over since the last one sent
        self.connected = self.has_commanded = self.got_result = self.hung_up = False
        self.goodbye: SessionError | None = None
        self.moved_at = time.monotonic()
        self._directing = False

        rules = {"realtime": False, "deadline": 0, "wait": 0, "countdown": 0, "rounds": 1, **situation.settings}
        rules |= {"seats": min(seats for seats in spec.seat_range if seats > max(situation.seats)), **arena}
        settings = RoomSettings(name="conformance", game=spec.key, seed=0, layout=False, keep=True, **rules)
        self.room = Room(settings, time.monotonic(), watchers=[self])
        self.match, self.game = self.room.match, self.room.match.game
        self.token = self.room.claims.reserve(situation.seats, new_token()).token
        self.host = _TappedHost(self)
        self.host.add(self.room)
        situation.arrange(self)
        self.tidy()
        self.first_tick = self.game.tick

    def tidy(self) -> None:
        """Put right whatever a script has disturbed. This is called after each one."""

    def whereabouts(self) -> str:
        """Say how far the agent has got, for the report of one that has not reached its goal."""
        return f"it answered {self.steps} frames"

    def idle(self, ticks: int) -> None:
        self.game.step(idle_commands(self.match.spec.schema, self.match.settings.seats), ticks)

    def stepped(self, match: HostedMatch, commands: Sequence[bytes], ticks: int) -> None:
        if not self._directing:  # a script may itself step the match
            self._directing, self.steps, self.moved_at = True, self.steps + 1, time.monotonic()
            self.situation.after_step(self)
            self.tidy()
            self._directing = False

    def showed(self, match: HostedMatch, audience: object, snapshots: Sequence[bytes]) -> None:
        if snapshots and not self.has_commanded:
            self.has_commanded = decode(snapshots[0], match.spec.schema).last_command is not None


class _Tap:
    """A transport that stands between a session and its stream, to watch and rewrite what is sent."""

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
    """A host that puts a tap on every stream."""

    def __init__(self, scene: Scene) -> None:
        super().__init__(Access(guests=False))
        self._scene = scene

    def connect(self, transport: Transport, now: float) -> Session:
        self._scene.connected = True
        return super().connect(_Tap(self._scene, transport), now)
