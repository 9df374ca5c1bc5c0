"""Generates the Python stubs from proto/.

The generator's version becomes every user's minimum, so an old one runs from a folder of its own.
"""

import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
GENERATOR = ROOT / ".venv-protoc"
PACKAGE = "fusewire/agent_api/v1"


def generate_stubs() -> dict[Path, str]:
    """The text that each stub should have, by its path."""
    with tempfile.TemporaryDirectory() as out:
        sources = [f"{PACKAGE}/{path.name}" for path in sorted((ROOT / "proto/fusewire/v1").glob("*.proto"))]
        command = [str(GENERATOR / "bin/python"), "-m", "grpc_tools.protoc", f"-I{PACKAGE}=proto/fusewire/v1"]
        subprocess.run(
            [*command, f"--python_out={out}", f"--pyi_out={out}", f"--grpc_python_out={out}", *sources],
            cwd=ROOT,
            check=True,
        )
        return {ROOT / "agent_api/v1" / path.name: path.read_text() for path in Path(out, PACKAGE).iterdir()}
