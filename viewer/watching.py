"""The three ways to a page: a replay, a served room, and a match that `play` is staging."""

import asyncio
import contextlib
import dataclasses
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from fusewire.agent_api import ErrorCode, Seating, SessionError
from fusewire.agent_api.channels import is_loopback
from fusewire.agent_api.replay import Replay
from fusewire.protocol import FusewireError
from fusewire.viewer.bridge import Bridge, listen
from fusewire.viewer.eyes import Eyes
from fusewire.viewer.live import LiveShow, Stream, room_greeting
from fusewire.viewer.messages import Problem
from fusewire.viewer.replayed import ReplayShow
from fusewire.viewer.show import Show

_REJOIN_SECONDS = 3.0
_RESULT_SECONDS = 2.0  # for the result to cross loopback, once the match is over
_MORE_SEATS_THAN_ANY_ROOM = 65_535
_HOW_TO_SPECTATE = (
    "watching a room takes its server's spectator token. Make one with `fusewire keys keys`, start the server with "
    "`--keys keys`, and add `--token-file keys/spectator.token` here. To watch a new match, use `fusewire play --watch`"
)


@dataclass(frozen=True)
class Window:
    """Where the page is served, and whether to open a browser on it."""

    host: str = "127.0.0.1"
    port: int = 0
    browser: bool = True

    @contextlib.asynccontextmanager
    async def showing(self, show: Show) -> AsyncIterator[None]:
        with listen(self.host, self.port) as listener:
            bridge = Bridge(show, listener, self.host)
            async with bridge.serving():
                print(f"Open {bridge.link}", file=sys.stderr, flush=True)
                if not is_loopback(self.host):
                    print("warning: the page and its token cross the network unencrypted", file=sys.stderr, flush=True)
                if self.browser:  # some browsers do not return until they are closed
                    threading.Thread(target=webbrowser.open, args=[bridge.one_time_link], daemon=True).start()
                yield


async def watch_replay(path: Path, window: Window) -> None:
    """Until cancelled."""
    with Replay(path) as replay:
        async with window.showing(ReplayShow(replay)):
            await asyncio.Event().wait()


async def watch_room(seating: Seating, window: Window) -> None:
    """Match after match, until cancelled. Only a first failure to join is an error."""
    show = LiveShow()
    async with contextlib.AsyncExitStack() as shown:
        served = False
        while True:
            try:
                async with _spectating(seating) as stream:
                    show.begin(room_greeting(stream, f"Room {stream.welcome.room} at {seating.address}", {}))
                    if not served:
                        await shown.enter_async_context(window.showing(show))
                        served = True
                    await show.follow(stream)
            except FusewireError as error:
                if not served:
                    raise
                show.announce(Problem(f"The room is lost: {error}. Trying again."), afresh=True)
            await asyncio.sleep(_REJOIN_SECONDS)


@contextlib.asynccontextmanager
async def _spectating(seating: Seating) -> AsyncIterator[Stream]:
    # A spectator's count is ignored. Anyone else is refused, and so unseats no bot and starts no match.
    asking = dataclasses.replace(seating, seats=_MORE_SEATS_THAN_ANY_ROOM)
    try:
        async with Stream(asking) as stream:
            if stream.briefings:
                raise FusewireError(_HOW_TO_SPECTATE)
            yield stream
    except SessionError as error:
        as_player = error.code is ErrorCode.ROOM_FULL and str(_MORE_SEATS_THAN_ANY_ROOM) in error.detail
        if as_player or (error.code is ErrorCode.BAD_TOKEN and not asking.request().token):
            raise FusewireError(_HOW_TO_SPECTATE) from None
        raise


class Visit:
    """`play_match`'s visitor. With a human seat nothing taps the match, so the page has only that seat's stream."""

    def __init__(self, window: Window, names: Mapping[int, str], *, human: bool) -> None:
        self._window, self._names, self._show = window, names, LiveShow()
        self.watchers = [] if human else [Eyes(self._show.publish)]

    @contextlib.asynccontextmanager
    async def __call__(self, seating: Seating) -> AsyncIterator[None]:
        show = self._show
        async with Stream(dataclasses.replace(seating, name="human")) as stream:
            show.begin(room_greeting(stream, None, self._names, eyes=bool(self.watchers)))
            async with self._window.showing(show):
                print("The match waits for that page.", file=sys.stderr, flush=True)
                following = asyncio.create_task(self._follow(stream))
                try:
                    yield
                    await asyncio.wait([following], timeout=_RESULT_SECONDS)
                except FusewireError as error:
                    show.announce(Problem(f"The match stopped: {error}", final=True))
                    raise
                finally:
                    following.cancel()

    async def _follow(self, stream: Stream) -> None:
        await self._show.wanted.wait()
        try:
            await self._show.follow(stream)
        except FusewireError as error:
            self._show.announce(Problem(f"The match is lost: {error}", final=True))
