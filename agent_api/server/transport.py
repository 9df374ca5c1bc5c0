"""The server's I/O: gRPC, inherited sockets and the clock, around a `Host`."""

import asyncio
import contextlib
import math
import socket
import time
from collections import deque
from typing import Any

import grpc

from fusewire.agent_api.channels import KEEPALIVE, NO_PROBING
from fusewire.agent_api.server.host import Host
from fusewire.agent_api.server.session import Session
from fusewire.agent_api.server.settings import (
    FAREWELL_SECONDS,
    IDLE_CONNECTION_SECONDS,
    MAX_STREAMS_A_CONNECTION,
    TRANSPORT_REQUEST_BYTES,
)
from fusewire.agent_api.streams import LENGTH
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.protocol import FusewireError, SessionError
from fusewire.protocol.session import KEEPALIVE_MS, MAX_REQUEST_BYTES, State

_SERVICE = pb.DESCRIPTOR.services_by_name["AgentService"].full_name
_OPTIONS = [
    *NO_PROBING,
    ("grpc.so_reuseport", 0),  # or a second server would share the port in silence
    ("grpc.max_concurrent_streams", MAX_STREAMS_A_CONNECTION),
    ("grpc.max_connection_idle_ms", IDLE_CONNECTION_SECONDS * 1000),
    ("grpc.max_receive_message_length", TRANSPORT_REQUEST_BYTES),
    # Bots join while a first run compiles its kernels. By default, gRPC would cancel them after 30 s.
    ("grpc.server_max_unrequested_time_in_server", 3600),
    ("grpc.http2.min_ping_interval_without_data_ms", KEEPALIVE_MS // 2),
]


class _Outbox:
    """A session's transport. Only one write may be outstanding on a stream, so one coroutine drains this."""

    def __init__(self) -> None:
        self._waiting: deque[bytes] = deque()
        self._woken: asyncio.Future[None] | None = None  # while it waits; cheaper than an Event
        self._ended = False
        self._patience: asyncio.Timeout | None = None
        self.error: SessionError | None = None

    @property
    def backlog(self) -> int:
        return len(self._waiting)

    def send(self, response: pb.PlayResponse) -> None:
        self._waiting.append(response.SerializeToString())
        self._wake()

    def end(self, error: SessionError | None) -> None:
        self._ended, self.error = True, error
        self._wake()
        if self._patience:
            self._patience.reschedule(asyncio.get_running_loop().time() + FAREWELL_SECONDS)

    def _wake(self) -> None:
        if self._woken and not self._woken.done():
            self._woken.set_result(None)

    async def drain(self, context: Any) -> None:
        loop = asyncio.get_running_loop()
        try:
            async with asyncio.timeout(None) as self._patience:
                while self._waiting or not self._ended:
                    if self._waiting:
                        await context.write(self._waiting.popleft())
                    else:
                        self._woken = loop.create_future()
                        await self._woken
        finally:
            self._patience = None


class _SocketTransport(asyncio.Protocol):
    """A session's transport on a socket that a launched bot inherited. A bot that prefers gRPC never writes to it."""

    def __init__(self, server: "Server") -> None:
        self._server, self._unread = server, b""
        self._session: Session | None = None
        self.backlog = 0

    def connection_made(self, transport: Any) -> None:
        self._socket: asyncio.Transport = transport
        transport.set_write_buffer_limits(0)  # so that `resume_writing` is called once all has been taken

    def data_received(self, data: bytes) -> None:
        now, unread, start = time.monotonic(), self._unread + data, 0
        session = self._session = self._session or self._server.host.connect(self, now)
        while (body := start + LENGTH.size) <= len(unread):
            # Of a request that is too large, the session needs only enough to refuse it.
            end = body + min(LENGTH.unpack_from(unread, start)[0], MAX_REQUEST_BYTES + 1)
            if end > len(unread):
                break
            session.receive(unread[body:end], now)
            start = end
        self._unread = unread[start:]
        self._server.wake_by(session.wake_at)

    def connection_lost(self, error: Exception | None) -> None:
        if self._session:
            self._session.drop(time.monotonic())
            self._server.wake_by(self._session.wake_at)

    def resume_writing(self) -> None:
        self.backlog = 0

    def send(self, response: pb.PlayResponse) -> None:
        if not self._socket.is_closing():
            data = response.SerializeToString()
            self._socket.write(LENGTH.pack(len(data)) + data)
            self.backlog += self._socket.get_write_buffer_size() > 0

    def end(self, error: SessionError | None) -> None:
        self._socket.close()


class Server:
    """Serves a Host. Make it inside the event loop that will run it."""

    def __init__(self, host: Host, *, keepalive: bool = True) -> None:
        self.host = host
        self.grpc = grpc.aio.server(options=[*_OPTIONS, *(KEEPALIVE if keepalive else ())])
        self.services: list[str] = []
        # Requests arrive as bytes, so that garbage gets a coded answer like any other fault.
        self.add_service(_SERVICE, {"Play": grpc.stream_stream_rpc_method_handler(self._play)})
        self._loop = asyncio.get_running_loop()
        self._alarm: asyncio.TimerHandle | None = None
        self._alarm_at = math.inf
        self._sockets: list[asyncio.Transport] = []
        self._calls: set[asyncio.Task[Any]] = set()

    def add_service(self, name: str, methods: dict[str, Any]) -> None:
        self.services.append(name)
        self.grpc.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(name, methods)])

    def listen(self, host: str, port: int, credentials: grpc.ServerCredentials | None = None) -> str:
        """Open a port and return HOST:PORT, with the port that was chosen if it was 0."""
        # Given a name for two addresses, gRPC would take whichever is free and hide that the other is in use.
        name = f"[{host}]" if ":" in host else "127.0.0.1" if host.lower() == "localhost" else host
        try:
            if credentials:
                return f"{name}:{self.grpc.add_secure_port(f'{name}:{port}', credentials)}"
            return f"{name}:{self.grpc.add_insecure_port(f'{name}:{port}')}"
        except RuntimeError:
            raise FusewireError(f"cannot listen on {name}:{port}: if it is in use, choose another --port") from None

    async def serve_socket(self, connection: socket.socket) -> None:
        """Serve one Play stream on a connected socket, which is closed when the stream or the server ends."""
        transport, _ = await self._loop.connect_accepted_socket(lambda: _SocketTransport(self), connection)
        self._sockets.append(transport)

    async def start(self) -> None:
        await self.grpc.start()
        self.wake_by(self.host.wake_at)

    async def stop(self) -> None:
        """Stop serving. Streams end first, or gRPC's core would log their cancellation on the user's terminal."""
        self.host.stop()
        if self._alarm:
            self._alarm.cancel()
        for transport in self._sockets:
            transport.abort()
        if self._calls:
            await asyncio.wait(self._calls, timeout=2 * FAREWELL_SECONDS)
        await self.grpc.stop(FAREWELL_SECONDS)

    def wake_by(self, when: float) -> None:
        """Set the alarm. One that turns out early does no harm, so it is only ever brought forward."""
        if when < self._alarm_at:
            if self._alarm:
                self._alarm.cancel()
            # uvloop's timers count whole milliseconds, and would spin through a remainder.
            delay = math.ceil((when - time.monotonic()) * 1000) / 1000
            self._alarm, self._alarm_at = self._loop.call_later(max(delay, 0), self._ring), when

    def _ring(self) -> None:
        self._alarm, self._alarm_at = None, math.inf
        self.host.advance(time.monotonic())
        self.wake_by(self.host.wake_at)

    async def _play(self, _: object, context: Any) -> None:
        call, outbox = asyncio.current_task(), _Outbox()
        assert call
        self._calls.add(call)
        call.add_done_callback(self._calls.discard)
        session = self.host.connect(outbox, time.monotonic())
        self.wake_by(session.wake_at)
        reader = asyncio.create_task(self._read(session, context))
        try:
            with contextlib.suppress(TimeoutError, grpc.aio.BaseError):
                await outbox.drain(context)
        finally:
            reader.cancel()
            session.drop(time.monotonic())
            self.wake_by(session.wake_at)
        if outbox.error and outbox.error.code:
            context.set_code(grpc.StatusCode[outbox.error.code.status])
            context.set_details(str(outbox.error))

    async def _read(self, session: Session, context: Any) -> None:
        try:
            while session.state is not State.CLOSED and (data := await context.read()) is not grpc.aio.EOF:
                session.receive(data, time.monotonic())
                self.wake_by(session.wake_at)
        finally:
            session.drop(time.monotonic())
