"""What the bot promises to whoever runs it."""

import subprocess
import sys
from random import Random

import pytest

from fusewire.agent_api import Bot, Idle
from fusewire.protocol.defusal import Command
from fusewire.reference_bot import ReferenceBot


def test_the_same_seed_gives_the_same_match(scene):
    def played(seed):
        match = scene([ReferenceBot] * 2, seed=seed, layout=False).go_live()
        match.wait(6)
        return match.game.save()

    assert played(5) == played(5) != played(6)


@pytest.mark.parametrize("layout", [True, False])
def test_it_can_play_with_no_memory_of_earlier_snapshots(scene, layout):
    class Rejoiner(Bot):
        """A new bot takes the seat every half second."""

        def act(self, seen):
            if seen.tick % 32 == 0:
                self.bot = ReferenceBot.seated(self.briefing)
            return self.bot.act(seen)

    assert scene([Rejoiner, Idle], seats=2, layout=layout).go_live().plants(30)


def test_it_plants_when_most_snapshots_are_skipped(scene, nasty):
    class Laggard(ReferenceBot):
        dice_for_gaps, due, command = Random(1), 0, None

        def act(self, seen):
            if seen.tick >= self.due:
                self.due, self.command = seen.tick + self.dice_for_gaps.randint(1, 14), super().act(seen)
            return self.command

    match = scene([Laggard, Idle], map_text=nasty["stairs@0.5"], seats=2, step=1, layout=False).go_live()
    assert match.without_a_fight().plants(20)


def test_it_ignores_another_bots_radio(scene):
    class Mixed(ReferenceBot):
        def act(self, seen):
            command = super().act(seen)
            return command if seen.me.has_bomb else Command(radio=self.random.getrandbits(31))

    assert scene([Mixed, Idle], seats=6).go_live().without_a_fight().plants(20)


def test_self_play_on_the_default_map_gives_both_sides_rounds(scene):
    rounds = scene([ReferenceBot] * 2, map="kiln", rounds=6, seats=6, step=8).run().details["rounds"]
    assert {each["winner"] for each in rounds} == {0, 1}
    assert any(each["planted"] for each in rounds)


def test_importing_it_loads_neither_the_simulation_nor_the_server():
    probe = "import sys, fusewire.reference_bot; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-P", "-c", probe], capture_output=True, text=True, check=True).stdout
    assert "fusewire.reference_bot" in loaded.split()
    assert not {"numba", "fusewire.games", "fusewire.agent_api.server"} & set(loaded.split())
