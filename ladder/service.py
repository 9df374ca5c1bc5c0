"""A ladder's gRPC server."""

import itertools
import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import grpc
import msgspec

from fusewire.agent_api.channels import KEEPALIVE, is_loopback
from fusewire.agent_api.replay import slim
from fusewire.agent_api.server.auth import load_certificate
from fusewire.agent_api.v1 import ladder_pb2 as pb
from fusewire.agent_api.v1.ladder_pb2_grpc import add_LadderServiceServicer_to_server
from fusewire.ladder.clients import UnknownClientError, holder_of
from fusewire.ladder.git import GitError
from fusewire.ladder.ingesting import ingest
from fusewire.ladder.issuing import Wish, issue
from fusewire.ladder.records import Result, Sheet
from fusewire.ladder.repository import Ladder
from fusewire.protocol import FusewireError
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


@contextmanager
def serving(ladder: Ladder, host: str, port: int, keys: Path | None) -> Iterator[str]:
    """Gives HOST:PORT. With keys it uses TLS, which it insists on off loopback."""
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


def _page(sheet: Sheet, skip: int) -> pb.TakeJobsResponse:
    """As many whole pairs as fit, and at least one. JSON is longer than protobuf, so its length is a safe measure."""
    page, size = pb.TakeJobsResponse(notes=sheet.notes), 0
    for seed, legs in itertools.groupby(sheet.jobs[skip:], lambda job: job.seed_sha256):
        jobs = list(legs)
        maps = {job.map: sheet.maps[job.map] for job in jobs if job.map and job.map not in page.maps}
        size += len(msgspec.json.encode([jobs, maps, seed, sheet.seeds[seed]]))
        if page.jobs and size > _PAGE_BYTES:
            break
        page.MergeFrom(pb.TakeJobsResponse(jobs=msgspec.to_builtins(jobs), seeds={seed: sheet.seeds[seed]}, maps=maps))
    page.remaining = len(sheet.jobs[skip:]) - len(page.jobs)
    return page


class _Service:
    def __init__(self, ladder: Ladder) -> None:
        self._ladder = ladder

    def TakeJobs(self, request: pb.TakeJobsRequest, context: Any) -> pb.TakeJobsResponse:  # noqa: N802
        with self._calling(context) as client:
            sheet = issue(self._ladder, client, Wish(request.pairs, [*request.game_types], {*request.installed}))
        return _page(sheet, request.skip)

    def Submit(self, requests: Iterator[pb.SubmitRequest], context: Any) -> Iterator[pb.SubmitResponse]:  # noqa: N802
        with self._calling(context) as client:
            results = (Result(each.job, [*each.scores], each.replay) for each in requests)
            for verdict in ingest(self._ladder, client, results):
                yield pb.SubmitResponse(**msgspec.structs.asdict(verdict))

    @contextmanager
    def _calling(self, context: Any) -> Iterator[str]:
        """The client's name. A stranger costs no lock and no trip to the remote."""
        token = dict(context.invocation_metadata()).get("authorization", "").removeprefix("Bearer ").strip()
        try:
            yield holder_of(self._ladder.look(), token)
        except UnknownClientError as error:
            context.abort(grpc.StatusCode.UNAUTHENTICATED, str(error))
        except (GitError, OSError) as error:  # its text may hold paths and the remote's address
            log.error("%s", error)
            context.abort(grpc.StatusCode.FAILED_PRECONDITION, "the ladder cannot commit now: try again later")
        except FusewireError as error:
            context.abort(grpc.StatusCode.FAILED_PRECONDITION, str(error))
