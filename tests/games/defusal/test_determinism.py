"""The same seed and commands give the same match, however the rules are run. See docs/determinism.md."""

import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

import corpus
import pytest
from corpus import PREFIX, WHOLE
from second_python import install_for_second_python

from fusewire.protocol.defusal.behaviours import BEHAVIOURS

# Hashes of the states and of the views, by behaviour version. Never change a released version's: add a version.
PINS = {
    1: {
        ("movement", PREFIX): ("230557da5f9b109d", "45fc62bc7bd705f5"),
        ("movement", WHOLE): ("ff1eb7c3076e506f", "91608df2a62ae970"),
        ("combat", PREFIX): ("c2ce6f5fad8c7e64", "f00580d0e10ea657"),
        ("combat", WHOLE): ("7099f4f6b9d57e9f", "b188dd73b5e1f52c"),
    },
    2: {
        ("movement", PREFIX): ("09e45f7f42e1d534", "337a949bdda091b0"),
        ("movement", WHOLE): ("5e396258f4a8fdb1", "f7a50027a10e75f7"),
        ("combat", PREFIX): ("06f3b0c326aa21b7", "1cd4aae612432199"),
        ("combat", WHOLE): ("e708a060520071fe", "2877be61a2659612"),
    },
}

MOVES = ("running", "jumping", "stepping", "at a wall", "at a body")
DEEDS = ("damage", "kills", "plants", "defuses")
# The least that a corpus must have done of each, or its hash would prove little.
MUST_DO = {
    ("movement", PREFIX): dict.fromkeys(MOVES, 1),
    ("movement", WHOLE): dict.fromkeys(MOVES, 5_000),
    ("combat", PREFIX): dict.fromkeys(DEEDS, 1),
    ("combat", WHOLE): dict.fromkeys((*DEEDS, "exploded", "defused", "eliminated", "time"), 10) | {"kills": 1_000},
}


def assert_pinned(name, behaviour, results, ticks=WHOLE):
    for stop in {PREFIX, ticks}:
        result, key = results[str(stop)], (name, stop)
        advice = f"{key} gave {result}. If the rules changed, add a behaviour version and pin that"
        assert (result["states"], result["views"]) == PINS.get(behaviour, {}).get(key), advice
        assert [deed for deed, least in MUST_DO[key].items() if result["did"].get(deed, 0) < least] == []


def run(command, cache, **settings):
    """With a cache of its own, since Numba's key leaves some settings out."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    environment = inherited | settings | {"NUMBA_CACHE_DIR": str(cache)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_leg(cache, ticks=WHOLE, python=sys.executable, **settings):
    """Play both corpora in a new process. Returns how it says that it ran."""
    command = [python, "-W", "error::RuntimeWarning", corpus.__file__, str(ticks)]  # NumPy warns of an overflow
    report = json.loads(run(command, cache, **settings))
    for name, behaviour in itertools.product(corpus.STYLES, BEHAVIOURS):
        assert_pinned(name, behaviour, report[f"{name} {behaviour}"], ticks)
    return report["how"]


@pytest.mark.parametrize("name", corpus.STYLES)
@pytest.mark.parametrize("behaviour", BEHAVIOURS)
def test_compiled_for_this_cpu(name, behaviour):
    assert_pinned(name, behaviour, corpus.play(name, WHOLE, behaviour))


@pytest.mark.slow
def test_on_a_second_python(tmp_path):
    how = run_leg(tmp_path, python=install_for_second_python(tmp_path))
    assert how["python"] != list(sys.version_info[:2])
    assert how["cpu"] is not None


@pytest.mark.slow
def test_compiled_for_a_generic_cpu(tmp_path):
    how = run_leg(tmp_path, NUMBA_CPU_NAME="generic")
    assert (how["cpu"], how["bounds_checked"]) == ("generic", False)


@pytest.mark.slow
def test_uncompiled(tmp_path):
    assert run_leg(tmp_path, PREFIX, NUMBA_DISABLE_JIT="1")["cpu"] is None


@pytest.mark.slow
def test_compiled_with_bounds_checks(tmp_path):
    how = run_leg(tmp_path, NUMBA_BOUNDSCHECK="1")
    assert how["bounds_checked"]
    assert how["cpu"] is not None
    edge_cases = Path(__file__).with_name("test_wild_play.py")
    run([sys.executable, "-Pm", "pytest", edge_cases], tmp_path, NUMBA_BOUNDSCHECK="1")
