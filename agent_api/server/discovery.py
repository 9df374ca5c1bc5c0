"""gRPC reflection and health, so that grpcurl and load balancers need no files of ours."""

from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from fusewire.agent_api.server.shell import Server


async def add_discovery(server: Server) -> health.aio.HealthServicer:
    """Call it after the other services are added."""
    checker = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(checker, server.grpc)
    for service in server.services:
        await checker.set(service, health_pb2.HealthCheckResponse.SERVING)
    reflection.enable_server_reflection([*server.services, health.SERVICE_NAME, reflection.SERVICE_NAME], server.grpc)
    return checker
