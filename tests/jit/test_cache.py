"""A kernel's cache may be damaged or read-only, and the kernel still runs."""

import os
import subprocess
import sys

import pytest

# Root ignores permissions, so the program makes writes fail as a read-only file system does.
PROGRAM = """
import errno, sys, tempfile
from fusewire.jit import announcing_compilation

def refuse(*_, **__):
    raise OSError(errno.EROFS, "Read-only file system")

if "read-only" in sys.argv:
    tempfile.TemporaryFile = refuse
from doubling.kernels import double

with announcing_compilation(lambda: print("compiled", end=" ")):
    print(double(21))
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "doubling").mkdir()
    (tmp_path / "doubling/kernels.py").write_text("from fusewire.jit import kernel\n@kernel\ndef double(x): return 2*x")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}

    def run(*arguments, **settings):
        command = [sys.executable, "-c", PROGRAM, *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=environment | settings, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip(), done.stderr

    return run


@pytest.mark.parametrize("damaged", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_is_made_again(run, tmp_path, damaged):
    assert run() == ("compiled 42", "")
    (file,) = tmp_path.rglob(damaged)
    file.write_bytes(file.read_bytes()[:40])
    assert run() == ("compiled 42", "")
    assert run() == ("42", "")


@pytest.mark.parametrize("chosen", [False, True])
def test_a_read_only_cache_is_used_if_warm_and_otherwise_the_remedy_is_named(run, tmp_path, chosen):
    settings = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")} if chosen else {}
    printed, notice = run("read-only", **settings)
    assert printed == "compiled 42"
    assert "Read-only file system" in notice
    assert "NUMBA_CACHE_DIR" in notice
    run(**settings)
    assert run("read-only", **settings) == ("42", "")
