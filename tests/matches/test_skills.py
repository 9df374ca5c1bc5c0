import pytest

from fusewire.matches.entrants import find_entrant
from fusewire.matches.runner import resolve_bot
from fusewire.protocol import FusewireError
from fusewire.protocol.game import find_game


@pytest.mark.parametrize(("name", "skill"), [("reference:easy", 0), ("Reference:HARD", 0.7), ("reference:0.25", 0.25)])
def test_a_preset_or_a_number_sets_the_practice_bots_skill(name, skill):
    assert resolve_bot(find_entrant(name, find_game("defusal")).source).skill == skill


@pytest.mark.parametrize("skill", ["", "godlike", "1.01", "-1", "nan"])
def test_any_other_skill_is_refused_with_the_choices(skill):
    with pytest.raises(FusewireError, match="give easy, normal, hard, expert or a number from 0 to 1"):
        find_entrant(f"reference:{skill}", find_game("defusal"))
