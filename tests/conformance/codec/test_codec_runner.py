import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from grown import grown_defusal

from fusewire.conformance.codec.runner import MAX_BREAKDOWNS, OWN_TESTEE, check_codec
from fusewire.conformance.codec.vectors import derived_files, vectors_in, vectors_of
from fusewire.conformance.report import chosen
from fusewire.protocol.defusal import SCHEMA
from support import eventually, fusewire, running

FAULTY = [sys.executable, str(Path(__file__).with_name("faulty_codec.py"))]
VECTORS = vectors_of(SCHEMA)
BREAKS_ON = "commands/fire-highest"


def run(command, *only, timeout=60):
    return list(check_codec(command, SCHEMA, chosen(VECTORS, only), timeout))


def failures(verdicts):
    return {verdict.name: verdict.problem for verdict in verdicts if verdict.problem}


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True, check=False).stdout
    return state.strip()[:1] not in ("", "Z")


@pytest.mark.parametrize("codec", ["fast", "reference", "arrays"])
def test_our_codecs_pass_every_vector(codec):
    verdicts = run([*OWN_TESTEE, codec], timeout=180)
    assert not failures(verdicts)
    assert [verdict.skipped for verdict in verdicts] == [""] * len(VECTORS)


@pytest.mark.parametrize("codec", ["fast", "arrays"], ids=["crashes on a new field", "ignores a new field"])
def test_a_codec_still_passes_when_the_game_grows_and_is_told_what_it_lacks(codec):
    later = grown_defusal()
    vectors = vectors_in(derived_files(later))
    verdicts = list(check_codec([*OWN_TESTEE, codec], later, vectors, 180))
    assert not failures(verdicts)
    assert [verdict.name for verdict in verdicts if not verdict.skipped] == [vector.name for vector in VECTORS]
    assert [verdict.skipped for verdict in verdicts if verdict.skipped] == [
        "it has only a number for sneeze in sounds.kind",
        "it skips the optional block painter",
        "it never sends the command block painting",
    ]
    cases = chosen(vectors, ["views/seat-least"])
    assert failures(check_codec([*OWN_TESTEE, codec], later, cases, 180, strict=True))


@pytest.mark.parametrize("schema", [SCHEMA, grown_defusal()], ids=["today", "once the game has grown"])
@pytest.mark.parametrize(
    ("fault", "case"), [("lacks-bodies", "blocks/bodies-most"), ("lacks-the-last-sound", "fields/sounds.kind-beep")]
)
def test_a_codec_that_lacks_a_part_of_the_first_release_fails(fault, case, schema):
    cases = chosen(vectors_in(derived_files(schema)), [case])
    assert list(failures(check_codec([*FAULTY, fault], schema, cases, 60))) == [case]


@pytest.mark.parametrize(
    ("fault", "fails", "passes"),
    [
        ("half-even", "rounding/yaw-positive-half-above-even", "rounding/yaw-positive-half-above-odd"),
        ("half-away", "rounding/pitch-negative-half-above-odd", "rounding/pitch-positive-half-above-odd"),
        ("toward-zero", "rounding/move_x-positive-over-half", "rounding/move_x-positive-under-half"),
        ("clamps-yaw", "wrapping/yaw-negative", "commands/yaw-highest"),
        ("clamps-the-stick", "rounding/move_x-past-highest", "rounding/move_x-to-highest"),
        ("accepts-truncation", "truncated/to-100-bytes", "views/seat-every-block"),
        ("accepts-trailing-bytes", "envelope/seat-byte-after-the-end", "truncated/to-100-bytes"),
        ("zero-for-withheld", "withheld/bomb.x", "withheld/bomb.x-zero"),
        ("chokes-on-unknown-blocks", "unknown/seat-block", "unknown/sounds.kind"),
        ("drops-unknown-kinds", "unknown/events.kind", "fields/events.kind-kill"),
        ("multiplies-by-the-step", "views/seat-least", "commands/nothing"),
        ("integers-for-flags", "views/seat-least", "commands/nothing"),
    ],
)
def test_a_wrong_codec_fails_the_case_for_its_fault_and_passes_its_neighbour(fault, fails, passes):
    pair = [vector for vector in VECTORS if vector.name in (fails, passes)]
    assert len(pair) == 2
    assert set(failures(check_codec([*FAULTY, fault], SCHEMA, pair, 60))) == {fails}


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("crash", "was killed by signal 6"),
        ("flood", "over 1,048,576 bytes"),
        ("garbage", "is not a JSON object"),
        ("wrong-id", 'an answer has "id"'),
    ],
)
def test_a_breakdown_fails_its_own_case_and_the_rest_still_run(fault, said, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # in case of a core file
    verdicts = run([*FAULTY, fault], "commands/")
    assert list(failures(verdicts)) == [BREAKS_ON]
    assert said in failures(verdicts)[BREAKS_ON]
    assert not any(verdict.skipped for verdict in verdicts)


def test_a_crash_is_not_a_refusal():
    verdicts = run([*FAULTY, "crashes-to-refuse"], "views/", "truncated/")
    assert len(failures(verdicts)) == MAX_BREAKDOWNS
    assert all("exited with code 1" in each and "| index out of range" in each for each in failures(verdicts).values())
    assert verdicts[-1].skipped


def test_a_silent_testee_is_given_up_on():
    verdicts = run(["sleep", "60"], timeout=0.05)
    assert ["no answer in 0.05 s" in problem for problem in failures(verdicts).values()] == [True] * MAX_BREAKDOWNS
    assert all(verdict.skipped for verdict in verdicts[MAX_BREAKDOWNS:])


def test_a_testee_that_answers_without_reading_cannot_block_the_runner():
    script = 'import time\nfor n in range(1, 900): print(\'{"id": %d, "refused": 0}\' % n, flush=True)\ntime.sleep(60)'
    verdicts = check_codec([sys.executable, "-c", script], SCHEMA, VECTORS, 60)
    assert any("does not read" in verdict.problem for verdict in verdicts)


def test_a_hung_testee_and_its_child_do_not_outlive_a_killed_runner(tmp_path):
    pids = tmp_path / "pids"
    with running("conform", "codec", "--only", BREAKS_ON, "--timeout", 100, "--", *FAULTY, "hang", pids):
        both = json.loads(eventually(lambda: pids.exists() and pids.read_text()))
        assert all(map(is_alive, both))
    eventually(lambda: not any(map(is_alive, both)))


def test_a_byte_order_mark_and_crlf_change_nothing():
    assert not failures(run([*FAULTY, "windows"], "views/", "commands/"))


def test_hostile_output_stays_text_on_the_terminal_and_in_junit(tmp_path):
    done = fusewire("conform", "codec", "--part", "encode", "--junit", tmp_path / "r.xml", "--", *FAULTY, "garbage")
    assert done.returncode == 1
    assert BREAKS_ON in done.stdout
    assert done.stdout.replace("\n", "").isprintable()
    (suite,) = ElementTree.parse(tmp_path / "r.xml").getroot()
    assert (suite.get("failures"), len(suite)) == ("1", sum(vector.part == "encode" for vector in VECTORS))
    assert r"\x00</failure>]]>\uffff&" in suite.find(f"testcase[@name='{BREAKS_ON}']/failure").text


@pytest.mark.parametrize(
    ("arguments", "said"),
    [(["--", "no-such-testee"], "cannot start: 'no-such-testee'"), (["--only", "nothing like it"], "no case has")],
)
def test_a_slip_gets_one_line(arguments, said):
    done = fusewire("conform", "codec", *arguments)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert said in done.stderr
