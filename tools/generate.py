"""`make generate`: rewrites all that is derived from proto/ and the declarations."""

import sys
from pathlib import Path

from cogapp import Cog  # type: ignore[import-untyped]
from layouts import generate_layouts
from stubs import ROOT, generate_stubs

from fusewire.protocol import FusewireError


def generate_pages() -> dict[Path, str]:
    """The text that each page with generated parts should have, by its path."""
    cog = Cog()
    cog.options.prologue, cog.options.print_output = "import wire_tables as wire", True
    pages = [*sorted((ROOT / "docs/wire").glob("*.md")), ROOT / "docs/bandwidth.md"]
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
