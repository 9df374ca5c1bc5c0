import json
import random
import shutil
import sys
from pathlib import Path

import pytest
import zstandard

from fusewire.matches.loading import load_bot
from fusewire.protocol import FusewireError


def loaded(folder, top, value, files=(), name="bot.py"):
    """The value of an expression in a bot's file."""
    source = f"{top}\nfrom fusewire.agent_api import Bot\nclass Mine(Bot):\n    value = staticmethod(lambda: {value})\n"
    for path, text in {**dict(files), name: source}.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return load_bot(folder / name).value()


@pytest.mark.parametrize("name", ["random", "json", "protocol", "fusewire", "grpc", "sys", "tactics"])
def test_a_neighbour_is_the_bots_alone_whatever_it_is_called(tmp_path, name):
    before = sys.modules.get(name), sys.path.copy()
    top = f"import {name}\nfrom {name} import WORD\nfrom relay import RELAYED"
    for word in ("one", "two"):
        files = {f"{name}.py": f"WORD = {word!r}", "relay.py": f"from {name} import WORD as RELAYED"}
        assert loaded(tmp_path / word, top, f"({name}.WORD, WORD, RELAYED)", files) == (word,) * 3
    assert (sys.modules.get(name), sys.path) == before


def test_packages_folders_and_late_imports_share_one_copy(tmp_path):
    files = {
        "state.py": "ITEMS = []",
        "json/__init__.py": "from . import inner",
        "json/inner.py": "import state\nstate.ITEMS.append('package')",
        "plain/deep.py": "def add():\n    from state import ITEMS\n    import bot\n    return [*ITEMS, bot.WORD]",
    }
    top = "import json.inner, plain.deep\nWORD = 'bot'\nimport state\nstate.ITEMS.append('once')"
    assert loaded(tmp_path, top, "plain.deep.add()", files) == ["package", "once", "bot"]


def test_libraries_win_over_bare_folders_and_files_that_import_their_own_name(tmp_path):
    files = {"json/notes.txt": "", "fusewire/agent_api/__init__.py": "1 / 0"}
    assert loaded(tmp_path, "import json, random", "(json, random)", files, "random.py") == (json, random)


def test_what_c_code_imports_for_itself_is_the_librarys(tmp_path):
    assert loaded(tmp_path, "import time", "time.strptime('2001', '%Y').tm_year", {"_strptime.py": "1 / 0"}) == 2001


@pytest.mark.parametrize("name", ["my bot.v2.PY", "__init__.py"])
def test_the_bots_own_file_may_have_any_name(tmp_path, name):
    assert loaded(tmp_path, "import near", "near.WORD", {"near.py": "WORD = 3"}, name) == 3


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FusewireError, match="there is no file"):
        load_bot(tmp_path / "bot.py")


def test_a_compiled_package_beside_the_bot_has_its_ordinary_name(tmp_path):
    shutil.copytree(Path(zstandard.__file__).parent, tmp_path / "squeezer")
    (tmp_path / "squeezer/__init__.py").write_text(
        "import importlib\ninner = importlib.import_module('squeezer.backend_c')"
    )
    assert loaded(tmp_path, "import squeezer", "squeezer.inner.__name__") == "squeezer.backend_c"
