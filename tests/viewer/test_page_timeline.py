"""Moving about in a replay, in real Chromium."""

import re

import pytest
from browsing import open_paused, seek, showing

from fusewire.agent_api.replay import Replay
from fusewire.codec import decode
from support import ROOT

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def kills(replay_file):
    """Each is the tick that first shows it, and its victim."""
    with Replay(replay_file) as replay:
        events = [(each.tick, event) for each in replay.moments(None) for event in decode(each.snapshot).events]
    return [(tick, event.target) for tick, event in events if event.kind == "kill"]


def press(page, key, tick):
    page.keyboard.press(key)
    page.wait_for_selector(f"#time [data-tick='{tick}']")


def test_a_kill_marker_is_on_top_and_a_click_lands_on_its_tick(page, replay_link, kills):
    open_paused(page, replay_link)
    tick = kills[-1][0]
    marker = page.locator(f"[data-shape=tick][data-tick='{tick}']").last
    box = marker.bounding_box()
    for x in (box["x"] + box["width"] / 2, box["x"] + box["width"] + 3):
        seek(page, 100)
        place = [x, box["y"] + box["height"] / 2]
        assert " pistol " in page.evaluate("(place) => document.elementFromPoint(...place).title", place)
        page.mouse.click(*place)
        page.wait_for_selector(f"#time [data-tick='{tick}']")


def test_keys_go_to_each_kill_and_to_the_viewed_seats_deaths(page, replay_link, kills):
    open_paused(page, replay_link)
    seek(page, 1)
    ticks = sorted({tick for tick, _ in kills})
    for key, tick in (("n", ticks[0]), ("n", ticks[1]), ("n", ticks[2]), ("p", ticks[1])):
        press(page, key, tick)
    deaths = [tick for tick, victim in kills if victim == 3]
    page.select_option("#seat", index=4)
    seek(page, 1)
    for key, tick in (("x", deaths[0]), ("x", deaths[1]), ("Shift+X", deaths[0])):
        press(page, key, tick)


def test_stepping_visits_every_snapshot_of_a_seat_though_the_last_came_early(page):
    with Replay(path := ROOT / "tests/agent_api/replay/format_1.fwr") as replay:
        *_, third, second, last = (each.tick for each in replay.moments(0))
    assert last - second < second - third
    with showing("watch", path) as process:
        page.goto(process.link + f"#tick={last}&seat=0")
        page.wait_for_selector(f"#time [data-tick='{last}']")
        for key, tick in ((",", second), (",", third), (".", second), (".", last)):
            press(page, key, tick)


def test_the_link_keeps_the_tick_and_the_seat(page, replay_link):
    open_paused(page, replay_link)
    page.select_option("#seat", index=3)
    seek(page, 404)
    page.wait_for_url(re.compile(r"/#tick=404&seat=2$"))
    page.reload()
    page.wait_for_selector("#table tr[data-seat='2'][aria-current]")
    assert (page.inner_text("#time small"), page.locator("#pause[data-paused]").count()) == ("tick 404", 1)
    page.goto(replay_link + "#tick=8&seat=99")
    page.wait_for_selector("#time [data-tick='8']")
    assert page.input_value("#seat") == "Everything"
