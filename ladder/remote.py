"""The client of a ladder's gRPC server."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import grpc
import msgspec
from google.protobuf.json_format import MessageToDict

from fusewire.agent_api.channels import open_channel
from fusewire.agent_api.conversation import printable
from fusewire.agent_api.replay.slim import batched
from fusewire.agent_api.v1 import ladder_pb2 as pb
from fusewire.agent_api.v1.ladder_pb2_grpc import LadderServiceStub
from fusewire.ladder.ingesting import RESULTS_A_COMMIT
from fusewire.ladder.issuing import Wish
from fusewire.ladder.records import Result, Sheet, Verdict, decode, encode
from fusewire.protocol import FusewireError

_TIMEOUT_SECONDS = 900  # a call may wait behind other clients' re-simulations


@dataclass(frozen=True)
class RemoteDesk:
    server: str
    token: str = field(repr=False)
    ca: str | None = None

    def issue(self, wish: Wish) -> Sheet:
        request = pb.TakeJobsRequest(pairs=wish.pairs, game_types=wish.game_types, installed=wish.installed)
        with self._connected() as (stub, options):
            response = page = stub.TakeJobs(request, **options)
            while page.remaining:
                request.skip = len(response.jobs)
                page = stub.TakeJobs(request, **options)
                response.MergeFrom(pb.TakeJobsResponse(jobs=page.jobs, seeds=page.seeds, maps=page.maps))
        values = MessageToDict(response, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)
        return decode(encode(values), Sheet, f"the answer of {self.server}")

    def ingest(self, results: Iterable[Result]) -> Iterator[Verdict]:
        for batch in batched(results, RESULTS_A_COMMIT):
            requests = [pb.SubmitRequest(**msgspec.structs.asdict(result)) for result in batch]
            with self._connected() as (stub, options):
                answers = list(stub.Submit(iter(requests), **options))
            yield from (Verdict(each.job, each.replay, each.fact, each.commit, each.reason) for each in answers)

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
