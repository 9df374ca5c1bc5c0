"""The page in headless Chromium, over a whole 5v5 match: script time a frame, seek latency and memory.

With no FILE it records a match first. --live watches one in real time instead, which takes about ten minutes.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from browsing import chromium, open_paused, showing

from support import FUSEWIRE

SEED, SEEKS, PLACES = 101, 60, 6
SCREEN = {"width": 1920, "height": 1080}
TIME_FRAMES = """
window.frameTimes = [];
const request = requestAnimationFrame;
window.requestAnimationFrame = (callback) => request((now) => {
  const began = performance.now();
  callback(now);
  frameTimes.push(performance.now() - began);
});"""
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
        page.select_option("#speed", index=7)
        for key in ("Home", "Space"):
            page.keyboard.press(key)
        frames = []
        for fifth in range(1, 6):
            page.wait_for_timeout(1000)
            while int(page.input_value("#position")) < last * fifth // 5:
                page.wait_for_timeout(250)
            frames += take_frames(page)
            report_memory(f"{20 * fifth}% played at 16x", tools, process)
        report("script a frame, at 16x", frames)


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
        return measure_replay(page, tools, path)


if __name__ == "__main__":
    main()
