"""The commands as an operator and a client type them."""

import json
import re
import shlex
import subprocess
import sys

import pytest
from typer.main import get_command

from fusewire.agent_api.replay import slim
from fusewire.cli.ladder import app
from fusewire.ladder.jobs import installation, results, scheduler, service
from fusewire.ladder.storage import documents
from fusewire.ladder.storage.documents import Catalog, Settings
from ladders import DIVE, TOKEN, git, install, standing, write_bot
from support import ROOT, address_of, fusewire, running

MANUAL, REFERENCE = ((ROOT / "docs" / name).read_text() for name in ("ladder.md", "ladder-format.md"))


def typed(folder, line, status=0):
    done = fusewire("ladder", *shlex.split(line), cwd=folder)
    assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
    return done.stderr if status else done.stdout


@pytest.fixture
def client(tmp_path):
    """Ada's own folder, with her token and two of the bots."""
    (folder := tmp_path / "ada").mkdir()
    (folder / "ada.token").write_text(f"{TOKEN}\n")
    install(folder, write_bot(tmp_path, "ant"), write_bot(tmp_path, "bee", DIVE))
    return folder


@pytest.mark.slow
def test_jobs_results_and_receipts_travel_as_files(ladder, client, tmp_path):
    typed(ladder.root, "retire cat")
    typed(ladder.root, "issue Ada --pairs 1 --out ../jobs.json")
    assert "ada has had 1b since " in typed(ladder.root, "jobs")
    assert typed(client, "run --jobs ../jobs.json --workers 1").count(" scored ") == 4
    assert "with --server or --out" in typed(client, "submit", status=1)
    typed(client, "submit --out ../batch.zip --token-file ada.token")
    judged = fusewire("ladder", "ingest", "../lost.zip", "../jobs.json", "../batch.zip", "--json", cwd=ladder.root)
    assert (judged.returncode, "refusals: 2." in judged.stderr) == (1, True)
    (tmp_path / "receipts.json").write_text(judged.stdout)
    assert typed(client, "submit --receipts ../receipts.json").count(" accepted: ") == 2
    assert typed(client, "run --jobs ../jobs.json") == "Every job there has its receipt.\n"
    rows = json.loads(typed(ladder.root, "show --json"))["duel"]["rows"]
    assert [(row["bot"], row["aps"]) for row in rows] == [("ant 1", 100), ("bee 1", 0)]
    assert git(ladder.root, "status", "--short") == ""


def test_the_next_write_of_a_name_removes_the_draft_that_a_killed_one_left(ladder, tmp_path):
    script = (
        "import os, pathlib, sys; from fusewire.cli.ladder.common import new_file\n"
        "with new_file(pathlib.Path(sys.argv[1]), False, 'JSON', '.json'): os.kill(os.getpid(), 9)"
    )
    subprocess.run([sys.executable, "-P", "-c", script, tmp_path / "other.json"], check=False)
    (other,) = tmp_path.glob(".*.draft")
    subprocess.run([sys.executable, "-P", "-c", script, tmp_path / "jobs.json"], check=False)
    assert len([*tmp_path.glob(".*.draft")]) == 2
    typed(ladder.root, "issue ada --pairs 1 --out ../jobs.json")
    assert [*tmp_path.glob(".*.draft")] == [other]


def test_a_client_plays_for_a_served_ladder(ladder, client):
    with running("ladder", "serve", "--port", 0, cwd=ladder.root, stderr=subprocess.PIPE) as server:
        said = typed(client, f"run --server {address_of(server)} --token-file ada.token --pairs 1 --workers 1")
        server.terminate()
        assert (server.communicate(timeout=30)[1], server.returncode) == ("", 0)
    assert (said.count(" accepted: "), standing(ladder)[0]) == (2, ("ant 1", 100, 2))


def test_the_manual_has_every_command_and_option():
    rows = dict(re.findall(r"^\| `(\w+)[^`]*` \|(.*)", MANUAL.partition("## Commands")[2], re.MULTILINE))
    commands = get_command(app).commands
    assert rows.keys() >= commands.keys()
    for name, command in commands.items():
        options = {each for parameter in command.params for each in parameter.opts if each.startswith("--")}
        assert set(re.findall(r"--[a-z-]+", rows[name])) == options - {"--root"}, name


def test_the_manuals_examples_load():
    settings, catalog = (re.search(rf"```{kind}\n(.*?)```", MANUAL, re.DOTALL)[1].encode() for kind in ("toml", "json"))
    games = Settings.parse(settings, "the example").games
    assert {entry.game_type for entry in Catalog.parse(catalog, "the example").bots} == games.keys()
    assert [len(scheduler.read_maps(game, ROOT)) for game in games.values()] == [2, 1]


def test_the_ranking_example_prints_what_it_says(capsys):
    source = re.search(r"```python\n(.*?)```", REFERENCE, re.DOTALL)[1]
    exec(source)
    assert capsys.readouterr().out == source.rpartition("# ")[2]


def test_the_documented_limits_are_the_ladders_own():
    figures = re.findall(r"\| ([\d,]+) \|", REFERENCE.partition("## Limits")[2].partition("## ")[0])
    assert [int(each.replace(",", "")) for each in figures] == [
        documents.MAX_ACTIVE_BOTS,
        scheduler.MAX_PAIRS,
        scheduler.MAX_UNRETURNED,
        results.MAX_RESULTS,
        slim.MAX_BYTES,
        documents.MAX_BYTES,
        installation.MAX_BYTES,
        installation.MAX_FILES,
        service.MAX_CALLS,
    ]
