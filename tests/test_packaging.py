"""A forgotten subpackage or data file shows only in an installed copy, away from the checkout."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from support import ROOT

FOLDERS = sorted(path.name for path in (ROOT / ".typing/fusewire").iterdir() if path.is_symlink())


def run(*command, **options):
    return subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, check=True, **options).stdout


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A Git repository of the sources as they are now."""
    copy = tmp_path_factory.mktemp("checkout")
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__", "node_modules"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    git = ("git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
    for command in (("init", "-q"), ("add", "."), ("commit", "-qm", "Sources")):
        run(*git, *command)
    return copy


@pytest.fixture(scope="module")
def wheel(checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, f"git+file://{checkout}")
    return next(folder.glob("*.whl"))


@pytest.mark.slow
def test_the_wheel_holds_every_file_of_the_packages(checkout, wheel):
    sources = {f"fusewire/{path}" for path in run("git", "-C", checkout, "ls-files", *FOLDERS).splitlines()}
    assert sources == {name for name in zipfile.ZipFile(wheel).namelist() if name.startswith("fusewire/")}


@pytest.mark.slow
def test_a_new_environment_plays_from_another_folder_and_says_when_it_compiles(wheel, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    run(tmp_path / "venv/bin/python", "-m", "pip", "install", "-q", "--no-compile", wheel)
    play = [tmp_path / "venv/bin/fusewire", "play", "--seats", "2", "--rounds", "1", "--seed", "1", "--json"]
    first, second = (subprocess.run(play, cwd=tmp_path, capture_output=True, text=True, check=True) for _ in range(2))
    assert json.loads(first.stdout)["state_hash"] == json.loads(second.stdout)["state_hash"]
    assert (first.stderr.startswith("Compiling"), second.stderr) == (True, "")


# These are the oldest and newest Python that the README names. An Intel Mac stops at 3.13, since Ray has no wheel
# there for 3.14. Nor has the last Numba for that machine, so leaving out the ray extra would not lift the limit.
PYTHONS = ["3.11", "3.14"]
PLATFORMS = {
    "x86_64-manylinux_2_28": PYTHONS,
    "aarch64-manylinux_2_28": PYTHONS,
    "aarch64-apple-darwin": PYTHONS,
    "x86_64-apple-darwin": ["3.11", "3.13"],
}


@pytest.mark.slow
@pytest.mark.parametrize(("platform", "python"), [(name, each) for name in PLATFORMS for each in PLATFORMS[name]])
def test_every_dependency_resolves_to_a_wheel(platform, python):
    """An installer takes the newest version even if it must compile it, so forbidding that must change nothing."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "-q", "--no-header", "--no-annotate"]
    command += [ROOT / "pyproject.toml", "--python-platform", platform, "--python-version", python]
    command += [f"--extra={extra}" for extra in ("training", "viewer", "ray")]
    newest = run(*command).splitlines()
    # Nearly all the time goes in asking the index, so the second run reads what the first one cached.
    assert newest == run(*command, "--only-binary", ":all:", "--offline").splitlines()
