import numpy as np
import pytest

from fusewire.training import vector_env


def win_rate(steps, **options):
    """Of the script in the learners' seats, over the rounds that end."""
    env, rewards = vector_env(8, step=16, **options), []
    env.reset(seed=0)
    for _ in range(steps):
        _, reward, terminated, *_ = env.step(env.scripted_actions())
        rewards += reward[terminated].tolist()
    assert len(rewards) >= env.num_envs
    return np.mean(np.array(rewards) > 0)


@pytest.mark.parametrize("name", ["kiln", "abbey", "quarry", "paddock", *(f"generated:{seed}" for seed in range(4))])
def test_it_finds_a_site_and_wins_as_the_attacker_of_one_who_stands_still(name):
    assert win_rate(450, map=name, seats=2, rounds=1, opponent="idle") >= 0.9


@pytest.mark.parametrize("learners", [range(5), range(5, 10)])
def test_it_beats_random_play_on_either_side(learners):
    def at_random(seen, chance=np.random.default_rng(0)):  # noqa: B008
        return chance.uniform(-1, 1, (len(seen), 16))

    assert win_rate(500, rounds=1, learners=learners, opponent=at_random) >= 0.9


def test_advice_changes_nothing_for_the_learner():
    asked, unasked = vector_env(2, opponent="scripted", step=16), vector_env(2, opponent="scripted", step=16)
    asked.reset(seed=0), unasked.reset(seed=0)
    for _ in range(150):
        action = asked.scripted_actions()
        assert np.array_equal(asked.step(action)[0], unasked.step(action)[0])
