"""The client of a server's RoomService."""

from typing import Any

import grpc

from fusewire.agent_api.channels import ERROR_METADATA, connection_error, open_channel
from fusewire.agent_api.conversation import Seating
from fusewire.agent_api.v1 import rooms_pb2 as pb
from fusewire.agent_api.v1.rooms_pb2_grpc import RoomServiceStub
from fusewire.protocol import ErrorCode, SessionError
from fusewire.protocol.errors import printable

_TIMEOUT_SECONDS = 120


class Rooms:
    """This client manages a server's rooms. Listing takes any token; creating and closing take the operator's."""

    def __init__(self, server: str | None = None, *, token: str | None = None, ca: str | None = None) -> None:
        self._seating = Seating(server=server, token=token, ca=ca)

    def list(self) -> "list[pb.Room]":
        """Return the rooms that are open."""
        return [*self._call("ListRooms", pb.ListRoomsRequest()).rooms]

    def create(self, name: str, **settings: Any) -> pb.CreateRoomResponse:
        """Open a room. The settings are the fields of CreateRoomRequest."""
        created: pb.CreateRoomResponse = self._call("CreateRoom", pb.CreateRoomRequest(name=name, **settings))
        return created

    def close(self, name: str) -> None:
        """Close a room, and end its match if one is under way."""
        self._call("CloseRoom", pb.CloseRoomRequest(name=name))

    def _call(self, method: str, request: Any) -> Any:
        address, token = self._seating.address, self._seating.request().token
        if not (token.isascii() and token.isprintable()):
            raise SessionError(ErrorCode.BAD_TOKEN, "a token holds only printable ASCII")
        with open_channel(grpc, address, self._seating.ca) as channel:
            call = getattr(RoomServiceStub(channel), method)  # type: ignore[no-untyped-call]
            try:
                return call(
                    request, metadata=[("authorization", f"Bearer {token}")] if token else [], timeout=_TIMEOUT_SECONDS
                )
            except grpc.RpcError as error:
                raise _refusal(address, error) from None


def _refusal(server: str, error: Any) -> SessionError:
    code = ErrorCode.__members__.get(dict(error.trailing_metadata() or ()).get(ERROR_METADATA, ""))
    details = error.details() or ""
    return SessionError(code, printable(details)) if code else connection_error(server, error.code(), details)
