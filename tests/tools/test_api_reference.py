"""The API reference shows what the source says, and leaves no exported name out."""

import re
from importlib import import_module

import pytest
from api_reference import describe

from fusewire.protocol import FusewireError
from support import ROOT

SOURCE = '''
class Lamp:
    """A lamp gives light."""

    watts: int = 40  # when it is on

    def dim(self, share: float, *, slowly: bool = False) -> None:
        """Turn it down."""

    def wire(self) -> None: ...
'''


def test_an_entry_has_signatures_and_comments_and_needs_docstrings(tmp_path, monkeypatch):
    (tmp_path / "lamps.py").write_text(SOURCE)
    monkeypatch.syspath_prepend(tmp_path)
    entry = describe("lamps", without="Lamp.wire")
    assert "watts: int = 40  # when it is on" in entry
    assert "`dim(share: float, *, slowly: bool = False)`" in entry
    with pytest.raises(FusewireError, match=r"wire in lamps .* docstring"):
        describe("lamps")


@pytest.mark.parametrize(
    "package",
    ["agent_api", "agent_api.defusal", "agent_api.replay", "codec", "ladder", "matches.scenarios", "training"],
)
def test_every_exported_name_is_on_the_page(package):
    words = set(re.findall(r"\w+", (ROOT / "docs/api.md").read_text()))
    assert set(import_module(f"fusewire.{package}").__all__) - words == set()
