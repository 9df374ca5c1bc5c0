"""Other Fusewires than the one under test: the first release, and edited copies of today's source."""

import io
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tomllib
import venv
from dataclasses import dataclass
from pathlib import Path

from support import ROOT

FIRST_RELEASE = "714fd41d4ac6e3312551d1db0dc502acb5dbac35"
PROBE = ROOT / "tests/released/probe.py"


@dataclass(frozen=True)
class Install:
    """It has a Python of its own, so that the processes that it starts are its own too."""

    python: Path

    @property
    def program(self):
        return [self.python, "-P", "-m", "fusewire.cli"]

    def fusewire(self, *arguments, status=0, **options):
        return run(*self.program, *arguments, status=status, **options)

    def script(self, *arguments, **options):
        return run(self.python, "-P", *arguments, **options)


TODAY = Install(Path(sys.executable))


def run(*command, status=0, **options):
    """What the command printed or, if it is meant to fail, its error."""
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, timeout=600, check=False, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stderr if status else done.stdout


def install_first_release(folder):
    """Its checkout goes in `source`, since the JavaScript codec and the examples are run from there."""
    archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=ROOT, capture_output=True, check=False)
    assert archive.returncode == 0, f"this checkout lacks the first release, {FIRST_RELEASE}: run git fetch --unshallow"
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extraction_filter = getattr(tarfile, "data_filter", None)  # Python 3.11.4 brought it
        files.extractall(folder / "source")
    packages = _new_environment(folder)
    run(sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", packages, folder / "source")


def install_edited_copy(folder, edits):
    """Each edit is a file, a text that it holds once or None for its end, and what to put there."""
    package = _new_environment(folder) / "fusewire"
    for name in tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["package-dir"].values():
        shutil.copytree(ROOT / name, package / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name, old, new in edits:
        text = (package / name).read_text()
        assert not old or text.count(old) == 1, f"{name} has changed, so change the edit that looks for {old!r}"
        (package / name).write_text(text.replace(old, new) if old else text + new)


def install_in(folder):
    return Install(folder / "venv/bin/python")


def _new_environment(folder):
    """It borrows our dependencies. Our own Fusewire stays out, since a borrowed folder's .pth files are not run."""
    venv.create(folder / "venv", symlinks=True)
    (packages,) = folder.glob("venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return packages
