"""A real host with no sockets, whose clock the test moves."""

import math

from fusewire.agent_api.server import Access, Host, Role, Room, RoomSettings
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.codec import decode, encode
from fusewire.protocol import API_VERSION
from fusewire.protocol.defusal import Command

PLAYER, SPECTATOR, OPERATOR = "player-token-0123", "spectator-token-0", "operator-token-01"
TICK = 1 / 64
YARD = '''
name = "yard"
cell = 1.0
grid = """
AA............BB
AA............BB
................
TTTT........DDDD
TTTT........DDDD
"""
[legend]
"." = { height = 0.0 }
"T" = { height = 0.0, zone = "attack_spawn" }
"D" = { height = 0.0, zone = "defend_spawn" }
"A" = { height = 0.0, zone = "site_a" }
"B" = { height = 0.0, zone = "site_b" }
'''


class Hosted:
    def __init__(self, guests=True, **settings):
        self.now = 0.0
        self.host = Host(
            Access({PLAYER: Role.PLAYER, SPECTATOR: Role.SPECTATOR, OPERATOR: Role.OPERATOR}, guests=guests)
        )
        self.room = self.add_room(**settings)

    def add_room(self, watchers=(), practice=None, on_fault=None, **settings):
        settings = {"seats": 2, "map_text": YARD, "countdown": 0, **settings}
        room = Room(RoomSettings(**settings), self.now, watchers=watchers, practice=practice, on_fault=on_fault)
        self.host.add(room)
        return room

    def connect(self):
        return Peer(self)

    def join(self, **fields):
        peer = self.connect()
        peer.say(join=pb.Join(**{"api_version": API_VERSION, **fields}))
        return peer

    def play(self, **fields):
        peer = self.join(**fields)
        assert peer.welcome, peer.error
        peer.say(ready=pb.Ready())
        return peer

    def wait(self, seconds, *answering):
        """Run the clock as the shell would, while some peers acknowledge every frame."""
        end = self.now + seconds + 1e-9
        while (when := self.host.wake_at) <= end:
            self.now = max(self.now, when)
            self.host.advance(self.now)
            for peer in answering:
                if peer.frames and peer.answered != peer.frames[-1].tick and not peer.ended:
                    peer.answer()
        self.now = end

    @property
    def asleep(self):
        return self.host.wake_at == math.inf


class Peer:
    backlog = 0

    def __init__(self, hosted):
        self.hosted, self.frames, self.answered = hosted, [], None
        self.welcome = self.result = self.goodbye = self.error = None
        self.ended = False
        self.session = hosted.host.connect(self, hosted.now)

    def send(self, response):
        assert not self.ended
        kind = response.WhichOneof("message")
        if kind == "frame":
            self.frames.append(response.frame)
        else:
            setattr(self, kind, getattr(response, kind))

    def end(self, error):
        self.ended, self.error = True, error

    def say(self, **message):
        self.session.receive(pb.PlayRequest(**message).SerializeToString(), self.hosted.now)

    def answer(self, tick=None, debug=(), **command):
        self.answered = self.frames[-1].tick if tick is None else tick
        commands = [encode(Command(**command))] * len(self.seats) if command else []
        self.say(commands=pb.Commands(tick=self.answered, commands=commands, debug=debug))

    def drop(self):
        self.session.drop(self.hosted.now)

    @property
    def seats(self):
        return [seat.seat for seat in self.welcome.seats]

    @property
    def seen(self):
        return decode(self.frames[-1].snapshots[0])

    @property
    def code(self):
        """The name of the code in its goodbye, which must match the stream's status."""
        if self.goodbye is None:
            return None
        assert self.ended
        assert self.goodbye.code == self.error.code.number
        return self.error.code.name


def started(**settings):
    """A host with a 1v1 under way."""
    hosted = Hosted(**settings)
    return hosted, hosted.play(), hosted.play()
