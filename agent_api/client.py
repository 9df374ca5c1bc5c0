"""The blocking client, which is a plain iterator of frames, and `run_bot`, which plays a `Bot` through it."""

import dataclasses
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from queue import Empty, SimpleQueue
from typing import Any, Self

import grpc

from fusewire.agent_api.bot import AssistedBot, Bot, Briefing, Result
from fusewire.agent_api.channels import PLAY_METHOD, open_channel
from fusewire.agent_api.conversation import (
    LEAVE,
    LEAVE_SECONDS,
    RETRY_SECONDS,
    BaseClient,
    Conversation,
    Seating,
    connection_error,
    is_known,
)
from fusewire.agent_api.frames import Frame
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.protocol import EncodeError, FusewireError, Record, SessionError

_JOIN_SECONDS = 1.0
_Inbox = SimpleQueue[pb.PlayResponse | SessionError]


class BlockingCall:
    def __init__(self, channel: grpc.Channel, parse: Callable[[bytes], Any] | None = None) -> None:
        self.requests: SimpleQueue[bytes | None] = SimpleQueue()  # None is the last
        self.ended = threading.Event()
        self._threads: list[threading.Thread] = []
        play: Any = channel.stream_stream(PLAY_METHOD, response_deserializer=parse)
        self.responses = play(self._outgoing())
        if not self.responses.add_callback(self._on_end):
            self.ended.set()

    def read_in_thread(self, read: Callable[[], None]) -> None:
        thread = threading.Thread(target=read, daemon=True)
        thread.start()
        self._threads.append(thread)

    def cancel(self) -> None:
        self.responses.cancel()
        self.requests.put(None)

    def join(self) -> None:
        """Wait for the threads, once every call on the channel is over, since they share one.

        Python's exit freezes a daemon thread where it is. If one held the call's lock, its finaliser would hang.
        """
        self.ended.wait(_JOIN_SECONDS)
        for thread in self._threads:
            thread.join(_JOIN_SECONDS)

    # gRPC calls each of these on a thread of its own, which it gives no other way to wait for.

    def _outgoing(self) -> Iterator[bytes]:
        self._threads.append(threading.current_thread())
        yield from iter(self.requests.get, None)

    def _on_end(self) -> None:
        self._threads.append(threading.current_thread())
        self.ended.set()


class Client(BaseClient):
    """One match on one stream. Enter it to join; iterate to say that you are ready.

    A frame that you do not answer is acknowledged when you ask for the next. In real time, the next is a fresh one.
    """

    def __init__(self, seating: Seating | None = None) -> None:
        self._seating = seating or Seating()

    def __enter__(self) -> Self:
        give_up = time.monotonic() + self._seating.patience
        while True:
            self._open()
            try:
                self._conversation = Conversation(self._receive())
                self._inbox: _Inbox = SimpleQueue()
                if self._conversation.realtime:  # a thread reads, so that nothing waits unseen
                    self._call.read_in_thread(lambda: self._pump(self._inbox))
                return self
            except BaseException as error:
                self._close()
                if not isinstance(error, SessionError) or error.code or time.monotonic() >= give_up:
                    raise
            time.sleep(RETRY_SECONDS)

    def __exit__(self, *_: object) -> None:
        if self.result is None:
            # Free the seats now, where a dropped connection would hold them.
            self._call.requests.put(LEAVE)
            self._call.read_in_thread(lambda: self._pump(SimpleQueue()))
            self._call.ended.wait(LEAVE_SECONDS)
        self._close()

    def __iter__(self) -> Iterator[Frame]:
        return self

    def __next__(self) -> Frame:
        conversation = self._conversation
        conversation.frames.ask(time.monotonic())
        while conversation.must_wait:
            if request := conversation.owed():
                self._call.requests.put(request)
            try:
                conversation.hear(self._arrivals() if conversation.realtime else (self._receive(),))
            except Empty:
                break
        if frame := conversation.take(time.monotonic()):
            return frame
        raise StopIteration

    def send(self, commands: Sequence[Record], debug: Sequence[bytes] = ()) -> None:
        """Answer the latest frame with a command for each seat, and perhaps bytes for the replay."""
        self._call.requests.put(self._conversation.answer(commands, debug))

    def _open(self) -> None:
        join = self._seating.join()
        self._channel = open_channel(grpc, self._seating.address, self._seating.ca)
        self._reading = threading.Lock()
        self._call = BlockingCall(self._channel, pb.PlayResponse.FromString)
        self._call.requests.put(join)

    def _close(self) -> None:
        self._call.cancel()
        self._call.join()
        self._channel.close()

    def _receive(self) -> pb.PlayResponse:
        try:
            with self._reading:
                response: pb.PlayResponse = next(filter(is_known, self._call.responses))
        except StopIteration:
            raise connection_error(self._seating.address, None) from None
        except grpc.RpcError as error:
            raise connection_error(self._seating.address, error) from None
        return response

    def _arrivals(self) -> list[pb.PlayResponse | SessionError]:
        """Everything that came while the caller was busy, or else the next to come."""
        held = [self._inbox.get(timeout=self._conversation.frames.patience(time.monotonic()))]
        while not self._inbox.empty():
            held.append(self._inbox.get())
        return held

    def _pump(self, inbox: _Inbox) -> None:
        try:
            while True:
                inbox.put(self._receive())
        except SessionError as error:
            inbox.put(error)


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
        """Only the first call counts."""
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
