"""The process that runs a game's code. It answers each check that it is asked for with a line of JSON."""

import faulthandler
import json
import os
import sys
import time
import traceback
from typing import Any, TextIO

from fusewire.conformance.game.checks import CHECKS
from fusewire.conformance.game.trial import Trial, TrialSettings
from fusewire.conformance.report import BrokenRuleError
from fusewire.protocol import FusewireError

_WINDING_SECONDS = 0.1  # winding the watchdog starts a thread, which is too dear for every step
_SHOWN_FRAMES = 3


class _Watchdog:
    """A timer that writes the stack and ends the process, even inside compiled code, unless it is wound in time."""

    def __init__(self, stack: TextIO, timeout: float) -> None:
        self._stack, self._timeout, self._due = stack, timeout, 0.0

    def wind(self) -> None:
        if (now := time.monotonic()) >= self._due:
            self._due = now + _WINDING_SECONDS
            faulthandler.dump_traceback_later(self._timeout + _WINDING_SECONDS, exit=True, file=self._stack)

    def stop(self) -> None:
        self._due = 0.0
        faulthandler.cancel_dump_traceback_later()


def answer(name: str, trial: Trial) -> dict[str, Any]:
    try:
        next(check for check in CHECKS if check.name == name).run(trial)
    except (BrokenRuleError, FusewireError) as error:
        problem = str(error)
    except (Exception, SystemExit) as error:
        problem = "".join(traceback.format_exception(error, limit=-_SHOWN_FRAMES)).strip()
    else:
        return {"ok": True}
    return {"refused": f"{trial.doing}: {problem}" if trial.doing else problem}


def main(given_settings: str, stack_path: str) -> None:
    # The game may print, or ask for input.
    with open(os.dup(0)) as questions, open(os.dup(1), "w") as answers, open(stack_path, "w") as stack:  # noqa: PTH123
        os.dup2(2, 1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        faulthandler.enable(stack, all_threads=False)
        settings = TrialSettings(**json.loads(given_settings))
        watchdog = _Watchdog(stack, settings.timeout)
        trial = Trial(settings, watchdog.wind)
        for question in map(json.loads, questions):
            trial.begin("")
            found = answer(question["check"], trial)
            watchdog.stop()
            print(json.dumps({"id": question["id"], **found}), file=answers, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
