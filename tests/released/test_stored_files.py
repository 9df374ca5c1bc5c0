"""What the first release stored opens whole: today, after the game grows, and after its layout is renumbered."""

import asyncio
import json
import shutil
from urllib.request import ProxyHandler, build_opener

import pytest
from browsing import connected, showing, told, unpacked

from fusewire.agent_api.replay import Replay
from releases import PROBE

pytestmark = pytest.mark.slow

MAX_STRETCH = 8192


@pytest.fixture(params=["today", "grown", "renumbered"])
def later(request, installs):
    return installs[request.param]


def lines_of(text):
    return [json.loads(line) for line in text.splitlines()]


def in_terms_of(old, new):
    """A later release may print empty blocks and idle fields that the first did not know."""
    if isinstance(old, dict) and isinstance(new, dict):
        assert not any(new[key] for key in new.keys() - old.keys())
        return {key: in_terms_of(old[key], new[key]) for key in old}
    return new


async def greeting_at(link):
    async with connected(link) as socket:
        return await told(socket, "greeting")


@pytest.mark.parametrize("kind", ["full", "realtime", "bumper", "slim"])
def test_a_replay_gives_info_verify_export_and_watch(later, stored, kind):
    path = stored / f"{kind}.fwr"
    with Replay(stored / "filled.fwr" if kind == "slim" else path) as replay:
        score, ticks = "-".join(map(str, replay.closing.score)), replay.closing.ticks
        sent = [(each.tick, each.snapshot) for each in replay.moments(1) if each.snapshot and each.tick < MAX_STRETCH]

    info = later.fusewire("replay", "info", path)
    assert f"Holds ticks 0 to {ticks:,}, in replay format 1\nEnded {score}\n" in info

    verified, checked, *unchecked = later.fusewire("replay", "verify", path).splitlines()
    assert verified.startswith(f"Verified: {score} after {ticks:,} ticks")
    assert checked == f"Checked: checksums, {'snapshots, ' * (kind != 'slim')}result"
    assert unchecked[-1].startswith("Not checked: state hashes")

    then = lines_of((stored / f"{kind}.jsonl").read_text())
    now = lines_of(later.fusewire("replay", "export", path, "--seat", 1))
    assert [in_terms_of(old, new) for old, new in zip(then, now, strict=True)] == then

    with showing("watch", path, program=later.program) as viewer:
        greeting = asyncio.run(greeting_at(viewer.link))
        shown = build_opener(ProxyHandler({})).open(f"{viewer.link}moments/0-{MAX_STRETCH}/1").read()
    assert (greeting["source"], greeting["damage"], greeting["lastTick"]) == (path.name, [], ticks)
    assert greeting["game"]["renderer"]
    assert greeting["setup"]["facts"]
    assert len(sent) > 20
    assert [(tick, snapshot) for tick, snapshot, *_ in unpacked(shown)] == sent


def test_a_ladder_gives_show_audit_and_replay(later, stored, tmp_path):
    root = ("--root", shutil.copytree(stored / "ladder", tmp_path / "ladder"))
    then, now = json.loads((stored / "boards.json").read_text()), later.fusewire("ladder", "show", "--json", *root)
    assert [len(board["rows"]) for board in then.values()] == [2, 2]
    assert in_terms_of(then, json.loads(now)) == then

    audited = later.fusewire("ladder", "audit", *root)
    assert "Results confirmed by their replays: 4\n" in audited
    assert "Not checked" not in audited

    later.fusewire("ladder", "replay", "1a", "--out", tmp_path / "1a.fwr", *root)
    assert "Checked: checksums, snapshots, state hashes" in later.fusewire("replay", "verify", tmp_path / "1a.fwr")
    with Replay(stored / "filled.fwr") as old, Replay(tmp_path / "1a.fwr") as new:
        for viewer in (None, 0, 3):
            assert list(new.moments(viewer)) == list(old.moments(viewer))


def test_a_ladder_on_old_rules_stops_until_it_is_moved_and_then_plays_and_audits(installs, stored, tmp_path):
    grown, ladder = installs["grown"], shutil.copytree(stored / "ladder", tmp_path / "ladder")
    run = ("ladder", "run", "--game", "defusal", "--pairs", 1, "--workers", 1)
    assert "ladder.toml" in grown.fusewire(*run, cwd=ladder, status=1)
    newest = grown.script("-c", "from fusewire.games.defusal import SPEC; print(SPEC.behaviour_version)").strip()
    settings = ladder / "ladder.toml"
    settings.write_text(settings.read_text().replace("behaviour_version = 1", f"behaviour_version = {newest}", 1))
    grown.fusewire("ladder", "rebuild", cwd=ladder)
    grown.fusewire(*run, cwd=ladder)
    assert "Results confirmed by their replays: 6\n" in grown.fusewire("ladder", "audit", cwd=ladder)


def test_a_program_reads_the_same_from_snapshots_interfaces_maps_and_scenarios(later, stored):
    then = json.loads((stored / "probed.json").read_text())
    default = then["interfaces"]["default"]
    kinds = [number for number, name in enumerate(default["columns"]) if name.startswith("sounds") and "kind" in name]
    assert any(row[number] > 0 for row in default["values"].values() for number in kinds), "no sound tests its scale"
    assert any(then["enemies"])
    assert len(then["scenarios"]) == 4
    assert json.loads(later.script(PROBE, cwd=stored)) == then
