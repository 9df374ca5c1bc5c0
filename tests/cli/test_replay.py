import json
import os
import resource
import subprocess
from contextlib import suppress

import numpy as np
import pytest

from fusewire.agent_api import Client, Seating
from fusewire.agent_api.replay import Replay, ReplayError
from support import FUSEWIRE, ROOT, address_of, eventually, fusewire, play_json, running

SHORT = ("--seats", 4, "--rounds", 1, "--seed", 2)
SERVE = ("serve", "--port", 0, "--wait", 0, "--countdown", 0, "--lockstep", "--deadline", 0, "--record")
STORED = ROOT / "tests/agent_api/replay/format_1.fwr"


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


def disk_of(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def names_in(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("command", "right"),
    [
        (("replay", "export", STORED, "--out", "x.csv"), ".jsonl or .ndjson or .npz"),
        (("replay", "export", STORED, "--out", "x.JSON"), ".jsonl or .ndjson or .npz"),
        (("replay", "export", STORED, "--out", "x.jsonl.gz"), ".jsonl or .ndjson or .npz"),
        (("play", "--record", "x.mp4"), ".fwr"),
        (("ladder", "replay", "1a", "--out", "x.json"), ".fwr"),
        (("ladder", "issue", "ada", "--out", "x.zip"), ".json"),
        (("conform", "game", "bumper", "--junit", "x.json"), ".xml"),
    ],
)
def test_a_name_that_promises_another_format_is_refused(tmp_path, command, right):
    done = fusewire(*command, cwd=tmp_path)
    assert (done.returncode, done.stderr.endswith(f": end it with {right}\n"), names_in(tmp_path)) == (1, True, [])


@pytest.mark.parametrize(
    "command",
    [
        ("replay", "export", STORED, "--out", "x.jsonl"),
        ("map", "check", "paddock", "--image", "x.png"),
        ("keys", "keys"),
        ("new", "mine"),
        ("conform", "codec", "--export", "vectors"),
    ],
)
def test_a_full_disk_leaves_no_cut_file(tmp_path, command):
    (roomy := tmp_path / "roomy").mkdir()
    (full := tmp_path / "full").mkdir()
    assert fusewire(*command, cwd=roomy).returncode == 0  # which also fills the kernels' cache
    largest = max(path.stat().st_size for path in roomy.rglob("*") if path.is_file())
    done = fusewire(*command, cwd=full, preexec_fn=disk_of(largest // 2))
    assert (done.returncode, "File too large" in done.stderr, names_in(full)) == (1, True, [])


def test_a_disk_that_fills_fails_the_run_and_loses_neither_the_old_replay_nor_the_start_of_the_new(tmp_path):
    (tmp_path / "big.fwr").write_text("old")
    (tmp_path / "big.fwr.part").write_text("from a crash")
    arguments = ("--record", "big.fwr", "--overwrite", "--realtime", "--json")
    done = fusewire("play", *arguments, cwd=tmp_path, preexec_fn=disk_of(20_000))
    with Replay(tmp_path / "big.fwr.2.part") as replay:
        kept = f"Ticks 0 to {replay.last_tick:,} are in 'big.fwr.2.part'"
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == f"error: cannot write the replay 'big.fwr': File too large. {kept}\n"
    assert [(tmp_path / name).read_text() for name in ("big.fwr", "big.fwr.part")] == ["old", "from a crash"]


def test_a_server_on_a_full_disk_plays_on_and_leaves_no_empty_replay(tmp_path):
    with (
        running(*SERVE, tmp_path, stderr=subprocess.PIPE, preexec_fn=disk_of(0)) as process,
        Client(Seating(server=address_of(process))) as client,
    ):
        next(client)
        assert "File too large" in next(line for line in process.stderr if "replay failed" in line)
        assert next(frame for frame in client if frame.tick > 64)
    assert names_in(tmp_path) == []


def test_a_server_does_not_start_on_a_read_only_folder(tmp_path):
    (folder := tmp_path / "replays").mkdir(0o555)
    bound_by_modes = ["setpriv", "--bounding-set", "-dac_override"] * (os.geteuid() == 0)
    command = [*bound_by_modes, *FUSEWIRE, *map(str, (*SERVE, folder))]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == f"error: cannot write in the replay folder '{folder}': Permission denied\n"


def test_a_replay_cut_off_by_kill_9_is_a_draft_that_opens_up_to_what_was_last_written(tmp_path):
    def stored_ticks():
        with suppress(StopIteration, ReplayError), Replay(next(tmp_path.iterdir())) as replay:
            return replay.last_tick

    with (
        running(*SERVE, tmp_path, stderr=subprocess.DEVNULL) as process,
        Client(Seating(server=address_of(process))) as client,
    ):
        next(frame for frame in client if frame.tick == 2000)
        eventually(lambda: stored_ticks() == 2000)  # the match is stalled, and the writer does not wait for more
        process.kill()
    (path,) = tmp_path.iterdir()
    assert path.name.endswith(".fwr.part")
    assert f"is in '{path}'" in fusewire("replay", "info", path.with_suffix("")).stderr
    done = fusewire("replay", "export", path, "--seat", 0)
    assert json.loads(done.stdout.splitlines()[-1])["tick"] == 2000
    assert "cut off at 0:31 (tick 2,000)" in done.stderr
    refused = fusewire("replay", "verify", path)
    assert (refused.returncode, "cut off at 0:31 (tick 2,000)" in refused.stderr) == (1, True)
