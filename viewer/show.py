"""What the bridge shows, and the open pages that it shows it to."""

import asyncio
import contextlib
from collections.abc import Sequence

import msgspec
from aiohttp import web

from fusewire.protocol import FusewireError
from fusewire.viewer.messages import Message, Problem, Request

MAX_WAITING = 512  # messages for one page. Past this, one that does not read misses snapshots.


class Page:
    """One WebSocket. Sending never waits, so a slow page holds up neither the match nor another page."""

    def __init__(self, socket: web.WebSocketResponse) -> None:
        self.seat: int | None = None  # whose eyes it looks through
        self._socket = socket
        self._outbox: asyncio.Queue[str | bytes | None] = asyncio.Queue()
        self.writing = asyncio.create_task(self._write())

    def tell(self, message: Message) -> None:
        self._outbox.put_nowait(msgspec.json.encode(message).decode())

    def send(self, moments: bytes) -> None:
        if self._outbox.qsize() < MAX_WAITING:
            self._outbox.put_nowait(moments)

    def dismiss(self, why: str | None = None) -> None:
        """Close it, after what is waiting."""
        if why:
            self.tell(Problem(why, final=True))
        self._outbox.put_nowait(None)

    async def _write(self) -> None:
        with contextlib.suppress(ConnectionError):
            while (message := await self._outbox.get()) is not None:
                await (self._socket.send_str(message) if isinstance(message, str) else self._socket.send_bytes(message))
            await self._socket.close()


class Show:
    def __init__(self) -> None:
        self.pages: list[Page] = []
        self.told: list[Message] = []  # what a page that opens now has missed

    def routes(self) -> Sequence[web.RouteDef]:
        return ()

    def opened(self, page: Page) -> None:
        self.pages.append(page)
        for message in self.told:
            page.tell(message)

    def closed(self, page: Page) -> None:
        if page in self.pages:
            self.pages.remove(page)

    def heard(self, page: Page, request: Request | bytes) -> None:
        """Bytes are a command. A FusewireError dismisses the page."""
        raise FusewireError("this page may only watch")

    def announce(self, message: Message, *, afresh: bool = False) -> None:
        self.told = [message] if afresh else [*self.told, message]
        for page in self.pages:
            page.tell(message)
