import os

from fusewire.agent_api.replay import Replay
from fusewire.agent_api.replay.slim import is_slim, write_filled, write_slim
from fusewire.agent_api.replay.verify import verify
from support import ROOT, fusewire, play_json


def test_a_slim_replay_verifies_and_fills_to_the_very_snapshots_that_were_sent(tmp_path):
    whole, slim, filled = (tmp_path / name for name in ("whole", "slim", "filled"))
    play_json("--seats", 2, "--rounds", 1, "--seed", 1, "--record", whole)
    for source, write, destination in [(whole, write_slim, slim), (slim, write_filled, filled)]:
        with Replay(source) as replay, destination.open("wb") as file:
            write(replay, file)
    with Replay(whole) as before, Replay(slim) as between, Replay(filled) as after:
        assert (is_slim(before), is_slim(between)) == (False, True)
        assert between.last_tick == before.last_tick
        assert verify(between).state_hash == before.closing.state_hash
        for viewer in (None, 0, 1):
            sent, made = ([(each.tick, each.snapshot) for each in one.moments(viewer)] for one in (before, after))
            assert sent == made
    assert slim.stat().st_size < whole.stat().st_size
    exports = [fusewire("replay", "export", path, "--seat", 1).stdout for path in (slim, filled)]
    assert exports[0] == exports[1] != ""


def test_a_full_replay_is_exported_without_loading_numba():
    stored = ROOT / "tests/agent_api/replay/format_1.fwr"
    imported = fusewire("replay", "export", stored, env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert ("replay.export" in imported, "numba" in imported) == (True, False)


def test_a_slim_replay_that_does_not_verify_is_not_exported(tmp_path):
    (cut := tmp_path / "cut.fwr").write_bytes(min((ROOT / "tests/ladder/format_1/replays").iterdir()).read_bytes()[:-9])
    done = fusewire("replay", "export", cut, "--out", tmp_path / "cut.npz")
    assert (done.returncode, "it is cut off" in done.stderr, [*tmp_path.iterdir()]) == (1, True, [cut])
