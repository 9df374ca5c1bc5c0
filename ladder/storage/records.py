"""Records are what the ladder writes for itself and its clients. Stored files depend on the fields' names."""

import contextlib
import hashlib
import re
from typing import Annotated, Literal, Self, TypeVar

import msgspec
from msgspec import Meta, Struct

from fusewire.protocol import FusewireError

FORMAT = 1
LEGS = "ab"  # of a pair: the same seed, with the bots in one order and then the other
PAIRS_A_FOLDER = 250
JOB_ID = rf"[1-9][0-9]{{0,14}}[{LEGS}]"

Record = TypeVar("Record")
JobId = Annotated[str, Meta(pattern=rf"\A{JOB_ID}\Z")]
Sha256 = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
Score = Annotated[int, Meta(ge=0, lt=2**31)]


class Versioned(Struct, frozen=True, kw_only=True, gc=False):
    format: Literal[1] = 1


class Rules(Struct, frozen=True, gc=False):
    """Battles are ranked together only if these are the same."""

    game: str
    behaviour_version: int
    seats: int
    rounds: int | None = None


class Job(Struct, frozen=True, kw_only=True, gc=False):
    """A job is one match that a client was asked to play. Its seed stays secret until there is a result."""

    id: JobId
    client: str
    game_type: str
    rules: Rules
    map: Sha256 | None = None
    seed_sha256: Sha256
    bots: list[str]  # by team
    issued: str


class Jobs(Versioned, frozen=True, kw_only=True):
    """This is the content of jobs.json."""

    pairs_issued: int = 0
    unreturned: list[Job] = []
    withdrawn: dict[str, dict[str, int]] = {}  # counts, by game type and client


class Assignment(Versioned, frozen=True, kw_only=True):
    """An assignment is a client's jobs, with their seeds and maps. It names bots, and never says how to start one."""

    jobs: list[Job]
    seeds: dict[str, Annotated[str, Meta(pattern=r"\A[0-9]{1,39}\Z")]]  # in decimal, by SHA-256
    maps: dict[str, str]  # by SHA-256
    notes: list[str] = []  # for a person: why a game type has no jobs

    def __post_init__(self) -> None:
        if not all(job.seed_sha256 in self.seeds and (not job.map or job.map in self.maps) for job in self.jobs):
            raise ValueError("a job's seed or map is missing")


class Submission(Struct, frozen=True):
    """A submission is the result that a client claims for a job. Nothing in it is trusted."""

    job: str
    scores: list[int]
    replay: bytes


class JobVerdict(Struct, frozen=True, omit_defaults=True):
    """A verdict is the ladder's answer to a submission: a receipt or a refusal."""

    job: str
    replay: str  # the SHA-256 of the one that was judged
    fact: str = ""  # its SHA-256, if accepted
    commit: str = ""  # one that holds the fact
    reason: str = ""  # if refused

    @classmethod
    def refusing(cls, result: Submission, reason: str) -> Self:
        return cls(result.job[:40], sha256(result.replay), reason=reason)


class Receipts(Versioned, frozen=True, kw_only=True):
    verdicts: list[JobVerdict]


class Fact(Versioned, frozen=True, kw_only=True):
    """A fact is an accepted result. Its name is the SHA-256 of its bytes."""

    job: str
    client: str
    game_type: str
    rules: Rules
    map: str | None
    seed: str
    bots: list[str]  # by team
    scores: list[Score]
    forfeited: list[bool]
    replay: str
    accepted: str

    def __post_init__(self) -> None:
        if not len(self.bots) == len(self.scores) == len(self.forfeited):
            raise ValueError("its lists differ in length")


def sha256(data: bytes | str) -> str:
    return hashlib.sha256(data.encode() if isinstance(data, str) else data).hexdigest()


def job_number(job: str) -> int:
    """Pair n's jobs are 2n and 2n + 1."""
    if not re.fullmatch(JOB_ID, job):
        raise FusewireError(f"{job[:40]!r} is not a job: give a pair's number and a or b, such as 17a")
    return 2 * int(job[:-1]) + LEGS.index(job[-1])


def job_id(number: int) -> str:
    return f"{number // 2}{LEGS[number % 2]}"


def fact_path(job: int, fact: str) -> str:
    """Return a fact's path. Recent facts share a folder, so a commit rewrites only one small tree."""
    return f"facts/{job // 2 // PAIRS_A_FOLDER:04}/{fact}.json"


def map_path(text_sha256: str) -> str:
    return f"maps/{text_sha256}.toml"


def encode(record: object, *, compact: bool = False) -> bytes:
    return msgspec.json.format(msgspec.json.encode(record), indent=-1 if compact else 1) + b"\n"


def decode(data: bytes, kind: type[Record], what: str) -> Record:
    try:
        return msgspec.json.decode(data.removeprefix(b"\xef\xbb\xbf"), type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        with contextlib.suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            check_format(msgspec.json.decode(data), what)
        raise FusewireError(f"{what} is not as Fusewire writes it: {error}") from None


def check_format(values: object, what: str) -> None:
    version = values.get("format") if isinstance(values, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise FusewireError(f"{what} has format version {version}, and this release reads {FORMAT}: upgrade Fusewire")
