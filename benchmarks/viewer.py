"""The page in headless Chromium, over a whole 5v5 match: script time a frame, seek latency and memory.

--first-person measures that view instead, with its draw calls and frame rate.
With no FILE it records a match first. --live watches one in real time instead, which takes about ten minutes.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from browsing import chromium, open_paused, seek, showing

from fusewire.protocol.defusal.tuning import BUY_TICKS
from support import FUSEWIRE

SEED, SEEKS, PLACES = 101, 60, 6
SCREEN = {"width": 1920, "height": 1080}
SMALL_SCREEN = {"width": 960, "height": 540}
TIME_FRAMES = """
window.frameTimes = [];
const request = requestAnimationFrame;
window.requestAnimationFrame = (callback) => request((now) => {
  const began = performance.now();
  callback(now);
  frameTimes.push(performance.now() - began);
});"""
COUNT_DRAW_CALLS = """
window.drawCalls = { now: 0, most: 0 };
window.rasterising = false;
const timed = requestAnimationFrame;
window.requestAnimationFrame = (callback) => timed((now) => {
  drawCalls.now = 0;
  callback(now);
});
for (const name of ["drawArrays", "drawArraysInstanced", "drawElements", "drawElementsInstanced"]) {
  const draw = WebGL2RenderingContext.prototype[name];
  WebGL2RenderingContext.prototype[name] = function (...given) {
    drawCalls.most = Math.max(drawCalls.most, ++drawCalls.now);
    if (drawCalls.now === 1) console.timeStamp("drew");
    if (drawCalls.now === 1) this[rasterising ? "disable" : "enable"](this.RASTERIZER_DISCARD);
    draw.apply(this, given);
  };
}"""
TIME_SEEK = """(tick) => new Promise((done) => {
  const [slider, clock] = ["position", "time"].map((id) => document.getElementById(id));
  const began = performance.now();
  const watcher = new MutationObserver(() => {
    if (!clock.querySelector(`[data-tick="${tick}"]`)) return;
    watcher.disconnect();
    done(performance.now() - began);
  });
  watcher.observe(clock, { subtree: true, attributes: true });
  slider.value = tick;
  slider.dispatchEvent(new Event("input"));
})"""


def report(label, milliseconds):
    median, high, highest = np.percentile(milliseconds, [50, 99, 100])
    print(f"{label:<34} median {median:5.1f} ms, 99% {high:5.1f} ms, most {highest:5.1f} ms, of {len(milliseconds)}")


def take_frames(page):
    return page.evaluate("frameTimes.splice(0)")


def script_milliseconds(tools):
    """Of processor time, all told. Unlike the clock, it does not run while other programs have the core."""
    metrics = tools.send("Performance.getMetrics")["metrics"]
    return 1000 * next(each["value"] for each in metrics if each["name"] == "ScriptDuration")


def report_memory(label, tools, process):
    tools.send("HeapProfiler.collectGarbage")
    heap, nodes = tools.send("Runtime.getHeapUsage"), tools.send("Memory.getDOMCounters")["nodes"]
    resident = int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process.pid)])) / 1e3
    held = (heap["usedSize"] + heap["backingStorageSize"]) / 1e6
    print(f"{label:<34} heap and buffers {held:4.1f} MB, {nodes} nodes; fusewire {resident:.0f} MB", flush=True)


def measure_replay(page, tools, path):
    with showing("watch", path) as process:
        began = time.monotonic()
        open_paused(page, process.link)
        last, draws = int(page.get_attribute("#position", "max")), random.Random(SEED)
        print(f"{last:,} ticks. The timeline was complete {time.monotonic() - began:.1f} s after opening the link.")
        for view, label in ((1, "seat 0"), (0, "spectator")):
            page.select_option("#seat", index=view)
            report(f"seek, {label}", [page.evaluate(TIME_SEEK, tick) for tick in draws.sample(range(last), SEEKS)])
            frames, spent = [], 0
            page.keyboard.press("Space")
            for tick in draws.sample(range(last - 1000), PLACES):
                page.locator("#position").fill(str(tick))
                page.wait_for_timeout(200)
                spent -= script_milliseconds(tools)
                take_frames(page)
                page.wait_for_timeout(1000)
                frames += take_frames(page)
                spent += script_milliseconds(tools)
            page.keyboard.press("Space")
            report(f"script a frame, {label}", frames)
            print(f"{'  as processor time':<34} mean   {spent / len(frames):5.1f} ms")
        play_through(page, tools, process)


def play_through(page, tools, process):
    last, frames = int(page.get_attribute("#position", "max")), []
    page.select_option("#speed", index=7)
    for key in ("Home", "Space"):
        page.keyboard.press(key)
    for fifth in range(1, 6):
        page.wait_for_timeout(1000)
        while int(page.input_value("#position")) < last * fifth // 5:
            page.wait_for_timeout(250)
        frames += take_frames(page)
        report_memory(f"{20 * fifth}% played at 16x", tools, process)
    report("script a frame, at 16x", frames)


def play_from(page, tick, seconds):
    """Return each frame's time by the clock."""
    seek(page, tick)
    page.keyboard.press("Space")
    take_frames(page)
    page.wait_for_timeout(1000 * seconds)
    frames = take_frames(page)
    page.keyboard.press("Space")
    return frames


