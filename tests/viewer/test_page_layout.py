"""The page on small screens and by the keyboard alone, in real Chromium."""

import itertools

import pytest
from browsing import open_paused, seek

pytestmark = pytest.mark.browser

PARTS = ".title, #views, .side, .clock, main, aside, footer > *"
BOXES = "(parts) => parts.map((part) => part.getBoundingClientRect().toJSON())"
PICTURE = "document.getElementById('arena').toDataURL()"
TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def overlap(one, other):
    return all(min(one[b], other[b]) - max(one[a], other[a]) > 1 for a, b in (("left", "right"), ("top", "bottom")))


def test_nothing_overprints_or_leaves_the_screen_at_any_width(page, replay_link):
    open_paused(page, replay_link)
    page.keyboard.press("End")
    for width, height in ((320, 568), (390, 844), (699, 800), (844, 390), (901, 700), (1101, 700)):
        page.set_viewport_size({"width": width, "height": height})
        boxes = page.locator(PARTS).evaluate_all(BOXES)
        assert [pair for pair in itertools.combinations(boxes, 2) if overlap(*pair)] == [], width
        for box in boxes + page.locator("#card .result").evaluate_all(BOXES):
            assert 0 <= box["left"] < box["right"] <= width
            assert box["bottom"] <= height
        assert page.locator("#timeline").bounding_box()["width"] > 250


def test_the_result_closes_and_comes_back_at_the_next_end(page, replay_link):
    open_paused(page, replay_link)
    for close in (lambda: page.click("#card .close"), lambda: page.keyboard.press("Escape")):
        seek(page, 400)
        page.keyboard.press("End")
        page.wait_for_selector("#card .result")
        close()
        page.wait_for_selector("#card .result", state="detached")


def test_keys_zoom_pan_and_fit_the_map(page, replay_link):
    def picture(*keys):
        for key in keys:
            page.keyboard.press(key)
        page.evaluate(TWO_FRAMES)
        return page.evaluate(PICTURE)

    open_paused(page, replay_link)
    seek(page, 400)
    fitted = picture()
    keys = ["Equal", "Minus", "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"]
    assert len({fitted, *(picture("0", f"Shift+{key}") for key in keys)}) == 1 + len(keys)
    assert (page.inner_text("#time small"), page.input_value("#speed")[0]) == ("tick 400", "1")


def test_space_works_a_focused_control_but_pauses_after_a_click(page, replay_link):
    open_paused(page, replay_link)
    seek(page, 400)
    page.press("#forward", "Space")
    page.wait_for_selector("#time [data-tick='401']")
    page.press("[data-block=match] summary", "Space")
    page.wait_for_selector("[data-block=match][open]")
    page.press("#seat", "ArrowDown")
    page.wait_for_selector("#table tr[data-seat='0'][aria-current]")
    assert (page.inner_text("#time small"), page.locator("#pause[data-paused]").count()) == ("tick 401", 1)
    page.click("#forward")
    page.keyboard.press("Space")
    page.wait_for_selector("#pause:not([data-paused])")


def test_debug_marks_that_are_hidden_are_counted(page, replay_link):
    page.goto(replay_link + "#tick=400&seat=2")
    assert page.inner_text(".omitted") == "1 not drawn, 7 did not fit in the bot's message"
    assert page.locator(".notes li:visible").all_inner_texts() == ["0", "1", "2", "3"]
    page.click(".notes summary:text('5 more')")
    assert page.locator(".notes li:visible").count() == 9
