"""The blocking client, which is a plain iterator of frames, and `run_bot`, which plays a `Bot` through it."""

import contextlib
import dataclasses
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from queue import Empty, SimpleQueue
from typing import Any, Self

from fusewire.agent_api.bot import AssistedBot, Bot, Briefing, Result
from fusewire.agent_api.conversation import (
    LEAVE,
    LEAVE_SECONDS,
    RETRY_SECONDS,
    BaseClient,
    Conversation,
    Seating,
    parse_response,
)
from fusewire.agent_api.frames import Frame
from fusewire.agent_api.streams import open_stream
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.protocol import EncodeError, FusewireError, Record, SessionError


class Client(BaseClient):
    """A client plays one match on one stream. `with` joins the room, and `for` says you are ready and gives frames.

    A frame that you do not answer is acknowledged when you ask for the next. In real time, the next is a fresh one.
    """

    def __init__(self, seating: Seating | None = None) -> None:
        self._seating = seating or Seating()
        self._reader: threading.Thread | None = None

    def __enter__(self) -> Self:
        give_up = time.monotonic() + self._seating.patience
        while True:
            self._open(self._seating.join())
            try:
                self._conversation = Conversation(self._receive())
                self._inbox = SimpleQueue[pb.PlayResponse | SessionError]()
                if self._conversation.realtime:  # a thread reads, so that nothing waits unseen
                    self._reader = _started(self._fill_inbox)
                return self
            except BaseException as error:
                self._close()
                if not isinstance(error, SessionError) or error.code or time.monotonic() >= give_up:
                    raise
            time.sleep(RETRY_SECONDS)

    def __exit__(self, *_: object) -> None:
        if self.result is None:
            # Free the seats now, where a dropped connection would hold them.
            if self._stream.interrupted:
                self._close()
                self._open(dataclasses.replace(self._seating, token=self.resume_token).join())
            self._stream.send(LEAVE)
            self._reader = self._reader or _started(self._discard_responses)
            self._reader.join(LEAVE_SECONDS)
        self._close()

    def __iter__(self) -> Iterator[Frame]:
        return self

    def __next__(self) -> Frame:
        conversation = self._conversation
        conversation.frames.ask(time.monotonic())
        while conversation.must_wait:
            if request := conversation.owed():
                self._stream.send(request)
            try:
                conversation.hear(self._arrivals() if conversation.realtime else (self._receive(),))
            except Empty:
                break
        if frame := conversation.take(time.monotonic()):
            return frame
        raise StopIteration

    def send(self, commands: Sequence[Record], debug: Sequence[bytes] = ()) -> None:
        """Answer the latest frame with a command for each seat, and perhaps bytes for the replay."""
        self._stream.send(self._conversation.answer(commands, debug))

    def _open(self, join: bytes) -> None:
        self._stream = open_stream(self._seating.address, self._seating.ca)
        self._stream.send(join)
        self._reader = None

    def _close(self) -> None:
        self._stream.cancel()
        if self._reader:  # An interrupted send may have left it waiting for a lock that is never released.
            self._reader.join(LEAVE_SECONDS if self._stream.interrupted else None)
        self._stream.close()

    def _receive(self) -> pb.PlayResponse:
        while (response := parse_response(self._stream.receive())) is None:
            pass
        return response

    def _arrivals(self) -> list[pb.PlayResponse | SessionError]:
        """Return everything that came while the caller was busy, or else the next to come."""
        held = [self._inbox.get(timeout=self._conversation.frames.patience(time.monotonic()))]
        while not self._inbox.empty():
            held.append(self._inbox.get())
        return held

    def _fill_inbox(self) -> None:
        try:
            while True:
                self._inbox.put(self._receive())
        except SessionError as error:
            self._inbox.put(error)

    def _discard_responses(self) -> None:
        with contextlib.suppress(SessionError):
            while True:
                self._stream.receive()


def _started(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread


class IllegalCommandError(FusewireError):
    """A bot's `act` returned something that cannot be sent."""


Send = Callable[[Sequence[Record], Sequence[bytes]], object]  # takes the commands and the debug bytes


class Driver:
    """Makes an instance of one class for each of some seats, and calls them through a match.

    Whatever runs bots does it through this, so that a bot meets the same calls wherever it plays.
    """

    def __init__(self, bot: type[Bot], briefings: Sequence[Briefing]) -> None:
        self.bots = [bot.seated(briefing) for briefing in briefings]
        self._assisted = [each for each in self.bots if isinstance(each, AssistedBot)]
        self._ended = False

    def answer(self, snapshots: Sequence[Any], send: Send) -> None:
        commands = [bot.act(seen) for bot, seen in zip(self.bots, snapshots, strict=True)]
        debug = [bot.take_debug() for bot in self._assisted]
        try:
            send(commands, debug if any(debug) else ())
        except EncodeError as error:
            problem = f"{type(self.bots[0]).__name__}.act returned what cannot be sent: {error}"
            raise IllegalCommandError(f"at tick {snapshots[0].tick}, {problem}") from None

    def end(self, result: Result) -> None:
        """Tell the bots the result. Only the first call counts."""
        if not self._ended:
            self._ended = True
            for assisted in self._assisted:
                assisted.conclude(result.details)
            for bot in self.bots:
                bot.on_match_end(result)


def run_bot(bot: type[Bot], seating: Seating | None = None) -> Result:
    """Play one match. After a dropped connection the same instances resume their seats."""
    seating, driver = seating or Seating(name=bot.__name__), None
    while True:
        with Client(seating) as client:
            driver = driver or Driver(bot, client.briefings)
            try:
                for frame in client:
                    driver.answer(frame.snapshots, client.send)
            except SessionError as error:
                if error.code:
                    raise
                seating = dataclasses.replace(seating, token=client.resume_token)
        if client.result:
            driver.end(client.result)
            return client.result
