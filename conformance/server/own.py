"""Our own server on loopback, with a room of each kind, for when no other is named."""

import asyncio
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import uvloop

from fusewire.agent_api.server import Access, Host, Role, Room, RoomSettings, Server
from fusewire.agent_api.server.auth import new_token
from fusewire.conformance.server.visit import Target
from fusewire.protocol.game import DEFAULT_GAME, find_game

_SEATS = 4  # or as near as the game allows
_ROOMS: dict[str, dict[str, Any]] = {
    "lockstep": {"realtime": False, "deadline": 0, "step": 8},
    "deadline": {"realtime": False, "deadline": 0.25, "step": 8},
    "real-time": {},
}


@contextmanager
def own_server(game: str = DEFAULT_GAME) -> Iterator[Target]:
    player, spectator = new_token(), new_token()
    host = Host(Access({player: Role.PLAYER, spectator: Role.SPECTATOR}, guests=False))
    seats = min(find_game(game).seat_range, key=lambda count: abs(count - _SEATS))
    for name, clock in _ROOMS.items():
        settings = RoomSettings(name=name, game=game, seats=seats, rounds=1, wait=0, countdown=0, keep=True, **clock)
        host.add(Room(settings, time.monotonic()))

    async def start() -> tuple[Server, str]:
        server = Server(host)
        address = server.listen("127.0.0.1", 0)
        await server.start()
        return server, address

    loop = uvloop.new_event_loop()
    server, address = loop.run_until_complete(start())
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield Target(address, tuple(_ROOMS), player, spectator)
    finally:
        asyncio.run_coroutine_threadsafe(server.stop(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
