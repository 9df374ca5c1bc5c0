from types import SimpleNamespace

import pytest

from fusewire.agent_api.server import RoomSettings
from fusewire.cli.lineup import Lineup
from fusewire.cli.play_results import show_result
from fusewire.games.defusal import SPEC
from fusewire.protocol import Outcome


@pytest.mark.parametrize(("seat", "team"), [(0, "human + idle"), (1, "idle + human")])
def test_a_persons_kills_are_listed_under_their_own_name(capsys, seat, team):
    settings = RoomSettings(seats=6, realtime=True, human_seats=(seat,))
    scoreboard = [{"kills": 77 * (each == seat)} for each in range(6)]
    outcome = Outcome(score=[1, 0], placements=[[0, 1, 2], [3, 4, 5]], scoreboard=scoreboard, details={})
    played = SimpleNamespace(outcome=outcome, ticks=1, seconds=1, speed=1, state_hash="", seed=1)
    show_result(played, Lineup(SPEC, settings, ["idle", "idle"], process_per_seat=False))
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    own = lines.index(f"team 0 (human) {seat} 77")
    assert lines[own + 1] == f"team 0 (idle) {seat + 1} 0"
    assert f"The winner is team 0 ({team}), 1-0." in lines
