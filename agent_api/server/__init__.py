"""The server. It knows games only through the `Game` interface, and only `transport` does I/O."""

from fusewire.agent_api.server.auth import Access, Role
from fusewire.agent_api.server.host import Host
from fusewire.agent_api.server.match import HostedMatch, Watcher
from fusewire.agent_api.server.room import Room
from fusewire.agent_api.server.settings import RoomSettings
from fusewire.agent_api.server.transport import Server

__all__ = ["Access", "Host", "HostedMatch", "Role", "Room", "RoomSettings", "Server", "Watcher"]
