"""A server that runs until it is told to stop."""

import asyncio
import signal
import time
from collections.abc import Callable

import uvloop

from fusewire.agent_api.server import Access, Host, Room, RoomSettings, Server


def run_server(settings: RoomSettings, port: int, on_listening: Callable[[str], None]) -> None:
    uvloop.run(_serve(settings, port, on_listening))


async def _serve(settings: RoomSettings, port: int, on_listening: Callable[[str], None]) -> None:
    server = Server(Host(Access(guests=True)))
    address = server.listen("127.0.0.1", port)
    server.host.add(Room(settings, time.monotonic()))
    stop = asyncio.Event()
    for each in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(each, stop.set)
    await server.start()
    on_listening(address)
    await stop.wait()
    await server.stop()
