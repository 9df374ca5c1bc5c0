"""Reaching the viewer as users do: the command's link, a real browser, or a bare WebSocket."""

import contextlib
import json
import shutil
import struct
import subprocess

from support import running

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextlib.contextmanager
def showing(*arguments, **options):
    """A `fusewire watch` or `play`, with its page's link as `link`."""
    with running(*arguments, "--no-open", stderr=subprocess.PIPE, **options) as process:
        said = ""
        while not (line := process.stderr.readline()).startswith("Open "):
            said += line
            assert line, said
        process.link = line.split()[1]
        yield process


@contextlib.contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium")
    assert path, "chromium is not on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)


def seek(page, tick):
    """Move the timeline's slider, and wait until that tick is drawn."""
    page.locator("#position").fill(str(tick))
    page.wait_for_selector(f"#time [data-tick='{tick}']")


def open_paused(page, link):
    page.goto(link)
    page.wait_for_selector("#markers[aria-busy=false]", state="attached")
    page.keyboard.press("Space")
    page.wait_for_selector("#pause[data-paused]")


def until(page, condition):
    """Wait for a condition. The page's policy forbids the `eval` that `wait_for_function` needs."""
    for _ in range(900):
        if page.evaluate(condition):
            return
        page.wait_for_timeout(100)
    raise TimeoutError(f"never true: {condition}")


def unpacked(data):
    """The bridge's moments, each as (tick, snapshot, command, debug)."""
    while data:
        tick, *lengths = struct.unpack_from("<IIII", data)
        *parts, data = struct.unpack("16x{}s{}s{}s{}s".format(*lengths, len(data) - 16 - sum(lengths)), data)
        yield tick, *parts


@contextlib.asynccontextmanager
async def connected(link, **options):
    import aiohttp

    async with aiohttp.ClientSession() as session, session.ws_connect(f"{link}socket", **options) as socket:
        yield socket


async def told(socket, kind):
    """The next text message of a kind."""
    while True:
        message = await socket.receive(timeout=60)
        assert message.type.name in ("TEXT", "BINARY"), f"it closed before any {kind}"
        if isinstance(message.data, str) and (found := json.loads(message.data))["kind"] == kind:
            return found


async def shown(socket, wanted=lambda *moment: True):
    """The next moment that is wanted."""
    while True:
        message = await socket.receive(timeout=60)
        assert message.type.name in ("TEXT", "BINARY"), "it closed before any such moment"
        for moment in unpacked(message.data) if isinstance(message.data, bytes) else ():
            if wanted(*moment):
                return moment
