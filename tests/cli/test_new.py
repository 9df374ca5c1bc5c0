import os
import subprocess
import sys
from pathlib import Path

import pytest

from fusewire.matches.scaffold import write_starter
from fusewire.protocol import FusewireError
from support import fusewire

AWKWARD = ("random", "json", "protocol", "fusewire", "grpc", "numpy", "tactics")


def with_neighbours(folder):
    """The bot then fails to load unless it gets each of its own."""
    for name in AWKWARD:
        (folder / f"{name}.py").write_text(f"OWNER = {folder.name!r}\n")
    with (folder / "bot.py").open("a") as bot:
        bot.writelines(f"import {name}\nassert {name}.OWNER == {folder.name!r}\n" for name in AWKWARD)


def test_two_new_bots_with_awkward_neighbours_pass_their_tests_in_one_run(tmp_path):
    done = fusewire("new", "idle", cwd=tmp_path)
    assert done.stdout.splitlines() == [
        "Wrote idle/bot.py, idle/bot.toml, idle/test_idle.py. Next:",
        "  fusewire play ./idle --rounds 3",
        "  pytest ./idle",
    ]
    write_starter(tmp_path / "Zoë-2")
    with_neighbours(tmp_path / "idle")
    with_neighbours(tmp_path / "Zoë-2")
    command = [sys.executable, "-P", "-m", "pytest", "-k", "aim_duel"]
    quick = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    tested = subprocess.run(command, cwd=tmp_path, env=quick, capture_output=True, text=True)
    assert (tested.returncode, " 2 passed, 6 deselected " in tested.stdout) == (0, True), tested.stdout


@pytest.mark.parametrize("name", ["2fast", "two words", 'a"b', "a.b", "a\n", "x" * 65, "a²"])
def test_a_bad_name_writes_nothing(tmp_path, name):
    with pytest.raises(FusewireError, match="cannot name a bot"):
        write_starter(tmp_path / name)
    assert list(tmp_path.iterdir()) == []


def test_nothing_is_replaced(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/bot.toml").write_text("precious")
    with pytest.raises(FusewireError, match=r"bot\.toml' exists"):
        write_starter(tmp_path / "mine")
    assert [path.read_text() for path in (tmp_path / "mine").iterdir()] == ["precious"]
    with pytest.raises(FusewireError, match="cannot write in"):
        write_starter(tmp_path / "mine/bot.toml/inner")


def test_a_dot_fills_the_working_folder(tmp_path, monkeypatch):
    (tmp_path / "scout").mkdir()
    monkeypatch.chdir(tmp_path / "scout")
    assert write_starter(Path()) == [Path("bot.py"), Path("bot.toml"), Path("test_scout.py")]
