import copy
import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from fusewire.agent_api.defusal import DefusalBot
from fusewire.codec.arrays import array_codec_for
from fusewire.games.defusal.maps.picture import ATTACK, DEFEND
from fusewire.protocol import FusewireError
from fusewire.protocol.defusal import SCHEMA, Command, tuning
from fusewire.training import gym_env, parallel_env, vector_env

pytestmark = pytest.mark.filterwarnings("error")


def actions_for(env, seed):
    return np.random.default_rng(seed).uniform(-1, 1, env.action_space.shape)


def run(env, steps=30):
    return np.array([env.step(actions_for(env, step))[0] for step in range(steps)])


def started(matches=24, **options):
    env = vector_env(matches, **{"step": 16, **options})
    env.reset(seed=5)
    return env


def test_each_match_of_a_vector_is_the_lone_match_of_its_seed_and_map():
    maps = ["paddock", "generated:1", "generated:2"]
    env, lone = started(map=maps), parallel_env(map=maps[1], step=16)
    lone.reset(seed=5 + 4)
    for step, seen in enumerate(run(env)):
        alone = lone.step(dict(zip(lone.agents, actions_for(env, step)[40:50], strict=True)))[0]
        assert np.array_equal(seen[40:50], list(alone.values()))
    assert np.array_equal(env.state()[4], lone.state())
    assert np.array_equal(env.floor_plan(4).heights, lone.floor_plan().heights)
    assert env.teams().tolist() == ([0] * 5 + [1] * 5) * 24


def test_threads_change_nothing():
    expected = run(started(threads=1, opponent="scripted"))
    with ThreadPoolExecutor(3) as users:
        for found in users.map(lambda _: run(started(opponent="scripted")), range(3)):
            assert np.array_equal(found, expected)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_and_a_copy_go_on_alike():
    env, (ours, theirs) = started(), multiprocessing.Pipe()
    run(env)
    child = multiprocessing.get_context("fork").Process(target=lambda: theirs.send(run(env)[-1]), daemon=True)
    child.start()
    copies = [run(each)[-1] for each in (copy.deepcopy(env), pickle.loads(pickle.dumps(env)))]
    assert ours.poll(60)
    expected = run(env)[-1]
    assert all(np.array_equal(found, expected) for found in (ours.recv(), *copies))
    child.join()


@pytest.mark.parametrize("make", [parallel_env, gym_env, lambda: vector_env(2)])
@pytest.mark.parametrize("resets", [0, 1])
def test_copies_share_their_seeds_only_if_the_original_was_given_one(make, resets):
    def keys_of_copies():
        copies = [pickle.loads(pickle.dumps(env)) for _ in range(2)]
        for each in copies:
            each.reset()
        return {each.save().matches.states.tobytes() for each in copies}

    env = make()
    for _ in range(resets):
        env.reset()
    assert len(keys_of_copies()) == 2
    env.reset(seed=1)
    assert len(keys_of_copies()) == 1


@pytest.mark.parametrize("discrete", [False, True])
@pytest.mark.parametrize("seats", [2, 16])
def test_any_numbers_make_legal_commands_and_observations(discrete, seats):
    env, chance = started(2, seats=seats, discrete=discrete), np.random.default_rng(0)
    wild = [np.nan, np.inf, -np.inf, 1e300, -1e300, 1e-300, 2.0**31, -1, 1, 0.999999999, 0, 0.4, 7]
    for _ in range(100):
        assert env.step(chance.choice(wild, env.action_space.shape))[0] in env.observation_space
        array_codec_for(SCHEMA).encode_commands(env.save().matches.commands.ravel())  # it refuses what is out of range
    assert env.state()[0] in env.state_space


def test_nan_does_nothing():
    first, second = started(1), started(1)
    assert np.array_equal(first.step(np.full((10, 16), np.nan))[0], second.step(np.zeros((10, 16)))[0])


@pytest.mark.parametrize(("discrete", "action"), [(False, [-(1 / 3), 1]), (True, [8, 1])])
def test_aim_is_relative_and_controls_come_in_the_order_given(discrete, action):
    env = gym_env(controls=["yaw", "buy_kit"], learners=[5], discrete=discrete)
    start = env.interface.read(env.reset(seed=0)[0], "me.yaw")
    seen = [env.step(action if step < 3 else [0, 0])[0] for step in range(12)][-1]
    aim, view = (env.interface.read(seen, name) for name in ("motor.active_yaw", "me.yaw"))
    assert aim == pytest.approx((start - 30) % 360, abs=0.01)
    tremor = tuning.LEAST_TREMOR + tuning.MOST_STRAIN * tuning.STRAIN_PERCENT / 100
    assert view == pytest.approx(aim, abs=0.2 + tremor / 100)
    assert env.interface.read(seen, "me.money") == 400


def test_the_state_holds_what_fog_of_war_hides():
    env = parallel_env(render_mode="rgb_array")
    seen, _ = env.reset(seed=0)
    read, everyone = env.interface.read, np.array(list(seen.values()))
    assert env.state_columns.read(env.state(), "me.x").tolist() == read(everyone, "me.x").tolist()
    assert env.state_columns.read(env.state(), "bomb.carrier") == read(seen["seat_0"], "bomb.carrier")
    assert np.isnan(read(seen["seat_5"], "bomb.carrier"))
    assert not read(seen["seat_0"], "bodies.team").any()
    assert {ATTACK, DEFEND} <= set(map(tuple, env.render().reshape(-1, 3).tolist()))


