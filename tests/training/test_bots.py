"""Real bots in an environment meet what they would in a room."""

import numpy as np
import pytest

from fusewire.agent_api import Idle
from fusewire.agent_api.defusal import DefusalBot
from fusewire.matches.local import LocalMatch
from fusewire.matches.scenarios import Scenario
from fusewire.matches.skills import with_skill
from fusewire.protocol.defusal import Command
from fusewire.reference_bot import ReferenceBot
from fusewire.training import gym_env, vector_env


def diarist(log):
    class Diarist(DefusalBot):
        def on_start(self):
            told = dict(vars(self.briefing))
            log.append(("start", told.pop("floor_plan").heights.tobytes(), told))

        def on_round_start(self, seen):
            log.append(("round start", seen.tick))

        def on_round_end(self, seen, won):
            log.append(("round end", seen.tick, won))

        def on_match_end(self, result):
            log.append(("match end", result))

        def act(self, seen):
            log.append(("act", seen))
            self.debug.text("here")
            self.say(self.random.randrange(32))
            return self.shoot_at(seen, seen.enemies[0]) if seen.enemies else Command(move_y=-1, crouch=True)

    return Diarist


def still(env):
    return np.zeros(env.action_space.shape, np.float32)


@pytest.mark.parametrize(
    ("episode", "mode", "motor"),
    [("round", "NextStep", True), ("round", "SameStep", False), ("match", "NextStep", True)],
)
def test_a_bot_gets_the_briefing_snapshots_hooks_and_result_of_a_room(episode, mode, motor):
    room, expected, found = {"seats": 4, "rounds": 2, "step": 15, "map": "paddock", "motor": motor}, [], []
    LocalMatch([Idle, diarist(expected)], seed=7, **room).run()
    env = vector_env(1, opponent=diarist(found), episode=episode, autoreset_mode=mode, **room)
    env.reset(seed=7)
    while len(found) < len(expected):
        env.step(still(env))
    assert found == expected
    assert [entry[0] for entry in found if "end" in entry[0]] == ["round end"] * 4 + ["match end"] * 2


def test_each_match_has_its_own_seeds_and_ends_once_however_it_is_cut_short():
    log = []
    env = vector_env(2, seats=2, opponent=diarist(log), max_steps=3, autoreset_mode="SameStep")
    for steps in (4, 1):
        env.reset(seed=steps)
        for _ in range(steps):
            env.step(still(env))
    env.close()
    env.close()
    assert len({entry[2]["seed"] for entry in log if entry[0] == "start"}) == 6
    ends = [(entry[1].ticks, entry[1].finished) for entry in log if entry[0] == "match end"]
    assert ends == [(12, False)] * 2 + [(4, False)] * 4


class Subclass(ReferenceBot):
    pass


@pytest.mark.parametrize(
    ("options", "skill"),
    [
        ({"opponent": "reference"}, 1),
        ({"opponent": "reference", "skill": "easy"}, 0),
        ({"opponent": "Reference:Easy", "skill": "hard"}, 0),
        ({"opponent": Subclass, "skill": 0.5}, 0.5),
        ({"opponent": with_skill(ReferenceBot, 0.5), "skill": "easy"}, 0.5),
        ({"teammates": "reference:hard"}, 0.7),
        ({"scenario": Scenario(opponent="reference"), "skill": "easy"}, 0),
        ({"scenario": Scenario(opponent="reference:hard")}, 0.7),
    ],
)
def test_a_skill_reaches_the_reference_bot(options, skill, monkeypatch):
    skills, act = set(), ReferenceBot.act
    monkeypatch.setattr(ReferenceBot, "act", lambda bot, seen: skills.add(bot.skill) or act(bot, seen))
    env = gym_env(**options)
    env.reset(seed=0)
    env.step(still(env))
    assert skills == {skill}


def test_a_style_reaches_the_reference_bot_and_takes_the_skill(monkeypatch):
    played, act = set(), ReferenceBot.act
    monkeypatch.setattr(ReferenceBot, "act", lambda bot, seen: played.add((bot.style, bot.skill)) or act(bot, seen))
    env = gym_env(opponent="reference:Rush", skill="hard")
    env.reset(seed=0)
    env.step(still(env))
    assert played == {("rush", 0.7)}
