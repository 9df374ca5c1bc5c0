"""Defusal from above in real Chromium: grenades, blindness and the planted bomb."""

import pytest
from browsing import open_paused, seek, showing
from staging import RANGE, record, snapshots

from fusewire.agent_api import Bot
from fusewire.protocol.defusal import Command

pytestmark = pytest.mark.browser

BLUE, BOMB = [92, 195, 255], [255, 93, 93]
# The map is 24 by 7 m, and the camera fits its width between margins of 14 pixels.
PIXEL = """([east, north, down]) => {
  const canvas = document.getElementById("arena"), scale = (canvas.width - 28) / 24;
  const [x, y] = [14 + east * scale, canvas.height / 2 - (north - 3.5) * scale + down];
  return [...canvas.getContext("2d").getImageData(x, y, 1, 1).data].slice(0, 3);
}"""


class Planter(Bot):
    """Plants, steps off the bomb, and throws a flash, shoots the floor and throws a smoke, all behind it."""

    def act(self, seen):
        if not seen.bomb.planted:
            return Command(yaw=180, move_x=seen.me.x < 8, use=True, buy_smoke=True, buy_flash=True)
        since = seen.bomb.since
        thrown = "flash" if 8 < since < 8.5 else "smoke" if 11 < since < 11.5 else None
        return Command(yaw=180, pitch=-15, move_y=since < 0.5, throw=thrown, fire=6 < since < 7)


class Defuser(Bot):
    """Walks onto the planted bomb with a level view, and defuses it late."""

    def act(self, seen):
        late = seen.bomb.planted and seen.bomb.since > 14
        return Command(yaw=180, pitch=0, move_x=-0.3 * (seen.bomb.planted and seen.me.x > 7.2), use=late)


@pytest.fixture(scope="module")
def match(tmp_path_factory):
    path = record(tmp_path_factory.mktemp("above") / "match.fwr", [Planter, Defuser], seats=2, map_text=RANGE)
    with showing("watch", path) as process:
        yield process.link, {seat: snapshots(path, seat) for seat in (None, 0, 1)}


def show(page, match, seat, wanted):
    """Seek to the first of a viewer's snapshots that is wanted."""
    seen = next(filter(wanted, match[1][seat]))
    page.select_option("#seat", index=0 if seat is None else seat + 1)
    page.wait_for_selector("[data-block=scoreboard]" if seat is None else f"tr[data-seat='{seat}'][aria-current]")
    seek(page, seen.tick)
    return seen


def pixel(page, place, down=0):
    return page.evaluate(PIXEL, [place.x, place.y, down])


def test_grenades_smoke_impacts_and_blindness_are_drawn(page, match):
    open_paused(page, match[0])
    seen = show(page, match, None, lambda seen: seen.all_grenades and seen.all_grenades[0].x < 6)
    assert pixel(page, seen.all_grenades[0]) == [255, 243, 184]
    assert min(pixel(page, show(page, match, None, lambda seen: seen.all_smokes).all_smokes[0])) > 140
    assert min(pixel(page, show(page, match, 0, lambda seen: seen.smokes).smokes[0])) > 140
    impact = show(page, match, 0, lambda seen: seen.impacts).impacts[0]
    assert max(min(pixel(page, impact, down)) for down in range(4, 8)) > 150
    show(page, match, 1, lambda seen: seen.status.blind > 1)
    assert min(page.evaluate(PIXEL, [22, 1, 0])) > 150
    assert page.inner_text(".hint").startswith("Blind for")


def test_the_planted_bomb_stays_when_it_falls_below_the_view_and_hides_nobody(page, match):
    open_paused(page, match[0])
    bomb = next(seen.bomb for seen in match[1][None] if seen.bomb.planted)
    sighted = next(seen.tick for seen in match[1][1] if seen.bomb.planted and seen.bomb.x is not None)
    near = show(page, match, 1, lambda seen: seen.tick > sighted and seen.bomb.x is None)
    assert 1.5 < near.me.x - bomb.x < 2.1
    assert pixel(page, bomb) == BOMB
    seen = show(page, match, None, lambda seen: seen.bomb.defuser is not None)
    assert abs(seen.players[1].x - bomb.x) < 0.3
    assert pixel(page, seen.players[1], 8) == BLUE


def test_a_person_buys_and_throws_both_grenades(page, duel):
    with showing(*duel, "idle", "--human") as process:
        page.goto(process.link)
        page.wait_for_selector("body[data-first-person]")
        page.keyboard.press("t")
        page.click("button.start")
        for key, kind in (("n", "Smoke"), ("m", "Flash")):
            page.wait_for_selector(f".choices button:has-text('{kind}'):enabled")
            page.keyboard.press(key)
            page.wait_for_selector(f".stats :text-is('{kind.lower()}')")
        page.wait_for_selector(".choices button", state="detached")
        page.keyboard.press("f")
        page.wait_for_selector(".hint:text('Blind for')")
        page.keyboard.press("q")
        page.wait_for_selector(".stats :text-is('smoke')", state="detached")
