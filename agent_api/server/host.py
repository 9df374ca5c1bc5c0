"""The rooms and streams of one server, and who may enter which. It does no I/O."""

import math
import reprlib
from operator import attrgetter

from fusewire.agent_api.server.auth import Access, Role, digest
from fusewire.agent_api.server.members import Claim
from fusewire.agent_api.server.room import Room, RoomPhase
from fusewire.agent_api.server.session import Session, Transport, contained
from fusewire.agent_api.server.settings import (
    DEFAULT_ROOM,
    MAX_ROOMS,
    MAX_SEATS_A_TOKEN,
    MAX_STREAMS,
    MAX_UNJOINED_STREAMS,
)
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.protocol import ErrorCode, SessionError

_WAKE_AT = attrgetter("wake_at")
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2


class Host:
    """A host holds the rooms and streams of one server, and decides who may enter which."""

    def __init__(self, access: Access) -> None:
        self.access = access
        self._rooms: dict[str, Room] = {}
        self._sessions: set[Session] = set()
        self._waiting: dict[Session, None] = {}  # those with a deadline to join or get ready, oldest first
        self._stopping, self._next_offset = False, 0.0
        self.last_refusal: SessionError | None = None  # of a stream that never reached a room

    @property
    def rooms(self) -> list[Room]:
        return [room for room in self._rooms.values() if room.phase is not RoomPhase.CLOSED]

    @property
    def wake_at(self) -> float:
        times = [room.wake_at for room in self._rooms.values()] + [session.deadline for session in self._waiting]
        return min(times, default=math.inf)

    def add(self, room: Room) -> None:
        self.check_vacancy(room.settings.name)
        self._rooms[room.settings.name.lower()] = room
        # Rooms that ticked together would wait for each other. This step spreads any number of them evenly.
        room.offset, self._next_offset = self._next_offset, (self._next_offset + _GOLDEN_RATIO) % 1

    def check_vacancy(self, name: str) -> None:
        self._drop_closed_rooms()
        if self._stopping:
            raise SessionError(ErrorCode.SHUTTING_DOWN, "the server is stopping")
        if name.lower() in self._rooms:
            raise SessionError(ErrorCode.NOT_ALLOWED, f"a room is already called {name!r}")
        if len(self._rooms) >= MAX_ROOMS:
            raise SessionError(ErrorCode.SERVER_FULL, f"the server has its {MAX_ROOMS} rooms")

    def room(self, name: str) -> Room:
        room = self._rooms.get(name.lower())
        if room is None or room.phase is RoomPhase.CLOSED:
            raise SessionError(ErrorCode.NO_SUCH_ROOM, f"no room is called {reprlib.repr(name)}")
        return room

    def connect(self, transport: Transport, now: float) -> Session:
        session = Session(transport, self._admit, self._forget, now)
        self._sessions.add(session)
        self._waiting[session] = None
        unjoined = [each for each in self._waiting if each.room is None]
        if self._stopping:
            session.close(SessionError(ErrorCode.SHUTTING_DOWN, "the server is stopping"))
        elif len(unjoined) > MAX_UNJOINED_STREAMS or len(self._sessions) > MAX_STREAMS:
            unjoined[0].close(SessionError(ErrorCode.SERVER_FULL, "the server has too many streams"))
        return session

    def advance(self, now: float) -> None:
        for session in list(self._waiting):
            session.advance(now)
            if session.deadline == math.inf:
                self._waiting.pop(session, None)
        # One room a call: the next then gets the true time, and reading goes on between them.
        room = min(self._rooms.values(), key=_WAKE_AT, default=None)
        if room and now >= room.wake_at:
            with contained(room):
                room.advance(now)
            if room.phase is RoomPhase.CLOSED:
                self._drop_closed_rooms()

    def stop(self) -> None:
        self._stopping = True
        error = SessionError(ErrorCode.SHUTTING_DOWN, "the server is stopping")
        for room in self.rooms:
            with contained(room):
                room.close(error)
        self._drop_closed_rooms()
        for session in list(self._sessions):
            session.close(error)

    def _drop_closed_rooms(self) -> None:
        self._rooms = {name: room for name, room in self._rooms.items() if room.phase is not RoomPhase.CLOSED}

    def _forget(self, session: Session) -> None:
        if session.room is None and session.error:
            self.last_refusal = session.error
        self._sessions.discard(session)
        self._waiting.pop(session, None)

    def _admit(self, join: pb.Join, now: float) -> tuple[Room, Claim | None]:
        """Find the room and seats that a Join's token gives. No claim means a spectator."""
        role = self.access.role_of(join.token)
        if role is None:
            room, claim = self._find_claim(join)
        elif role is Role.OPERATOR:
            raise SessionError(ErrorCode.NOT_ALLOWED, "an operator's token neither plays nor watches")
        else:
            room, claim = self.room(join.room or DEFAULT_ROOM), None
        if join.encoding == pb.ENCODING_JSON and room.settings.realtime:
            raise SessionError(ErrorCode.NOT_ALLOWED, "JSON would break the bandwidth cap: use a lockstep room")
        if role is Role.PLAYER:
            claim = self._take_seats(room, join, now)
        return room, claim

    def _take_seats(self, room: Room, join: pb.Join, now: float) -> Claim:
        wanted, owner = join.seats or 1, digest(join.token) if join.token else None
        held = (
            sum(len(claim.seats) for each in self.rooms for claim in each.claims if claim.owner == owner)
            if owner
            else 0
        )
        if wanted <= room.match.settings.seats and held + wanted > MAX_SEATS_A_TOKEN:
            raise SessionError(
                ErrorCode.NOT_ALLOWED, f"this token holds {held} seats, and may hold {MAX_SEATS_A_TOKEN}"
            )
        claim = room.claims.take(wanted, join.team if join.HasField("team") else None, now)
        claim.owner = owner
        return claim

    def _find_claim(self, join: pb.Join) -> tuple[Room, Claim]:
        for room in self.rooms:
            if join.room.lower() in ("", room.settings.name.lower()) and (claim := room.claims.find(join.token)):
                return room, claim
        why = "the token is unknown, expired, or for another room" if join.token else "this server needs a token"
        raise SessionError(ErrorCode.BAD_TOKEN, why)
