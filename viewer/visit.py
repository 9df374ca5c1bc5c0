"""The page's part in a match that `play` is staging. It runs on the match's own event loop."""

import asyncio
import contextlib
import dataclasses
import sys
from collections.abc import AsyncIterator, Mapping

from fusewire.agent_api import Seating
from fusewire.protocol import FusewireError
from fusewire.viewer.eyes import Eyes
from fusewire.viewer.live import LiveShow, Stream, room_greeting
from fusewire.viewer.messages import Problem
from fusewire.viewer.window import Window

_RESULT_SECONDS = 2.0  # for the result to cross loopback, once the match is over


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
