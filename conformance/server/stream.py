"""A Play stream that will send anything, and waits for nothing longer than its timeout."""

import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

import grpc
from google.protobuf.message import DecodeError

from fusewire.agent_api.client import BlockingCall
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.conformance.report import BrokenRuleError, require
from fusewire.protocol import ErrorCode


class MatchEndedError(BrokenRuleError):
    """A Result came in place of what a check waited for. That is no fault the first time."""


class SilenceError(BrokenRuleError):
    """Nothing came for the whole timeout."""


class Stream:
    def __init__(self, channel: grpc.Channel, timeout: float) -> None:
        self.timeout = timeout
        self.welcome = pb.Welcome()
        self.has_left = False
        self._blocking = BlockingCall(channel)
        self._requests, self._call = self._blocking.requests, self._blocking.responses
        self._reader = ThreadPoolExecutor(1)
        self._next: Future[bytes | None] = self._reader.submit(self._read)

    def send(self, **message: Any) -> None:
        self.send_bytes(pb.PlayRequest(**message).SerializeToString())

    def send_bytes(self, data: bytes) -> None:
        self._requests.put(data)

    def answer(self, tick: int, **parts: Any) -> None:
        self.send(commands=pb.Commands(tick=tick, **parts))

    def half_close(self) -> None:
        self._requests.put(None)

    def drop(self) -> None:
        self._blocking.cancel()
        self._reader.shutdown(wait=False)

    def join(self) -> None:
        self._blocking.join()

    def is_silent_for(self, seconds: float) -> bool:
        return not wait([self._next], seconds).done

    def welcomed(self) -> pb.Welcome:
        self.welcome = self._expect("welcome", "a Welcome").welcome
        return self.welcome

    def frame(self) -> pb.Frame:
        return self._expect("frame", "a frame").frame

    def frames(self, until: str, seconds: float | None = None) -> Iterator[pb.Frame]:
        """The caller stops once it has what it was waiting for. If it never does, the rule is broken."""
        give_up = time.monotonic() + (seconds := seconds or self.timeout)
        while time.monotonic() < give_up:
            yield self.frame()
        raise BrokenRuleError(f"frames came for {seconds:g} s, and never {until}")

    def refused(self, code: ErrorCode) -> None:
        """A Goodbye with exactly this code, after any frames, and then exactly its status."""
        wanted = f"a Goodbye with {code.name}"
        goodbye = self._expect("goodbye", wanted, past_frames=True).goodbye
        require(goodbye.code == code.number, f"expected {wanted}, and got {_described(goodbye)}")
        self.ends(code.status)

    def ends(self, status: str, *, past_frames: bool = False) -> None:
        self._expect(None, f"the status {status}", past_frames=past_frames)
        require(self._call.code().name == status, f"expected the status {status}, and got {self._status()}")

    def leave(self) -> None:
        self.send(leave=pb.Leave())
        self.ends("OK", past_frames=True)
        self.has_left = True

    def receive(self, wanted: str, *, past_frames: bool = False) -> pb.PlayResponse | None:
        """The next response of a known kind, or None once the stream has ended."""
        give_up = time.monotonic() + self.timeout
        while (left := give_up - time.monotonic()) > 0 and not self.is_silent_for(left):
            if (data := self._next.result()) is None:
                return None
            self._next = self._reader.submit(self._read)
            try:
                response = pb.PlayResponse.FromString(data)
            except DecodeError:
                raise BrokenRuleError(f"expected {wanted}, and got bytes that are no PlayResponse") from None
            if response.WhichOneof("message") not in ((None, "frame") if past_frames else (None,)):
                return response
        raise SilenceError(f"expected {wanted}, and none came in {self.timeout:g} s")

    def described(self, response: pb.PlayResponse | None) -> str:
        if response is None:
            return f"the end of the stream, with status {self._status()}"
        if response.HasField("goodbye"):
            return _described(response.goodbye)
        return f"a {str(response.WhichOneof('message')).title()}"

    def _expect(self, kind: str | None, wanted: str, *, past_frames: bool = False) -> pb.PlayResponse:
        response = self.receive(wanted, past_frames=past_frames)
        found = None if response is None else response.WhichOneof("message")
        if found == "welcome":  # even one that should not have come holds seats, which must be given back
            assert response
            self.welcome = response.welcome
        if found != kind:
            error = MatchEndedError if found == "result" else BrokenRuleError
            raise error(f"expected {wanted}, and got {self.described(response)}")
        return response or pb.PlayResponse()

    def _read(self) -> bytes | None:
        try:
            return bytes(next(self._call))
        except (StopIteration, grpc.RpcError):
            return None

    def _status(self) -> str:
        details = self._call.details()
        return f"{self._call.code().name}{f' ({details[:200]})' if details else ''}"


def _described(goodbye: pb.Goodbye) -> str:
    name = next((code.name for code in ErrorCode if code.number == goodbye.code), f"code {goodbye.code}")
    return f"a Goodbye with {name} ({goodbye.detail[:200]})"
