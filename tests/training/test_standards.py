"""The libraries' own checks. Any warning fails a test here."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers.vector import NormalizeObservation, RecordEpisodeStatistics
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test
from pettingzoo.test.state_test import test_parallel_env as check_parallel_state
from pettingzoo.utils import parallel_to_aec

from fusewire.training import gym_env, parallel_env, vector_env

pytestmark = pytest.mark.filterwarnings("error")
VARIANTS = [{}, {"scenario": "deliver", "discrete": True}, {"seats": 4, "episode": "match", "opponent": "scripted"}]


@pytest.mark.parametrize("options", VARIANTS, ids=str)
def test_pettingzoo(options):
    parallel_api_test(parallel_env(**options), num_cycles=150)
    parallel_seed_test(lambda: parallel_env(**options), num_cycles=15)


def test_pettingzoo_turn_by_turn():
    api_test(parallel_to_aec(parallel_env()), num_cycles=20)
    seed_test(lambda: parallel_to_aec(parallel_env()), num_cycles=10)
    check_parallel_state(parallel_env())


@pytest.mark.parametrize("options", VARIANTS, ids=str)
def test_gymnasium(options):
    check_env(gym_env(**options))


def test_gymnasium_makes_it_by_name():
    env = gymnasium.make("fusewire.training.single:Fusewire-v0", scenario="deliver", render_mode="rgb_array")
    env.reset(seed=0)
    env.step(env.action_space.sample())
    assert env.render().shape == (528, 512, 3)


def test_gymnasiums_vector_wrappers_count_our_episodes():
    env = RecordEpisodeStatistics(NormalizeObservation(vector_env(3, scenario="deliver", step=16)))
    env.reset(seed=0)
    infos = [env.step(np.zeros(env.action_space.shape))[4] for _ in range(100)]
    ends = [(info["episode"]["l"].tolist(), info["episode"]["r"].tolist()) for info in infos if info]
    assert ends == [([48] * 3, [-1] * 3)] * 2
