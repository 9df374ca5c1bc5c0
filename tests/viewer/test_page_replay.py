"""A replay in real Chromium. What the page shows is compared with what Python decodes from the same file."""

import pytest
from browsing import open_paused, seek

from fusewire.agent_api.replay import Replay
from fusewire.codec import decode, to_json

pytestmark = pytest.mark.browser

ORANGE, BLUE, MARK = [255, 165, 58], [92, 195, 255], [125, 255, 176]
# The map is 15 by 5 m, and the camera fits its width between margins of 14 pixels.
PIXEL = """([east, north, down]) => {
  const canvas = document.getElementById("arena"), scale = (canvas.width - 28) / 15;
  const [x, y] = [14 + east * scale, canvas.height / 2 - (north - 2.5) * scale + down];
  return [...canvas.getContext("2d").getImageData(x, y, 1, 1).data].slice(0, 3);
}"""


@pytest.fixture(scope="module")
def stored(replay_file):
    """By viewer and tick."""
    with Replay(replay_file) as replay:
        return {seat: {each.tick: each.snapshot for each in replay.moments(seat)} for seat in (None, 0, 1, 2)}


def ticks_of(stored, kind):
    return [tick for tick, data in stored[None].items() for event in decode(data).events if event.kind == kind]


def inside(page, player):
    """The colour of a player's body, clear of its number."""
    return page.evaluate(PIXEL, [player.x, player.y, 11])


def look(page, seat):
    page.select_option("#seat", index=seat + 1)
    page.wait_for_selector(f"#table tr:nth-child({seat + 1})[aria-current]")


def test_the_timeline_marks_rounds_kills_and_plants_and_each_seek_shows_that_tick(page, replay_link, stored):
    open_paused(page, replay_link)
    for shape, kind, count in (("round", "round_start", 3), ("tick", "kill", 6), ("diamond", "planted", 3)):
        marked = [int(mark.get_attribute("data-tick")) for mark in page.locator(f"[data-shape={shape}]").all()]
        assert (marked, len(marked)) == (ticks_of(stored, kind), count)
    for tick in (ticks_of(stored, "kill")[3], 400, ticks_of(stored, "planted")[2] - 96):
        seek(page, tick)
        seen = decode(stored[None][tick])
        assert page.locator(".side > b").all_inner_texts() == list(map(str, seen.match.score))
        assert page.locator("#table td:nth-child(4)").all_inner_texts() == [str(each.money) for each in seen.scoreboard]
        assert [inside(page, each) for each in seen.players] == [(ORANGE, BLUE)[each.team] for each in seen.players]
    assert page.locator(".progress").all_inner_texts() == ["Planting"]
    seek(page, ticks_of(stored, "kill")[1] + 20)
    assert page.locator(".feed > div").count() == 3  # a plant and two kills, which the seek passed over
    assert "Attackers win" in page.inner_text(".alert")


def test_the_keys_pause_step_change_speed_and_reach_the_result(page, replay_link, stored):
    open_paused(page, replay_link)
    seek(page, 400)
    second_round = ticks_of(stored, "round_start")[1]
    for key, tick in ((".", 401), (",", 400), (",", 399), ("ArrowLeft", 79), ("PageDown", second_round)):
        page.keyboard.press(key)
        page.wait_for_selector(f"#time [data-tick='{tick}']")
    for key in ("=", "=", "=", "=", "Space"):
        page.keyboard.press(key)
    assert page.input_value("#speed") == "16\N{MULTIPLICATION SIGN}"
    page.wait_for_selector("#card .result")
    assert page.locator("#card li b").all_inner_texts() == ["3", "0"]
    page.keyboard.press("Home")
    page.wait_for_selector("#card .result", state="detached")


