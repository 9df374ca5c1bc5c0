import numpy as np
import pytest

from fusewire.agent_api import Idle
from fusewire.matches.scenarios import Player, Scenario, Smoke
from fusewire.protocol.defusal import tuning
from fusewire.training import GRENADE_BLOCKS, GRENADE_CONTROLS, PolicyBot, gym_env, parallel_env, vector_env

SHOPPING = Scenario.load("aim_duel").but(
    opponent="idle", attackers=[Player(at=(5, 7), yaw=0)], phase="buy", clock=0.25, step=8
)
OPTIONS = {"blocks": ("me", *GRENADE_BLOCKS, "impacts"), "controls": (*GRENADE_CONTROLS, "fire")}


def script(discrete):
    """Buy both, throw the smoke, shoot a while, and throw the flash."""
    smoke, flash = (1, 2) if discrete else (0.5, 0.51)
    wait, fire = [0, 0, 0, 0], [0, 0, 0, 1]
    return np.array([[1, 1, 0, 0], wait, [0, 0, smoke, 0], *[fire] * 8, [0, 0, flash, 0], *[wait] * 24])


def in_gym(**options):
    env = gym_env(**options)
    return env, [env.reset(seed=0)[0], *(env.step(action)[0] for action in script(options["discrete"]))]


def in_pettingzoo(**options):
    env = parallel_env(**options)
    steps = [env.reset(seed=0), *(env.step({"seat_0": action}) for action in script(options["discrete"]))]
    return env, [step[0]["seat_0"] for step in steps]


def in_a_vector(**options):
    env = vector_env(2, **options)
    return env, [env.reset(seed=0)[0][0], *(env.step([action] * 2)[0][0] for action in script(options["discrete"]))]


def as_a_bot(env, scenario):
    class Replaying(PolicyBot):
        interface = env.interface

        def policy(self, observation):
            shown.append(observation)
            return next(actions, [0] * 4)

    shown, actions = [], iter(script(env.interface.discrete))
    scenario.run(Replaying, Idle, seconds=5)
    return shown


@pytest.mark.parametrize("discrete", [False, True])
@pytest.mark.parametrize("play", [in_gym, in_pettingzoo, in_a_vector])
def test_a_policy_buys_throws_and_observes_grenades_as_its_bot_does(play, discrete):
    env, seen = play(scenario=SHOPPING, discrete=discrete, **OPTIONS)
    read, columns = env.interface.read, env.interface.columns
    assert read(seen[1], "me.money") == tuning.START_MONEY - tuning.SMOKE_PRICE - tuning.FLASH_PRICE
    assert [np.flatnonzero(read(seen, f"status.has_{kind}"))[-1] for kind in ("smoke", "flash")] == [2, 11]
    assert read(seen, "grenades.kind")[[3, 12], 0].tolist() == [0, 1]
    assert 0 < read(seen[-1], "smokes.left")[0] < tuning.SMOKE_TICKS / tuning.TICK_RATE
    assert read(seen, "impacts_count").any()
    assert ((columns.low <= seen) & (seen <= columns.high)).all()
    assert np.array_equal(as_a_bot(env, SHOPPING)[: len(seen)], seen)


def test_impacts_between_decisions_are_kept():
    env, seen = in_gym(scenario=SHOPPING, discrete=False, **OPTIONS)
    assert np.array_equal(as_a_bot(env, SHOPPING.but(step=1))[: len(seen)], seen)


def test_the_picture_shows_a_smoke_at_its_place_and_size():
    def picture(*smokes):
        env = gym_env(scenario=SHOPPING.but(smokes=smokes), render_mode="rgb_array")
        env.reset(seed=0)
        return env.render()

    columns = np.flatnonzero((picture() != picture(Smoke(at=(15, 7)))).any(axis=(0, 2)))
    metres, radius = columns[[0, -1]] * 30 / 512, tuning.SMOKE_RADIUS / 100
    assert metres == pytest.approx([15 - radius, 15 + radius], abs=0.1)
