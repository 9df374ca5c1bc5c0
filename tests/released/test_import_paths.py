"""Every name that the first release's docs, examples and templates show can still be imported."""

import re
from pkgutil import resolve_name

from releases import FIRST_RELEASE, run
from support import ROOT

SHOWN_IN = ["README.md", "docs/*.md", "examples", "matches/template", "ladder/template"]
# These are a gRPC package, an entry point group, a file and a made-up name.
NOT_PYTHON = re.compile(r"fusewire\.(v1\b.*|games|py|anything)")


def shown_names():
    text = run("git", "grep", "-h", "fusewire", FIRST_RELEASE, "--", *SHOWN_IN, cwd=ROOT)
    names = set(re.findall(r"(?<![\w/.@-])fusewire(?:\.\w+)+", text))
    for module, imported in re.findall(r"from (fusewire[\w.]*) import ([\w, ]+)", text):
        names |= {f"{module}.{name.split()[0]}" for name in imported.split(",")}
    return {name for name in names if not NOT_PYTHON.fullmatch(name)}


def exists(name):
    try:
        resolve_name(name)
    except (ImportError, AttributeError):
        return False
    return True


def test_every_shown_name_can_be_imported():
    names = shown_names()
    assert {"fusewire.agent_api.Idle", "fusewire.matches.local.LocalMatch", "fusewire.training.single"} <= names
    assert sorted(name for name in names if not exists(name)) == []