def test_a_seat_shows_only_what_its_snapshot_held(page, replay_link, stored):
    open_paused(page, replay_link)
    look(page, 0)
    seek(page, 360)
    seen, everything = decode(stored[0][360]), decode(stored[None][360])
    (enemy,), (covered,) = seen.bodies, seen.radar
    (hidden,) = [each for each in everything.players if each.team == 1 and each.seat != enemy.seat]
    assert (inside(page, seen.me), inside(page, enemy)) == (ORANGE, BLUE)
    assert max(inside(page, hidden) + inside(page, covered)) < 128  # floor
    assert max(page.evaluate(PIXEL, [covered.x, covered.y, up])[0] for up in (-16, -15, -14)) > 150  # the outline
    sizes = [int(text.split()[0]) for text in page.locator("summary b").all_inner_texts() if text != "none"]
    assert (sum(sizes), page.inner_text(".size")) == (len(stored[0][360]), f"{len(stored[0][360])} B")
    assert "of 64,000 B/s" in page.inner_text(".rate")
    page.click("[data-block=me] summary")
    assert f"x {seen.me.x}\n" in page.inner_text("[data-block=me] .fields")
    assert "move_x 1" in page.inner_text(".command")
    assert page.evaluate(PIXEL, [3.5, 0.5, 0]) == MARK
    # At the site there is no wall between them, so the teammate is no outline, though it is still only on the radar.
    seek(page, planted := ticks_of(stored, "planted")[0] - 8)
    (beside,) = decode(stored[0][planted]).radar
    assert inside(page, beside)[0] > 150
    page.select_option("#seat", index=0)
    page.wait_for_selector("[data-block=scoreboard]")
    assert page.locator("details[open]").count() == 0  # a spectator has no `me`, and no other block opens in its place
    look(page, 0)
    assert page.locator("details[open]").get_attribute("data-block") == "me"


def test_with_no_floor_plan_the_surroundings_tell_whether_a_teammate_is_covered(page, replay_link, stored):
    script = """async (snapshots) => {
      const { beyondSurroundings } = await import("./games/defusal/ground.js");
      return snapshots.map(JSON.parse).map(({ me, radar, bodies, surroundings }) =>
        beyondSurroundings(me, radar[0] ?? bodies.find((body) => body.team === me.team), surroundings));
    }"""
    in_lanes, at_the_site = 360, ticks_of(stored, "planted")[0] - 8
    page.goto(replay_link)
    for seat in (0, 1):
        snapshots = [to_json(decode(stored[seat][tick])) for tick in (in_lanes, at_the_site)]
        assert page.evaluate(script, snapshots) == [True, False]


def test_names_and_debug_text_stay_text(page, replay_link, markup):
    open_paused(page, replay_link)
    page.click("#table tr[data-seat='0']")
    page.wait_for_selector(".notes li")
    assert (page.inner_text(".notes li"), page.inner_text(".side .name")) == (markup, markup)
    look(page, 1)
    assert page.inner_text(".notes li").endswith(" not JSON")
    page.keyboard.press("End")
    assert page.inner_text("#card .result h1") == f"{markup} wins"
    assert page.locator("img").count() == 0


def test_motion_is_blended_but_never_through_a_respawn(page, replay_link, stored):
    def halfway(tick):
        script = """async (pair) => {
          const [before, after] = pair.map(JSON.parse), module = (await import("./games/defusal/defusal.js")).default;
          return [module.blend(before, after, 0.5), module.extrapolate(before, 0.1)].map((each) => each.players[0].x);
        }"""
        pair = [decode(stored[None][each]) for each in (tick, tick + 4)]
        return page.evaluate(script, list(map(to_json, pair))), [each.players[0] for each in pair]

    page.goto(replay_link)
    found, (before, after) = halfway(360)
    assert found == pytest.approx([(before.x + after.x) / 2, before.x + 0.55])
    found, (before, after) = halfway(ticks_of(stored, "round_start")[1] - 4)
    assert (found[0], before.x - after.x > 7) == (before.x, True)
