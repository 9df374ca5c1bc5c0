"""Finding another version of Python, and installing Fusewire for it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT

_VERSIONS = [f"3.{minor}" for minor in (13, 12, 11) if minor != sys.version_info.minor]
_VARIABLE = "FUSEWIRE_SECOND_PYTHON"


def _candidates(folder):
    if _VARIABLE in os.environ:
        yield os.environ[_VARIABLE]
        return
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    for version in _VERSIONS:
        yield f"python{version}"
        yield from sorted(pyenv.glob(f"versions/{version}.*/bin/python"))
    if shutil.which("micromamba"):
        create = ["micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", f"python={_VERSIONS[0]}"]
        subprocess.run(create, check=False)
        yield folder / "bin" / "python"


def _is_another_version(python):
    """A name on the PATH can be a shim with nothing behind it, so ask."""
    if not shutil.which(python):
        return False
    answer = subprocess.run([python, "--version"], capture_output=True, text=True, check=False).stdout
    return answer.startswith(tuple(f"Python {version}." for version in _VERSIONS))


def install_for_second_python(folder):
    """The interpreter of a new virtual environment in a folder."""
    python = next(filter(_is_another_version, _candidates(folder / "conda")), None)
    if python is None:
        wanted = " or ".join(_VERSIONS)
        pytest.fail(f"this check needs Python {wanted} too: install one, or set {_VARIABLE} to its path", pytrace=False)
    subprocess.run([python, "-m", "venv", folder / "venv"], check=True)
    python = folder / "venv" / "bin" / "python"
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-compile", "--editable", ROOT], check=True)
    return python
