"""A blocking Play call, and the threads that serve it."""

import threading
from collections.abc import Callable, Iterator
from queue import SimpleQueue
from typing import Any

import grpc

from fusewire.agent_api.channels import PLAY_METHOD

_JOIN_SECONDS = 1.0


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
