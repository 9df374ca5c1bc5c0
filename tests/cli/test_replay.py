import json
import resource
import subprocess

import numpy as np

from fusewire.agent_api import Client, Seating
from fusewire.agent_api.replay import Replay
from support import address_of, eventually, fusewire, play_json, running

SHORT = ("--seats", 4, "--rounds", 1, "--seed", 2)


def test_record_verify_and_export(tmp_path):
    path = tmp_path / "match.fwr"
    result = play_json(*SHORT, "--record", path)
    assert result["state_hash"] == play_json(*SHORT)["state_hash"]
    assert result["state_hash"] in fusewire("replay", "verify", path).stdout
    assert "Seat 3, team 1: reference" in fusewire("replay", "info", path).stdout

    lines = [json.loads(line) for line in fusewire("replay", "export", path, "--seat", 1).stdout.splitlines()]
    assert (lines[-1]["tick"], lines[-1]["command"], lines[0]["snapshot"]["seat"]) == (result["ticks"], None, 1)
    assert fusewire("replay", "export", path, "--seat", 1, "--out", tmp_path / "seat.npz").returncode == 0
    with np.load(tmp_path / "seat.npz") as stored:
        assert (stored["snapshots"]["me"]["x"] / 100).tolist() == [line["snapshot"]["me"]["x"] for line in lines[:-1]]
        assert (stored["commands"]["move_x"] / 100).tolist() == [line["command"]["move_x"] for line in lines[:-1]]

    assert "has no seat 4" in fusewire("replay", "export", path, "--seat", 4, "--out", tmp_path / "none.jsonl").stderr
    assert "exists" in fusewire("replay", "export", path, "--out", tmp_path / "seat.npz").stderr
    assert "the replay itself" in fusewire("replay", "export", path, "--out", path, "--overwrite").stderr
    assert {each.name for each in tmp_path.iterdir()} == {"match.fwr", "seat.npz"}


def test_no_file_is_overwritten_unasked(tmp_path):
    (path := tmp_path / "mine.txt").write_text("precious")
    done = fusewire("play", *SHORT, "--record", path)
    assert (done.returncode, "--overwrite" in done.stderr, path.read_text()) == (1, True, "precious")
    assert "not a Fusewire replay" in fusewire("replay", "verify", path).stderr
    assert "no folder" in fusewire("play", *SHORT, "--record", tmp_path / "no/match.fwr").stderr
    play_json(*SHORT, "--record", path, "--overwrite")
    assert fusewire("replay", "verify", path).returncode == 0


def test_a_disk_that_fills_fails_the_run(tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))

    done = fusewire("play", "--record", tmp_path / "big.fwr", "--json", preexec_fn=small_disk)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == f"error: cannot write the replay '{tmp_path}/big.fwr': File too large\n"
    assert fusewire("replay", "verify", tmp_path / "big.fwr").returncode == 1


def test_a_replay_cut_off_by_kill_9_opens_up_to_what_was_last_written(tmp_path):
    def stored_ticks():
        with Replay(next(tmp_path.glob("*.fwr"))) as replay:
            return replay.last_tick

    arguments = (
        "serve",
        "--port",
        0,
        "--record",
        tmp_path,
        "--wait",
        0,
        "--countdown",
        0,
        "--lockstep",
        "--deadline",
        0,
    )
    with (
        running(*arguments, stderr=subprocess.DEVNULL) as process,
        Client(Seating(server=address_of(process))) as client,
    ):
        next(frame for frame in client if frame.tick == 2000)
        eventually(lambda: stored_ticks() == 2000)  # the match is stalled, and the writer does not wait for more
        process.kill()
    (path,) = tmp_path.glob("*.fwr")
    done = fusewire("replay", "export", path, "--seat", 0)
    assert (json.loads(done.stdout.splitlines()[-1])["tick"], "incomplete" in done.stderr) == (2000, True)
    refused = fusewire("replay", "verify", path)
    assert (refused.returncode, "incomplete" in refused.stderr) == (1, True)
