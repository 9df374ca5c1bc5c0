"""A replay is read one range of ticks at a time, as the page asks, so neither end holds a whole match."""

import asyncio
import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from aiohttp import web
from google.protobuf.message import DecodeError as ProtobufError

from fusewire.agent_api.replay import DamageKind, Moment, Replay, ReplayError
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.protocol import FusewireError
from fusewire.protocol.schema import PREFIX_BYTES
from fusewire.viewer.bridge import PageOptions
from fusewire.viewer.messages import Greeting, Result, make_greeting, pack
from fusewire.viewer.source import Page, Source

MAX_RANGE_TICKS = 8192  # ticks in one answer
_NUMBER = r"[0-9]{1,10}"
_RANGE = f"{{start:{_NUMBER}}}-{{end:{_NUMBER}}}"

Opener = Callable[[Path], AbstractContextManager[Replay]]


async def watch_replay(path: Path, open_replay: Opener, options: PageOptions) -> None:
    """Serve the page until cancelled."""
    with contextlib.closing(ReplaySource(path, open_replay)) as source:
        async with options.serve(source):
            await asyncio.Event().wait()


class ReplaySource(Source):
    """If the file is recorded again, the pages keep the match that they have until one is opened or reloaded."""

    def __init__(self, path: Path, open_replay: Opener) -> None:
        super().__init__()
        self._path, self._open_replay, self._open = path, open_replay, contextlib.ExitStack()
        self._load()

    def close(self) -> None:
        self._open.close()

    def opened(self, page: Page) -> None:
        if _file_version(self._path) not in (None, self._version):
            with contextlib.suppress(FusewireError):  # it may be half written, and the last match is still good
                self._load()
        super().opened(page)

    def _load(self) -> None:
        version = _file_version(self._path)
        with contextlib.ExitStack() as opened:
            replay = opened.enter_context(self._open_replay(self._path))
            with replay.naming_errors():
                greeting = _greeting(replay)
            self.close()
            self._open, self._replay, self._version = opened.pop_all(), replay, version
        self._events = next((block.id for block in replay.schema.blocks if block.name == "events"), None)
        self.announce(greeting, afresh=True)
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


def _file_version(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _greeting(replay: Replay) -> Greeting:
    opening, closing = replay.opening, replay.closing
    if not replay.has_ticks:
        raise ReplayError(f"{replay.problem or 'it is empty'}, and holds no tick to show")
    gaps = [each for each in replay.damage if each.kind is DamageKind.GAP]
    ends_in_gap = gaps and gaps[-1].last_tick >= replay.last_tick - 1
    try:
        return make_greeting(
            replay.schema,
            pb.Setup.FromString(opening.setup),
            opening.teams,
            (closing or opening).names,
            pb.Rules(tick_rate=opening.tick_rate, step=opening.step, realtime=opening.realtime),
            source=replay.path.name.encode(errors="replace").decode(),
            layout=opening.layout,
            last_tick=max(gaps[-1].first_tick - 1, 0) if ends_in_gap else replay.last_tick,
            seat_views=True,
            damage=replay.damage,
            stopped_early=bool(closing and not closing.finished),
        )
    except (FusewireError, ProtobufError, ValueError) as error:
        raise ReplayError(f"its opening record is not legal: {error}") from None
