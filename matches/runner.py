"""The process of a Python bot: load it, play one match, and show its faults as its own."""

import gc
import importlib
import signal
import sys
import traceback
from pathlib import Path
from pkgutil import resolve_name
from types import FrameType

from fusewire import agent_api
from fusewire.agent_api import Bot, Result, Seating, run_bot
from fusewire.matches import loading
from fusewire.matches.skills import with_skill
from fusewire.protocol import FusewireError

# Exit codes, for the process that launched this one. Each has already said more on standard error.
FAILED_TO_LOAD, RAISED, STOPPED = 71, 72, 73
SHOW_STACK = signal.SIGUSR1
_IMPORTING = (loading.__file__, str(Path(importlib.__file__).parent / "__init__.py"), "<frozen importlib")
_OURS = (str(Path(agent_api.__file__).parent), __file__, "<frozen ", *_IMPORTING)


class BotError(FusewireError):
    """The bot's own code failed. What went wrong has been printed."""

    def __init__(self, problem: str, exit_code: int) -> None:
        super().__init__(problem)
        self.exit_code = exit_code


def resolve_bot(source: str) -> type[Bot]:
    """Load the one Bot subclass in a Python file, or the class that an import string names, with any "@SKILL"."""
    if not source.lower().endswith(".py"):
        name, _, skill = source.partition("@")
        found: type[Bot] = resolve_name(name)
        return with_skill(found, skill) if skill else found
    try:
        return loading.load_bot(source, alone=True)
    except FusewireError as error:
        print(error, file=sys.stderr)
    except Exception as error:
        _print_as_theirs(error)
    raise BotError(f"{Path(source).name!r} failed to load: see above", FAILED_TO_LOAD)


def play_as(bot: type[Bot], seating: Seating) -> Result:
    try:
        return run_bot(bot, seating)
    except FusewireError:
        raise
    except Exception as error:
        _print_as_theirs(error)
        raise BotError(f"{bot.__name__} raised {type(error).__name__}: see its traceback above", RAISED) from None


def _theirs(frames: traceback.StackSummary) -> traceback.StackSummary:
    """Keep the frames from the first that is the bot's own."""
    first = next((n for n, frame in enumerate(frames) if not frame.filename.startswith(_OURS)), len(frames))
    return traceback.StackSummary.from_list(
        [each for each in frames[first:] if not each.filename.startswith(_IMPORTING)]
    )


def _print_as_theirs(error: Exception) -> None:
    report = traceback.TracebackException.from_exception(error)
    report.stack = _theirs(report.stack)
    report.print()


def _show_stack(_: int, frame: FrameType | None) -> None:
    lines = _theirs(traceback.extract_stack(frame)).format()
    print("The bot was here (most recent call last):\n" + "".join(lines), end="", file=sys.stderr)


def main(source: str, name: str) -> int:
    signal.signal(SHOW_STACK, _show_stack)
    try:
        bot = resolve_bot(source)
        gc.freeze()  # a full collection of the libraries would take most of a real-time tick
        play_as(bot, Seating(name=name))
    except BotError as error:
        return error.exit_code
    except FusewireError as error:
        print(error, file=sys.stderr)
        return STOPPED
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
elif __name__ == "__mp_main__" and sys.argv[1].lower().endswith(".py"):
    # This is a child that the bot spawned with `multiprocessing`, and it must find the same files.
    loading.BotImporter(Path(sys.argv[1]).absolute(), alone=True)
