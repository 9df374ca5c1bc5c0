"""Nobody sees without being seen by bobbing, and nobody can be shot who is not sent."""

import math
import random

import eyesight
import numpy as np
import pytest
from scenes import Scene, yard

from fusewire.protocol.defusal import Command
from fusewire.protocol.defusal.behaviours import NEWEST, rules_of
from fusewire.protocol.defusal.terrain import floor_under
from fusewire.protocol.floor_plan import WALL


@pytest.mark.parametrize("ground", ["..m.......", ".1m.......", "2.H.......", "..c......_"])
@pytest.mark.parametrize("rhythm", [1, 4, 9, 16, 40])
def test_whoever_peeks_over_near_cover_by_crouching_stepping_or_jumping_is_seen(ground, rhythm):
    scene, chance, peeks = Scene(yard(ground + "." * 10)), random.Random(rhythm), 0
    scene.place(0, 1.5, 0.5)
    scene.place(1, 18.5, 0.5, yaw=180)
    for tick in range(400):
        pace = 1 if tick % 50 < 25 else -1
        scene.play(
            1,
            {
                0: Command(
                    crouch=tick // rhythm % 2 == 1,
                    move_x=pace * (scene.me().x < 1.7 or pace < 0),
                    jump=chance.random() < 0.03,
                )
            },
        )
        if scene.look(0).enemies:
            peeks += 1
            assert scene.look(1).enemies
    assert peeks


def widest_unsent_part(behaviour, trials):
    """The widest stretch of a body's outline, in cm, to which a bullet could fly while the body was not sent."""
    chance, widest, slivers = random.Random(1), 0.0, 0
    ground = yard(*("".join(chance.choices(".#cmH1", [40, 4, 1, 1, 1, 2], k=40)) for _ in range(24)), cell=0.5)
    scene = Scene(ground, behaviour=behaviour)
    plan, (viewer, body) = scene.game.setup().floor_plan, scene.players[:2]
    head = (rules := rules_of(behaviour)).HEAD_RADIUS
    asides = np.arange(-21.75, 22, 0.5)
    for _ in range(trials):
        places = [(chance.uniform(0, 20), chance.uniform(0, 12)) for _ in range(2)]
        floors = [floor_under(plan.heights, plan.cell, round(100 * x), round(100 * y)) for x, y in places]
        if WALL in floors or math.dist(*places) < 2.5:
            continue
        scene.place(0, *places[0], math.degrees(math.atan2(*np.subtract(places[1], places[0])[::-1])) % 359.9)
        scene.place(1, *places[1])
        body.crouched, viewer.eye = chance.random() < 0.5, chance.choice([115, 140, 165])
        viewer.pitch = 100 * math.degrees(math.atan2(body.z + 115 - viewer.z - viewer.eye, 100 * math.dist(*places)))
        if not scene.look(0).bodies:
            # A part that is under a centimetre high does not count.
            top, neck = rules.BODY_HEIGHT[body.crouched] - 1, rules.NECK_HEIGHT[body.crouched] - 1
            outline = [
                eyesight.rim(viewer, body, *((head, top) if abs(each) < head else (22, neck)), [each])[0]
                for each in asides
            ]
            clear = eyesight.first_block(plan, (viewer.x, viewer.y, viewer.z + viewer.eye), outline, 0) == 1
            runs = np.diff(np.flatnonzero(np.diff(clear, prepend=False, append=False)))[::2]
            widest, slivers = max(widest, runs.max(initial=0) / 2), slivers + 1
    assert slivers > trials / 10
    return widest


def test_no_part_of_a_body_as_wide_as_3_cm_can_be_hit_unless_it_is_sent():
    assert widest_unsent_part(NEWEST, 4_000) < 3


def test_that_measure_finds_the_first_behaviours_gaps():
    assert widest_unsent_part(1, 2_000) > 10
