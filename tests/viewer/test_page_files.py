"""Replays that are damaged, cut off, slim or recorded again, in real Chromium."""

import shutil

import pytest
from browsing import open_paused, seek, showing, until

from fusewire.agent_api.replay import Replay
from fusewire.agent_api.replay.format import read_index
from fusewire.agent_api.replay.slim import write_filled, write_slim
from fusewire.codec import decode
from support import ROOT

pytestmark = pytest.mark.browser

NOTE_TICKS = """() => {
  const clock = document.querySelector("#time small");
  window.ticks = [];
  new MutationObserver(() => ticks.push(Number(clock.dataset.tick))).observe(clock, { attributes: true });
}"""


@pytest.fixture
def chunked(replay_file, tmp_path, monkeypatch):
    """This is a copy whose chunks are all about two seconds long, with its bytes and its records."""
    monkeypatch.setattr("fusewire.agent_api.replay.slim.CHUNK_ITEMS", 64)
    with Replay(replay_file) as replay, (path := tmp_path / "match.fwr").open("w+b") as file:
        write_filled(replay, file)
        return path, bytearray(file.seek(0) or file.read()), read_index(file)[0]


def clock(tick):
    return "{}:{:02}".format(*divmod(tick // 64, 60))


def test_play_goes_on_round_a_damaged_chunk_and_without_a_closing_record(page, chunked):
    path, data, (_, first, _, _, before, lost, after, *_, last, closing) = chunked
    for entry in (first, lost, closing):
        data[entry.end - 1] ^= 1
    path.write_bytes(data)
    with showing("watch", path) as process:
        open_paused(page, process.link)
        _, middle, end = page.locator("#warning p").all_inner_texts()
        assert f"damaged from {clock(before.last_tick + 1)}" in middle
        assert (end, page.locator(".gap").count()) == ("The file's last record is damaged, so it has no result.", 2)
        for tick in (last.last_tick, after.first_tick + 8, before.last_tick - 8):
            seek(page, tick)
            assert (page.inner_text("#card"), page.locator("#table tbody tr").count()) == ("", 4)
        page.evaluate(NOTE_TICKS)
        page.keyboard.press("Space")
        until(page, f"ticks.at(-1) > {after.first_tick}")
        # One frame may run a quarter of a second into the gap.
        assert [tick for tick in page.evaluate("ticks") if before.last_tick + 17 < tick < after.first_tick] == []
    page.wait_for_selector("#card .problem :text('connection to fusewire is lost')")


def test_a_cut_off_is_told_by_round_and_time(page, chunked):
    path, data, entries = chunked
    with Replay(path) as replay:
        kept, next_one = entries[len(entries) // 2 :][:2]
        number = decode(next(replay.moments(None, kept.last_tick)).snapshot).match.round
    path.write_bytes(data[: next_one.end - 9])
    with showing("watch", path) as process:
        open_paused(page, process.link)
        assert f"cut off at {clock(kept.last_tick)} (Round {number})" in page.inner_text("#warning")
    assert number == 2


def test_a_slim_replay_plays_and_a_file_written_over_it_shows_only_after_a_reload(page, replay_file, tmp_path):
    other = ROOT / "tests/agent_api/replay/format_1.fwr"
    with Replay(replay_file) as replay, (path := tmp_path / "match.fwr").open("wb") as file:
        write_slim(replay, file)
    with showing("watch", path) as process:
        open_paused(page, process.link)
        assert page.locator("[data-shape=tick]").count() == 6
        for source, players, score in ((other, 2, ["3", "0"]), (replay_file, 4, ["1", "0"])):
            shutil.copyfile(source, path)  # in place, as `cp` does
            page.keyboard.press("End")
            page.wait_for_selector("#card .result")
            assert page.locator("#card li b").all_inner_texts() == score
            open_paused(page, process.link)
            assert (page.locator("#table tbody tr").count(), page.inner_text("#warning")) == (players, "")
