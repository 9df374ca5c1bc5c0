"""Verdicts, and their two forms: lines for a person and JUnit XML for CI. What a testee said stays text in both."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryFile
from typing import Protocol, TypeVar
from xml.etree import ElementTree

from fusewire.files.output import ORDINARY, check_destination, check_suffix, create_file
from fusewire.protocol import FusewireError

SHOWN_FAILURES = 5  # of each group, on the terminal
_MAX_TEXT = 3000


class BrokenRuleError(Exception):
    """A testee broke a rule. The message says what it did."""


class NotRunError(Exception):
    """A check cannot be run on this testee. The message says why."""


def require(holds: object, problem: str) -> None:
    if not holds:
        raise BrokenRuleError(problem)


@dataclass
class Verdict:
    """The result of one case. It passed unless it has a problem or was skipped."""

    name: str  # GROUP/CASE
    rule: str
    problem: str = ""  # empty unless it failed
    skipped: str = ""  # why it was not run
    seconds: float = 0.0

    @property
    def group(self) -> str:
        return self.name.partition("/")[0]


@contextmanager
def judging(name: str, rule: str) -> Iterator[Verdict]:
    """Give a verdict on the code inside, which is filled in once that has run."""
    verdict, began = Verdict(name, rule), time.monotonic()
    try:
        yield verdict
    except BrokenRuleError as error:
        verdict.problem = str(error)
    except NotRunError as error:
        verdict.skipped = str(error)
    verdict.seconds = time.monotonic() - began


class Named(Protocol):
    @property
    def name(self) -> str: ...


Case = TypeVar("Case", bound=Named)


def chosen(cases: Sequence[Case], only: Sequence[str]) -> list[Case]:
    """Keep the cases whose names hold any of the texts. A text that finds nothing is an error, never a pass."""
    for text in only:
        if not any(text.lower() in case.name.lower() for case in cases):
            groups = ", ".join(dict.fromkeys(case.name.partition("/")[0] for case in cases))
            raise FusewireError(f"no case has {text!r} in its name: try one of {groups}")
    return [case for case in cases if not only or any(text.lower() in case.name.lower() for text in only)]


def report(suite: str, verdicts: Iterable[Verdict], junit: Path | None, say: Callable[[str], None]) -> bool:
    """Show each group as it ends, and return whether something passed and nothing failed."""
    if junit:
        _check_writable(junit)
    everything: list[Verdict] = []
    for group, each in groupby(verdicts, lambda verdict: verdict.group):
        own = list(each)
        everything += own
        say("\n".join(map(as_text, _describe(group, own))))
    say(f"{suite}: {_tally(everything)}")
    if junit:
        try:
            with create_file(junit, overwrite=True, mode=ORDINARY) as file:
                file.write(as_junit(suite, everything))
        except OSError as error:
            raise FusewireError(f"cannot write {str(junit)!r}: {error.strerror}") from None
    return _mark(everything) == "ok"


def as_junit(suite: str, verdicts: Sequence[Verdict]) -> bytes:
    counts = {
        "name": f"fusewire conform {suite}",
        "tests": str(len(verdicts)),
        "failures": str(sum(bool(verdict.problem) for verdict in verdicts)),
        "errors": "0",
        "skipped": str(sum(bool(verdict.skipped) for verdict in verdicts)),
        "time": f"{sum(verdict.seconds for verdict in verdicts):.3f}",
    }
    root = ElementTree.Element("testsuites")
    cases = ElementTree.SubElement(root, "testsuite", counts)
    for verdict in verdicts:
        about = {
            "classname": f"{suite}.{verdict.group}",
            "name": as_text(verdict.name),
            "time": f"{verdict.seconds:.3f}",
        }
        case = ElementTree.SubElement(cases, "testcase", about)
        if verdict.problem:
            ElementTree.SubElement(case, "failure", message=as_text(verdict.rule)).text = as_text(verdict.problem)
        elif verdict.skipped:
            ElementTree.SubElement(case, "skipped", message=as_text(verdict.skipped))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def _check_writable(junit: Path) -> None:
    """Refuse a bad path before the run, so that a slip neither wastes the run nor destroys some other file."""
    try:
        if junit.is_file():
            with junit.open("rb") as file:
                start = file.read(512)
            if start and b"<testsuite" not in start:
                raise FusewireError(f"{str(junit)!r} exists and is not a JUnit report: choose another name")
        check_suffix(junit, "JUnit XML", ".xml")
        TemporaryFile(dir=junit.parent).close()
        check_destination(junit, overwrite=True)
    except OSError as error:
        raise FusewireError(f"cannot write {str(junit)!r}: {error.strerror}") from None


def _describe(group: str, verdicts: Sequence[Verdict]) -> Iterable[str]:
    yield f"{_mark(verdicts):<5}{group:<14}{_tally(verdicts)}"
    failed = [verdict for verdict in verdicts if verdict.problem]
    for verdict in failed[:SHOWN_FAILURES]:
        yield f"  {verdict.name}"
        yield f"    rule: {verdict.rule}"
        yield "    seen: " + verdict.problem.replace("\n", "\n          ")
    if len(failed) > SHOWN_FAILURES:
        yield f"  and {len(failed) - SHOWN_FAILURES} more, which --junit lists"
    for why in dict.fromkeys(verdict.skipped for verdict in verdicts if verdict.skipped):
        yield f"  not run: {why}"


def _mark(verdicts: Sequence[Verdict]) -> str:
    if any(verdict.problem for verdict in verdicts):
        return "FAIL"
    return "-" if all(verdict.skipped for verdict in verdicts) else "ok"


def _tally(verdicts: Sequence[Verdict]) -> str:
    failed, skipped = sum(bool(each.problem) for each in verdicts), sum(bool(each.skipped) for each in verdicts)
    counts = {"passed": len(verdicts) - failed - skipped, "failed": failed, "not run": skipped}
    return ", ".join(f"{count} {what}" for what, count in counts.items() if count)


def as_text(text: str) -> str:
    """Escape control characters, which neither a terminal nor XML 1.0 can take."""
    shown = "".join(each if each.isprintable() or each == "\n" else ascii(each)[1:-1] for each in text[:_MAX_TEXT])
    return shown + "..." * (len(text) > _MAX_TEXT)
