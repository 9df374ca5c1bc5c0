"""The two things that `watch` opens: a replay, and a served room."""

import asyncio
import contextlib
import dataclasses
from collections.abc import AsyncIterator

from fusewire.agent_api import ErrorCode, Seating, SessionError
from fusewire.agent_api.replay import Replay
from fusewire.protocol import FusewireError
from fusewire.viewer.live import LiveShow, Stream, room_greeting
from fusewire.viewer.messages import Problem
from fusewire.viewer.replayed import ReplayShow
from fusewire.viewer.window import Window

_REJOIN_SECONDS = 3.0
_MORE_SEATS_THAN_ANY_ROOM = 65_535
_HOW_TO_SPECTATE = (
    "watching a room takes its server's spectator token. Make one with `fusewire keys keys`, start the server with "
    "`--keys keys`, and add `--token-file keys/spectator.token` here. To watch a new match, use `fusewire play --watch`"
)


async def watch_replay(replay: Replay, window: Window) -> None:
    """Until cancelled."""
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
                        seating = dataclasses.replace(seating, patience=0)  # so that the page hears of a loss at once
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
