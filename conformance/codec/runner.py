"""Running the vectors against a testee."""

import json
import reprlib
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from fusewire.conformance.codec.files import derived_files, vectors_in
from fusewire.conformance.codec.pipe import BreakdownError, Pipe
from fusewire.conformance.codec.probe import known_part, skipped_parts
from fusewire.conformance.codec.vector import Vector
from fusewire.conformance.report import Verdict
from fusewire.conformance.testees import PipingLauncher
from fusewire.matches.entrants import Entrant
from fusewire.protocol import Schema

OWN_TESTEE = (sys.executable, "-P", "-m", "fusewire.conformance.codec.testee")
_OPTIONAL = "A codec may lack optional blocks, and the later names of an open choice."
MAX_BREAKDOWNS = 3  # in a group, or before any answer. Each costs a restart, and perhaps the whole timeout.


def check_codec(
    command: Sequence[str], schema: Schema, vectors: Sequence[Vector], timeout: float, *, strict: bool = False
) -> Iterator[Verdict]:
    """A testee that lacks optional parts gets these cases as they are without them, unless `strict`."""
    breakdowns, has_answered = Counter[str](), False
    with PipingLauncher() as launcher:
        pipe = Pipe(launcher, Entrant("the testee", tuple(command)), {"game": schema.game}, timeout)
        known = schema if strict else known_part(schema, pipe, {vector.part for vector in vectors})
        if known != schema:
            wanted = {vector.name for vector in vectors}
            vectors = [vector for vector in vectors_in(derived_files(known)) if vector.name in wanted]
        for vector in vectors:
            group, began = vector.name.partition("/")[0], time.monotonic()
            if (breakdowns[group] if has_answered else breakdowns.total()) >= MAX_BREAKDOWNS:
                yield Verdict(vector.name, vector.rule, skipped=f"the testee broke down {MAX_BREAKDOWNS} times")
                continue
            question = {vector.part: getattr(vector, vector.part)}
            try:
                problem, has_answered = judge(vector, pipe.ask(question)), True
            except BreakdownError as error:
                problem = str(error)
                breakdowns[group] += 1
            problem = problem and f"{problem}\nsent: {json.dumps({'id': 1, **question})}"
            yield Verdict(vector.name, vector.rule, problem, seconds=time.monotonic() - began)
        pipe.close()
    yield from (Verdict(f"optional/{name}", _OPTIONAL, skipped=why) for name, why in skipped_parts(schema, known))


def judge(vector: Vector, answer: dict[str, Any]) -> str:
    """What is wrong with an answer, or nothing."""
    if vector.refused:
        return "" if "refused" in answer else f"it accepted this; the nearest legal case is {vector.twin}"
    if "refused" in answer:
        return f"it refused this, saying {str(answer['refused'])[:200]!r}"
    if vector.part == "encode":
        return next(differences("the command", vector.ok, _lower(answer["ok"])), "")
    return "; ".join(list(differences("snapshot", vector.ok, answer["ok"]))[:3])


def differences(path: str, wanted: Any, found: Any) -> Iterator[str]:
    """Keys that are not wanted are let through, so that a decoder may pass on what it does not know."""
    if isinstance(wanted, dict) and isinstance(found, dict):
        for key, value in wanted.items():
            yield from differences(f"{path}.{key}", value, found[key]) if key in found else [f"{path}.{key} is missing"]
    elif isinstance(wanted, list) and isinstance(found, list):
        if len(wanted) != len(found):
            yield f"{path} has {len(found)} items, and must have {len(wanted)}"
        for index, pair in enumerate(zip(wanted, found, strict=False)):
            yield from differences(f"{path}[{index}]", *pair)
    elif wanted != found or isinstance(wanted, bool) != isinstance(found, bool):
        yield f"{path} is {_shown(found)}, and must be {_shown(wanted)}"


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _shown(value: Any) -> str:
    return reprlib.repr(value) if isinstance(value, dict | list) else json.dumps(value)[:200]
