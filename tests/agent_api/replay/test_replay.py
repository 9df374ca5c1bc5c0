import dataclasses
import hashlib
import random
from pathlib import Path

import msgspec
import numpy as np
import pytest

from fusewire.agent_api import Bot
from fusewire.agent_api.replay import Replay, ReplayError, recorder
from fusewire.agent_api.replay.export import arrays
from fusewire.agent_api.replay.format import FILE_START, RecordKind, pack, read_index
from fusewire.agent_api.replay.recorder import Recorder
from fusewire.agent_api.replay.verify import verify
from fusewire.agent_api.replay.writer import wait_for_writers
from fusewire.agent_api.server import RoomSettings
from fusewire.codec import decode, decode_command, encode
from fusewire.codec.arrays import array_codec_for
from fusewire.files.output import create_file
from fusewire.matches.local import LocalMatch
from fusewire.protocol.defusal import SCHEMA, Command, Overview
from hosted import SPECTATOR, TICK, YARD, Hosted


class Restless(Bot):
    def act(self, seen):
        return Command(yaw=seen.tick, move_y=seen.tick // 64 % 3 - 1, fire=seen.tick % 128 == 0)


def recorder_to(path, **settings):
    return Recorder(RoomSettings(**settings), lambda: create_file(path, overwrite=False), pytest.fail)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """A replay's path, and the snapshots that the bots really answered."""
    path, answered = tmp_path_factory.mktemp("replay") / "match.fwr", []
    match = LocalMatch(
        [Restless] * 2, seed=9, seats=4, rounds=1, map_text=YARD, watchers=[recorder_to(path, realtime=False)]
    )
    while not match.game.finished:
        match.advance()
        answered.append(match.snapshots)
    wait_for_writers()
    return path, answered


def rewritten(source, target, opening=None, chunk=None, closing=None):
    """A copy with changes, and with every checksum made good, as a forger would."""
    with Replay(source) as replay:
        data = FILE_START + pack(RecordKind.OPENING, 0, 0, msgspec.structs.replace(replay.opening, **opening or {}))
        for each in replay.chunks():
            if chunk:
                chunk(each)
            data += pack(RecordKind.CHUNK, 0, replay.last_tick, each)
        end = msgspec.structs.replace(replay.closing, digest=hashlib.sha256(data).digest(), **closing or {})
    target.write_bytes(data + pack(RecordKind.CLOSING, 0, 0, end))
    return target


def refusal(path):
    with pytest.raises(ReplayError) as refused, Replay(path) as replay:
        verify(replay)
    return str(refused.value)


def test_it_holds_what_each_seat_was_sent_and_what_it_did(recorded):
    path, answered = recorded
    with Replay(path) as replay:
        for seat in range(4):
            *moments, last = replay.moments(seat)
            assert [moment.snapshot for moment in moments] == [frame[seat] for frame in answered]
            assert [moment.command for moment in moments] == [
                encode(Restless().act(decode(m.snapshot))) for m in moments
            ]
            assert (last.command, decode(last.snapshot).match.phase) == (None, "finished")
        overviews = [decode(moment.snapshot) for moment in replay.moments(None)]
        assert [seen.tick for seen in overviews] == [*range(0, last.tick, 4), last.tick]
        assert all(isinstance(seen, Overview) for seen in overviews)
        assert verify(replay).ticks == last.tick
    assert path.stat().st_mode & 0o077 == 0


def test_seeking_reads_only_the_chunks_that_it_needs(recorded):
    with Replay(recorded[0]) as replay:
        start = replay.last_tick - 10
        assert list(replay.moments(1, start)) == [moment for moment in replay.moments(1) if moment.tick >= start]
        assert len(list(replay.chunks(start))) <= 2 < len(list(replay.chunks()))


def test_arrays_pair_each_snapshot_with_its_command(recorded):
    path, answered = recorded
    with Replay(path) as replay:
        found = arrays(replay, 2)
    assert array_codec_for(SCHEMA).encode(found["snapshots"]) == [frame[2] for frame in answered]
    assert np.array_equal(found["commands"]["yaw"], found["snapshots"]["tick"] % 360 * 100)


def test_a_real_time_match_with_skips_drops_a_spectator_and_debug_bytes_verifies(tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "DEBUG_ALLOWANCE", 10)
    hosted = Hosted(rounds=1, watchers=[recorder_to(tmp_path / "live.fwr")])
    one, other, spectator = hosted.play(name="one"), hosted.play(), hosted.play(token=SPECTATOR)
    hosted.wait(6, one, spectator)
    other.answer(move_x=-1, debug=[b"late"])
    one.answer(crouch=True, debug=[b"0123456789"])
    one.answer(debug=[b"over"])
    hosted.wait(TICK)
    one.drop()
    hosted.wait(5, other)
    hosted.wait(120, other, hosted.play(token=one.welcome.resume_token))
    wait_for_writers()
    with Replay(tmp_path / "live.fwr") as replay:
        closing = verify(replay)
        assert (closing.state_hash, closing.debug_cut, closing.names[0]) == (other.result.state_hash, [0], "one")
        moments = list(replay.moments(1))
        assert [moment.tick for moment in moments] == list(range(closing.ticks + 1))
        assert [moment.tick for moment in moments if moment.snapshot] == [frame.tick for frame in other.frames]
        assert [(moment.tick, moment.debug) for moment in moments if moment.debug] == [(15, [b"late"])]
        assert decode_command(moments[384].command, SCHEMA).move_x == -1
        assert [moment.debug for moment in replay.moments(0) if moment.debug] == [[b"0123456789"]]


def test_an_unchanged_rewrite_verifies_so_the_forgeries_below_fail_for_their_own_reason(recorded, tmp_path):
    with Replay(rewritten(recorded[0], tmp_path / "same.fwr")) as replay:
        assert verify(replay).finished


def test_a_forged_command_is_named_by_the_first_tick_that_differs(recorded, tmp_path):
    def forge(chunk):
        chunk.steps[:] = [(t, n, [encode(Command(crouch=True)), *c[1:]] if t == 400 else c) for t, n, c in chunk.steps]

    assert "first differs at tick 404" in refusal(rewritten(recorded[0], tmp_path / "forged.fwr", chunk=forge))


def test_a_forged_snapshot_hash_seed_or_score_does_not_verify(recorded, tmp_path):
    def richer(chunk):
        shown = chunk.viewers.get(3)
        if shown and 200 in shown.ticks:
            seen = decode(shown.snapshots[index := shown.ticks.index(200)])
            seen.me.money += 1
            shown.snapshots[index] = encode(seen)

    def rehashed(chunk):
        chunk.hashes[:] = [(tick, bytes(32) if tick == 128 else digest) for tick, digest in chunk.hashes]

    source, target = recorded[0], tmp_path / "forged.fwr"
    assert "tick 200: what seat 3 sees" in refusal(rewritten(source, target, chunk=richer))
    assert "tick 128: the state's hash" in refusal(rewritten(source, target, chunk=rehashed))
    assert "first differs at tick 0" in refusal(rewritten(source, target, opening={"seed": "10"}))
    assert "not the stored one" in refusal(rewritten(source, target, closing={"score": [13, 0]}))
    assert "the state's hash" in refusal(rewritten(source, target, closing={"state_hash": "0" * 64}))
    assert "not legal" in refusal(rewritten(source, target, opening={"seats": 99}))
    assert "do not follow on" in refusal(rewritten(source, target, chunk=lambda chunk: chunk.steps.reverse()))


def test_another_behaviour_version_is_refused_by_name_and_still_opens_whole(recorded, tmp_path):
    path = rewritten(recorded[0], tmp_path / "old.fwr", opening={"behaviour_version": 77})
    assert "behaviour version 77" in refusal(path)
    with Replay(path) as replay:
        assert [moment.snapshot for moment in replay.moments(0)][:-1] == [frame[0] for frame in recorded[1]]


def test_a_replay_verifies_after_the_game_gains_a_block(recorded, tmp_path):
    older = msgspec.structs.replace(SCHEMA, blocks=tuple(block for block in SCHEMA.blocks if block.name != "motor"))
    codec = array_codec_for(older)

    def without_motor(chunk):
        for shown in chunk.viewers.values():
            shown.snapshots[:] = codec.encode(codec.decode(shown.snapshots))

    path = rewritten(recorded[0], tmp_path / "old.fwr", opening={"schema_json": older.to_json()}, chunk=without_motor)
    with Replay(path) as replay:
        assert verify(replay).finished
        assert decode(next(replay.moments(0)).snapshot, replay.schema).motor is None


def test_a_replay_with_a_field_that_is_read_another_way_is_refused_by_name(recorded, tmp_path):
    other = SCHEMA.to_json().replace('"name":"money"', '"name":"coins"')
    assert "me.coins is gone" in refusal(rewritten(recorded[0], tmp_path / "other.fwr", opening={"schema_json": other}))


def test_a_replay_verifies_after_the_game_gains_a_detail_and_not_with_a_false_one(recorded, tmp_path):
    with Replay(recorded[0]) as replay:
        (winner,) = (each["winner"] for each in replay.closing.details["rounds"])
    with Replay(
        rewritten(recorded[0], tmp_path / "a", closing={"details": {"rounds": [{"winner": winner}]}})
    ) as replay:
        assert verify(replay).finished
    for false in ({"rounds": [{"winner": 1 - winner}]}, {"rounds": []}, {"best": 1}):
        assert "not the stored one" in refusal(rewritten(recorded[0], tmp_path / "b", closing={"details": false}))


def test_a_replay_verifies_after_the_game_gains_a_mark(recorded, tmp_path):
    def without_the_radio_mark(chunk):
        for shown in chunk.viewers.values():
            shown.marks[:] = [np.frombuffer(each, "<i8").reshape(2, -1)[:, :2].tobytes() for each in shown.marks]

    with Replay(rewritten(recorded[0], tmp_path / "old.fwr", chunk=without_the_radio_mark)) as replay:
        assert verify(replay).finished


def test_a_cut_replay_opens_up_to_the_cut_and_never_verifies(recorded, tmp_path):
    data, path = recorded[0].read_bytes(), tmp_path / "cut.fwr"
    with recorded[0].open("rb") as file:
        entries, _ = read_index(file)
    for entry in entries[1:-1]:
        for size in (entry.end, entry.end + 5, entry.end + 30):
            path.write_bytes(data[:size])
            with Replay(path) as replay:
                assert replay.problem
                assert entry.last_tick - 4 <= [moment.tick for moment in replay.moments(0)][-1] <= entry.last_tick
            minutes, seconds = divmod(entry.last_tick // 64, 60)
            assert f"cut off at {minutes}:{seconds:02} (tick {entry.last_tick:,})" in refusal(path)


def test_no_damage_verifies_and_all_of_it_is_a_replay_error(recorded, tmp_path):
    data, path, dice = recorded[0].read_bytes(), tmp_path / "damaged.fwr", random.Random(4)
    with recorded[0].open("rb") as file:
        _, first, second, *_ = map(dataclasses.replace, read_index(file)[0])
    places = [*range(45), *range(len(data) - 5, len(data)), *(dice.randrange(len(data)) for _ in range(100))]
    copies = [data[:at] + bytes([data[at] ^ 1 << dice.randrange(8)]) + data[at + 1 :] for at in places]
    copies += [
        b"",
        data[:30],
        data + b"\0",
        data[: first.start] + data[first.end :],
        data[: second.end] + data[first.start :],
    ]
    for copy in copies:
        path.write_bytes(copy)
        assert refusal(path).startswith(repr(str(path)))


def test_damage_to_one_record_costs_only_that_records_ticks(recorded, tmp_path):
    data, path = recorded[0].read_bytes(), tmp_path / "damaged.fwr"
    with Replay(recorded[0]) as replay, recorded[0].open("rb") as file:
        whole, (_, *entries) = {each.tick: each.snapshot for each in replay.moments(None)}, read_index(file)[0]
    for entry in entries:
        for at in (entry.start + 9, entry.end - 1):  # its length, and its payload
            path.write_bytes(data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :])
            with Replay(path) as replay:
                replay.skip_damaged_chunks()
                read, (damage,) = {each.tick: each.snapshot for each in replay.moments(None)}, replay.damage
            is_closing = entry.kind == RecordKind.CLOSING
            assert (damage.kind, replay.closing is None) == ("closing" if is_closing else "gap", is_closing)
            assert read.items() <= whole.items()
            assert all(entry.first_tick <= tick <= entry.last_tick for tick in whole.keys() - read.keys())
            assert all(damage.first_tick <= tick <= damage.last_tick + 1 for tick in whole.keys() - read.keys())


def test_a_stored_replay_of_format_1_opens_whole():
    """The file is never made again: it stands for those that users have kept."""
    with Replay(Path(__file__).with_name("format_1.fwr")) as replay:
        closing = verify(replay)
        moments = {seat: list(replay.moments(seat)) for seat in (0, 1, None)}
        last = {seat: decode(own[-1].snapshot, replay.schema) for seat, own in moments.items()}
        assert all(
            decode(moment.snapshot, replay.schema).tick == moment.tick for own in moments.values() for moment in own
        )
        assert decode_command(moments[0][0].command, replay.schema).fire
    assert (closing.score, closing.ticks, replay.opening.seed) == ([1, 0], 321, "7")
    assert (last[0].me.health, last[1].me.health, last[None].scoreboard[0].kills) == (100, 0, 1)
