from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TakeJobsRequest(_message.Message):
    __slots__ = ("pairs", "game_types", "installed", "skip")
    PAIRS_FIELD_NUMBER: _ClassVar[int]
    GAME_TYPES_FIELD_NUMBER: _ClassVar[int]
    INSTALLED_FIELD_NUMBER: _ClassVar[int]
    SKIP_FIELD_NUMBER: _ClassVar[int]
    pairs: int
    game_types: _containers.RepeatedScalarFieldContainer[str]
    installed: _containers.RepeatedScalarFieldContainer[str]
    skip: int
    def __init__(self, pairs: _Optional[int] = ..., game_types: _Optional[_Iterable[str]] = ..., installed: _Optional[_Iterable[str]] = ..., skip: _Optional[int] = ...) -> None: ...

class TakeJobsResponse(_message.Message):
    __slots__ = ("jobs", "seeds", "maps", "notes", "remaining")
    class SeedsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    class MapsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    JOBS_FIELD_NUMBER: _ClassVar[int]
    SEEDS_FIELD_NUMBER: _ClassVar[int]
    MAPS_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    REMAINING_FIELD_NUMBER: _ClassVar[int]
    jobs: _containers.RepeatedCompositeFieldContainer[LadderJob]
    seeds: _containers.ScalarMap[str, str]
    maps: _containers.ScalarMap[str, str]
    notes: _containers.RepeatedScalarFieldContainer[str]
    remaining: int
    def __init__(self, jobs: _Optional[_Iterable[_Union[LadderJob, _Mapping]]] = ..., seeds: _Optional[_Mapping[str, str]] = ..., maps: _Optional[_Mapping[str, str]] = ..., notes: _Optional[_Iterable[str]] = ..., remaining: _Optional[int] = ...) -> None: ...

class LadderJob(_message.Message):
    __slots__ = ("id", "client", "game_type", "rules", "map", "seed_sha256", "bots", "issued")
    ID_FIELD_NUMBER: _ClassVar[int]
    CLIENT_FIELD_NUMBER: _ClassVar[int]
    GAME_TYPE_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    MAP_FIELD_NUMBER: _ClassVar[int]
    SEED_SHA256_FIELD_NUMBER: _ClassVar[int]
    BOTS_FIELD_NUMBER: _ClassVar[int]
    ISSUED_FIELD_NUMBER: _ClassVar[int]
    id: str
    client: str
    game_type: str
    rules: LadderRules
    map: str
    seed_sha256: str
    bots: _containers.RepeatedScalarFieldContainer[str]
    issued: str
    def __init__(self, id: _Optional[str] = ..., client: _Optional[str] = ..., game_type: _Optional[str] = ..., rules: _Optional[_Union[LadderRules, _Mapping]] = ..., map: _Optional[str] = ..., seed_sha256: _Optional[str] = ..., bots: _Optional[_Iterable[str]] = ..., issued: _Optional[str] = ...) -> None: ...

class LadderRules(_message.Message):
    __slots__ = ("game", "behaviour_version", "seats", "rounds")
    GAME_FIELD_NUMBER: _ClassVar[int]
    BEHAVIOUR_VERSION_FIELD_NUMBER: _ClassVar[int]
    SEATS_FIELD_NUMBER: _ClassVar[int]
    ROUNDS_FIELD_NUMBER: _ClassVar[int]
    game: str
    behaviour_version: int
    seats: int
    rounds: int
    def __init__(self, game: _Optional[str] = ..., behaviour_version: _Optional[int] = ..., seats: _Optional[int] = ..., rounds: _Optional[int] = ...) -> None: ...

class SubmitRequest(_message.Message):
    __slots__ = ("job", "scores", "replay")
    JOB_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    REPLAY_FIELD_NUMBER: _ClassVar[int]
    job: str
    scores: _containers.RepeatedScalarFieldContainer[int]
    replay: bytes
    def __init__(self, job: _Optional[str] = ..., scores: _Optional[_Iterable[int]] = ..., replay: _Optional[bytes] = ...) -> None: ...

class SubmitResponse(_message.Message):
    __slots__ = ("job", "replay", "fact", "commit", "reason")
    JOB_FIELD_NUMBER: _ClassVar[int]
    REPLAY_FIELD_NUMBER: _ClassVar[int]
    FACT_FIELD_NUMBER: _ClassVar[int]
    COMMIT_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    job: str
    replay: str
    fact: str
    commit: str
    reason: str
    def __init__(self, job: _Optional[str] = ..., replay: _Optional[str] = ..., fact: _Optional[str] = ..., commit: _Optional[str] = ..., reason: _Optional[str] = ...) -> None: ...
