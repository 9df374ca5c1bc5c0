from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fusewire.conformance.report import Verdict, as_junit, report
from fusewire.protocol import FusewireError

PASSED, FAILED, NOT_RUN = Verdict("a/1", "Rule."), Verdict("a/2", "Rule.", "no"), Verdict("b/3", "Rule.", skipped="why")
ANY_TEXT = st.text(st.characters(exclude_categories=()), min_size=1)


@given(ANY_TEXT)
def test_junit_parses_and_the_terminal_is_safe_whatever_a_testee_says(text):
    # A server's schema has a say in the names and rules of its checks.
    verdicts, lines = [Verdict(f"a/{text}", text, text), Verdict("a/b", "Rule.", skipped=text)], []
    (suite,) = ElementTree.fromstring(as_junit("codec", verdicts))
    assert [child.tag for case in suite for child in case] == ["failure", "skipped"]
    report("codec", verdicts, None, lines.append)
    assert "".join(lines).replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("verdicts", "passes"), [([PASSED, NOT_RUN], True), ([PASSED, FAILED], False), ([NOT_RUN], False), ([], False)]
)
def test_a_run_passes_only_if_something_passed_and_nothing_failed(verdicts, passes):
    assert report("codec", verdicts, None, print) is passes


def test_junit_replaces_a_report_and_no_other_file(tmp_path):
    path = tmp_path / "report.xml"
    report("codec", [PASSED], path, print)
    report("codec", [PASSED, FAILED, NOT_RUN], path, print)
    (suite,) = ElementTree.parse(path).getroot()
    assert [suite.get(count) for count in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    path.write_text("my bot")
    with pytest.raises(FusewireError, match="is not a JUnit report"):
        report("codec", [PASSED], path, print)
    assert path.read_text() == "my bot"
    with pytest.raises(FusewireError, match="cannot write"):
        report("codec", [PASSED], tmp_path / "nowhere/report.xml", print)
