"""Trains the `deliver` drill with Stable-Baselines3's PPO, and then plays the policy over gRPC.

pip install '.[training]' stable-baselines3
python examples/train_ppo.py [FOLDER]
"""

import secrets
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv

from fusewire.agent_api.server import RoomSettings
from fusewire.games.defusal import SPEC
from fusewire.matches.entrants import find_entrant
from fusewire.matches.job import play_match
from fusewire.matches.scenarios import Scenario
from fusewire.protocol.defusal.tuning import BUY_TICKS, FUSE_TICKS, TICK_RATE
from fusewire.training import vector_env

DRILL = Scenario.load("deliver")
TASK = {
    "step": 16,
    "blocks": ["me", "sites", "surroundings"],
    "controls": ["move_x", "move_y", "use"],
    "discrete": True,
}
STEPS = 200_000
DRILLS_TO_JUDGE, MATCHES_TO_JUDGE = 1_000, 20


def shaped(step):
    """Pays for each metre nearer to a site, for progress with the plant, and for passing."""

    def metres_left(seen):
        gaps = []
        for axis in "xy":
            me, low, high = (step.interface.read(seen, name + axis) for name in ("me.", "sites.min_", "sites.max_"))
            gaps.append(me[:, None] - me[:, None].clip(low + 1, high - 1))
        return np.hypot(*gaps).min(axis=1)

    planting = np.where(step.deeds["won"], 0, step.change("me.progress"))
    return 0.1 * (metres_left(step.before) - metres_left(step.after)) + 3 * planting + step.deeds["won"]


class ForSB3(VecEnv):
    """Stable-Baselines3 has a vector interface of its own, which resets in the same step."""

    def __init__(self, env):
        self.env = env
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)

    def reset(self):
        return self.env.reset(seed=self._seeds[0])[0]

    def step_async(self, actions):
        self.actions = actions

    def step_wait(self):
        seen, rewards, terminated, truncated, info = self.env.step(self.actions)
        infos = [{} for _ in seen]
        for row in np.flatnonzero(terminated | truncated):
            infos[row] = {
                "terminal_observation": info["final_obs"][row],
                "TimeLimit.truncated": truncated[row],
                "is_success": info["final_info"]["is_success"][row],
            }
        return seen, rewards, terminated | truncated, infos

    def close(self):
        self.env.close()

    def get_attr(self, attr_name, indices=None):
        return [getattr(self.env, attr_name)] * self.num_envs

    def env_is_wrapped(self, wrapper_class, indices=None):
        return [False] * self.num_envs

    set_attr = env_method = None  # PPO calls neither


def save_bot(folder, interface, arrays):
    np.savez(folder / "weights.npz", *arrays)
    (folder / "interface.json").write_text(interface.to_json())
    return shutil.copy(Path(__file__).with_name("trained_bot.py"), folder / "bot.py")


def passes_the_drill(policy, seed):
    env = vector_env(DRILLS_TO_JUDGE, scenario=DRILL, **TASK)
    seen, results = env.reset(seed=seed)[0], np.full(env.num_envs, np.nan)
    while np.isnan(results).any():
        seen, rewards, terminated, _, _ = env.step(policy(seen))
        first = terminated & np.isnan(results)
        results[first] = rewards[first] > 0
    return results.mean()


def passes_over_grpc(bot, seed):
    """No room starts from a scenario, so these are real rounds on the drill's map, held to the drill's clock."""
    entrants, passes = [find_entrant(str(each), SPEC) for each in (bot, "idle")], 0
    for number in range(MATCHES_TO_JUDGE):
        room = RoomSettings(map=DRILL.map, seats=2, rounds=1, seed=seed + number, realtime=False, deadline=30)
        played = play_match(room, entrants)
        exploded = played.outcome.details["rounds"][0]["reason"] == "exploded"
        passes += exploded and played.ticks - BUY_TICKS - FUSE_TICKS <= DRILL.clock * TICK_RATE
    return passes / MATCHES_TO_JUDGE


def main(folder="trained"):
    folder = Path(folder)
    if folder.exists():
        sys.exit(f"{folder} exists: name a new folder for the trained bot")
    torch.set_num_threads(1)  # the network is too small to share out
    env, began = vector_env(128, scenario=DRILL, reward=shaped, autoreset_mode="SameStep", **TASK), time.monotonic()
    model = PPO("MlpPolicy", ForSB3(env), n_steps=32, batch_size=512, learning_rate=2e-3, gamma=0.97, ent_coef=0.005)
    model.learn(STEPS)
    layers = [*model.policy.mlp_extractor.policy_net.parameters(), *model.policy.action_net.parameters()]
    arrays = [each.detach().cpu().numpy() for each in layers]
    folder.mkdir(parents=True)
    bot = save_bot(folder, env.interface, arrays)
    print(f"Trained for {model.num_timesteps:,} steps in {time.monotonic() - began:.0f} s. The bot is {bot}.")

    seed, chance = secrets.randbits(48), np.random.default_rng()
    trained = passes_the_drill(lambda seen: model.predict(seen)[0], seed)
    random = passes_the_drill(lambda seen: chance.integers(env.interface.choices, size=(len(seen), 3)), seed)
    print(f"The drill, {DRILLS_TO_JUDGE:,} fresh seeds: trained {trained:.0%}, random {random:.0%}")
    with tempfile.TemporaryDirectory() as spare:
        uniform = save_bot(Path(spare), env.interface, [0 * each for each in arrays])
        trained, random = (passes_over_grpc(each, seed) for each in (bot, uniform))
    print(f"Over gRPC, {MATCHES_TO_JUDGE} fresh seeds: trained {trained:.0%}, random {random:.0%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
