"""Who may do what on a server: the roles, their tokens, and the folder that keeps them with the TLS certificate."""

import hashlib
import ipaddress
import os
import re
import secrets
import ssl
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from enum import StrEnum, auto
from pathlib import Path

import grpc

from fusewire.files.documents import read_tokens
from fusewire.files.output import OWNER_ONLY, create_files
from fusewire.protocol import FusewireError

CERTIFICATE, PRIVATE_KEY = "server.crt", "server.key"
CERTIFICATE_DAYS = 825
_LOCAL_NAMES = ("localhost", "127.0.0.1", "::1")


def new_token() -> str:
    return secrets.token_hex(16)


def digest(token: str) -> bytes:
    """Hash a token. Tokens are looked up by hash, so the time that it takes tells nothing of them."""
    return hashlib.sha256(token.encode()).digest()


class Role(StrEnum):
    """A role is what a server-wide token allows. Each allows one thing, and none includes another."""

    PLAYER = auto()  # may take free seats
    SPECTATOR = auto()  # may see everything in any room
    OPERATOR = auto()  # may create and close rooms


class Access:
    """This knows the role of each of a server's tokens."""

    def __init__(self, tokens: Mapping[str, Role] | None = None, *, guests: bool) -> None:
        """With `guests`, a client with no token is a player."""
        self._roles = {digest(token): role for token, role in (tokens or {}).items()}
        self.guests = guests

    def role_of(self, token: str) -> Role | None:
        if not token:
            return Role.PLAYER if self.guests else None
        return self._roles.get(digest(token))


def token_file(folder: Path, role: Role) -> Path:
    return folder / f"{role}.token"


def create_keys(folder: Path, hosts: Sequence[str]) -> None:
    certificate, key = _self_signed([*hosts, *_LOCAL_NAMES])
    files = {token_file(folder, role): f"{new_token()}\n".encode() for role in Role}
    files |= {folder / CERTIFICATE: certificate, folder / PRIVATE_KEY: key}
    if taken := [path for path in files if os.path.lexists(path)]:
        raise FusewireError(f"{str(taken[0])!r} exists, and keys are never replaced: choose another folder")
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        create_files(files, OWNER_ONLY)
    except OSError as error:
        raise FusewireError(f"cannot write keys to {str(folder)!r}: {error.strerror}") from None


def load_tokens(folder: Path) -> dict[str, Role]:
    """Read a folder's tokens. A role with no file has no token, so nobody has that role."""
    roles: dict[str, Role] = {}
    for role in Role:
        for token in read_tokens(path) if (path := token_file(folder, role)).exists() else ():
            if roles.setdefault(token, role) is not role:
                raise FusewireError(f"{str(path)!r} repeats a {roles[token]}'s token: each role needs its own")
    if not roles:
        raise FusewireError(f"{str(folder)!r} holds no tokens: make them with `fusewire keys`")
    return roles


def load_certificate(folder: Path) -> grpc.ServerCredentials:
    certificate, key = folder / CERTIFICATE, folder / PRIVATE_KEY
    try:
        # gRPC would report a bad pair only as a port that it cannot open.
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
        return grpc.ssl_server_credentials([(key.read_bytes(), certificate.read_bytes())])
    except OSError as error:
        need = f"a matching {CERTIFICATE} and {PRIVATE_KEY}, as PEM with no password"
        raise FusewireError(f"TLS needs {need}, in {str(folder)!r}: {error.strerror}") from None


def _self_signed(hosts: Sequence[str]) -> tuple[bytes, bytes]:
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    def named(host: str) -> x509.GeneralName:
        try:
            return x509.IPAddress(ipaddress.ip_address(host))
        except ValueError:
            if not re.fullmatch(r"[A-Za-z0-9*][A-Za-z0-9._-]{0,252}", host):
                raise FusewireError(f"{host!r} is not a host name or an address: give it with no port") from None
            return x509.DNSName(host)

    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Fusewire server")])
    builder = x509.CertificateBuilder(
        subject,
        subject,
        key.public_key(),
        x509.random_serial_number(),
        now - timedelta(1),
        now + timedelta(CERTIFICATE_DAYS),
    ).add_extension(x509.SubjectAlternativeName(map(named, dict.fromkeys(hosts))), critical=False)
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return builder.sign(key, hashes.SHA256()).public_bytes(pem), private
