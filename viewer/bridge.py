"""The bridge is the web server. It serves the page's files and WebSocket, behind token, Host and Origin checks."""

import asyncio
import base64
import hashlib
import hmac
import re
import secrets
import socket
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import msgspec
from aiohttp import WSMessage, WSMsgType, web
from aiohttp.typedefs import Handler

from fusewire.agent_api.channels import is_loopback
from fusewire.protocol import FusewireError
from fusewire.protocol.game import installed_games
from fusewire.viewer.messages import Problem, Request, as_sentence
from fusewire.viewer.source import Page, Source, TokenBucket

MAX_PAGES = 16
MAX_MESSAGE_BYTES = 1024
MAX_MESSAGES_A_SECOND = 120
MAX_BURST = 120 * MAX_MESSAGES_A_SECOND  # an upload that has stalled delivers all that it held at once
_FAREWELL_SECONDS = 2.0
_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")
_ANY_ADDRESS = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "[::1]"}  # no link can name these
_PAGE = Path(__file__).parent / "page"
_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".json": "application/json",
    ".png": "image/png",
    ".svg": "image/svg+xml",
}


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        raise FusewireError(f"cannot serve the page on {host}:{port}: {error}. Try another --port or --host.") from None


class Bridge:
    """Every path begins with the token, so the page's relative links carry it and no cookie is needed."""

    def __init__(self, source: Source, listener: socket.socket, host: str) -> None:
        self._source, self._listener = source, listener
        name = _ANY_ADDRESS.get(host, f"[{host}]" if ":" in host else host).lower()
        self._names = {name, *_LOOPBACK_NAMES}
        self._token, ticket = secrets.token_hex(16), secrets.token_hex(16)
        self._ticket: str | None = ticket
        origin = f"http://{name}:{listener.getsockname()[1]}"
        self.link = f"{origin}/{self._token}/"
        self.one_time_link = f"{origin}/{ticket}/"  # for a browser's command line, which other users can read
        self._headers = _safety_headers()

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        inner = web.Application()
        inner.add_routes([*self._source.routes(), web.get("/socket", self._socket)])
        inner.add_routes([web.get("/games/{game}/{file:.+}", _renderer_file), web.get("/{file:.*}", _page_file)])
        app = web.Application(middlewares=[self._guard])
        app.add_subapp(f"/{self._token}/", inner)
        app.on_response_prepare.append(self._add_headers)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=_FAREWELL_SECONDS)
        await runner.setup()
        try:
            await web.SockSite(runner, self._listener).start()
            yield
        finally:
            for page in self._source.pages:
                page.close()
            if self._source.pages:
                await asyncio.wait([page.writing for page in self._source.pages], timeout=_FAREWELL_SECONDS)
            await runner.cleanup()

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.headers.get("Host", "").lower()
        if re.sub(r":[0-9]+$", "", host) not in self._names:  # any port, since a tunnel may change it
            raise web.HTTPForbidden(
                text="This page is not served under that host name. Open the link as it was printed."
            )
        if request.headers.get("Origin", f"http://{host}").lower() != f"http://{host}":
            raise web.HTTPForbidden(text="Pages of other origins may not use this one.")
        given = request.path.strip("/").partition("/")[0]
        if _same(given, self._token):
            if request.path != f"/{given}":
                return await handler(request)
        elif self._ticket and _same(given, self._ticket):
            self._ticket = None
        else:
            raise web.HTTPForbidden(text="The link's token is missing or wrong. Open the link that fusewire printed.")
        raise web.HTTPFound(f"/{self._token}/")

    async def _add_headers(self, _: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(self._headers)

    async def _socket(self, request: web.Request) -> web.StreamResponse:
        connection = web.WebSocketResponse(max_msg_size=MAX_MESSAGE_BYTES, compress=False, timeout=1)
        await connection.prepare(request)
        page, allowance = Page(connection), TokenBucket(MAX_MESSAGES_A_SECOND, MAX_BURST)
        try:
            if len(self._source.pages) >= MAX_PAGES:
                raise FusewireError(f"{MAX_PAGES} pages are open already: close one, and reload this")
            self._source.opened(page)
            async for message in connection:
                if not allowance.take():
                    raise FusewireError(f"it sent over {MAX_MESSAGES_A_SECOND} messages a second")
                self._source.receive(page, _request(message))
            page.close()
        except FusewireError as error:
            page.close(Problem("This page was refused", as_sentence(error), final=True))
        finally:
            self._source.closed(page)
        await page.writing
        return connection


@dataclass(frozen=True)
class PageOptions:
    """These options say where the page is served, and whether to open a browser on it."""

    host: str
    port: int
    browser: bool

    @asynccontextmanager
    async def serve(self, source: Source) -> AsyncIterator[None]:
        with listen(self.host, self.port) as listener:
            bridge = Bridge(source, listener, self.host)
            async with bridge.serving():
                print(f"Open {bridge.link}", file=sys.stderr, flush=True)
                if not is_loopback(self.host):
                    print("warning: the page and its token cross the network unencrypted", file=sys.stderr, flush=True)
                if self.browser:
                    _open_browser(bridge.one_time_link)
                yield


def _open_browser(link: str) -> None:
    """Use a process of its own, since a browser may wait until it is closed, or print into the output of --json."""
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-I", "-m", "webbrowser", link]
    subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)


def _same(given: str, secret: str) -> bool:
    return given.isascii() and hmac.compare_digest(given, secret)


def _request(message: WSMessage) -> Request | bytes:
    if message.type is WSMsgType.BINARY:
        return bytes(message.data)
    if message.type is not WSMsgType.TEXT:
        raise FusewireError("its connection failed")
    try:
        request: Request = msgspec.json.decode(message.data, type=Request)
    except (msgspec.DecodeError, RecursionError) as error:
        raise FusewireError(f"its message is not legal: {error}") from None
    return request


def _safety_headers() -> dict[str, str]:
    import_map = re.findall(r'<script type="importmap">(.*?)</script>', (_PAGE / "index.html").read_text("utf-8"))[0]
    allowed = base64.b64encode(hashlib.sha256(import_map.encode()).digest()).decode()
    return {
        "Content-Security-Policy": f"default-src 'self'; script-src 'self' 'sha256-{allowed}'; "
        "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
        "Cross-Origin-Resource-Policy": "same-origin",
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "no-store",
    }


async def _page_file(request: web.Request) -> web.Response:
    return _file(_PAGE, request.match_info["file"] or "index.html")


async def _renderer_file(request: web.Request) -> web.Response:
    spec = installed_games().get(request.match_info["game"])
    if not spec or not spec.renderer:
        raise web.HTTPNotFound
    package, _, module = spec.renderer.partition(":")
    return _file(Path(str(files(package) / module)).parent, request.match_info["file"])


def _file(folder: Path, name: str) -> web.Response:
    """The name is only ever compared with those that the folder lists, so it can lead nowhere else."""
    for path in folder.rglob("*"):
        if path.relative_to(folder).as_posix() == name and path.suffix in _TYPES and path.is_file():
            return web.Response(body=path.read_bytes(), content_type=_TYPES[path.suffix])
    raise web.HTTPNotFound
