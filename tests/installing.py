"""A game's entry point without pip, for the tests that are not about installing."""

import os


def environment_with(folder, key, module, source):
    """Variables under which `module`, found in `source`, is an installed game. Its metadata goes in `folder`."""
    (about := folder / f"{key}-1.dist-info").mkdir()
    (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {key}\nVersion: 1\n")
    (about / "entry_points.txt").write_text(f"[fusewire.games]\n{key} = {module}:SPEC\n")
    return {**os.environ, "PYTHONPATH": f"{folder}{os.pathsep}{source}"}
