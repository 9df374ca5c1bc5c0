import itertools
from contextlib import closing
from urllib.request import ProxyHandler, build_opener

import pytest
from browsing import unpacked

from fusewire.agent_api.replay import Damage, DamageKind, Replay, ReplayError
from fusewire.agent_api.replay.format import FILE_START, RecordKind, pack
from fusewire.codec import decode
from fusewire.viewer.replay import ReplaySource
from support import ROOT


def fetched(link, path):
    return list(unpacked(build_opener(ProxyHandler({})).open(link + path).read()))


@pytest.mark.parametrize("seat", [None, 0, 3])
def test_a_stretch_holds_the_stored_bytes_of_that_viewer(replay_file, replay_link, seat):
    with Replay(replay_file) as replay:
        stored = list(itertools.islice(replay.moments(seat, 1000), 100))
    expected = [(each.tick, each.snapshot, each.command or b"", b"".join(each.debug)) for each in stored]
    assert fetched(replay_link, "moments/1000-1400" + ("" if seat is None else f"/{seat}")) == expected


def test_the_timeline_is_sent_just_the_snapshots_with_events(replay_file, replay_link):
    with Replay(replay_file) as replay:
        expected = [each.tick for each in replay.moments(None) if decode(each.snapshot).events]
    assert len(expected) > 9
    assert [tick for tick, *_ in fetched(replay_link, "events/0-8000")] == expected


def test_a_stored_replay_of_format_1_is_shown():
    with closing(ReplaySource(ROOT / "tests/agent_api/replay/format_1.fwr", Replay)) as source:
        greeting, result = source.history
    assert (greeting.last_tick, greeting.damage, result.score) == (321, [], [1, 0])


def test_a_replay_that_is_cut_off_is_shown_with_a_warning_and_no_result(replay_file, tmp_path):
    (cut := tmp_path / "cut.fwr").write_bytes(replay_file.read_bytes()[:-20])
    with closing(ReplaySource(cut, Replay)) as source:
        (greeting,) = source.history
    assert greeting.damage == [Damage(DamageKind.CUT, greeting.last_tick, greeting.last_tick)]


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"setup": b"\xff"}, "opening record is not legal"),
        ({"setup": b"\x0a\x06\x08\x64\x10\x7f\x18\x7f"}, "a height for each cell"),
        ({"setup": b"\x12\x01{"}, "not JSON"),
        ({"tick_rate": 0}, "above 0"),
        ({"step": -4}, "opening record is not legal"),
        (None, "holds no tick"),
    ],
)
def test_a_replay_that_cannot_be_shown_is_refused_by_name(replay_file, tmp_path, change, why):
    with Replay(replay_file) as replay:
        opening = {name: getattr(replay.opening, name) for name in replay.opening.__struct_fields__} | (change or {})
        chunk = pack(RecordKind.CHUNK, 0, 8, next(replay.chunks())) if change else b""
    (bad := tmp_path / "bad.fwr").write_bytes(FILE_START + pack(RecordKind.OPENING, 0, 0, opening) + chunk)
    with pytest.raises(ReplayError, match=f"bad.fwr.*{why}"):
        ReplaySource(bad, Replay)
