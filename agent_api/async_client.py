"""The asyncio client."""

import asyncio
import contextlib
import socket
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import Any, Self

import grpc

from fusewire.agent_api.channels import PLAY_METHOD, connection_error, open_channel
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
from fusewire.agent_api.streams import LENGTH, inherited_socket
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.protocol import Record, SessionError


class AsyncClient(BaseClient):
    """This is `Client` for asyncio. Use it with `async with` and `async for`.

    Tasks of its own do the reading and writing, because cancelling either would cancel the whole stream.
    """

    def __init__(self, seating: Seating | None = None) -> None:
        self._seating = seating or Seating()

    async def __aenter__(self) -> Self:
        give_up = time.monotonic() + self._seating.patience
        while True:
            self._open()
            try:
                self._conversation = Conversation(_unless_error(await self._inbox.get()))
                return self
            except BaseException as error:
                await self._close()
                if not isinstance(error, SessionError) or error.code or time.monotonic() >= give_up:
                    raise
            await asyncio.sleep(RETRY_SECONDS)

    async def __aexit__(self, *_: object) -> None:
        if self.result is None:
            self._outbox.put_nowait(LEAVE)
            await asyncio.wait([self._carrier], timeout=LEAVE_SECONDS)
        await self._close()

    def __aiter__(self) -> AsyncIterator[Frame]:
        return self

    async def __anext__(self) -> Frame:
        """Wait for the next frame. This is safe to cancel, as `asyncio.wait_for` does: no frame is lost."""
        conversation = self._conversation
        conversation.frames.ask(time.monotonic())
        while conversation.must_wait:
            if request := conversation.owed():
                self._outbox.put_nowait(request)
            try:
                async with asyncio.timeout(conversation.frames.patience(time.monotonic())):
                    held = [await self._inbox.get()]
            except TimeoutError:
                break
            while conversation.realtime and not self._inbox.empty():
                held.append(self._inbox.get_nowait())
            conversation.hear(held)
        if frame := conversation.take(time.monotonic()):
            return frame
        raise StopAsyncIteration

    def send(self, commands: Sequence[Record], debug: Sequence[bytes] = ()) -> None:
        """Answer the latest frame with a command for each seat. It never waits."""
        self._outbox.put_nowait(self._conversation.answer(commands, debug))

    def _open(self) -> None:
        self._inbox: asyncio.Queue[pb.PlayResponse | SessionError] = asyncio.Queue()
        self._outbox: asyncio.Queue[bytes] = asyncio.Queue()
        self._outbox.put_nowait(self._seating.join())
        if connection := inherited_socket(self._seating.address):
            self._carrier = asyncio.create_task(self._carry_on_socket(connection))
        else:
            channel = open_channel(grpc.aio, self._seating.address, self._seating.ca)
            self._carrier = asyncio.create_task(self._carry_on_grpc(channel))

    async def _close(self) -> None:
        self._carrier.cancel()
        await asyncio.wait([self._carrier])

    async def _carry_on_grpc(self, channel: Any) -> None:
        async with channel:
            call = channel.stream_stream(PLAY_METHOD)()
            await self._carry(call.read, call.write)

    async def _carry_on_socket(self, connection: socket.socket) -> None:
        reader, writer = await asyncio.open_unix_connection(sock=connection)

        async def read() -> bytes:
            return await reader.readexactly(*LENGTH.unpack(await reader.readexactly(LENGTH.size)))

        async def write(request: bytes) -> None:
            writer.write(LENGTH.pack(len(request)) + request)

        with contextlib.closing(writer):
            await self._carry(read, write)

    async def _carry(self, read: Callable[[], Awaitable[Any]], write: Callable[[bytes], Awaitable[None]]) -> None:
        """Fill the inbox and empty the outbox until the stream ends."""
        writer, ending = asyncio.create_task(self._write_all(write)), connection_error(self._seating.address)
        try:
            while (data := await read()) is not grpc.aio.EOF:
                if response := parse_response(data):
                    self._inbox.put_nowait(response)
        except grpc.aio.AioRpcError as error:
            ending = connection_error(self._seating.address, error.code(), error.details() or "")
        except (EOFError, ConnectionError):
            pass
        finally:
            writer.cancel()
            self._inbox.put_nowait(ending)

    async def _write_all(self, write: Callable[[bytes], Awaitable[None]]) -> None:
        with contextlib.suppress(grpc.RpcError, asyncio.InvalidStateError):  # the reader reports why
            while True:
                await write(await self._outbox.get())


def _unless_error(item: pb.PlayResponse | SessionError) -> pb.PlayResponse:
    if isinstance(item, SessionError):
        raise item
    return item
