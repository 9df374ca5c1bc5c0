import numpy as np
import pytest

from fusewire.agent_api import Idle
from fusewire.games.defusal.state import MATCH
from fusewire.jit.structs import view
from fusewire.matches.scenarios import DRILLS, Bomb, Player, Scenario
from fusewire.protocol import FusewireError
from fusewire.training import Interface, PolicyBot, gym_env, parallel_env, vector_env
from fusewire.training.rewards import TERMS

RIFLE_DUEL = Scenario.load("aim_duel").but(opponent="idle")


def play_out(env, choose=None):
    """One episode of a single seat. Returns its rewards and its last step."""
    rewards = []
    while True:
        step = env.step(choose() if choose else env.scripted_actions())
        rewards.append(step[1])
        if step[2] or step[3]:
            return rewards, step


def test_rounds_follow_each_other_through_a_match_and_its_swap_of_sides():
    env, rounds, score = gym_env(seats=2, step=16), [], np.zeros(2)
    read, seen = env.interface.read, env.reset(seed=1)[0]
    while not rounds or read(seen, "match.round") > 1:
        assert (read(seen, "match.phase"), read(seen, "me.health")) == (0, 100)
        assert read(seen, "match.score").tolist() == score.tolist()
        rounds.append((read(seen, "match.round"), read(seen, "me.attacking")))
        rewards, (_, reward, terminated, _, info) = play_out(env)
        assert (terminated, set(rewards[:-1]), reward) == (True, {0}, 1 if info["is_success"] else -1)
        score[int(reward < 0)] += 1
        seen, _ = env.reset()
    assert rounds == [(number, number <= 12) for number in range(1, len(rounds) + 1)]
    assert score.max() == 13 or score.sum() == 24


def test_a_match_is_one_episode_that_pays_for_each_round():
    reward = {"won": 1, "lost": -1, "won_match": 100, "lost_match": -100}
    env = gym_env(seats=2, step=16, episode="match", rounds=3, opponent="idle", reward=reward)
    env.reset(seed=1)
    rewards, (*_, info) = play_out(env)
    assert ([each for each in rewards if each], info) == ([1, 1, 101], {"is_success": True})


def test_a_step_limit_truncates_and_starts_a_new_match():
    env = gym_env(max_steps=5)
    env.reset(seed=1)
    rewards, step = play_out(env)
    assert (len(rewards), step[2:]) == (5, (False, True, {"is_success": False}))
    with pytest.raises(FusewireError, match="call reset"):
        env.step(env.scripted_actions())
    assert env.interface.read(env.reset()[0], "tick") == 0


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_vector_resets_each_match_by_itself(mode):
    env = vector_env(2, scenario=[Scenario(clock=0.25), Scenario(clock=9)], step=16, autoreset_mode=mode)
    env.reset(seed=1)
    seen, rewards, terminated, truncated, info = env.step(np.zeros((2, 16)))
    assert (rewards.tolist(), terminated.tolist(), truncated.any()) == ([-1, 0], [True, False], False)
    if mode == "SameStep":
        assert (env.interface.read(info["final_obs"][0], "tick"), info["final_obs"][1]) == (16, None)
        assert env.interface.read(seen, "tick").tolist() == [0, 16]
    else:
        assert env.interface.read(seen, "tick").tolist() == [16, 16]
        seen, rewards, terminated, _, _ = env.step(np.ones((2, 16)))
        assert (env.interface.read(seen, "tick").tolist(), rewards.any(), terminated.any()) == ([0, 32], False, False)


