from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Encoding(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ENCODING_UNSPECIFIED: _ClassVar[Encoding]
    ENCODING_BINARY: _ClassVar[Encoding]
    ENCODING_JSON: _ClassVar[Encoding]

class ErrorCode(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ERROR_CODE_UNSPECIFIED: _ClassVar[ErrorCode]
    ERROR_CODE_BAD_MESSAGE: _ClassVar[ErrorCode]
    ERROR_CODE_OUT_OF_ORDER: _ClassVar[ErrorCode]
    ERROR_CODE_UNSUPPORTED_VERSION: _ClassVar[ErrorCode]
    ERROR_CODE_BAD_TOKEN: _ClassVar[ErrorCode]
    ERROR_CODE_NOT_ALLOWED: _ClassVar[ErrorCode]
    ERROR_CODE_NO_SUCH_ROOM: _ClassVar[ErrorCode]
    ERROR_CODE_ROOM_FULL: _ClassVar[ErrorCode]
    ERROR_CODE_BAD_COMMAND: _ClassVar[ErrorCode]
    ERROR_CODE_BAD_TICK: _ClassVar[ErrorCode]
    ERROR_CODE_TIMED_OUT: _ClassVar[ErrorCode]
    ERROR_CODE_TOO_FAST: _ClassVar[ErrorCode]
    ERROR_CODE_TOO_LARGE: _ClassVar[ErrorCode]
    ERROR_CODE_SERVER_FULL: _ClassVar[ErrorCode]
    ERROR_CODE_REPLACED: _ClassVar[ErrorCode]
    ERROR_CODE_ROOM_CLOSED: _ClassVar[ErrorCode]
    ERROR_CODE_SHUTTING_DOWN: _ClassVar[ErrorCode]
    ERROR_CODE_INTERNAL: _ClassVar[ErrorCode]
ENCODING_UNSPECIFIED: Encoding
ENCODING_BINARY: Encoding
ENCODING_JSON: Encoding
ERROR_CODE_UNSPECIFIED: ErrorCode
ERROR_CODE_BAD_MESSAGE: ErrorCode
ERROR_CODE_OUT_OF_ORDER: ErrorCode
ERROR_CODE_UNSUPPORTED_VERSION: ErrorCode
ERROR_CODE_BAD_TOKEN: ErrorCode
ERROR_CODE_NOT_ALLOWED: ErrorCode
ERROR_CODE_NO_SUCH_ROOM: ErrorCode
ERROR_CODE_ROOM_FULL: ErrorCode
ERROR_CODE_BAD_COMMAND: ErrorCode
ERROR_CODE_BAD_TICK: ErrorCode
ERROR_CODE_TIMED_OUT: ErrorCode
ERROR_CODE_TOO_FAST: ErrorCode
ERROR_CODE_TOO_LARGE: ErrorCode
ERROR_CODE_SERVER_FULL: ErrorCode
ERROR_CODE_REPLACED: ErrorCode
ERROR_CODE_ROOM_CLOSED: ErrorCode
ERROR_CODE_SHUTTING_DOWN: ErrorCode
ERROR_CODE_INTERNAL: ErrorCode

class PlayRequest(_message.Message):
    __slots__ = ("join", "ready", "commands", "leave")
    JOIN_FIELD_NUMBER: _ClassVar[int]
    READY_FIELD_NUMBER: _ClassVar[int]
    COMMANDS_FIELD_NUMBER: _ClassVar[int]
    LEAVE_FIELD_NUMBER: _ClassVar[int]
    join: Join
    ready: Ready
    commands: Commands
    leave: Leave
    def __init__(self, join: _Optional[_Union[Join, _Mapping]] = ..., ready: _Optional[_Union[Ready, _Mapping]] = ..., commands: _Optional[_Union[Commands, _Mapping]] = ..., leave: _Optional[_Union[Leave, _Mapping]] = ...) -> None: ...

class PlayResponse(_message.Message):
    __slots__ = ("welcome", "frame", "result", "goodbye")
    WELCOME_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    GOODBYE_FIELD_NUMBER: _ClassVar[int]
    welcome: Welcome
    frame: Frame
    result: Result
    goodbye: Goodbye
    def __init__(self, welcome: _Optional[_Union[Welcome, _Mapping]] = ..., frame: _Optional[_Union[Frame, _Mapping]] = ..., result: _Optional[_Union[Result, _Mapping]] = ..., goodbye: _Optional[_Union[Goodbye, _Mapping]] = ...) -> None: ...

class Join(_message.Message):
    __slots__ = ("api_version", "room", "token", "name", "seats", "team", "encoding")
    API_VERSION_FIELD_NUMBER: _ClassVar[int]
    ROOM_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    SEATS_FIELD_NUMBER: _ClassVar[int]
    TEAM_FIELD_NUMBER: _ClassVar[int]
    ENCODING_FIELD_NUMBER: _ClassVar[int]
    api_version: int
    room: str
    token: str
    name: str
    seats: int
    team: int
    encoding: Encoding
    def __init__(self, api_version: _Optional[int] = ..., room: _Optional[str] = ..., token: _Optional[str] = ..., name: _Optional[str] = ..., seats: _Optional[int] = ..., team: _Optional[int] = ..., encoding: _Optional[_Union[Encoding, str]] = ...) -> None: ...

class Welcome(_message.Message):
    __slots__ = ("api_version", "wire_version", "game", "layout_version", "behaviour_version", "room", "seats", "rules", "schema_json", "resume_token", "setup")
    API_VERSION_FIELD_NUMBER: _ClassVar[int]
    WIRE_VERSION_FIELD_NUMBER: _ClassVar[int]
    GAME_FIELD_NUMBER: _ClassVar[int]
    LAYOUT_VERSION_FIELD_NUMBER: _ClassVar[int]
    BEHAVIOUR_VERSION_FIELD_NUMBER: _ClassVar[int]
    ROOM_FIELD_NUMBER: _ClassVar[int]
    SEATS_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    SCHEMA_JSON_FIELD_NUMBER: _ClassVar[int]
    RESUME_TOKEN_FIELD_NUMBER: _ClassVar[int]
    SETUP_FIELD_NUMBER: _ClassVar[int]
    api_version: int
    wire_version: int
    game: str
    layout_version: int
    behaviour_version: int
    room: str
    seats: _containers.RepeatedCompositeFieldContainer[Seat]
    rules: Rules
    schema_json: str
    resume_token: str
    setup: Setup
    def __init__(self, api_version: _Optional[int] = ..., wire_version: _Optional[int] = ..., game: _Optional[str] = ..., layout_version: _Optional[int] = ..., behaviour_version: _Optional[int] = ..., room: _Optional[str] = ..., seats: _Optional[_Iterable[_Union[Seat, _Mapping]]] = ..., rules: _Optional[_Union[Rules, _Mapping]] = ..., schema_json: _Optional[str] = ..., resume_token: _Optional[str] = ..., setup: _Optional[_Union[Setup, _Mapping]] = ...) -> None: ...

class Seat(_message.Message):
    __slots__ = ("seat", "team", "seed")
    SEAT_FIELD_NUMBER: _ClassVar[int]
    TEAM_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    seat: int
    team: int
    seed: int
    def __init__(self, seat: _Optional[int] = ..., team: _Optional[int] = ..., seed: _Optional[int] = ...) -> None: ...

class Rules(_message.Message):
    __slots__ = ("seats", "realtime", "tick_rate", "step", "deadline_ms", "motor_model")
    SEATS_FIELD_NUMBER: _ClassVar[int]
    REALTIME_FIELD_NUMBER: _ClassVar[int]
    TICK_RATE_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    DEADLINE_MS_FIELD_NUMBER: _ClassVar[int]
    MOTOR_MODEL_FIELD_NUMBER: _ClassVar[int]
    seats: int
    realtime: bool
    tick_rate: int
    step: int
    deadline_ms: int
    motor_model: bool
    def __init__(self, seats: _Optional[int] = ..., realtime: bool = ..., tick_rate: _Optional[int] = ..., step: _Optional[int] = ..., deadline_ms: _Optional[int] = ..., motor_model: bool = ...) -> None: ...

class Setup(_message.Message):
    __slots__ = ("floor_plan", "facts_json")
    FLOOR_PLAN_FIELD_NUMBER: _ClassVar[int]
    FACTS_JSON_FIELD_NUMBER: _ClassVar[int]
    floor_plan: FloorPlan
    facts_json: str
    def __init__(self, floor_plan: _Optional[_Union[FloorPlan, _Mapping]] = ..., facts_json: _Optional[str] = ...) -> None: ...

class FloorPlan(_message.Message):
    __slots__ = ("cell_cm", "columns", "rows", "heights_cm")
    CELL_CM_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    HEIGHTS_CM_FIELD_NUMBER: _ClassVar[int]
    cell_cm: int
    columns: int
    rows: int
    heights_cm: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, cell_cm: _Optional[int] = ..., columns: _Optional[int] = ..., rows: _Optional[int] = ..., heights_cm: _Optional[_Iterable[int]] = ...) -> None: ...

class Ready(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Frame(_message.Message):
    __slots__ = ("tick", "snapshots", "skipped", "snapshots_json", "overflow", "names")
    class NamesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: str
        def __init__(self, key: _Optional[int] = ..., value: _Optional[str] = ...) -> None: ...
    TICK_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOTS_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOTS_JSON_FIELD_NUMBER: _ClassVar[int]
    OVERFLOW_FIELD_NUMBER: _ClassVar[int]
    NAMES_FIELD_NUMBER: _ClassVar[int]
    tick: int
    snapshots: _containers.RepeatedScalarFieldContainer[bytes]
    skipped: int
    snapshots_json: _containers.RepeatedScalarFieldContainer[str]
    overflow: _containers.RepeatedCompositeFieldContainer[Frame]
    names: _containers.ScalarMap[int, str]
    def __init__(self, tick: _Optional[int] = ..., snapshots: _Optional[_Iterable[bytes]] = ..., skipped: _Optional[int] = ..., snapshots_json: _Optional[_Iterable[str]] = ..., overflow: _Optional[_Iterable[_Union[Frame, _Mapping]]] = ..., names: _Optional[_Mapping[int, str]] = ...) -> None: ...

class Commands(_message.Message):
    __slots__ = ("tick", "commands", "commands_json", "debug")
    TICK_FIELD_NUMBER: _ClassVar[int]
    COMMANDS_FIELD_NUMBER: _ClassVar[int]
    COMMANDS_JSON_FIELD_NUMBER: _ClassVar[int]
    DEBUG_FIELD_NUMBER: _ClassVar[int]
    tick: int
    commands: _containers.RepeatedScalarFieldContainer[bytes]
    commands_json: _containers.RepeatedScalarFieldContainer[str]
    debug: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, tick: _Optional[int] = ..., commands: _Optional[_Iterable[bytes]] = ..., commands_json: _Optional[_Iterable[str]] = ..., debug: _Optional[_Iterable[bytes]] = ...) -> None: ...

class Leave(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Result(_message.Message):
    __slots__ = ("score", "placements", "ticks", "state_hash", "details_json")
    SCORE_FIELD_NUMBER: _ClassVar[int]
    PLACEMENTS_FIELD_NUMBER: _ClassVar[int]
    TICKS_FIELD_NUMBER: _ClassVar[int]
    STATE_HASH_FIELD_NUMBER: _ClassVar[int]
    DETAILS_JSON_FIELD_NUMBER: _ClassVar[int]
    score: _containers.RepeatedScalarFieldContainer[int]
    placements: _containers.RepeatedCompositeFieldContainer[Placement]
    ticks: int
    state_hash: str
    details_json: str
    def __init__(self, score: _Optional[_Iterable[int]] = ..., placements: _Optional[_Iterable[_Union[Placement, _Mapping]]] = ..., ticks: _Optional[int] = ..., state_hash: _Optional[str] = ..., details_json: _Optional[str] = ...) -> None: ...

class Placement(_message.Message):
    __slots__ = ("seats",)
    SEATS_FIELD_NUMBER: _ClassVar[int]
    seats: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, seats: _Optional[_Iterable[int]] = ...) -> None: ...

class Goodbye(_message.Message):
    __slots__ = ("code", "detail")
    CODE_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    code: ErrorCode
    detail: str
    def __init__(self, code: _Optional[_Union[ErrorCode, str]] = ..., detail: _Optional[str] = ...) -> None: ...
