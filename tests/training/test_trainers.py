"""The environments inside the libraries that people train with."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from fusewire.matches.scenarios import Scenario
from fusewire.training import parallel_env, vector_env

pytestmark = pytest.mark.torch


@pytest.mark.parametrize("mode", ["SameStep", "Disabled"])
@pytest.mark.parametrize(
    ("options", "steps", "rounds"),
    [
        ({"matches": 1, "seats": 2, "opponent": "idle"}, 1_000, {1, 2, 3}),
        ({"matches": 2, "scenario": [Scenario(clock=1), Scenario(clock=1.5)], "discrete": True}, 30, {1}),
    ],
)
def test_torchrl_collects_the_episodes_that_the_vector_plays(mode, options, steps, rounds):
    from torchrl.envs import GymWrapper, check_env_specs

    def wrapped():
        env = vector_env(step=16, controls=["move_x", "yaw"], autoreset_mode=mode, **options)
        return GymWrapper(env, categorical_action_encoding=True)

    check_env_specs(wrapped())
    env, plain = wrapped(), vector_env(step=16, controls=["move_x", "yaw"], autoreset_mode="SameStep", **options)
    start = env.reset(seed=1)
    rollout = env.rollout(steps, auto_reset=False, tensordict=start, break_when_any_done=False)
    seen = plain.reset(seed=1)[0]
    for step in rollout.unbind(1):
        assert np.array_equal(step["observation"], seen)
        seen, rewards, terminated, _, info = plain.step(step["action"].numpy())
        assert np.array_equal(step["next", "reward"].ravel(), rewards)
        assert np.array_equal(step["next", "terminated"].ravel(), terminated)
        for row in np.flatnonzero(terminated):
            assert np.array_equal(step["next", "observation"][row], info["final_obs"][row])
    assert rollout["next", "terminated"].sum() >= 2
    assert set(plain.interface.read(rollout["observation"], "match.round").ravel()) == rounds


def test_torchrl_wraps_the_parallel_environment():
    from torchrl.envs import PettingZooWrapper, check_env_specs

    env = PettingZooWrapper(parallel_env(seats=4, max_steps=3))
    check_env_specs(env)
    assert env.rollout(7, break_when_any_done=False)["next", "truncated"].sum() == 2


def test_supersuits_copies_play_different_matches():
    import supersuit

    env = supersuit.concat_vec_envs_v1(supersuit.pettingzoo_env_to_vec_env_v1(parallel_env()), 8)
    assert len(np.unique(env.reset()[0].reshape(8, -1), axis=0)) > 1


def test_the_examples_adapter_tells_stable_baselines_the_successes():
    from stable_baselines3 import PPO

    adapter = runpy.run_path(Path(__file__).parents[2] / "examples" / "train_ppo.py")["ForSB3"]
    drills = [Scenario(clock=0.5, side="defend", bomb={"at": "A", "fuse": fuse} if fuse else {}) for fuse in (0, 0.5)]
    env = adapter(vector_env(2, scenario=drills, step=16, autoreset_mode="SameStep"))
    assert list(PPO("MlpPolicy", env, n_steps=4, batch_size=8).learn(8).ep_success_buffer) == [True, False] * 2
