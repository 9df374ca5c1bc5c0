"""A live match: one stream of the public API, shared by the open pages, which outlasts a reload."""

import asyncio
from collections.abc import Mapping

from fusewire.agent_api import AsyncClient
from fusewire.agent_api.replay import Moment
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.codec import codec_for
from fusewire.protocol import FusewireError, Schema
from fusewire.viewer.messages import Greeting, Look, Request, Result, Start, greeting, installed_game, pack
from fusewire.viewer.show import Page, Show

_LOCKSTEP_GAP_SECONDS = 1 / 128  # a room may run far faster than any screen. It skips frames, and no event.


class Stream(AsyncClient):
    @property
    def welcome(self) -> pb.Welcome:
        return self._conversation.welcome

    @property
    def schema(self) -> Schema:
        return self._conversation.schema


def room_greeting(stream: Stream, source: str | None, names: Mapping[int, str], *, eyes: bool = False) -> Greeting:
    welcome, spec = stream.welcome, installed_game(stream.schema)
    seats = welcome.rules.seats
    return greeting(
        stream.schema,
        welcome.setup,
        [spec.team_of(seat, seats) if spec else seat for seat in range(seats)],
        names,
        welcome.rules,
        source=source or (spec.name if spec else welcome.game),
        my_seat=welcome.seats[0].seat if welcome.seats else None,
        eyes=eyes,
    )


class LiveShow(Show):
    def __init__(self) -> None:
        super().__init__()
        self.wanted = asyncio.Event()  # set once a page has said Start
        self._greeting: Greeting | None = None
        self._stream: Stream | None = None  # while its frames are coming
        self._newest: dict[int | None, Moment] = {}  # by whose eyes, for a page that opens later

    @property
    def _shows_result(self) -> bool:
        return bool(self.told) and isinstance(self.told[-1], Result)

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
                self.publish(None, Moment(frame.tick, frame.data[0]))
                if not stream.welcome.rules.realtime:
                    await asyncio.sleep(_LOCKSTEP_GAP_SECONDS)
        finally:
            self._stream = None
        assert stream.result
        self.announce(Result(stream.result.score, stream.result.placements))

    def publish(self, seat: int | None, moment: Moment) -> None:
        """None stands for the stream's own view, which is a spectator's or the human seat's."""
        self._newest[seat] = moment
        for page in self.pages:
            if page.seat == seat:
                page.send(pack([moment]))

    def opened(self, page: Page) -> None:
        if self._greeting and self._greeting.my_seat is not None:
            for other in list(self.pages):  # two pages would fight over one player
                other.dismiss("Your seat is now played from another page. Reload this one to take it back.")
                self.closed(other)
        super().opened(page)
        self._look(page, None)

    def heard(self, page: Page, request: Request | bytes) -> None:
        known = self._greeting
        match request:
            case Start():
                self.wanted.set()
            case Look(seat) if seat is None or (known and known.eyes and 0 <= seat < len(known.seats)):
                self._look(page, seat)
            case Look(seat):
                raise FusewireError(f"this page may not look through seat {seat}")
            case bytes() if known and known.my_seat is not None:
                if self._stream and page in self.pages:
                    self._stream.send([codec_for(self._stream.schema).decode_command(request)])
            case _:
                super().heard(page, request)

    def _look(self, page: Page, seat: int | None) -> None:
        page.seat = seat
        if newest := self._newest.get(seat):
            page.send(pack([newest]))
