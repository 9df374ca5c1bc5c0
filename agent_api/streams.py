"""The two ways in which a client's messages travel: a gRPC call, or a socket inherited from its launcher.

Both carry the same serialised requests and responses. Neither starts a thread, because in lockstep, handing each
message from one thread to another costs more than sending it.
"""

import contextlib
import os
import socket
import struct
import threading
from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

import grpc
from grpc._cython import cygrpc  # type: ignore[attr-defined]

from fusewire.agent_api.channels import PLAY_METHOD, connection_error, open_channel

LENGTH = struct.Struct("<I")  # On a socket, this comes before each message.
_STATUSES = {status.value[0]: status for status in grpc.StatusCode}
T = TypeVar("T")


def socket_name(descriptor: int) -> str:
    """Make the value of FUSEWIRE_SOCKET. It has the inode too, since a wrapper may have reused the descriptor."""
    return f"{descriptor}:{os.fstat(descriptor).st_ino}"


def inherited_socket(server: str) -> socket.socket | None:
    """Take the socket that a launcher gave this process for reaching `server`. It serves only the first stream."""
    name = os.environ.pop("FUSEWIRE_SOCKET", "") if server == os.environ.get("FUSEWIRE_SERVER") else ""
    with contextlib.suppress(ValueError, OSError):
        if socket_name(descriptor := int(name.partition(":")[0])) == name:
            os.set_inheritable(descriptor, False)
            return socket.socket(fileno=descriptor)
    return None


class SocketStream:
    """A Play stream on an inherited socket."""

    interrupted = False  # Unlike a gRPC call, it can still send after Ctrl-C.

    def __init__(self, server: str, connection: socket.socket) -> None:
        self._server, self._socket = server, connection
        connection.setblocking(True)  # whatever default timeout the bot has set
        self._reader = open(connection.fileno(), "rb", closefd=False)  # noqa: SIM115

    def send(self, request: bytes) -> None:
        try:  # noqa: SIM105
            self._socket.sendall(LENGTH.pack(len(request)) + request)
        except OSError:
            pass  # `receive` reports that the stream has ended, after any goodbye

    def receive(self) -> bytes:
        """Wait for the next response. It raises SessionError once the stream has ended."""
        try:
            (size,) = LENGTH.unpack(self._reader.read(LENGTH.size))
            if len(response := self._reader.read(size)) == size:
                return response
        except (struct.error, ConnectionError):
            pass
        raise connection_error(self._server)

    def cancel(self) -> None:
        """End the stream, which wakes a thread that is in `receive`."""
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._reader.close()
        self._socket.close()


class GrpcStream:
    """A Play call, with the methods of `SocketStream`. One thread may send while another receives.

    grpcio's blocking call passes every message through two threads of its own. This starts the same operations on
    the layer beneath it, and waits for them on the caller's thread, for half of the processor time.
    """

    def __init__(self, server: str, ca: str | None) -> None:
        self._server, self._channel = server, open_channel(grpc, server, ca)
        self._outbox, self._lock = deque[bytes](), threading.Lock()
        self.interrupted = False  # An exception such as Ctrl-C's, raised inside gRPC, leaves the call unusable.
        opening = {
            "headers": [cygrpc.SendInitialMetadataOperation(None, 0), cygrpc.ReceiveInitialMetadataOperation(0)],
            "status": [cygrpc.ReceiveStatusOnClientOperation(0)],
        }
        self._running, self._finished = set(opening), dict[str, Any]()  # batches of operations, by their tags
        batches = [(operations, tag) for tag, operations in opening.items()]
        self._call = self._channel._channel.segregated_call(0, PLAY_METHOD.encode(), None, None, None, None, batches)

    def send(self, request: bytes) -> None:
        self._outbox.append(request)
        self._guarded(self._flush)

    def receive(self) -> bytes:
        if (response := self._guarded(self._receive)) is not None:
            return response
        if self.interrupted:
            raise connection_error(self._server, grpc.StatusCode.CANCELLED, "a signal interrupted it")
        status = self._finished["status"]
        raise connection_error(self._server, _STATUSES.get(status.code(), grpc.StatusCode.UNKNOWN), status.details())

    def cancel(self) -> None:
        self._call.cancel(cygrpc.StatusCode.cancelled, "the client closed the stream")

    def close(self) -> None:
        while self._running and not self.interrupted:
            self._poll()
        self._channel.close()

    def _guarded(self, work: Callable[[], T]) -> T | None:
        try:
            return None if self.interrupted else work()
        except BaseException:
            self.interrupted = True
            raise

    def _receive(self) -> bytes | None:
        running = self._running
        self._start("receive", cygrpc.ReceiveMessageOperation(0))
        # The last send is seen to its end as well, so that the next one can start at once.
        while "receive" in running or ("send" in running and "status" in running):
            self._poll()
        received = self._finished.pop("receive", None)
        response: bytes | None = received and received.message()
        while response is None and "status" in running:
            self._poll()
        return response

    def _start(self, tag: str, operation: Any) -> None:
        self._running.add(tag)
        if not self._call.operate((operation,), tag):  # the call is over
            self._running.remove(tag)

    def _flush(self) -> None:
        """Start the next send, if there is none under way. gRPC takes one at a time."""
        with self._lock:
            if self._outbox and "send" not in self._running:
                self._start("send", cygrpc.SendMessageOperation(self._outbox.popleft(), 0))

    def _poll(self) -> None:
        event = self._call.next_event()
        self._finished[event.tag] = event.batch_operations[0]
        self._running.remove(event.tag)
        if self._outbox:
            self._flush()


def open_stream(server: str, ca: str | None) -> SocketStream | GrpcStream:
    connection = inherited_socket(server)
    return SocketStream(server, connection) if connection else GrpcStream(server, ca)
