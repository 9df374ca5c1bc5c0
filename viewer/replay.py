"""A replay is read one range of ticks at a time, as the page asks, so neither end holds a whole match."""

import asyncio
import itertools
from collections.abc import Iterator, Sequence

from aiohttp import web
from google.protobuf.message import DecodeError as ProtobufError

from fusewire.agent_api.replay import Moment, Replay, ReplayError
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.protocol import FusewireError
from fusewire.protocol.schema import PREFIX_BYTES
from fusewire.viewer.bridge import PageOptions
from fusewire.viewer.messages import Greeting, Result, make_greeting, pack
from fusewire.viewer.source import Source

MAX_RANGE_TICKS = 8192  # ticks in one answer
_NUMBER = r"[0-9]{1,10}"
_RANGE = f"{{start:{_NUMBER}}}-{{end:{_NUMBER}}}"


async def watch_replay(replay: Replay, options: PageOptions) -> None:
    """Serve the page until cancelled."""
    async with options.serve(ReplaySource(replay)):
        await asyncio.Event().wait()


class ReplaySource(Source):
    def __init__(self, replay: Replay) -> None:
        super().__init__()
        self._replay = replay
        self._events = next((block.id for block in replay.schema.blocks if block.name == "events"), None)
        with replay.naming_errors():
            self.announce(_greeting(replay))
        if replay.closing and replay.closing.finished:
            self.announce(Result(replay.closing.score, replay.closing.placements))

    def routes(self) -> Sequence[web.RouteDef]:
        return [
            web.get(f"/moments/{_RANGE}", self._moments),
            web.get(f"/moments/{_RANGE}/{{seat:{_NUMBER}}}", self._moments),
            web.get(f"/events/{_RANGE}", self._events_only),
        ]

    async def _moments(self, request: web.Request) -> web.Response:
        return web.Response(body=pack(self._read(request)))

    async def _events_only(self, request: web.Request) -> web.Response:
        """Answer with only the snapshots that hold events, which are all that the timeline needs."""
        return web.Response(body=pack(each for each in self._read(request) if self._has_events(each.snapshot or b"")))

    def _read(self, request: web.Request) -> Iterator[Moment]:
        asked = {name: int(number) for name, number in request.match_info.items()}
        if asked["end"] - asked["start"] > MAX_RANGE_TICKS:
            raise web.HTTPBadRequest(text=f"ask for at most {MAX_RANGE_TICKS} ticks")
        try:
            moments = self._replay.moments(asked.get("seat"), asked["start"])
            yield from itertools.takewhile(lambda moment: moment.tick < asked["end"], moments)
        except ReplayError as error:
            raise web.HTTPUnprocessableEntity(text=str(error)) from None

    def _has_events(self, snapshot: bytes) -> bool:
        at = self._replay.schema.header.size
        while at + 1 < len(snapshot) and snapshot[at] != self._events:
            at += PREFIX_BYTES + snapshot[at + 1]
        return at + 1 < len(snapshot)


def _greeting(replay: Replay) -> Greeting:
    opening, closing = replay.opening, replay.closing
    if not replay.has_ticks:
        raise ReplayError(f"{replay.problem or 'it is empty'}, and holds no tick to show")
    stopped = None if closing and closing.finished else "the match was stopped early"
    try:
        return make_greeting(
            replay.schema,
            pb.Setup.FromString(opening.setup),
            opening.teams,
            (closing or opening).names,
            pb.Rules(tick_rate=opening.tick_rate, step=opening.step, realtime=opening.realtime),
            source=replay.path.name.encode(errors="replace").decode(),
            layout=opening.layout,
            last_tick=replay.last_tick,
            seat_views=True,
            warning=(why := replay.problem or stopped) and f"This replay is not whole: {why}.",
        )
    except (FusewireError, ProtobufError, ValueError) as error:
        raise ReplayError(f"its opening record is not legal: {error}") from None
