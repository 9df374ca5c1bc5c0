import pytest

from fusewire.ladder.jobs.scheduler import MAX_PAIRS, JobRequest
from fusewire.ladder.jobs.service import RemoteCoordinator, serving
from ladders import DUELS, TOKEN, new_ladder


@pytest.mark.slow
def test_a_client_gets_all_of_more_jobs_than_one_message_holds(tmp_path):
    bots, game = [f"{letter * 30} 1" for letter in "ab"], DUELS.partition("\n")[2]
    settings = DUELS + "".join(game.replace("duel", f"duel-{number}") for number in range(8))
    ladder = new_ladder(tmp_path / "ladder", bots, settings)
    with serving(ladder, "127.0.0.1", 0, None) as address:
        assignment = RemoteCoordinator(address, TOKEN).issue(JobRequest(MAX_PAIRS, installed=bots))
    assert (len(assignment.jobs), len(assignment.seeds), assignment.notes) == (18_000, 9_000, [])
    assert assignment.jobs == ladder.state().jobs.unreturned
