"""Both ends of the gRPC `LadderService` are here, through which remote clients take jobs and submit results."""

import itertools
import logging
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import grpc
import msgspec
from google.protobuf.json_format import MessageToDict

from fusewire.agent_api.channels import KEEPALIVE, is_loopback, open_channel
from fusewire.agent_api.replay import slim
from fusewire.agent_api.server.auth import load_certificate
from fusewire.agent_api.v1 import ladder_pb2 as pb
from fusewire.agent_api.v1.ladder_pb2_grpc import LadderServiceStub, add_LadderServiceServicer_to_server
from fusewire.ladder.jobs.clients import UnknownClientError, holder_of
from fusewire.ladder.jobs.results import RESULTS_A_COMMIT, ingest
from fusewire.ladder.jobs.scheduler import JobRequest, issue
from fusewire.ladder.repository import Ladder
from fusewire.ladder.storage.git import GitError
from fusewire.ladder.storage.records import Assignment, JobVerdict, Submission, decode, encode
from fusewire.protocol import FusewireError
from fusewire.protocol.errors import printable
from fusewire.protocol.session import KEEPALIVE_MS

log = logging.getLogger("fusewire.ladder")
MAX_CALLS = 16  # at once. Another is told so at once, and does not queue.
_GRACE_SECONDS = 5
_PAGE_BYTES = 4_000_000  # a client refuses a message of over 4 MiB, unless it is told otherwise
_OPTIONS = [
    *KEEPALIVE,
    ("grpc.so_reuseport", 0),
    ("grpc.max_receive_message_length", slim.MAX_BYTES + 4096),
    ("grpc.http2.min_ping_interval_without_data_ms", KEEPALIVE_MS // 2),
]
_TIMEOUT_SECONDS = 900  # a call may wait behind other clients' re-simulations


@contextmanager
def serving(ladder: Ladder, host: str, port: int, keys: Path | None) -> Iterator[str]:
    """Serve a ladder, and yield its HOST:PORT. With keys it uses TLS, which is required off loopback."""
    if not keys and not is_loopback(host):
        raise FusewireError(
            f"{host} is not loopback, so it needs TLS: run `fusewire keys FOLDER`, then add --keys FOLDER"
        )
    ladder.rebuild()  # so that what is wrong with the ladder shows now
    server = grpc.server(ThreadPoolExecutor(MAX_CALLS), options=_OPTIONS, maximum_concurrent_rpcs=MAX_CALLS)
    add_LadderServiceServicer_to_server(_Service(ladder), server)  # type: ignore[no-untyped-call]
    name = f"[{host}]" if ":" in host else "127.0.0.1" if host.lower() == "localhost" else host
    try:
        wanted = f"{name}:{port}"
        port = server.add_secure_port(wanted, load_certificate(keys)) if keys else server.add_insecure_port(wanted)
    except RuntimeError:
        raise FusewireError(f"cannot listen on {name}:{port}: if it is in use, choose another --port") from None
    server.start()
    try:
        yield f"{name}:{port}"
    finally:
        server.stop(_GRACE_SECONDS).wait()


def _page(assignment: Assignment, skip: int) -> pb.TakeJobsResponse:
    """Fill a response with as many whole pairs as fit, and at least one. JSON's length bounds protobuf's."""
    page, size = pb.TakeJobsResponse(notes=assignment.notes), 0
    for seed, legs in itertools.groupby(assignment.jobs[skip:], lambda job: job.seed_sha256):
        jobs = list(legs)
        maps = {job.map: assignment.maps[job.map] for job in jobs if job.map and job.map not in page.maps}
        size += len(msgspec.json.encode([jobs, maps, seed, assignment.seeds[seed]]))
        if page.jobs and size > _PAGE_BYTES:
            break
        page.MergeFrom(
            pb.TakeJobsResponse(jobs=msgspec.to_builtins(jobs), seeds={seed: assignment.seeds[seed]}, maps=maps)
        )
    page.remaining = len(assignment.jobs[skip:]) - len(page.jobs)
    return page


class _Service:
    def __init__(self, ladder: Ladder) -> None:
        self._ladder = ladder

    def TakeJobs(self, message: pb.TakeJobsRequest, context: Any) -> pb.TakeJobsResponse:  # noqa: N802
        with self._calling(context) as client:
            assignment = issue(
                self._ladder, client, JobRequest(message.pairs, [*message.game_types], {*message.installed})
            )
        return _page(assignment, message.skip)

    def Submit(self, requests: Iterator[pb.SubmitRequest], context: Any) -> Iterator[pb.SubmitResponse]:  # noqa: N802
        with self._calling(context) as client:
            results = (Submission(each.job, [*each.scores], each.replay) for each in requests)
            for verdict in ingest(self._ladder, client, results):
                yield pb.SubmitResponse(**msgspec.structs.asdict(verdict))

    @contextmanager
    def _calling(self, context: Any) -> Iterator[str]:
        """Yield the caller's name, and turn errors into statuses. A stranger is refused before any lock or fetch."""
        token = dict(context.invocation_metadata()).get("authorization", "").removeprefix("Bearer ").strip()
        try:
            yield holder_of(self._ladder.state(), token)
        except UnknownClientError as error:
            context.abort(grpc.StatusCode.UNAUTHENTICATED, str(error))
        except (GitError, OSError) as error:  # its text may hold paths and the remote's address
            log.error("%s", error)
            context.abort(grpc.StatusCode.FAILED_PRECONDITION, "the ladder cannot commit now: try again later")
        except FusewireError as error:
            context.abort(grpc.StatusCode.FAILED_PRECONDITION, str(error))


@dataclass(frozen=True)
class RemoteCoordinator:
    server: str
    token: str = field(repr=False)
    ca: str | None = None

    def issue(self, request: JobRequest) -> Assignment:
        message = pb.TakeJobsRequest(pairs=request.pairs, game_types=request.game_types, installed=request.installed)
        with self._connected() as (stub, options):
            response = page = stub.TakeJobs(message, **options)
            while page.remaining:
                message.skip = len(response.jobs)
                page = stub.TakeJobs(message, **options)
                response.MergeFrom(pb.TakeJobsResponse(jobs=page.jobs, seeds=page.seeds, maps=page.maps))
        values = MessageToDict(response, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)
        return decode(encode(values), Assignment, f"the answer of {self.server}")

    def ingest(self, results: Iterable[Submission]) -> Iterator[JobVerdict]:
        for batch in slim.batched(results, RESULTS_A_COMMIT):
            requests = [pb.SubmitRequest(**msgspec.structs.asdict(result)) for result in batch]
            with self._connected() as (stub, options):
                answers = list(stub.Submit(iter(requests), **options))
            yield from (JobVerdict(each.job, each.replay, each.fact, each.commit, each.reason) for each in answers)

    @contextmanager
    def _connected(self) -> Iterator[tuple[Any, dict[str, Any]]]:
        options = {"metadata": [("authorization", f"Bearer {self.token}")], "timeout": _TIMEOUT_SECONDS}
        with open_channel(grpc, self.server, self.ca) as channel:
            try:
                yield LadderServiceStub(channel), options  # type: ignore[no-untyped-call]
            except grpc.RpcError as error:
                problem = printable(error.details() or "")
                if error.code() == grpc.StatusCode.UNAVAILABLE:
                    problem = f"no answer. Is `fusewire ladder serve` running there? gRPC says: {problem}"
                raise FusewireError(f"{self.server}: {problem}") from None
