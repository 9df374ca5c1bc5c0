"""A live match is one stream of the public API. The open pages share it, so it outlasts a reload."""

import asyncio
import contextlib
import dataclasses
import sys
from collections.abc import AsyncIterator, Callable, Mapping, Sequence

from fusewire.agent_api import AsyncClient, ErrorCode, Seating, SessionError
from fusewire.agent_api.replay import Moment
from fusewire.agent_api.server import HostedMatch, Watcher
from fusewire.agent_api.server.feeds import Broadcast
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.codec import codec_for
from fusewire.protocol import FusewireError, Schema
from fusewire.protocol.game import SPECTATOR
from fusewire.protocol.session import MAX_REPEATS
from fusewire.viewer.bridge import PageOptions
from fusewire.viewer.messages import (
    Greeting,
    Handover,
    Problem,
    Request,
    Result,
    Roster,
    Start,
    View,
    as_sentence,
    installed_game,
    make_greeting,
    pack,
)
from fusewire.viewer.source import Page, Source, TokenBucket

_LOCKSTEP_GAP_SECONDS = 1 / 128  # a room may run far faster than any screen. It skips frames, and no event.
_RESULT_SECONDS = 2.0  # for the result to cross loopback, once the match is over
_REJOIN_SECONDS = 3.0
_COMMAND_BURST = 16
_MORE_SEATS_THAN_ANY_ROOM = 65_535
_HOW_TO_SPECTATE = (
    "watching a room takes its server's spectator token. Make one with `fusewire keys keys`, start the server with "
    "`--keys keys`, and add `--token-file keys/spectator.token` here. To watch a new match, use `fusewire play --watch`"
)


class Stream(AsyncClient):
    @property
    def welcome(self) -> pb.Welcome:
        return self._conversation.welcome

    @property
    def schema(self) -> Schema:
        return self._conversation.schema

    @property
    def names(self) -> Mapping[int, str]:
        return self._conversation.frames.names


def room_greeting(stream: Stream, title: str | None, names: Mapping[int, str], *, seat_views: bool = False) -> Greeting:
    welcome, spec = stream.welcome, installed_game(stream.schema)
    seats = welcome.rules.seats
    return make_greeting(
        stream.schema,
        welcome.setup,
        [spec.team_of(seat, seats) if spec else seat for seat in range(seats)],
        names,
        welcome.rules,
        source=title or (spec.name if spec else welcome.game),
        my_seat=welcome.seats[0].seat if welcome.seats else None,
        seat_views=seat_views,
    )


class LiveSource(Source):
    def __init__(self, *, one_match: bool) -> None:
        super().__init__()
        self._one_match = one_match
        # The server ends a stream that repeats itself too often. A command that is left out has a newer one behind it.
        self._commands = TokenBucket(MAX_REPEATS - 2 * _COMMAND_BURST, _COMMAND_BURST)
        self.wanted = asyncio.Event()  # set once a page has said Start
        self._greeting: Greeting | None = None
        self._stream: Stream | None = None  # while its frames are coming
        self._newest: dict[int | None, Moment] = {}  # by seat, for a page that opens later

    @property
    def _shows_result(self) -> bool:
        return bool(self.history) and isinstance(self.history[-1], Result)

    def begin(self, greeting: Greeting) -> None:
        """The last match's result stays up until this one has a frame to show."""
        self._greeting, self._newest = greeting, {}
        if not self._shows_result:
            self.announce(greeting, afresh=True)

    async def follow(self, stream: Stream) -> None:
        """Say Ready, and pass frames on until the result."""
        try:
            async for frame in stream:
                if self._shows_result and self._greeting:
                    self.announce(self._greeting, afresh=True)
                self._stream = stream
                if not self._one_match:  # `play` knows its players' names beforehand
                    self._rename(stream.names)
                self.publish(None, *(Moment(tick, data[0]) for tick, data in frame.received))
                if not stream.welcome.rules.realtime:
                    await asyncio.sleep(_LOCKSTEP_GAP_SECONDS)
        finally:
            self._stream = None
        assert stream.result
        self.announce(Result(stream.result.score, stream.result.placements, final=self._one_match))

    def publish(self, seat: int | None, *moments: Moment) -> None:
        """None stands for the stream's own view, which is a spectator's or the human seat's."""
        self._newest[seat] = moments[-1]
        for page in self.pages:
            if page.seat == seat:
                page.send_moments(pack(moments))

    def opened(self, page: Page) -> None:
        if self._greeting and self._greeting.my_seat is not None:
            for other in list(self.pages):  # two pages would fight over one player
                other.close(Handover())
                self.closed(other)
        super().opened(page)
        self._select_seat(page, None)

    def receive(self, page: Page, request: Request | bytes) -> None:
        known = self._greeting
        match request:
            case Start():
                self.wanted.set()
            case View(seat) if seat is None or (known and known.seat_views and 0 <= seat < len(known.seats)):
                self._select_seat(page, seat)
            case View(seat):
                raise FusewireError(f"this page may not view seat {seat}")
            case bytes() if known and known.my_seat is not None:
                if self._stream and page in self.pages and self._commands.take():
                    self._stream.send([codec_for(self._stream.schema).decode_command(request)])
            case _:
                super().receive(page, request)

    def _rename(self, names: Mapping[int, str]) -> None:
        assert self._greeting
        seats = [each | {"name": names.get(each["seat"], "")} for each in self._greeting.seats]
        if seats != self._greeting.seats:
            self._greeting.seats = seats  # for pages that open later
            for page in self.pages:
                page.send_message(Roster(seats))

    def _select_seat(self, page: Page, seat: int | None) -> None:
        page.seat = seat
        if newest := self._newest.get(seat):
            page.send_moments(pack([newest]))


