"""The blocking client: a plain iterator of frames."""

import threading
import time
from collections.abc import Iterator, Sequence
from queue import Empty, SimpleQueue
from typing import Self

import grpc

from fusewire.agent_api.blocking_call import BlockingCall
from fusewire.agent_api.channels import open_channel
from fusewire.agent_api.conversation import (
    LEAVE,
    LEAVE_SECONDS,
    RETRY_SECONDS,
    Conversation,
    Joined,
    Seating,
    connection_error,
    is_known,
)
from fusewire.agent_api.frames import Frame
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.protocol import Record, SessionError

_Inbox = SimpleQueue[pb.PlayResponse | SessionError]


class Client(Joined):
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
        conversation.backlog.ask(time.monotonic())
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
        held = [self._inbox.get(timeout=self._conversation.backlog.patience(time.monotonic()))]
        while not self._inbox.empty():
            held.append(self._inbox.get())
        return held

    def _pump(self, inbox: _Inbox) -> None:
        try:
            while True:
                inbox.put(self._receive())
        except SessionError as error:
            inbox.put(error)
