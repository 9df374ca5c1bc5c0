"""`make bench`: times us beside each peer, and rewrites the two tables of docs/performance.md."""

import json
import re
import subprocess
import sys
from pathlib import Path

from table import figure

HERE = Path(__file__).parent
PAGE = HERE.parent / "docs/performance.md"
RACES = ("training_speed.py", "lockstep_speed.py", "play_speed.py", "server_cpu.py", "codec_speed.py")
SCALES = ("training_speed.py", "lockstep_speed.py", "codec_speed.py", "play_speed.py")


def rows(scripts, *arguments):
    for script in scripts:
        print("Running", script, *arguments, file=sys.stderr, flush=True)
        yield from json.loads(subprocess.check_output([sys.executable, HERE / script, "--json", *arguments]))


def race_cells(row):
    figures = f"{figure(row['ours'])} {row['unit']}", f"{row['peer_name']}: {figure(row['peer'])}"
    return row["path"], *figures, f"{row['ratio']:.2f}\N{MULTIPLICATION SIGN}"


def table(titles, body):
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (titles, ["---"] * len(titles), *body))


if __name__ == "__main__":
    tables = {
        "races": table(("Path", "Fusewire", "Peer", "Lead"), map(race_cells, rows(RACES))),
        "cases": table(
            ("Case", "Measured"),
            [(row["case"], f"{figure(row['value'])} {row['unit']}") for row in rows(SCALES, "--scale")],
        ),
    }
    print(*tables.values(), sep="\n")
    marked = r"(<!-- (races|cases) -->\n).*?(<!-- end -->)"
    PAGE.write_text(re.sub(marked, lambda found: found[1] + tables[found[2]] + found[3], PAGE.read_text(), flags=re.S))