class SeatTap(Watcher):
    """This watcher publishes what each seat sees of a match in this process, which the API gives to no client.

    A snapshot's answer has not come yet, so it goes with the command and debug bytes that came just before.
    """

    def __init__(self, publish: Callable[[int, Moment], None]) -> None:
        self._publish = publish
        self._commands: dict[int, bytes] = {}
        self._debug: dict[int, list[bytes]] = {}

    def stepped(self, match: HostedMatch, commands: Sequence[bytes], ticks: int) -> None:
        self._commands = dict(enumerate(commands))

    def noted(self, match: HostedMatch, seat: int, tick: int, debug: bytes) -> None:
        self._debug[seat] = [debug]

    def showed(self, match: HostedMatch, broadcast: Broadcast, snapshots: Sequence[bytes]) -> None:
        for seat, snapshot in zip(broadcast.viewers, snapshots, strict=True):
            if seat != SPECTATOR:
                moment = Moment(match.game.tick, snapshot, self._commands.get(seat), self._debug.pop(seat, []))
                self._publish(seat, moment)


class LocalViewer:
    """This shows a match of `play`, on its event loop. A human seat gets no tap, so its page sees no other seat."""

    def __init__(self, options: PageOptions, names: Mapping[int, str], *, human: bool) -> None:
        self._options, self._names, self._source = options, names, LiveSource(one_match=True)
        self.watchers = [] if human else [SeatTap(self._source.publish)]

    @contextlib.asynccontextmanager
    async def __call__(self, seating: Seating) -> AsyncIterator[None]:
        source = self._source
        async with Stream(dataclasses.replace(seating, name="human")) as stream:
            source.begin(room_greeting(stream, None, self._names, seat_views=bool(self.watchers)))
            async with self._options.serve(source):
                print("The match waits for that page.", file=sys.stderr, flush=True)
                following = asyncio.create_task(self._follow(stream))
                try:
                    yield
                    await asyncio.wait([following], timeout=_RESULT_SECONDS)
                except FusewireError as error:
                    source.announce(Problem("The match stopped", as_sentence(error), final=True))
                    raise
                finally:
                    following.cancel()

    async def _follow(self, stream: Stream) -> None:
        await self._source.wanted.wait()
        try:
            await self._source.follow(stream)
        except FusewireError as error:
            self._source.announce(Problem("The match is lost", _why_lost(error), final=True))


async def watch_room(seating: Seating, options: PageOptions) -> None:
    """Show match after match, until cancelled. Only a first failure to join is an error."""
    source = LiveSource(one_match=False)
    async with contextlib.AsyncExitStack() as shown:
        served = False
        while True:
            try:
                async with _spectating(seating) as stream:
                    source.begin(room_greeting(stream, f"Room {stream.welcome.room} at {seating.address}", {}))
                    if not served:
                        await shown.enter_async_context(options.serve(source))
                        served = True
                        seating = dataclasses.replace(seating, patience=0)  # so that the page hears of a loss at once
                    await source.follow(stream)
            except FusewireError as error:
                if not served:
                    raise
                source.announce(Problem("The room is lost", f"{_why_lost(error)} This page keeps trying."), afresh=True)
            await asyncio.sleep(_REJOIN_SECONDS)


def _why_lost(error: FusewireError) -> str:
    """An error with no code is gRPC's own, whose words are for whoever debugs a network."""
    if not isinstance(error, SessionError):
        return as_sentence(error)
    return as_sentence(error.detail) if error.code else "The server has stopped, or cannot be reached."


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
        if error.code in (ErrorCode.ROOM_FULL, ErrorCode.BAD_TOKEN) and not asking.request().token:
            raise FusewireError(_HOW_TO_SPECTATE) from None
        if error.code is ErrorCode.ROOM_FULL:
            raise FusewireError(f"the room is full of spectators, or this token is wrong: {_HOW_TO_SPECTATE}") from None
        raise
