"""`make generate`: rewrites all that is derived from proto/ and the declarations."""

from pathlib import Path

from cogapp import Cog
from stubs import ROOT, generate_stubs


def generate_pages() -> dict[Path, str]:
    """The text that each page with generated parts should have, by its path."""
    cog = Cog()
    cog.options.prologue, cog.options.print_output = "import wire_tables as wire", True
    pages = [*sorted((ROOT / "docs/wire").glob("*.md")), *(ROOT / "docs").glob("bandwidth.md")]
    return {page: cog.process_string(page.read_text(encoding="utf-8"), str(page)) for page in pages}


if __name__ == "__main__":
    for path, text in (generate_stubs() | generate_pages()).items():
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.write_text(text, encoding="utf-8")
            print(f"wrote {path.relative_to(ROOT)}")