def test_a_frozen_policy_plays_as_it_would_as_a_learner():
    def policy(seen):
        return np.sin(seen[:, 10:26] * 999)

    both = vector_env(3, step=16, max_steps=25, autoreset_mode="SameStep")
    one = vector_env(3, step=16, max_steps=25, autoreset_mode="SameStep", opponent=policy)
    all_seen, seen = both.reset(seed=0)[0], one.reset(seed=0)[0]
    for _ in range(60):
        all_seen, seen = both.step(policy(all_seen))[0], one.step(policy(seen))[0]
        assert np.array_equal(all_seen[both.teams() == 0], seen)


class Counting(DefusalBot):
    turns = 0

    def act(self, seen):
        self.turns += 1
        return Command(yaw=self.turns * 7, move_x=1, radio=self.briefing.seed % 1000 + len(seen.events))


@pytest.mark.parametrize("other", ["scripted", Counting, lambda seen: np.cos(seen[:, 10:26] * 999)])
def test_a_restored_state_has_the_same_future_through_later_episodes(other):
    env = started(2, seats=4, learners=[0], opponent=other, teammates=other, max_steps=40)
    seen, saved = run(env)[-1], pickle.loads(pickle.dumps(env.save()))
    future = run(env)
    for _ in range(2):
        assert np.array_equal(env.restore(saved), seen)
        assert np.array_equal(run(env), future)


def test_one_saved_match_fans_out_for_a_search():
    lone, many = parallel_env(step=16), vector_env(3, step=16)
    lone.reset(seed=1)
    for _ in range(40):
        seen = np.array(list(lone.step(lone.scripted_actions())[0].values()))
    assert np.array_equal(many.restore(lone.save()), np.tile(seen, (3, 1)))
    later = run(many, 2)[-1]
    assert np.array_equal(many.restore(lone.save(), 1), np.concatenate([later[:10], seen, later[20:]]))
    for other in (vector_env(3, step=16, map="paddock"), vector_env(3, step=16, seats=2)):
        with pytest.raises(FusewireError, match="use the same options"):
            other.restore(lone.save())


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: vector_env(0), "'matches' is wrong"),
        (lambda: vector_env(10**9), "'matches' is wrong"),
        (lambda: vector_env(stepp=3), "not a known key"),
        (lambda: vector_env(step=17), "1 to 16"),
        (lambda: vector_env(step=10**30), "1 to 16"),
        (lambda: vector_env(seats=3), "cannot seat 3"),
        (lambda: vector_env(max_seats=2), "raise it"),
        (lambda: vector_env(map="nowhere"), "not a shipped map"),
        (lambda: vector_env(scenario="nothing"), "no drill"),
        (lambda: vector_env(scenario=3), "give a drill's name"),
        (lambda: vector_env(scenario="deliver", seats=4), "leave out"),
        (lambda: vector_env(scenario=["deliver", "retake"]), "make those the same"),
        (lambda: vector_env(blocks=["players"]), "name one or more"),
        (lambda: vector_env(seats=2, blocks=["radar"]), "nothing to observe"),
        (lambda: vector_env(controls=["fire", "fire"]), "each once"),
        (lambda: vector_env(reward={"win": 1}), "no term called 'win'"),
        (lambda: vector_env(opponent="hard"), "give scripted"),
        (lambda: vector_env(skill=2), "not a skill"),
        (lambda: vector_env(learners=[10]), "`learners`"),
        (lambda: vector_env(opponent="reference:best"), "not a skill"),
        (lambda: vector_env(autoreset_mode="Never"), "NextStep, SameStep or Disabled"),
        (lambda: started(1).reset(options={"reset_mask": np.ones(10, bool)}), "leave out `reset_mask`"),
        (lambda: started(1, autoreset_mode="Disabled").reset(options={"reset_mask": [True]}), r"shape \(10,\)"),
        (lambda: started(1, autoreset_mode="Disabled").reset(options={"reset_mask": np.arange(10) < 5}), "together"),
        (lambda: run(started(1, autoreset_mode="Disabled", max_steps=3)), "call reset"),
        (lambda: gym_env(learners=[0, 1]), "choose one"),
        (lambda: parallel_env(matches=2), "use vector_env"),
        (lambda: parallel_env(map=["kiln", "abbey"]), "at most 1"),
        (lambda: vector_env(1).step(np.zeros((10, 16))), "call reset"),
        (lambda: started(1).step(np.zeros((9, 16))), r"shape \(10, 16\)"),
        (lambda: started(1).step([["fire"] * 16] * 10), "must be numbers"),
        (lambda: started(1).step(None), "shape"),
        (lambda: started(1).save(1), "from 0 to 0"),
        (lambda: (run(env := started(1, opponent="reference")), env.save()), "save before the first step"),
        (lambda: started(1).restore(b"state"), "what `save` gave"),
        (lambda: run(started(1, reward=lambda step: 1.0)), "10 finite numbers"),
        (lambda: run(started(1, opponent=lambda seen: seen)), r"shape \(5, 16\)"),
        (lambda: started(1).interface.read(np.zeros(414), "me.z0"), "no column"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(FusewireError, match=message):
        mistake()
