"""What `make generate` runs. It rewrites all that is derived from proto/ and the source.

That is the Python stubs, the wire pages' tables, the API reference, and what each layout version promises.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from cogapp import Cog  # type: ignore[import-untyped]
from cogapp.options import Markers  # type: ignore[import-untyped]

from fusewire.conformance.codec.runner import FIRST_LAYOUTS
from fusewire.conformance.codec.vectors import own_schemas
from fusewire.protocol import FusewireError, Schema

ROOT = Path(__file__).parent.parent
GENERATOR = ROOT / ".venv-protoc"
PACKAGE = "fusewire/agent_api/v1"
LAYOUTS = Path(__file__).parent / "layouts"


def generate_stubs() -> dict[Path, str]:
    """Return the text that each stub should have, by its path.

    The generator's version becomes every user's minimum, so an old one runs from a folder of its own.
    """
    with tempfile.TemporaryDirectory() as out:
        sources = [f"{PACKAGE}/{path.name}" for path in sorted((ROOT / "proto/fusewire/v1").glob("*.proto"))]
        command = [str(GENERATOR / "bin/python"), "-m", "grpc_tools.protoc", f"-I{PACKAGE}=proto/fusewire/v1"]
        subprocess.run(
            [*command, f"--python_out={out}", f"--pyi_out={out}", f"--grpc_python_out={out}", *sources],
            cwd=ROOT,
            check=True,
        )
        return {ROOT / "agent_api/v1" / path.name: path.read_text() for path in Path(out, PACKAGE).iterdir()}


def generate_layouts() -> dict[Path, str]:
    """Return the text that each record should have, by its path. Raises if that would break a promise.

    A layout version has two records: its schema today, and its first, which is written once and ships with the kit.
    """
    texts = dict(map(record_of, own_schemas()))
    firsts = {FIRST_LAYOUTS / path.name: text for path, text in texts.items()}
    return texts | {path: text for path, text in firsts.items() if not path.exists()}


def record_of(schema: Schema) -> tuple[Path, str]:
    game, version = schema.game, schema.layout_version
    promised = {each.layout_version: each for each in map(_read, LAYOUTS.glob(f"{game}-*.json"))}
    if version in promised and (why := schema.why_cannot_read(promised[version])):
        raise FusewireError(
            f"clients of {game} layout {version} rely on what has changed: {why}. "
            f"Undo it, or raise {game}'s layout_version, which locks them out."
        )
    for earlier, older in promised.items():
        if earlier < version and not schema.why_cannot_read(older):
            raise FusewireError(
                f"{game} layout {version} only extends layout {earlier}, and a new number locks out the clients that "
                f"check it: keep layout_version at {earlier}"
            )
    # With a line for each field, a diff shows what was added.
    text = schema.without_prose().to_json().replace('{"name"', '\n{"name"')
    return LAYOUTS / f"{game}-{version}.json", f"{text}\n"


def _read(path: Path) -> Schema:
    return Schema.from_json(path.read_bytes())


def generate_pages() -> dict[Path, str]:
    """Return the text that each page with generated parts should have, by its path."""
    cog = Cog()
    cog.options.prologue, cog.options.print_output = "import api_reference as api, wire_tables as wire", True
    cog.options.markers = Markers("[[[cog", "]]] -->", "[[[end]]]")  # since a type can end in three brackets
    pages = [*sorted((ROOT / "docs/wire").glob("*.md")), ROOT / "docs/bandwidth.md", ROOT / "docs/api.md"]
    return {page: cog.process_string(page.read_text(encoding="utf-8"), str(page)) for page in pages}


if __name__ == "__main__":
    try:
        generated = generate_layouts() | generate_stubs() | generate_pages()
    except FusewireError as error:
        sys.exit(f"error: {error}")
    for path, text in generated.items():
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.write_text(text, encoding="utf-8")
            print(f"wrote {path.relative_to(ROOT)}")
