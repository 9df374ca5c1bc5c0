from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ListRoomsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListRoomsResponse(_message.Message):
    __slots__ = ("rooms",)
    ROOMS_FIELD_NUMBER: _ClassVar[int]
    rooms: _containers.RepeatedCompositeFieldContainer[Room]
    def __init__(self, rooms: _Optional[_Iterable[_Union[Room, _Mapping]]] = ...) -> None: ...

class CreateRoomRequest(_message.Message):
    __slots__ = ("name", "game", "map_text", "seats", "rounds", "realtime", "step", "deadline", "layout", "motor", "wait", "countdown", "fill", "keep", "reserved")
    NAME_FIELD_NUMBER: _ClassVar[int]
    GAME_FIELD_NUMBER: _ClassVar[int]
    MAP_TEXT_FIELD_NUMBER: _ClassVar[int]
    SEATS_FIELD_NUMBER: _ClassVar[int]
    ROUNDS_FIELD_NUMBER: _ClassVar[int]
    REALTIME_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    DEADLINE_FIELD_NUMBER: _ClassVar[int]
    LAYOUT_FIELD_NUMBER: _ClassVar[int]
    MOTOR_FIELD_NUMBER: _ClassVar[int]
    WAIT_FIELD_NUMBER: _ClassVar[int]
    COUNTDOWN_FIELD_NUMBER: _ClassVar[int]
    FILL_FIELD_NUMBER: _ClassVar[int]
    KEEP_FIELD_NUMBER: _ClassVar[int]
    RESERVED_FIELD_NUMBER: _ClassVar[int]
    name: str
    game: str
    map_text: str
    seats: int
    rounds: int
    realtime: bool
    step: int
    deadline: float
    layout: bool
    motor: bool
    wait: float
    countdown: float
    fill: bool
    keep: bool
    reserved: bool
    def __init__(self, name: _Optional[str] = ..., game: _Optional[str] = ..., map_text: _Optional[str] = ..., seats: _Optional[int] = ..., rounds: _Optional[int] = ..., realtime: bool = ..., step: _Optional[int] = ..., deadline: _Optional[float] = ..., layout: bool = ..., motor: bool = ..., wait: _Optional[float] = ..., countdown: _Optional[float] = ..., fill: bool = ..., keep: bool = ..., reserved: bool = ...) -> None: ...

class CreateRoomResponse(_message.Message):
    __slots__ = ("room", "team_tokens")
    ROOM_FIELD_NUMBER: _ClassVar[int]
    TEAM_TOKENS_FIELD_NUMBER: _ClassVar[int]
    room: Room
    team_tokens: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, room: _Optional[_Union[Room, _Mapping]] = ..., team_tokens: _Optional[_Iterable[str]] = ...) -> None: ...

class CloseRoomRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class CloseRoomResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Room(_message.Message):
    __slots__ = ("name", "game", "phase", "realtime", "seats", "free_seats", "spectators", "tick", "matches_played", "health")
    NAME_FIELD_NUMBER: _ClassVar[int]
    GAME_FIELD_NUMBER: _ClassVar[int]
    PHASE_FIELD_NUMBER: _ClassVar[int]
    REALTIME_FIELD_NUMBER: _ClassVar[int]
    SEATS_FIELD_NUMBER: _ClassVar[int]
    FREE_SEATS_FIELD_NUMBER: _ClassVar[int]
    SPECTATORS_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    MATCHES_PLAYED_FIELD_NUMBER: _ClassVar[int]
    HEALTH_FIELD_NUMBER: _ClassVar[int]
    name: str
    game: str
    phase: str
    realtime: bool
    seats: int
    free_seats: int
    spectators: int
    tick: int
    matches_played: int
    health: Health
    def __init__(self, name: _Optional[str] = ..., game: _Optional[str] = ..., phase: _Optional[str] = ..., realtime: bool = ..., seats: _Optional[int] = ..., free_seats: _Optional[int] = ..., spectators: _Optional[int] = ..., tick: _Optional[int] = ..., matches_played: _Optional[int] = ..., health: _Optional[_Union[Health, _Mapping]] = ...) -> None: ...

class Health(_message.Message):
    __slots__ = ("lateness_p99_ms", "lateness_max_ms", "snapshots", "skipped", "missed_deadlines", "snapshot_bytes", "seat_bytes_per_second")
    LATENESS_P99_MS_FIELD_NUMBER: _ClassVar[int]
    LATENESS_MAX_MS_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOTS_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_FIELD_NUMBER: _ClassVar[int]
    MISSED_DEADLINES_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOT_BYTES_FIELD_NUMBER: _ClassVar[int]
    SEAT_BYTES_PER_SECOND_FIELD_NUMBER: _ClassVar[int]
    lateness_p99_ms: float
    lateness_max_ms: float
    snapshots: int
    skipped: int
    missed_deadlines: int
    snapshot_bytes: float
    seat_bytes_per_second: float
    def __init__(self, lateness_p99_ms: _Optional[float] = ..., lateness_max_ms: _Optional[float] = ..., snapshots: _Optional[int] = ..., skipped: _Optional[int] = ..., missed_deadlines: _Optional[int] = ..., snapshot_bytes: _Optional[float] = ..., seat_bytes_per_second: _Optional[float] = ...) -> None: ...
