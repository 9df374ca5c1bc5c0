"""The determinism corpora. As a program, this prints what `play` returns for each, and how it was compiled."""

import hashlib
import json
import sys
from collections import Counter
from itertools import count

import numba
import numpy as np
from scenes import ARRAYS, Scene
from scripted import COURT, FIGHT, ROAM, WARREN, Scripted

from fusewire.jit import kernel
from fusewire.protocol.defusal.behaviours import BEHAVIOURS
from fusewire.protocol.rows import as_matrix

STYLES = {"movement": ROAM, "combat": FIGHT}
PREFIX, WHOLE = 6_000, 1_000_000
_SEATS = (4, 10, 16, 2, 10, 6, 10)
_STATE_EVERY = 64  # decisions
# A new block moves no version, so the hash covers the blocks that there were when it was pinned.
_BLOCKS = {
    1: (
        *("match", "me", "motor", "bodies", "radar", "spectating", "bomb", "sites", "surroundings", "sounds"),
        *("events", "radio", "players", "scoreboard", "shots"),
    )
}
_BLOCKS[2] = (*_BLOCKS[1], "status", "grenades", "smokes", "impacts", "all_grenades", "all_smokes")
_DEEDS = ("running", "jumping", "stepping", "at a wall", "at a body")


def _weights(behaviour):
    """A different odd number for each column of those blocks, small enough that no sum overflows."""
    row = np.zeros(1, ARRAYS.snapshot_dtype)
    places = as_matrix(row)
    places[:] = np.arange(places.size)
    names = [
        "tick",
        "seat",
        *(name for block in _BLOCKS[min(behaviour, max(_BLOCKS))] for name in (f"{block}_count", block)),
    ]
    columns = np.concatenate([np.frombuffer(row[name].tobytes(), np.int32) for name in names])
    weights = np.zeros(places.size, np.int64)
    weights[columns] = [pow(48_271, rank + 1, 1_048_573) * 2 + 1 for rank in range(len(columns))]
    return weights


@kernel
def _weigh(cells, weights, sums):
    """A checksum of each view, because hashing 4 KB a view would take longer than the match."""
    for row in range(len(cells)):
        total = 0
        for column in range(len(weights)):
            total += int(cells[row, column]) * weights[column]
        sums[row] = total


@kernel
def _count_deeds(overview, cell, deeds):
    for index in range(overview[0].players_count):
        body = overview[0].players[index]
        x, y = int(body.x), int(body.y)
        deeds[0] += int(body.vx) ** 2 + int(body.vy) ** 2 > 100**2
        deeds[1] += body.vz > 0
        deeds[2] += body.airborne == 0 and body.z % 45 == 0 and body.z > 0
        deeds[3] += body.vx == 0 and body.vy != 0 and min(x % cell, -x % cell) == 22
        for other in overview[0].players[:index]:
            deeds[4] += 44**2 <= (int(other.x) - x) ** 2 + (int(other.y) - y) ** 2 < 46**2


def play(name, ticks, behaviour):
    """Play match after match. Returns the hashes at PREFIX and at `ticks`, each with a tally of what happened."""
    states, views, weights = hashlib.sha256(), hashlib.sha256(), _weights(behaviour)
    played, deeds, earlier, results = 0, np.zeros(len(_DEEDS), np.int64), Counter(), {}
    for number in count():
        match = Scripted(
            (COURT, WARREN)[number % 2], _SEATS[number % len(_SEATS)], number + 1, STYLES[name], behaviour=behaviour
        )
        game, cells, sums = match.game, as_matrix(match.rows), np.zeros(len(match.rows), "<i8")
        overview, cell = match.rows[-1:], game.setup().floor_plan.cell
        for decision, _ in enumerate(match.steps()):
            _weigh(cells, weights, sums)
            _count_deeds(overview, cell, deeds)
            views.update(sums)
            stop = ticks if results else PREFIX
            if (reached := played + game.tick >= stop) or game.finished or decision % _STATE_EVERY == 0:
                states.update(game.values())
            if reached:
                tally = earlier + _tally(game) + Counter(dict(zip(_DEEDS, deeds.tolist(), strict=True)))
                results[str(stop)] = {"states": states.hexdigest()[:16], "views": views.hexdigest()[:16], "did": tally}
                if stop == ticks:
                    return results
        played, earlier = played + game.tick, earlier + _tally(game)
    raise AssertionError


def _tally(game):
    outcome = game.outcome()
    return sum(map(Counter, outcome.scoreboard), Counter(each["reason"] for each in outcome.details["rounds"]))


def bounds_are_checked():
    """Whether a rule, two calls below a kernel, refuses an index past an array's end. It stays inside the state."""
    scene = Scene(buying=True)
    scene.state.rounds_done = len(scene.state.rounds) + 1
    try:
        scene.bytes_for(0)
    except IndexError:
        return True
    return False


def how_it_runs():
    compiled = hasattr(_weigh, "py_func")
    return {
        "python": list(sys.version_info[:2]),
        "cpu": numba.core.registry.cpu_target.target_context.codegen().magic_tuple()[1] if compiled else None,
        "bounds_checked": bounds_are_checked(),
    }


if __name__ == "__main__":
    json.dump(
        {
            "how": how_it_runs(),
            **{f"{name} {each}": play(name, int(sys.argv[1]), each) for name in STYLES for each in BEHAVIOURS},
        },
        sys.stdout,
    )
