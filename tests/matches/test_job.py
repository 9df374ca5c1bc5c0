"""Ranked matches and visitors, with real processes."""

import asyncio
import contextlib
import time

import pytest

from fusewire.agent_api import AsyncClient
from fusewire.agent_api.replay import Replay
from fusewire.agent_api.server import RoomSettings, Watcher
from fusewire.matches.entrants import find_entrant
from fusewire.matches.job import play_match
from fusewire.matches.launch.timing import StallDetector
from fusewire.protocol import FusewireError
from fusewire.protocol.game import find_game
from fusewire.protocol.session import Forfeit
from hosted import YARD
from support import fusewire

RAISES = """
from fusewire.agent_api import Idle
class Raises(Idle):
    def act(self, seen):
        assert seen.tick < 40
        return super().act(seen)
"""


def play(tmp_path, *bots, settings=None, **options):
    paths = [tmp_path / f"bot{team}.py" for team in range(len(bots))]
    for path, bot in zip(paths, bots, strict=True):
        path.write_text(bot)
    named = ["idle" if bot == "idle" else str(path) for path, bot in zip(paths, bots, strict=True)]
    settings = RoomSettings(seats=2, map_text=YARD, rounds=1, **(settings or {"ranked": True}))
    return play_match(settings, [find_entrant(bot, find_game("defusal")) for bot in named], **options)


@pytest.mark.parametrize(
    ("bots", "forfeits"),
    [
        (("idle", RAISES), {Forfeit(1, 40, "raised an exception")}),
        (("import missing_module", "idle"), {Forfeit(0, 0, "failed to load")}),
        (
            ("(", "import os; os._exit(3)"),
            {Forfeit(0, 0, "failed to load"), Forfeit(1, 0, "exited with code 3 before the match was over")},
        ),
    ],
)
def test_a_ranked_bot_that_fails_forfeits_and_the_replay_says_why(tmp_path, bots, forfeits):
    played = play(tmp_path, *bots, record=tmp_path / "m.fwr")
    replay = Replay(tmp_path / "m.fwr")
    closing = replay.check_whole()
    assert set(played.forfeits) == set(closing.forfeits) == forfeits
    assert (replay.opening.ranked, closing.finished, closing.ticks) == (True, False, played.ticks)
    info = fusewire("replay", "info", tmp_path / "m.fwr").stdout
    assert all(f"Team {each.team} forfeited at tick {each.tick}: it {each.cause}" in info for each in forfeits)


def test_a_machine_that_stands_still_voids_a_ranked_match(tmp_path, monkeypatch):
    class Freeze(Watcher):
        def started(self, match):
            time.sleep(0.2)

    monkeypatch.setattr(StallDetector, "SECONDS", 0.1)
    with pytest.raises(FusewireError, match="stood still"):
        play(tmp_path, "idle", RAISES, watchers=[Freeze()])


def test_a_visitor_watches_from_the_first_tick(tmp_path):
    ticks = []

    async def watch(seating):
        async with AsyncClient(seating) as client:
            ticks.extend([frame.tick async for frame in client])

    @contextlib.asynccontextmanager
    async def visit(seating):
        watching = asyncio.create_task(watch(seating))
        yield
        await watching

    played = play(tmp_path, "idle", "idle", settings={"realtime": False, "step": 16, "deadline": 30}, visit=visit)
    assert (ticks[0], played.forfeits) == (0, [])
