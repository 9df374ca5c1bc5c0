"""How a bot can fail a strict room, and how to show a fault in a game's own code."""

import traceback
from dataclasses import dataclass
from enum import Enum, auto
from importlib.metadata import entry_points
from types import TracebackType


class FaultKind(Enum):
    GONE = auto()  # it left, or its stream or process ended
    REFUSED = auto()  # it broke the protocol
    SILENT = auto()  # it passed a deadline
    NOT_READY = auto()  # it joined, and never sent Ready
    OVERDRAWN = auto()  # it spent its thinking time in a ranked room


@dataclass(frozen=True)
class Fault:
    kind: FaultKind
    text: str  # it follows the bot's name, as in "lost its connection"


def game_frames(error: BaseException) -> TracebackType | None:
    """The traceback from the first frame in a game that another package installed, if there is one."""
    packages = {entry.module.partition(".")[0] for entry in entry_points(group="fusewire.games")} - {"fusewire"}
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__name__", "").partition(".")[0] not in packages:
        frames = frames.tb_next
    return frames


def format_error(error: BaseException) -> str:
    """A game's author is shown their own frames, without ours above them."""
    return "".join(traceback.format_exception(type(error), error, game_frames(error) or error.__traceback__)).rstrip()
