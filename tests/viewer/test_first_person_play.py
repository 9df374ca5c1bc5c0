"""Playing in first person in real Chromium: the mouse, the switch, the settings, sound, and having no WebGL."""

import json

import pytest
from browsing import open_paused, showing
from staging import probe

pytestmark = pytest.mark.browser

# It moves the mouse between two frames, and reads the camera in the second.
TURN = """([movementX, movementY]) => new Promise((done) => requestAnimationFrame(() => setTimeout(() => {
  const frames = probe.frames;
  dispatchEvent(new MouseEvent("mousemove", { movementX, movementY }));
  requestAnimationFrame(() => {
    const [east, north, up] = probe.scene.lens.frame[0];
    done([probe.frames - frames, ...[Math.atan2(north, east), Math.asin(up)].map((angle) => angle * 180 / Math.PI)]);
  });
})))"""
HEAR = """const Panner = StereoPannerNode;
window.pans = [];
window.StereoPannerNode = function (context, options) {
  pans.push(options.pan);
  return new Panner(context, options);
};"""
SHOOTER = """
from fusewire.agent_api import Bot
from fusewire.protocol.defusal import Command

class Shooter(Bot):
    def act(self, seen):
        return Command(yaw=0, fire=True)
"""


def start(page, link):
    page.set_viewport_size({"width": 960, "height": 460})
    probe(page)
    page.goto(link)
    page.wait_for_selector("body[data-first-person]")
    page.click("button.start")
    page.wait_for_selector("body[data-captured]")
    page.wait_for_function("() => probe.frames")


def face(page, yaw):
    """Turn by whole counts of the mouse, at the default sensitivity."""
    now = page.evaluate("[probe.host.head.yaw, probe.host.head.pitch]")
    return page.evaluate(TURN, [round((now[0] - yaw) / 0.088), round(now[1] / 0.088)])


def test_a_person_turns_on_the_next_frame_walks_where_they_look_plants_and_shoots(page, duel):
    with showing(*duel, "idle", "--human", "--json") as process:
        start(page, process.link)
        assert face(page, 170) == [1, pytest.approx(170, abs=0.05), pytest.approx(0, abs=0.05)]
        page.keyboard.down("Tab")
        page.wait_for_selector("#table :text('you')")
        page.keyboard.up("Tab")
        page.wait_for_selector("#table", state="hidden")
        page.keyboard.down("w")
        page.wait_for_selector(".hint:text('Hold E to plant')")
        page.keyboard.up("w")
        page.keyboard.down("e")
        page.wait_for_selector(".progress :text('Bomb at A')")
        page.keyboard.up("e")
        face(page, page.evaluate("Math.atan2(0.5 - probe.host.head.y, 7.5 - probe.host.head.x) * 180 / Math.PI"))
        page.dispatch_event("#arena", "mousedown")
        (played,) = json.loads(process.communicate(timeout=60)[0])["rounds"]
    assert (played["planted"], played["reason"]) == (True, "eliminated")
    page.wait_for_selector("body:not([data-captured]) #card .result")


def test_a_shot_to_the_east_sounds_on_the_right_of_one_who_faces_north(page, duel, tmp_path):
    (tmp_path / "shooter.py").write_text(SHOOTER)
    page.add_init_script(HEAR)
    with showing(*duel, tmp_path / "shooter.py", "--human") as process:
        start(page, process.link)
        face(page, 90)
        page.wait_for_function("() => pans.at(-1) > 0.8")
        face(page, 270)
        page.wait_for_function("() => pans.at(-1) < -0.8")


def test_settings_outlast_the_port_and_a_key_switches_the_view(page, replay_link, duel):
    open_paused(page, replay_link)
    page.keyboard.press("t")
    for name, value in (("sensitivity", "4"), ("fieldOfView", "70"), ("volume", "0")):
        page.locator(f"[name={name}]").fill(value)
    page.check("[name=inverted]")
    with showing(*duel, "idle", "--human") as process:
        start(page, process.link)
        yaw, pitch = page.evaluate("[probe.host.head.face(90, 0).yaw, probe.host.head.pitch]")
        assert page.evaluate(TURN, [100, 100]) == pytest.approx([1, yaw - 17.6, pitch + 17.6])
        assert page.evaluate("[probe.scene.lens.halfWidth, probe.view.speakers]") == [pytest.approx(0.7, 0.01), None]
        page.keyboard.press("t")
        page.wait_for_selector("body:not([data-captured]) #scene", state="attached")
        assert not page.is_visible("#scene")


def test_without_webgl_the_page_says_so_and_shows_the_view_from_above(page, duel):
    with showing(*duel, "idle", "--human") as process:
        start(page, process.link)
        page.evaluate("probe.view.gl.getExtension('WEBGL_lose_context').loseContext()")
        page.wait_for_selector("body:not([data-first-person]) #notice:text('took WebGL away')")
        page.keyboard.press("t")
        page.wait_for_function("() => probe.pixels().some((level) => level > 0)")
        page.add_init_script("""const given = HTMLCanvasElement.prototype.getContext;
          HTMLCanvasElement.prototype.getContext = function (kind) {
            return kind === "2d" ? given.call(this, kind) : null;
          };
        """)
        page.reload()
        page.wait_for_selector("#notice:text('gives no WebGL 2')")
        page.wait_for_selector(".stats :text('bomb')")
        assert page.get_attribute("#arena", "aria-label") == "The match, from above"
