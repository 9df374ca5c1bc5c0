"""What a BOT argument means: `reference[:SKILL]`, `idle`, a Python file, or a bot.toml that names any command."""

import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from fusewire.files.documents import read_document
from fusewire.matches.skills import read_variant, with_skill
from fusewire.protocol import FusewireError, GameSpec
from fusewire.protocol.errors import printable
from fusewire.protocol.session import MAX_NAME_LENGTH

MANIFEST = "bot.toml"
_SHELL_SYNTAX = re.compile(r"^(cd|export|source|exec)$|^[A-Z_]+=|^[~$]|^\d?[<>]|&&|\||[;&]$")


def _printable(text: str) -> str:
    if not text.isprintable():
        raise ValueError("use printable characters only")
    return text


Label = Annotated[str, Field(min_length=1, max_length=MAX_NAME_LENGTH), AfterValidator(_printable)]


class Manifest(BaseModel):
    """A manifest is what a bot.toml says."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: Label
    version: Annotated[Label, BeforeValidator(lambda given: str(given) if type(given) is int else given)] = "0"
    command: Annotated[
        list[Annotated[str, Field(pattern=r"^[^\x00]*$")]],
        Field(min_length=1),
        BeforeValidator(lambda given: shlex.split(given) if isinstance(given, str) else given),
    ]
    process: Annotated[Literal["team", "seat"], BeforeValidator(lambda given: str(given).lower())] = "team"


@dataclass(frozen=True)
class Entrant:
    """An entrant is a bot that is ready to launch."""

    name: str
    command: tuple[str, ...]
    folder: Path | None = None  # to run it in
    process_per_seat: bool = False
    source: str | None = None  # what `runner` loads, if it is a Python bot
    copied: bool = False  # `folder` is a ladder's copy

    @property
    def built_in(self) -> bool:
        return self.source is not None and not self.source.lower().endswith(".py")

    @property
    def hints(self) -> list[str]:
        """These are likely causes, for when the command fails before it has joined."""
        hints = []
        if shell := [word for word in self.command if " " not in word and _SHELL_SYNTAX.search(word)]:
            hints.append(f'No shell runs the command, so {shell[0]!r} is only a word: write ["sh", "-c", "..."]')
        if self.copied:
            hints.append("A ladder runs a copy of the bot's folder, so keep all that it needs inside that")
        return hints


def find_entrant(bot: str, spec: GameSpec | None) -> Entrant:
    """Read a BOT argument. With no `spec`, `reference` waits for the Welcome to name its game."""
    reference = spec.practice_bot if spec else "fusewire.matches.skills:AnyPracticeBot"
    built_in = {"reference": reference, "idle": "fusewire.agent_api:Idle"}
    if bot.lower() in built_in:
        return _python(bot.lower(), built_in[bot.lower()])
    if bot.lower().startswith("reference:"):
        variant = read_variant(bot.partition(":")[2])
        if isinstance(variant, str):
            with_skill(resolve_name(reference), variant)  # to refuse a style that this game's bot lacks
        return _python(bot.lower()[:MAX_NAME_LENGTH], f"{reference}@{variant}")
    path = Path(bot) / MANIFEST if Path(bot).is_dir() else Path(bot)
    if path.suffix.lower() not in (".py", ".toml"):
        raise FusewireError(
            f"{bot!r} is not a bot: give reference, reference:SKILL, idle, a Python file or a {MANIFEST}"
        )
    if not path.is_file():
        raise FusewireError(f"there is no file {str(path)!r}: check the path")
    if path.suffix.lower() == ".py":
        return _python(printable(path.name)[:MAX_NAME_LENGTH], str(path.absolute()))
    manifest = read_document(path, Manifest)
    return Entrant(manifest.name, tuple(manifest.command), path.absolute().parent, manifest.process == "seat")


def _python(name: str, source: str) -> Entrant:
    # -P keeps the working folder's files from shadowing ours; -u keeps the prints of a bot that is killed.
    return Entrant(name, (sys.executable, "-P", "-u", "-m", "fusewire.matches.runner", source, name), source=source)
