"""Lockstep over gRPC beside dm_env_rpc with an empty environment. Every end is a process, on loopback.

python benchmarks/lockstep_speed.py [--scale] [--json]
"""

import multiprocessing
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
from dm_env_rpc.v1 import connection, dm_env_rpc_pb2, dm_env_rpc_pb2_grpc, tensor_utils
from table import case, race, report

TURNS, PEER_STEPS = 5, 3000


class Empty(dm_env_rpc_pb2_grpc.EnvironmentServicer):
    """It reads no action, and answers with one observation that it packed beforehand."""

    def Process(self, requests, context):  # noqa: N802
        response = dm_env_rpc_pb2.EnvironmentResponse()
        response.step.observations[1].CopyFrom(tensor_utils.pack_tensor(np.zeros(221, np.uint8)))
        for _ in requests:
            yield response


def serve_empty(pipe):
    server = grpc.server(ThreadPoolExecutor(4))
    dm_env_rpc_pb2_grpc.add_EnvironmentServicer_to_server(Empty(), server)
    pipe.send(server.add_insecure_port("127.0.0.1:0"))
    server.start()
    pipe.recv()


def step_empty(port):
    with grpc.insecure_channel(f"127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)]) as channel:
        stream = connection.Connection(channel)
        request = dm_env_rpc_pb2.StepRequest(actions={1: tensor_utils.pack_tensor(0)}, requested_observations=[1])
        stream.send(request)
        began = time.monotonic()
        for _ in range(PEER_STEPS):
            tensor_utils.unpack_tensor(stream.send(request).observations[1])
        return began, time.monotonic()


def peer_rate(pool, port, agents):
    began, ended = zip(*pool.map(step_empty, [port] * agents, 1), strict=True)
    return agents * PEER_STEPS / (max(ended) - min(began))


def our_rate(seats=10, **settings):
    # Here, so that the peer's processes load none of it.
    from fusewire.agent_api.server import RoomSettings
    from fusewire.matches.entrants import find_entrant
    from fusewire.matches.job import play_match
    from fusewire.protocol.game import find_game

    rules = RoomSettings(realtime=False, rounds=2, deadline=10, seats=seats, **settings)
    played = play_match(rules, [find_entrant("idle", find_game(rules.game))] * 2)
    return seats * played.ticks / rules.step / played.seconds


def races():
    spawning = multiprocessing.get_context("spawn")
    ours, theirs = spawning.Pipe()
    server = spawning.Process(target=serve_empty, args=(theirs,), daemon=True)
    server.start()
    port = ours.recv()
    with spawning.Pool(2) as pool:
        turns = [(our_rate(), peer_rate(pool, port, 1), peer_rate(pool, port, 2)) for _ in range(TURNS)]
    ours.send("stop")
    server.join()
    own, *peers = map(statistics.median, zip(*turns, strict=True))
    yield race("Lockstep over gRPC, two team streams", own, "dm_env_rpc", max(peers), "agent-steps/s")


def scale():
    for seats in (2, 16):
        yield case(f"Lockstep over gRPC, {seats // 2}v{seats // 2}", our_rate(seats), "agent-steps/s")


if __name__ == "__main__":
    report(scale() if "--scale" in sys.argv else races())
