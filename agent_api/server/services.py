"""The gRPC services beside play: managing rooms, health checks and reflection."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from fusewire.agent_api.channels import ERROR_METADATA
from fusewire.agent_api.server.auth import Role
from fusewire.agent_api.server.room import Room
from fusewire.agent_api.server.session import contained, parse
from fusewire.agent_api.server.settings import RoomSettings
from fusewire.agent_api.server.transport import Server
from fusewire.agent_api.v1 import rooms_pb2 as pb
from fusewire.files.documents import checked
from fusewire.protocol import ErrorCode, FusewireError, SessionError

_SERVICE = pb.DESCRIPTOR.services_by_name["RoomService"].full_name
Method = Callable[[Any, Role], Awaitable[Any]]


class RoomService:
    """This gRPC service lists, creates and closes rooms."""

    def __init__(self, server: Server, make_room: Callable[[RoomSettings], Room]) -> None:
        self._server, self._host, self._make_room = server, server.host, make_room
        methods = {
            "ListRooms": self._handler(self._list, pb.ListRoomsRequest, set(Role)),
            "CreateRoom": self._handler(self._create, pb.CreateRoomRequest, {Role.OPERATOR}),
            "CloseRoom": self._handler(self._close, pb.CloseRoomRequest, {Role.OPERATOR}),
        }
        server.add_service(_SERVICE, methods)

    def _handler(self, method: Method, request_type: Any, allowed: set[Role]) -> Any:
        async def handle(data: bytes, context: Any) -> bytes:
            try:
                role = self._role(dict(context.invocation_metadata()).get("authorization", ""), allowed)
                response: bytes = (await method(parse(request_type, data), role)).SerializeToString()
            except SessionError as error:
                code = error.code or ErrorCode.INTERNAL
                await context.abort(grpc.StatusCode[code.status], error.detail, ((ERROR_METADATA, code.name),))
            return response

        return grpc.unary_unary_rpc_method_handler(handle)

    def _role(self, authorization: str, allowed: set[Role]) -> Role:
        role = self._host.access.role_of(authorization.removeprefix("Bearer ").strip())
        if role is None:
            raise SessionError(ErrorCode.BAD_TOKEN, "the token is missing or unknown")
        if role not in allowed:
            raise SessionError(ErrorCode.NOT_ALLOWED, "this needs the operator's token")
        return role

    async def _list(self, _: pb.ListRoomsRequest, role: Role) -> pb.ListRoomsResponse:
        return pb.ListRoomsResponse(rooms=[_describe(room, role) for room in self._host.rooms])

    async def _create(self, request: pb.CreateRoomRequest, role: Role) -> pb.CreateRoomResponse:
        try:
            settings = checked(
                RoomSettings, {"name": "", **{field.name: value for field, value in request.ListFields()}}
            )
            self._host.check_vacancy(settings.name)
            room = await asyncio.to_thread(self._make_room, settings)  # a large map takes seconds to load
        except SessionError:
            raise
        except FusewireError as error:
            raise SessionError(ErrorCode.BAD_MESSAGE, str(error)) from None
        self._host.add(room)
        self._server.wake_by(room.wake_at)
        return pb.CreateRoomResponse(room=_describe(room, role), team_tokens=list(room.reservations))

    async def _close(self, request: pb.CloseRoomRequest, _: Role) -> pb.CloseRoomResponse:
        with contained(room := self._host.room(request.name)):
            room.close(SessionError(ErrorCode.ROOM_CLOSED, "the operator closed the room"))
        return pb.CloseRoomResponse()


def _describe(room: Room, role: Role) -> pb.Room:
    match, stats = room.match, room.stats
    mean = stats.snapshot_bytes / max(stats.snapshots, 1)
    health = pb.Health(
        lateness_p99_ms=stats.lateness(0.99) * 1000,
        lateness_max_ms=stats.worst_lateness * 1000,
        snapshots=stats.snapshots,
        skipped=stats.skipped,
        missed_deadlines=stats.missed_deadlines,
        snapshot_bytes=mean,
        seat_bytes_per_second=mean * room.spec.tick_rate / match.step,
    )
    return pb.Room(
        name=room.settings.name,
        game=room.spec.key,
        phase=room.phase.value,
        realtime=room.settings.realtime,
        seats=match.settings.seats,
        free_seats=sum(map(len, room.claims.free_by_team(with_practice=True).values())),
        spectators=room.members.spectators,
        tick=match.game.tick,
        matches_played=room.matches_played,
        health=health if role is Role.OPERATOR else None,
    )


async def add_discovery(server: Server) -> health.aio.HealthServicer:
    """Add reflection and health checks, for grpcurl and load balancers. Call it after adding the other services."""
    checker = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(checker, server.grpc)
    for service in server.services:
        await checker.set(service, health_pb2.HealthCheckResponse.SERVING)
    reflection.enable_server_reflection([*server.services, health.SERVICE_NAME, reflection.SERVICE_NAME], server.grpc)
    return checker
