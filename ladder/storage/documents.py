"""Documents are the files that people may edit: ladder.toml, the catalog, the clients and moderation."""

import json
import re
import tomllib
from collections import Counter
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from fusewire.files.documents import checked
from fusewire.ladder.storage.records import JOB_ID, Rules, check_format, encode
from fusewire.matches.entrants import Label
from fusewire.protocol import FusewireError

MAX_BYTES = 8_000_000
MAX_ACTIVE_BOTS = 1000  # for a game type
OPERATOR = "operator"  # the client that `ladder run` is, in the ladder's own folder

_LOWER = BeforeValidator(lambda given: given.strip().lower() if isinstance(given, str) else given)


def slug(text: str) -> str:
    """Check that a name is safe to use in the names of files."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,38}", text):
        raise ValueError("use up to 39 letters, digits, - and _, and start with a letter or digit")
    return text


Slug = Annotated[str, AfterValidator(slug), _LOWER]


def _evenly_spaced(text: str) -> str:
    if text != " ".join(text.split()):  # or on a page it would pass for another bot
        raise ValueError("remove the extra spaces")
    return text


def _one_word(text: str) -> str:
    if " " in text:  # or "a b" at "c" and "a" at "b c" would be one identity
        raise ValueError("a version has no spaces")
    return text


class StrictModel(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Document(StrictModel):
    PATH: ClassVar[str]
    format: Literal[1] = 1

    @classmethod
    def parse(cls, data: bytes, what: str) -> Self:
        if len(data) > MAX_BYTES:
            raise FusewireError(f"{what} is over {MAX_BYTES:,} bytes: check that it is the right file")
        language, loads = ("TOML", tomllib.loads) if cls.PATH.endswith(".toml") else ("JSON", json.loads)
        try:
            values = loads(data.decode("utf-8-sig"))
        except (ValueError, RecursionError) as error:
            raise FusewireError(f"{what} is not valid {language} in UTF-8: {error}") from None
        check_format(values, what)
        if not isinstance(values, dict):
            raise FusewireError(f"{what} must hold one JSON object")
        return checked(cls, values, f"{what}: ")

    def changed(self, **values: Any) -> Self:
        return checked(type(self), dict(self) | values)

    def to_bytes(self) -> bytes:
        return encode(self.model_dump())


class GameType(StrictModel):
    game: Slug
    behaviour_version: int
    seats: Annotated[int, Field(ge=2, le=64)]
    teams: Annotated[int, Field(ge=2, le=64)] | None = None  # none in a free-for-all
    rounds: Annotated[int, Field(ge=1)] | None = None
    maps: list[str] = []
    min_pairs: Annotated[int, Field(ge=0)] = 20

    @property
    def rules(self) -> Rules:
        return Rules(self.game, self.behaviour_version, self.seats, self.rounds)

    @property
    def bots_a_battle(self) -> int:
        return self.teams or self.seats


class Settings(Document):
    PATH = "ladder.toml"
    title: Label
    catalog_source: str | None = None
    replays_url: Annotated[str, Field(pattern=r"^https://[!-~]+$")] | None = None
    games: Annotated[dict[Slug, GameType], Field(min_length=1)]

    def game_type(self, name: str) -> str:
        if name.lower() not in self.games:
            raise FusewireError(f"this ladder has no game type {name!r}: choose one of {', '.join(self.games)}")
        return name.lower()


class CatalogEntry(BaseModel):
    """An entry names one version of a bot. Other keys are dropped, so a synced catalog can never bring a command."""

    model_config = ConfigDict(extra="ignore", frozen=True)

    game_type: Slug
    name: Annotated[Label, AfterValidator(_evenly_spaced)]
    version: Annotated[
        Label, BeforeValidator(lambda given: str(given) if type(given) is int else given), AfterValidator(_one_word)
    ]
    status: Annotated[Literal["active", "superseded"], _LOWER] = "active"
    synced: bool = False

    @property
    def identity(self) -> str:
        return f"{self.name} {self.version}"


def _consistent(entries: list[CatalogEntry]) -> list[CatalogEntry]:
    active = [entry for entry in entries if entry.status == "active"]
    limits = [
        ([f"{each.identity} in {each.game_type}" for each in entries], 1, "is listed twice"),
        ([f"{each.name} in {each.game_type}" for each in active], 1, "has two active versions"),
        ([each.game_type for each in active], MAX_ACTIVE_BOTS, f"has over {MAX_ACTIVE_BOTS:,} active bots"),
    ]
    for keys, most, problem in limits:
        for key, count in Counter(keys).most_common(1):
            if count > most:
                raise ValueError(f"{key} {problem}")
    return sorted(entries, key=lambda entry: (entry.game_type, entry.name, entry.version))


class Catalog(Document):
    PATH = "catalog.json"
    model_config = ConfigDict(extra="ignore")

    bots: Annotated[list[CatalogEntry], AfterValidator(_consistent)]
    source_sha256: str = ""  # of the entries that were last synced


class Credentials(StrictModel):
    token_sha256: str
    public_key: str  # derived from the token, to check batch files, which therefore need not hold it


class Clients(Document):
    PATH = "clients.json"
    clients: dict[Slug, Credentials] = {}


class Moderation(Document):
    """Each field maps what is sanctioned to the reason for it."""

    PATH = "moderation.json"
    banned: dict[Slug, str] = {}  # clients
    disqualified: dict[str, str] = {}  # an identity, or a name for all its versions
    excluded: dict[Annotated[str, Field(pattern=f"^{JOB_ID}$"), _LOWER], str] = {}  # jobs

    def allows(self, entry: CatalogEntry) -> bool:
        return entry.name not in self.disqualified and entry.identity not in self.disqualified
