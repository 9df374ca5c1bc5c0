"""The server-wide credentials. Each allows one thing, and none includes another."""

from collections.abc import Mapping
from enum import StrEnum, auto

from fusewire.agent_api.server.claims import digest


class Role(StrEnum):
    PLAYER = auto()  # may take free seats
    SPECTATOR = auto()  # may see everything in any room
    OPERATOR = auto()  # may create and close rooms


class Access:
    def __init__(self, tokens: Mapping[str, Role] | None = None, *, guests: bool) -> None:
        """With `guests`, a client with no token is a player."""
        self._roles = {digest(token): role for token, role in (tokens or {}).items()}
        self.guests = guests

    def role_of(self, token: str) -> Role | None:
        if not token:
            return Role.PLAYER if self.guests else None
        return self._roles.get(digest(token))
