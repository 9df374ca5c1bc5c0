import subprocess
import sys

import numpy as np
import pytest

from fusewire.agent_api import Idle
from fusewire.codec import decode
from fusewire.matches.local import LocalMatch
from fusewire.protocol import FusewireError
from fusewire.protocol.defusal import SCHEMA
from fusewire.protocol.quantise import quantiser
from fusewire.training import BLOCKS, Interface, PolicyBot, parallel_env
from fusewire.training.observations import KNOWN_BLOCKS
from support import play_json

REPLAYING = """
import sys
from pathlib import Path

import numpy as np

from fusewire.training import Interface, PolicyBot

HERE = Path(__file__).parent
ACTIONS = np.load(HERE / "actions.npy")


class Replaying(PolicyBot):
    interface = Interface.load(HERE / "interface.json")

    def on_start(self):
        self.actions = iter(ACTIONS[:, self.briefing.seat])
        self.log = (HERE / f"seat{self.briefing.seat}").open("wb", buffering=0)

    def policy(self, observation):
        assert not {"numba", "gymnasium", "pettingzoo", "pydantic"} & set(sys.modules)
        self.log.write(observation.tobytes())
        return next(self.actions, ACTIONS[0, 0])
"""


def train(**options):
    """A match of the script, with some of its controls at random. Returns the observations and actions."""
    env, chance, actions = parallel_env(episode="match", **options), np.random.default_rng(0), []
    observations = [list(env.reset(seed=11)[0].values())]
    while env.agents:
        action, random = np.array(list(env.scripted_actions().values())), env.action_space("seat_0")
        random.seed(len(actions))
        actions.append(np.where(chance.random(action.shape) < 0.001, random.sample(), action))
        observations.append(list(env.step(dict(zip(env.agents, actions[-1], strict=True)))[0].values()))
    return env, np.array(observations), np.array(actions)


@pytest.mark.parametrize(
    ("options", "room_step"),
    [
        ({"rounds": 2, "step": 16}, 16),
        # Sounds that are merged on the client can differ: see the next test.
        ({"rounds": 1, "step": 12, "seats": 4, "discrete": True, "blocks": sorted({*BLOCKS} - {"sounds"})}, 4),
    ],
)
def test_observations_over_grpc_are_the_environments(tmp_path, options, room_step):
    env, observations, actions = train(**options)
    np.save(tmp_path / "actions.npy", actions)
    (tmp_path / "interface.json").write_text(env.interface.to_json())
    (tmp_path / "bot.py").write_text(REPLAYING)
    seats, bots = len(env.possible_agents), [tmp_path / "bot.py"] * 2
    result = play_json(*bots, "--seed", 11, "--seats", seats, "--rounds", options["rounds"], "--step", room_step)
    assert sum(line["kills"] for line in result["scoreboard"]) > 0
    for seat in range(seats):
        served = np.fromfile(tmp_path / f"seat{seat}", np.float32).reshape(-1, observations.shape[2])
        assert np.array_equal(served[: len(actions)], observations[:-1, seat])
    for block in set(env.interface.blocks) - {"header"}:
        assert env.interface.read(observations, f"{block}_count").any(), block


def local_match(env, actions, shown, rounds=1, **settings):
    class Replaying(PolicyBot):
        interface = env.interface

        def policy(self, observation):
            shown[self.briefing.seat].append(observation)
            return actions[len(shown[self.briefing.seat]) - 1, self.briefing.seat]

    return LocalMatch([Replaying, Replaying], seed=11, rounds=rounds, seats=len(shown), **settings)


@pytest.mark.parametrize(("step", "room_step"), [(16, 16), (12, 4)])
def test_a_policy_trained_on_rounds_is_asked_just_what_training_asked(step, room_step):
    env = parallel_env(seats=4, rounds=3, step=step, map="paddock", blocks=sorted({*BLOCKS} - {"sounds"}))
    observations, actions, shown = [], [], [[], [], [], []]
    for seed in (11, None, None):
        seen = env.reset(seed=seed)[0]
        while env.agents:
            observations.append(list(seen.values()))
            actions.append(np.array(list(env.scripted_actions().values())))
            actions[-1][:, -1] = len(actions) % 7 / 7  # the radio
            seen = env.step(dict(zip(env.agents, actions[-1], strict=True)))[0]
    local_match(env, np.array(actions), shown, rounds=3, step=room_step, map="paddock").run()
    assert np.array_equal(np.swapaxes(shown, 0, 1), observations)


def test_sounds_between_decisions_are_kept():
    (env, observations, actions), shown = train(rounds=1, step=4, seats=4, map="paddock"), [[], [], [], []]
    local_match(env, actions, shown, step=2, map="paddock").run()
    expected = observations[:-1].swapaxes(0, 1)
    noisy = env.interface.read(expected, "sounds_count") > 0
    assert noisy.sum() > 50
    assert (np.array(shown) == expected).all(axis=2)[noisy].mean() > 0.95


def test_every_column_reads_as_the_snapshots_field():
    env, observations, actions = train(rounds=1, step=16, seats=4, motor=False, blocks=KNOWN_BLOCKS)
    shown = [[], [], [], []]
    match = local_match(env, actions, shown, step=16, motor=False)
    for observation in observations[:-1, 0]:
        match.advance()
        seen = decode(match.snapshots[0])
        for block in SCHEMA.blocks_for("seat") if seen.tick % 128 == 0 else ():
            held = getattr(seen, block.name)
            records = held if block.many else [held] * (held is not None)
            assert env.interface.read(observation, f"{block.name}_count") == len(records)
            for field in block.fields:
                values = [getattr(record, field.name) for record in records]
                values = [quantiser("", field)(each) if isinstance(each, str) else each for each in values]
                expected = np.array(values, float).ravel()
                found = env.interface.read(observation, f"{block.name}.{field.name}").ravel()
                np.testing.assert_allclose(found[: len(expected)], expected)


@pytest.mark.parametrize(
    ("trained", "remedy"), [(Interface(step=6), "play with --step 6"), (Interface(max_seats=2), "with --seats 2")]
)
def test_a_room_that_cannot_keep_the_interface_is_refused(trained, remedy):
    with pytest.raises(FusewireError, match=remedy):
        LocalMatch([type("Trained", (PolicyBot,), {"interface": trained}), Idle]).advance()


def test_an_interface_file_is_read_as_people_save_it_or_refused(tmp_path):
    path, interface = tmp_path / "interface.json", Interface(step=8, controls=("use",))
    path.write_text("\ufeff" + interface.to_json().replace(",", ",\r\n"))
    assert Interface.load(path) == interface
    wrong_scales = '{"scales": {"me.x": 0}}', '{"scales": {"me.w": 1}}'
    for text in ("", '{"step": "4"}', '{"step": 99}', '{"layout_version": 9}', '{"steps": 4}', *wrong_scales):
        path.write_text(text)
        with pytest.raises(FusewireError):
            Interface.load(path)


def test_a_missing_extra_names_the_install_command():
    source = "import sys; sys.modules['gymnasium'] = None; import fusewire.training as t; t.vector_env()"
    done = subprocess.run([sys.executable, "-Pc", source], capture_output=True, text=True, check=False)
    assert "pip install '.[training]'" in done.stderr
