"""Getting the bomb planted, against defenders who stand still."""

import runpy

import pytest

from fusewire.agent_api import Idle
from fusewire.games.defusal import codes
from fusewire.reference_bot import ReferenceBot
from support import ROOT

FIRST_BOT = ROOT / "examples/first_bot.py"
FirstBot = runpy.run_path(str(FIRST_BOT))["FirstBot"]
both_ways = pytest.mark.parametrize("layout", [True, False], ids=["plan", "no_plan"])
CRAMPED = [
    "closet@1.0",
    "closet@0.5",
    "behind_defenders@1.0",
    "defenders_in_door@1.0",
    "defenders_on_site@0.5",
    "one_cell_sites@0.5",
]


@both_ways
@pytest.mark.parametrize("name", [*CRAMPED[:-1], "hollow_sites@1.0", "stairs@0.5", "drops@1.0"])
def test_five_plant_on_a_cramped_map(scene, nasty, name, layout):
    assert scene([ReferenceBot, Idle], map_text=nasty[name], layout=layout).go_live().plants()


@pytest.mark.parametrize("name", ["serpentine@0.5", "comb@0.5", "maze@0.5", "maze@1.0", "yard@0.5", "traps@0.5"])
def test_it_finds_a_long_way_without_the_floor_plan(scene, nasty, name):
    assert (
        scene([ReferenceBot, Idle], map_text=nasty[name], layout=False, seats=2, step=8)
        .go_live()
        .without_a_fight()
        .plants()
    )


@pytest.mark.parametrize("seed", range(7))
def test_it_plants_on_each_style_of_generated_map(scene, seed):
    assert (
        scene([ReferenceBot, Idle], map=f"generated:{seed}", layout=False, seats=4).go_live().without_a_fight().plants()
    )


@pytest.mark.parametrize(("seats", "step"), [(2, 1), (6, 7), (16, 16)])
def test_it_plants_with_any_team_size_and_step(scene, seats, step):
    assert scene([ReferenceBot, Idle], seats=seats, step=step).go_live().without_a_fight().plants(20)


@both_ways
def test_it_recovers_a_dropped_bomb(scene, layout):
    match = scene([ReferenceBot, Idle], seats=4, layout=layout).go_live().without_a_fight()
    match.lay_bomb(codes.DROPPED, 12.7, 1.3)
    assert match.plants(20)


@both_ways
@pytest.mark.parametrize("name", [*CRAMPED, "kiln"])
def test_five_first_bots_plant(scene, nasty, name, layout):
    where = {"map_text": nasty[name]} if name in nasty else {"map": name}
    assert scene([FirstBot, Idle], layout=layout, **where).go_live().plants()


def test_a_first_bot_gets_free_when_an_unseen_enemy_pins_it_against_a_corner(scene):
    assert scene([FirstBot, Idle], map="generated:20008", seed=20008).plants(70)


def test_the_first_bot_fits_in_25_lines():
    assert len(FIRST_BOT.read_text().splitlines()) <= 25
