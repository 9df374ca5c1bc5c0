"""Running the checks in a process of their own, so that a game which hangs or crashes only fails one."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from fusewire.conformance.game import worker
from fusewire.conformance.game.checks import FIRST, GameCheck
from fusewire.conformance.game.trial import TrialSettings
from fusewire.conformance.report import BrokenRuleError, NotRunError, Verdict, judging
from fusewire.conformance.testees import BreakdownError, Pipe, PipingLauncher
from fusewire.matches.entrants import Entrant

_FOR_EVER = 86_400.0  # a check may take long, so the worker's watchdog times each step instead
_SHOWN_LINES = 4
_WATCHDOG_EXIT = 1  # faulthandler's exit code after a timeout. After a crash, a signal ends the process.


def check_game(settings: TrialSettings, checks: Sequence[GameCheck]) -> Iterator[Verdict]:
    stopped_by = ""
    with PipingLauncher() as launcher, TemporaryDirectory(prefix="fusewire-") as folder:
        stack = Path(folder, "stack")
        command = (sys.executable, "-P", "-m", worker.__name__, settings.to_json(), str(stack))
        pipe = Pipe(launcher, Entrant(settings.key, command), {}, _FOR_EVER)
        for check in checks:
            with judging(check.name, check.rule) as verdict:
                if stopped_by:
                    raise NotRunError(f"the game failed {stopped_by}")
                try:
                    answer = pipe.ask({"check": check.name})
                except BreakdownError as error:
                    stopped_by = check.name
                    raise BrokenRuleError(_breakdown(error, stack, settings.timeout)) from None
                if "refused" in answer:
                    stopped_by = FIRST if check.name == FIRST else ""
                    raise BrokenRuleError(answer["refused"])
            yield verdict
        pipe.close()


def _breakdown(error: BreakdownError, stack: Path, timeout: float) -> str:
    dump = stack.read_text(errors="replace").splitlines() if stack.exists() else []
    frames = [line for line in dump if line.startswith("  File ")][:_SHOWN_LINES]
    if not frames:
        return f"it ended the process: {error}"
    hung = f"one step took over {timeout:g} s: if it is only slow, raise --timeout"
    return "\n".join(
        [f"{hung if error.exit_code == _WATCHDOG_EXIT else dump[0]}. It was here, innermost first:", *frames]
    )