def drawing_milliseconds(events):
    """Return the processor time of each frame in a trace that drew, and so not of those while it was paused."""
    stamps = [each["ts"] for each in events if each["name"] == "TimeStamp"]
    frames = [each for each in events if each["name"] == "FireAnimationFrame" and "tdur" in each]
    return [each["tdur"] / 1000 for each in frames if any(0 <= stamp - each["ts"] <= each["dur"] for stamp in stamps)]


def measure_first_person(page, tools, path):
    """The free camera starts with the whole map in view, and all ten players live through a round's first seconds."""
    page.add_init_script(COUNT_DRAW_CALLS)
    page.set_viewport_size(SMALL_SCREEN)
    with showing("watch", path) as process:
        open_paused(page, process.link)
        page.keyboard.press("t")
        # Until the frame rate is measured, triangles are not filled, or too few frames would be drawn to rank.
        page.locator("[name=resolution]").fill("25")
        page.locator("[name=resolution]").blur()
        starts = [int(each.get_attribute("data-tick")) for each in page.locator("[data-shape=round]").all()[:PLACES]]
        play_from(page, BUY_TICKS, 3)
        for view, label, into in ((0, "ten bodies", BUY_TICKS), (1, "seat 0", 3 * BUY_TICKS)):
            page.select_option("#seat", index=view)
            page.context.browser.start_tracing(page=page, categories=["devtools.timeline"])
            frames = [each for start in starts for each in play_from(page, start + into, 3)]
            events = json.loads(page.context.browser.stop_tracing())["traceEvents"]
            report(f"script a frame, {label}", frames)
            report("  as processor time", drawing_milliseconds(events))
        print(f"At most {page.evaluate('drawCalls.most')} draw calls in a frame.")
        play_through(page, tools, process)
        page.evaluate("rasterising = true")
        page.select_option("#speed", index=3)
        page.set_viewport_size({"width": 1280, "height": 720})
        for resolution in ("50", "100"):
            page.locator("[name=resolution]").fill(resolution)
            page.locator("[name=resolution]").blur()
            rate = len(play_from(page, 2 * BUY_TICKS, 5)) / 5
            print(f"{rate:.1f} frames a second at {page.evaluate('[scene.width, scene.height]')} pixels")


def measure_live(page, tools):
    with showing("play", "--watch", "--seed", SEED) as process:
        page.goto(process.link)
        frames = []
        for line in process.stdout:
            if re.match(r"Round \d*[02468]\b", line):
                frames += take_frames(page)
                report_memory(line[:8], tools, process)
        report("script a frame, live", frames)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?")
    parser.add_argument("--live", action="store_true")
    parser.add_argument("--first-person", action="store_true")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        page = browser.new_page(viewport=SCREEN)
        page.add_init_script(TIME_FRAMES)
        tools, path = page.context.new_cdp_session(page), given.file or f"{folder}/match.fwr"
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})
        if given.live:
            return measure_live(page, tools)
        if not given.file:
            subprocess.run([*FUSEWIRE, "play", f"--seed={SEED}", "--record", path], check=True, capture_output=True)
        return (measure_first_person if given.first_person else measure_replay)(page, tools, path)


if __name__ == "__main__":
    main()
