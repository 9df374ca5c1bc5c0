"""Whatever is pressed, on whatever ground, bodies stay where bodies can be and every view encodes."""

import numpy as np
import pytest
from scenes import ARRAYS, drawn
from scripted import COURT, FLAIL, ROAM, WARREN, Scripted

from fusewire.games.defusal.maps import read_map
from fusewire.protocol.floor_plan import WALL


def play_wildly(ground, seats, seed, ticks, style=FLAIL):
    """Every view of the match, by step and viewer, once it has been through the wire."""
    match = Scripted(ground, seats, seed, style)
    rows = ARRAYS.decode([data for _ in match.steps(ticks) for data in ARRAYS.encode(match.rows)])
    rows, plan = rows.reshape(-1, seats + 1), match.game.setup().floor_plan
    me = rows["me"][:, :seats]
    x, y, z = me["x"], me["y"], me["z"]
    walled = np.pad(plan.heights, 1, constant_values=WALL)
    corners = [walled[(y + dy) // plan.cell + 1, (x + dx) // plan.cell + 1] for dx in (-22, 21) for dy in (-22, 21)]
    floor = np.max(corners, axis=0)
    assert (floor <= z).all(), "a body is in a wall, under the floor or off the map"
    assert (floor == z)[(me["airborne"] == 0) & (me["health"] > 0)].all(), "a body stands on air"
    assert ((me["eye"] > 0) & (me["eye"] <= np.where(me["crouched"], 115, 165))).all(), "an eye is outside its body"
    assert np.hypot(me["vx"], me["vy"]).max() <= 552
    assert len(np.unique(x * 65_536 + y)) > len(rows), "they hardly moved"
    return rows


@pytest.mark.parametrize("seed", range(7))  # one of each style
def test_on_generated_maps(seed):
    play_wildly(read_map(f"generated:{seed}"), (16, 10, 4)[seed % 3], seed, 6_000)


@pytest.mark.parametrize("style", [ROAM, FLAIL])
@pytest.mark.parametrize("ground", [COURT, WARREN], ids=["court", "warren"])
def test_in_a_crowd(ground, style):
    play_wildly(ground, 16, 5, 8_000, style)


@pytest.mark.parametrize("way", [1, -1])
def test_on_the_steepest_stairs(way):
    marks = "abdefghijlnopqrstuvwxyz"
    stairs = {mark: round(0.45 * way * (place + 1), 2) for place, mark in enumerate(marks)}
    rows = play_wildly(drawn(*[f"{zone}TD{marks}" for zone in "AAAABBBB"], cell=0.5, **stairs), 8, 1, 8_000, ROAM)
    eyes = rows["me"]["eye"][:, :8]
    assert eyes.min() < 100 < 165 == eyes.max()


@pytest.mark.parametrize("corner", ["north-east", "south-west"])
def test_at_the_edge_of_the_largest_map_with_the_longest_fall(corner):
    rows = ["AAAppTTTT", "pppppTTTT", "pppppDDDD", "BBBppDDDD"]
    rows = [row.rjust(512, "p") for row in rows] + ["#" * 512] * 508
    if corner == "south-west":
        rows = [row[::-1] for row in reversed(rows)]
    seen = play_wildly(drawn(*rows, p=-100, A=-100, B=-100, T=100, D=100), 16, 1, 6_000)
    me, overview = seen["me"][:, :16], seen[:, 16]
    shots = overview["shots"][np.arange(16) < overview["shots_count"][:, np.newaxis]]
    assert (me["z"].min(), me["z"].max() > 10_000, me["vz"].min()) == (-10_000, True, -1_200)
    assert shots["to_z"].max() > 25_000
    assert shots["to_x"].max() >= 51_199 if corner == "north-east" else shots["to_x"].min() <= 1
