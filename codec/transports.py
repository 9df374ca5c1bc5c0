"""What it costs, at worst, to carry one message a tick in one direction. docs/bandwidth.md has the method."""

import math
from dataclasses import dataclass

CONVENTION_BYTES = 73  # the headers that published figures assume

_UINT32_FIELD = 1 + 5  # a protobuf tag and the longest varint
_GRPC_PREFIX = 5
_DATA_HEADER = 9  # of an HTTP/2 frame
_TCP = 20 + 12  # with timestamps
_IPV4, _IPV6 = 20, 40
_TLS = 22  # for each TLS 1.3 record
_SEGMENT_PAYLOAD = 1280 - _IPV6 - _TCP - _TLS - _DATA_HEADER  # at the smallest MTU that IPv6 allows
# What the other end's message can draw, each in a segment of its own: two window updates; a ping or its answer.
_CONTROL_WRITES = (2 * 13, 17)


def _delimited(size: int) -> int:
    """A protobuf field of bytes, or a nested message: its tag, its length and itself."""
    return 1 + math.ceil(size.bit_length() / 7) + size


def frame_bytes(snapshot: int) -> int:
    """A PlayResponse around one snapshot, with `tick` and `skipped` at their longest."""
    return _delimited(2 * _UINT32_FIELD + _delimited(snapshot))


def answer_bytes(command: int) -> int:
    """A PlayRequest around one command, with `tick` at its longest."""
    return _delimited(_UINT32_FIELD + _delimited(command))


@dataclass(frozen=True)
class Grpc:
    """Real gRPC, counted from the IP header up."""

    name: str
    ipv6: bool
    tls: bool

    @property
    def segment_headers(self) -> int:
        return _TCP + (_IPV6 if self.ipv6 else _IPV4)

    def cost(self, message: int) -> int:
        """The message, and all that may travel the same way because of the other end's message."""
        write = self.segment_headers + _TLS * self.tls
        framed = _GRPC_PREFIX + message
        data = framed + math.ceil(framed / _SEGMENT_PAYLOAD) * (_DATA_HEADER + write)
        bare_acknowledgement = self.segment_headers
        return data + sum(size + write for size in _CONTROL_WRITES) + bare_acknowledgement


GRPC_TRANSPORTS = (
    Grpc("grpc", ipv6=False, tls=False),
    Grpc("grpc+ipv6", ipv6=True, tls=False),
    Grpc("grpc+tls", ipv6=False, tls=True),
    Grpc("grpc+tls+ipv6", ipv6=True, tls=True),
)
