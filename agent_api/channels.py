"""Addresses and gRPC options, for both ends."""

import ipaddress
import os
from pathlib import Path
from typing import Any

import grpc

from fusewire.protocol import FusewireError, SessionError
from fusewire.protocol.errors import printable
from fusewire.protocol.session import KEEPALIVE_MS, KEEPALIVE_TIMEOUT_MS

DEFAULT_PORT = 7355
PLAY_METHOD = "/fusewire.v1.AgentService/Play"
ERROR_METADATA = "fusewire-error"

KEEPALIVE = [
    ("grpc.keepalive_time_ms", KEEPALIVE_MS),
    ("grpc.keepalive_timeout_ms", KEEPALIVE_TIMEOUT_MS),
    ("grpc.http2.ping_timeout_ms", KEEPALIVE_TIMEOUT_MS),
    ("grpc.http2.max_pings_without_data", 0),
]
# Frames are small and the window never fills, so probing for bandwidth only costs pings.
NO_PROBING = [("grpc.http2.bdp_probe", 0)]


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def open_channel(library: Any, server: str, ca: str | Path | None = None) -> Any:
    """Open a channel from `grpc` or `grpc.aio`. Off this machine it always uses TLS, so no token travels bare."""
    host, _, port = server.rpartition(":")
    if not host or not port.isdecimal():
        raise FusewireError(f"{server!r} is not a server's address: write HOST:PORT, such as 127.0.0.1:{DEFAULT_PORT}")
    options = [*KEEPALIVE, *NO_PROBING, ("grpc.use_local_subchannel_pool", 1), ("grpc.enable_retries", 0)]
    if is_loopback(host):
        options.append(("grpc.enable_http_proxy", 0))
    ca = ca or os.environ.get("FUSEWIRE_CA")
    if is_loopback(host) and not ca:
        return library.insecure_channel(server, options)
    try:
        roots = Path(ca).read_bytes() if ca else None
    except OSError as error:
        raise FusewireError(f"cannot read the certificate {str(ca)!r}: {error.strerror}") from None
    return library.secure_channel(server, grpc.ssl_channel_credentials(roots), options)


def connection_error(server: str, status: grpc.StatusCode = grpc.StatusCode.OK, details: str = "") -> SessionError:
    """Make the error for a stream that ended with no goodbye."""
    if status is grpc.StatusCode.OK:
        return SessionError(None, f"{server} ended the stream before the match was over")
    if status is grpc.StatusCode.UNAVAILABLE:
        return SessionError(None, f"cannot reach {server}: is `fusewire serve` running there? gRPC says: {details}")
    return SessionError(None, f"the stream to {server} failed with {status.name}: {printable(details)}")
