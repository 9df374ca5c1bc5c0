"""A real match with grenades, as its replay's exports and `inspect` show it."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

from fusewire.agent_api.defusal import DefusalBot, Point
from fusewire.agent_api.replay import Replay
from fusewire.agent_api.replay.recorder import Recorder
from fusewire.agent_api.replay.writer import wait_for_writers
from fusewire.agent_api.server import RoomSettings
from fusewire.cli import app
from fusewire.matches.local import LocalMatch
from fusewire.protocol.defusal import SCHEMA, Command
from support import ROOT

RANGE = (ROOT / "matches/drills/maps/range.toml").read_text()
# The east half of the hall is a step up, so that smokes differ in height.
STEPPED = RANGE.replace(f"#{'.' * 28}#", f"#{'.' * 14}{'s' * 14}#") + '"s" = { height = 0.3 }\n'
SEAT_BLOCKS, SPECTATOR_BLOCKS = ("status", "grenades", "smokes", "impacts"), ("all_grenades", "all_smokes")


class Grenadier(DefusalBot):
    """It bobs at first, throws both grenades ahead once it has reached the hall, and then hunts."""

    def on_round_start(self, seen):
        self.post = Point(self.random.uniform(3, 27), self.random.uniform(5.5, 8.5))
        self.mark = Point(self.random.uniform(8, 22), 7)

    def act(self, seen):
        if seen.match.phase == "buy":
            return Command(buy_smoke=True, buy_flash=True, crouch=seen.tick % 32 == 0)
        if throw := self.throw_at(seen, self.mark, "flash") or self.throw_at(seen, self.mark, "smoke"):
            return throw
        if seen.enemies:
            return self.shoot_at(seen, seen.enemies[0])
        command = self.go_to(seen, self.post)
        if self.navigator.arrived:
            self.on_round_start(seen)
        return command


@pytest.fixture(scope="module")
def replay(tmp_path_factory):
    path = tmp_path_factory.mktemp("grenades") / "match.fwr"
    settings = {"seats": 6, "rounds": 4, "step": 8, "map_text": STEPPED}
    recorder = Recorder(RoomSettings(realtime=False, **settings), lambda: path.open("wb"), pytest.fail)
    LocalMatch([Grenadier] * 2, seed=1, watchers=[recorder], **settings).run()
    wait_for_writers()
    return path


def printed(*arguments):
    done = CliRunner().invoke(app, [*map(str, arguments)])
    assert done.exit_code == 0, done.output
    return done.stdout


def exported(replay, *options):
    return [json.loads(line) for line in printed("replay", "export", replay, *options).splitlines()]


def test_the_replay_verifies(replay):
    assert "snapshots, state hashes, result" in printed("replay", "verify", replay)


def test_the_exports_hold_more_than_one_value_in_every_field_of_the_grenades_blocks(replay):
    lines = [line for seat in range(6) for line in exported(replay, "--seat", seat)] + exported(replay)
    for block in SCHEMA.blocks:
        if block.name in SEAT_BLOCKS + SPECTATOR_BLOCKS:
            held = [each for line in lines if (each := line["snapshot"].get(block.name))]
            records = [record for each in held for record in each] if block.many else held
            for field in block.fields:
                assert len({record[field.name] for record in records} - {None}) > 1, (block.name, field.name)
    assert {line["command"]["throw"] for line in lines if line["command"]} == {None, "smoke", "flash"}


def test_the_arrays_hold_the_same_throws_and_smokes(replay, tmp_path):
    printed("replay", "export", replay, "--seat", 0, "--out", tmp_path / "seat.npz")
    stored, lines = np.load(tmp_path / "seat.npz"), exported(replay, "--seat", 0)[:-1]
    throws = [line["command"]["throw"] for line in lines]
    assert [{0: "smoke", 1: "flash"}.get(raw) for raw in stored["commands"]["throw"].tolist()] == throws
    assert stored["snapshots"]["smokes_count"].tolist() == [len(line["snapshot"]["smokes"]) for line in lines]
    assert stored["snapshots"]["smokes_count"].any()


def test_inspect_names_a_throw_and_the_grenade_that_follows(replay):
    with Replay(replay) as opened:
        moments = list(opened.moments(0))
    thrown = next(
        place for place, line in enumerate(exported(replay, "--seat", 0)) if line["command"]["throw"] == "flash"
    )
    assert 'throwing.throw = "flash"' in printed("inspect", "--command", moments[thrown].command.hex())
    assert 'grenades[0].kind = "flash"' in printed("inspect", moments[thrown + 1].snapshot.hex())
