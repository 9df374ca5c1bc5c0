"""The published site, in Chromium."""

import functools
import http.server
import shutil
import threading

import pytest

from ladders import DUELS, Clock, new_ladder, pair, put_battles

pytestmark = pytest.mark.browser
HOSTILE = "<img src=x onerror=alert(1)>&#\"'%/ 1"
SETTINGS = DUELS.replace("Duels", "<b>Duels</b>") + DUELS.partition("\n")[2].replace("duel", "melee").replace(
    "s = 2", "s = 3"
)
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder, bots = tmp_path_factory.mktemp("site"), ["ant 1", "bee 1", HOSTILE]
    ladder = new_ladder(folder / "ladder", bots, SETTINGS, clock=(clock := Clock()))
    put_battles(ladder, *pair(1, {"ant 1": 2, "bee 1": 1}))
    clock.time = "2030-02-03T10:30"
    put_battles(ladder, *pair(2, {"bee 1": 1, HOSTILE: 0}), *pair(3, {"ant 1": 1, "bee 1": 2}))
    put_battles(ladder, *pair(4, {"ant 1": 0, "bee 1": 1, HOSTILE: 3}), game_type="melee")
    for settings in (SETTINGS + "rounds = 1", SETTINGS) * 2:
        (ladder.root / "ladder.toml").write_text(settings)
        ladder.rebuild()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield f"http://127.0.0.1:{server.server_port}/ladder/site/"  # Pages serves it under a path too
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@pytest.fixture
def page(browser, site):
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.goto(site)
    yield page
    assert (faults, page.locator("img, h1 b").count()) == ([], 0)
    page.close()


def shows(page, selector, *texts):
    from playwright.sync_api import expect

    expect(page.locator(selector)).to_have_text([*texts], timeout=30_000)


def test_a_board_from_before_a_change_of_rules_can_be_chosen(page):
    for label in ("3 February 2030", "3 February 2030 (2)"):
        page.get_by_label("Period").select_option(label=label)
        shows(page, "#updated", f"As it stood when its rules changed on {label}")
        shows(page, "td.aps", "75.00", "25.00", "0.00")


def test_the_table_has_intervals_sorts_and_follows_the_selectors(page):
    shows(page, "h1", "<b>Duels</b>")
    shows(page, "#updated", "Ranking last updated 3 February 2030 at 10:30 UTC")
    shows(page, "tbody td:nth-child(2)", "bee 1", "ant 1", f"{HOSTILE} provisional")
    shows(page, "td.aps", "75.00", "50.00", "0.00")
    shows(page, "td.interval", "0.00 to 100.00", "0.00 to 100.00", "unknown")
    page.get_by_role("button", name="Bot").click()
    shows(page, "tbody .bot", HOSTILE, "ant 1", "bee 1")
    page.get_by_role("button", name="Bot").click()
    shows(page, "tbody .bot", "bee 1", "ant 1", HOSTILE)
    page.get_by_label("Period").select_option(label="January 2030")
    shows(page, "td.aps", "66.67", "33.33", "0.00")
    page.get_by_label("Game").select_option("melee")
    shows(page, "td.interval", *["not played yet"] * 3)
    page.get_by_label("Period").select_option("current")
    shows(page, "td.aps", "75.00", "25.00", "0.00")
    page.reload()
    shows(page, "tbody .bot", HOSTILE, "bee 1", "ant 1")


def test_the_matrix_and_a_page_for_each_bot_fit_a_phone(page, site):
    page.set_viewport_size({"width": 360, "height": 700})

    def fits():
        return page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    page.get_by_role("link", name="Head to head").click()
    shows(page, ".matrix td", "", "50", "100", "50", "", "\N{EN DASH}", "0", "\N{EN DASH}", "")
    assert fits()
    page.get_by_role("link", name=HOSTILE).click()
    shows(page, ".name", f"{HOSTILE} provisional")
    shows(page, "td.job", "2b", "2a")
    assert fits()
    page.get_by_role("link", name="Activity").click()
    shows(page, ".card:first-child td:nth-child(2)", "0", "6")
    assert fits()
    page.goto(f"{site}#bot=__proto__+1&period=../x")
    shows(page, "main", "__proto__ 1 is not on this board. It may have been superseded.")