@pytest.mark.parametrize("opponent", ["idle", lambda seen: np.sin(seen[:, 10:26] * 999)])
def test_resetting_by_mask_or_after_an_autoreset_plays_the_same_episodes(opponent):
    def reward(step):
        return step.change("tick")

    options = {"seats": 2, "step": 16, "rounds": 2, "opponent": opponent, "reward": reward}
    envs = auto, asked, masked = [
        vector_env(2, autoreset_mode=mode, **options) for mode in ("SameStep", "SameStep", "Disabled")
    ]
    for env in envs:
        env.reset(seed=1)
    for hurry in (np.array([[0], [0]]), np.array([[1], [0]])):
        ended = np.zeros(2, bool)
        while not ended.any():
            actions = auto.scripted_actions() * hurry
            (seen, rewards, ended, *_), again, by_hand = (env.step(actions) for env in envs)
            assert np.array_equal(rewards, by_hand[1])
        assert np.array_equal(asked.reset()[0] if ended.all() else again[0], seen)
        assert np.array_equal(masked.reset(options={"reset_mask": ended})[0], seen)
        assert auto.interface.read(seen, "match.round").tolist() == ([1, 2] if hurry.any() else [2, 2])


def test_every_deed_is_counted_as_the_scoreboard_counts_it():
    totals = dict.fromkeys(TERMS, 0)

    def count(transition):
        for name in TERMS:
            totals[name] += transition.deeds[name]
        return np.zeros(len(transition.after))

    env = parallel_env(step=16, episode="match", reward=count)
    env.reset(seed=2)
    while env.agents:
        env.step(env.scripted_actions())
    match = view(MATCH, env.save().matches.states, 0)
    for term, tally in {"kills": "kills", "deaths": "deaths", "damage_dealt": "damage", "plants": "plants"}.items():
        assert totals[term].tolist() == [player[tally] for player in match.players[:10]]
    assert totals["defuses"].sum() == sum(player.defuses for player in match.players) > 0
    assert totals["damage_taken"][:5].sum() == totals["damage_dealt"][5:].sum() > 0
    assert totals["won"].tolist() == totals["lost"][::-1].tolist() == np.repeat(match.score, 5).tolist()
    assert totals["won_match"].tolist() == np.repeat(np.greater(match.score[:], match.score[::-1]), 5).tolist()


def test_a_reward_function_sees_each_change_and_none_across_episodes():
    env = vector_env(1, scenario=Scenario(clock=0.5), step=16, reward=lambda step: step.change("tick"))
    env.reset(seed=0)[0].fill(9)  # the caller's own to change
    assert [env.step(np.zeros((1, 16)))[1].item() for _ in range(5)] == [16, 16, 0, 16, 16]


@pytest.mark.parametrize(
    ("scenario", "passes"),
    [
        (Scenario.load("deliver"), True),
        (Scenario.load("recover_the_bomb"), True),
        (Scenario.load("deliver").but(clock=3), False),
        (RIFLE_DUEL, True),
        (Scenario(goal="eliminate", bomb=Bomb(at="A", fuse=1)), False),  # won, but the defender lives
        (Scenario(side="defend", bomb=Bomb(at="B", fuse=9), defenders=[Player(at="B", kit=True)]), True),
    ],
)
def test_a_drill_is_the_scenario_that_a_bot_runs(scenario, passes):
    env, shown, actions = gym_env(scenario=scenario), [], []
    observations = [env.reset(seed=3)[0]]
    for _ in range(1_000):
        actions.append(env.scripted_actions())
        seen, reward, terminated, _, info = env.step(actions[-1])
        if terminated:
            break
        observations.append(seen)

    class Replaying(PolicyBot):
        interface = Interface(max_seats=2)

        def policy(self, observation):
            shown.append(observation)
            return actions[len(shown) - 1]

    assert scenario.run(Replaying, Idle, seed=3).passed == info["is_success"] == (reward == 1) == passes
    assert np.array_equal(shown, observations)


@pytest.mark.parametrize("drill", DRILLS)
def test_only_the_tested_side_of_a_drill_learns_and_standing_still_fails_it(drill):
    scenario, env = Scenario.load(drill), parallel_env(scenario=drill, step=16)
    env.reset(seed=0)
    assert len(env.agents) == len(scenario.attackers if scenario.side == "attack" else scenario.defenders)
    while env.agents:
        _, rewards, *_ = env.step({})
    assert set(rewards.values()) == {-1}


def test_a_scenario_shuffles_those_that_it_leaves_on_spawns():
    env = vector_env(20, scenario=Scenario(attackers=[Player()] * 3))
    assert len(set(env.interface.read(env.reset(seed=0)[0][::3], "me.x"))) > 1
