"""The bridge's guards, with no browser."""

import asyncio
import contextlib
import http.client
import re
from urllib.parse import urlsplit

import aiohttp
import pytest
from browsing import connected, told

from fusewire.viewer import bridge
from fusewire.viewer.source import MAX_WAITING, Page, Source
from support import ROOT


def get(link, path, **headers):
    """The path goes as it is written, with the link's token for TOKEN."""
    parts = urlsplit(link)
    with contextlib.closing(http.client.HTTPConnection(parts.netloc, timeout=30)) as connection:
        connection.request("GET", path.replace("TOKEN", parts.path.strip("/")), headers=headers)
        response = connection.getresponse()
        return response.status, response.read(), response.headers


def test_the_link_is_on_loopback_and_serves_the_page_and_the_one_codec(replay_link):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[0-9a-f]{32}/", replay_link)
    status, body, headers = get(replay_link, "/TOKEN/")
    assert (status, b"<canvas" in body, headers["Referrer-Policy"]) == (200, True, "no-referrer")
    assert headers["Content-Security-Policy"].startswith("default-src 'self';")
    assert get(replay_link, "/TOKEN/fusewire-codec.js")[1] == (ROOT / "js/fusewire-codec.js").read_bytes()
    assert get(replay_link, "/TOKEN/games/defusal/defusal.js")[2]["Content-Type"] == "text/javascript"
    assert get(replay_link, "/TOKEN")[2]["Location"] == urlsplit(replay_link).path


@pytest.mark.parametrize("path", ["/", "/main.js", "/socket", "/moments/0-9", f"/{'0' * 32}/", "/TOKEN0/", "/%C3%A9/"])
def test_nothing_is_served_without_the_token(replay_link, path):
    status, body, _ = get(replay_link, path)
    assert (status, b"token is missing or wrong" in body) == (403, True)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9"}, 200),  # through a tunnel
        ({"Host": "LOCALHOST:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "[::1]:9"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example:9"}, 403),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
        ({"Host": ""}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:9"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_other_hosts_and_origins_are_refused_even_with_the_token(replay_link, headers, status):
    assert get(replay_link, "/TOKEN/moments/0-9", **headers)[0] == status


def test_another_origin_gets_no_websocket(replay_link):
    async def greeting(origin):
        async with connected(replay_link, origin=origin) as socket:
            return await told(socket, "greeting")

    assert asyncio.run(greeting(f"http://{urlsplit(replay_link).netloc}"))["source"] == "match.fwr"
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        asyncio.run(greeting("http://other.example"))


@pytest.mark.parametrize(
    "path",
    [
        "../bridge.py",
        "../../js/testee.js",
        "..%2F..%2Fjs%2Ftestee.js",
        "%2e%2e/%2e%2e/js/package.json",
        str(ROOT / "js/testee.js"),
        "main.js%00",
        "games/defusal/../__init__.py",
        "games/defusal/..%2F..%2F..%2Fjs%2Ftestee.js",
        "games/nothing/defusal.js",
        "games/defusal/",
    ],
)
def test_a_path_leads_only_to_the_pages_files_and_a_renderers(replay_link, path):
    assert get(replay_link, f"/TOKEN/{path}")[0] == 404


@pytest.mark.parametrize(
    ("path", "status", "text"),
    [("moments/0-9999", 400, b"at most 8192"), ("moments/0-9/4", 422, b"has no seat 4"), ("moments/-1-9", 404, b"")],
)
def test_a_bad_stretch_is_refused(replay_link, path, status, text):
    answer = get(replay_link, f"/TOKEN/{path}")
    assert (answer[0], text in answer[1]) == (status, True)


@pytest.mark.parametrize(
    ("message", "why"),
    [
        ("{", "not legal"),
        ('{"kind": "greeting"}', "not legal"),
        ('{"kind": "view", "seat": "0"}', "not legal"),
        ('{"kind": "view", "seat": ' + "[" * 990, "not legal"),
        (b"\0" * 12, "may only watch"),
    ],
    ids=range(5),
)
def test_a_bad_message_ends_that_page_with_a_reason(replay_link, message, why):
    async def refusal():
        async with connected(replay_link) as socket:
            await (socket.send_str if isinstance(message, str) else socket.send_bytes)(message)
            return await told(socket, "problem"), await socket.receive()

    problem, last = asyncio.run(refusal())
    assert (why in problem["text"], problem["final"], last.type.name) == (True, True, "CLOSE")


class Listening(Source):
    heard_count = 0

    def receive(self, page, request):
        self.heard_count += 1


def with_bridge(test):
    async def run():
        with bridge.listen("127.0.0.1", 0) as listener:
            served = bridge.Bridge(source := Listening(), listener, "127.0.0.1")
            async with served.serving():
                await test(served, source)

    asyncio.run(run())


def test_a_message_over_the_size_limit_is_never_heard():
    async def test(served, source):
        async with connected(served.link) as socket:
            for size in (bridge.MAX_MESSAGE_BYTES - 1, bridge.MAX_MESSAGE_BYTES + 1):
                await socket.send_bytes(bytes(size))
            while (message := await socket.receive()).type is aiohttp.WSMsgType.TEXT:
                pass  # a heartbeat
            assert (message.data, source.heard_count) == (aiohttp.WSCloseCode.MESSAGE_TOO_BIG, 1)

    with_bridge(test)


@pytest.mark.parametrize(("silence", "allowed"), [(0, 120), (5, 720), (3600, bridge.MAX_BURST)])
def test_the_rate_limit_lets_through_what_a_stall_held_back(monkeypatch, silence, allowed):
    async def test(served, source):
        async with connected(served.link) as socket:
            for _ in range(allowed + 1):
                await socket.send_bytes(b"\0")
            assert "120 messages a second" in (await told(socket, "problem"))["text"]
            assert source.heard_count == allowed

    times = iter([0])
    monkeypatch.setattr("fusewire.viewer.source.monotonic", lambda: next(times, silence))
    with_bridge(test)


def test_a_quiet_page_gets_heartbeats(monkeypatch):
    async def test(served, _):
        async with connected(served.link) as socket:
            assert [await socket.receive_json() for _ in range(2)] == [{"kind": "heartbeat"}] * 2

    monkeypatch.setattr("fusewire.viewer.source.HEARTBEAT_SECONDS", 0.01)
    with_bridge(test)


def test_one_page_too_many_is_told_so():
    async def test(served, source):
        async with contextlib.AsyncExitStack() as stack:
            for _ in range(bridge.MAX_PAGES + 1):
                socket = await stack.enter_async_context(connected(served.link))
            assert "pages are open already" in (await told(socket, "problem"))["text"]
            assert len(source.pages) == bridge.MAX_PAGES

    with_bridge(test)


def test_the_link_on_a_browsers_command_line_works_once():
    async def test(served, _):
        async with aiohttp.ClientSession() as session:
            first, second = [await session.get(served.one_time_link) for _ in range(2)]
            assert (str(first.url), first.status, second.status) == (served.link, 200, 403)

    with_bridge(test)


def test_a_page_that_does_not_read_costs_bounded_memory():
    class Stalled:
        def __init__(self):
            self.sent, self.reading = [], asyncio.Event()

        async def send_bytes(self, data):
            await self.reading.wait()
            self.sent.append(data)

        async def close(self):
            pass

    async def count_sent():
        page = Page(socket := Stalled())
        for _ in range(3 * MAX_WAITING):
            page.send_moments(b"moment")
        page.close()
        socket.reading.set()
        await page.writing
        return len(socket.sent)

    assert asyncio.run(count_sent()) == MAX_WAITING
