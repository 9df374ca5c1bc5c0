"""Playing and watching live matches in real Chromium, by keys and mouse alone."""

import json
import re

import pytest
from browsing import open_paused, showing

from fusewire.games.bumper import SPEC as BUMPER
from support import ROOT

pytestmark = pytest.mark.browser

PLANTER = """
from fusewire.agent_api import Bot
from fusewire.protocol.defusal import Command

class Planter(Bot):
    def act(self, seen):
        return Command(move_x=-(not seen.bomb.planted), use=True)
"""


def result_of(process):
    output, errors = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in errors) == (0, False), errors
    return json.loads(output)


def test_a_person_plants_reloads_the_page_and_shoots(page, duel):
    with showing(*duel, "idle", "--human", "--json") as process:
        page.goto(process.link)
        assert "hold to plant or defuse" in page.inner_text("#card .briefing")
        page.click("button.start")
        page.wait_for_selector(".choices button:has-text('Rifle'):disabled")
        page.reload()
        page.wait_for_selector(".stats :text('bomb')")
        page.keyboard.press("t")  # from above, the keys and the mouse are in the map's axes
        page.keyboard.down("a")
        page.wait_for_selector(".hint:text('Hold E to plant')")
        page.keyboard.up("a")
        page.keyboard.down("e")
        page.wait_for_selector(".progress :text('Bomb at A')")
        page.keyboard.up("e")
        arena = page.locator("#arena").bounding_box()
        page.mouse.move(arena["x"] + arena["width"] - 50, int(arena["y"] + arena["height"] / 2))  # due east
        page.mouse.down()
        result = result_of(process)
    assert result["rounds"] == [{"attackers": 0, "winner": 0, "planted": True, "reason": "eliminated"}]
    page.wait_for_timeout(300)  # for the page to see its server go
    assert page.inner_text("#card h1") == "You win"


def test_a_person_buys_a_kit_and_defuses_and_no_key_acts_before_the_start(page, duel, tmp_path):
    (tmp_path / "planter.py").write_text(PLANTER)
    with showing(*duel, tmp_path / "planter.py", "--human", "--seat", 1, "--json") as process:
        page.goto(process.link)
        page.wait_for_selector("body[data-first-person] button.start")
        page.keyboard.press("t")
        page.keyboard.press("n")  # before the start, so it must buy no smoke
        page.press("button.start", "Space")
        page.wait_for_selector(".choices button")
        page.keyboard.press("k")
        page.wait_for_selector(".stats :text('$400')")
        page.wait_for_selector(".hint:text('defuse the bomb at A')")
        for key in ("a", "e"):
            page.keyboard.down(key)
        page.wait_for_selector(".progress :text('Defusing')")
        assert result_of(process)["rounds"][0]["reason"] == "defused"


def test_another_game_is_played_and_then_watched_with_its_own_renderer_the_documented_one_and_none(page, tmp_path):
    record = tmp_path / "match.fwr"
    with showing("play", "idle", "--game", "bumper", "--seats", 2, "--human", "--record", record, "--json") as process:
        page.goto(process.link)
        page.click("button.start")
        page.keyboard.down("w")
        assert result_of(process)["score"] == [0, 1]
    assert page.inner_text("#card .result h1") == "idle 1 wins"
    assert page.inner_text(".feed").split() == ["human", "0", "rolled", "off"]
    documented = re.search(r"```js\n(.*?)```", (ROOT / "docs/viewer.md").read_text(), re.DOTALL)[1]
    plain = 'export { default } from "../../default-renderer.js";'
    broken = "export default { create: () => ({ frame() { throw new Error('on purpose'); } }) };"
    with showing("watch", record) as process:
        open_paused(page, process.link)
        page.keyboard.press("End")
        page.wait_for_selector("#card .result")
        for source, sign in ((documented, ".alert:has-text('fell')"), (plain, ".hint:text('no renderer')")):
            serve_instead(page, source)
            open_paused(page, process.link)
            page.keyboard.press("End")
            page.wait_for_selector(sign)
        serve_instead(page, broken)
        page.reload()
        assert "on purpose" in page.inner_text("#card .problem")
        assert "on purpose" in page.faults.pop()


def serve_instead(page, source):
    name = BUMPER.renderer.rpartition("/")[2]
    page.route(f"**/games/bumper/{name}", lambda route: route.fulfill(body=source, content_type="text/javascript"))


def test_play_watch_shows_a_match_as_it_happens_and_through_a_seat(page):
    with showing("play", "--watch", "--seed", 1) as process:
        page.goto(process.link)
        page.wait_for_selector(".clock :text('Round 1')")
        assert page.locator("#table tbody tr").count() == 10
        page.keyboard.press("[")
        page.wait_for_selector("#table tr[data-seat='9'][aria-current]")
        page.wait_for_selector(".command .fields")
    page.wait_for_selector("#card .problem :text('connection to fusewire is lost')")
