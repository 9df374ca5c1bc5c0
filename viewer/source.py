"""A source is what the bridge shows, a live match or a replay. It keeps the open pages up to date."""

import asyncio
import contextlib
from collections.abc import Sequence
from time import monotonic

import msgspec
from aiohttp import web

from fusewire.protocol import FusewireError
from fusewire.viewer.messages import Heartbeat, Message, Request

MAX_WAITING = 512  # messages for one page. Past this, one that does not read misses snapshots.
HEARTBEAT_SECONDS = 4.0


class TokenBucket:
    """This limits a rate, and lets through a burst of what a silence has saved up."""

    def __init__(self, rate: float, capacity: float) -> None:
        self._rate, self._capacity = rate, capacity
        self._tokens, self._counted_at = min(rate, capacity), monotonic()

    def take(self) -> bool:
        now = monotonic()
        self._tokens = min(self._tokens + (now - self._counted_at) * self._rate, self._capacity)
        self._counted_at, allowed = now, self._tokens >= 1
        self._tokens -= allowed
        return allowed


class Page:
    """A page is one WebSocket. Sending never waits, so a slow page holds up neither the match nor another page."""

    def __init__(self, socket: web.WebSocketResponse) -> None:
        self.seat: int | None = None  # the seat that it views
        self._socket = socket
        self._outbox: asyncio.Queue[str | bytes | None] = asyncio.Queue()
        self.writing = asyncio.create_task(self._write())

    def send_message(self, message: Message) -> None:
        self._outbox.put_nowait(msgspec.json.encode(message).decode())

    def send_moments(self, moments: bytes) -> None:
        if self._outbox.qsize() < MAX_WAITING:
            self._outbox.put_nowait(moments)

    def close(self, why: Message | None = None) -> None:
        """Close the socket, once all that is waiting has been sent."""
        if why:
            self.send_message(why)
        self._outbox.put_nowait(None)

    async def _write(self) -> None:
        with contextlib.suppress(ConnectionError):
            while (message := await self._next()) is not None:
                await (self._socket.send_str(message) if isinstance(message, str) else self._socket.send_bytes(message))
            await self._socket.close()

    async def _next(self) -> str | bytes | None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(HEARTBEAT_SECONDS):
                return await self._outbox.get()
        return msgspec.json.encode(Heartbeat()).decode()


class Source:
    def __init__(self) -> None:
        self.pages: list[Page] = []
        self.history: list[Message] = []  # what a page that opens now has missed

    def routes(self) -> Sequence[web.RouteDef]:
        return ()

    def opened(self, page: Page) -> None:
        self.pages.append(page)
        for message in self.history:
            page.send_message(message)

    def closed(self, page: Page) -> None:
        if page in self.pages:
            self.pages.remove(page)

    def receive(self, page: Page, request: Request | bytes) -> None:
        """Bytes are a command. A FusewireError closes the page."""
        raise FusewireError("this page may only watch")

    def announce(self, message: Message, *, afresh: bool = False) -> None:
        self.history = [message] if afresh else [*self.history, message]
        for page in self.pages:
            page.send_message(message)
