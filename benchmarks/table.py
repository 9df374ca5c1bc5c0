"""The rows that each benchmark reports, and that `make bench` gathers."""

import json
import sys


def race(path, ours, peer_name, peer, unit, *, lower_wins=False):
    ratio = peer / ours if lower_wins else ours / peer
    return {"path": path, "ours": ours, "peer": peer, "peer_name": peer_name, "unit": unit, "ratio": ratio}


def case(name, value, unit):
    return {"case": name, "value": value, "unit": unit}


def report(rows):
    if "--json" in sys.argv:
        print(json.dumps(list(rows)))
        return
    for row in rows:
        print(
            " | ".join(figure(value) if isinstance(value, float) else str(value) for value in row.values()), flush=True
        )


def figure(value):
    """Three significant digits."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:g}"
