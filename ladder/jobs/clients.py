"""Clients prove who they are with a token. The ladder is public, so it stores only a hash and a public key."""

import hashlib

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from fusewire.ladder.state import LadderState
from fusewire.ladder.storage.documents import OPERATOR, Credentials, slug
from fusewire.ladder.storage.records import sha256
from fusewire.protocol import FusewireError


class UnknownClientError(FusewireError):
    """The token or signature is not that of a registered client."""


def register(state: LadderState, name: str, token: str, *, replacing: bool) -> None:
    client = Credentials(token_sha256=sha256(token), public_key=_key_of(token).public_key().public_bytes_raw().hex())
    try:
        name, known = slug(name.lower()), state.clients.clients
    except ValueError as error:
        raise FusewireError(f"a client cannot be called {name!r}: {error}") from None
    if name == OPERATOR:
        raise FusewireError(f"{OPERATOR!r} is the ladder's own client, and has no token: choose another name")
    if known.get(name, client) != client and not replacing:
        raise FusewireError(f"{name!r} is registered already: add --new-token to replace its token")
    state.put(state.clients.changed(clients=dict(sorted((known | {name: client}).items()))))
    state.message = f"Register client {name}"


def holder_of(state: LadderState, token: str) -> str:
    for name, client in state.clients.clients.items():
        if client.token_sha256 == sha256(token):
            return name
    raise UnknownClientError("the token is missing or unknown: ask the ladder's operator for one")


def sign(data: bytes, token: str) -> bytes:
    key = _key_of(token)
    return key.public_key().public_bytes_raw() + key.sign(data)


def signer_of(state: LadderState, data: bytes, signature: bytes) -> str:
    public, proof = signature[:32], signature[32:]
    for name, client in state.clients.clients.items():
        if client.public_key == public.hex():
            try:
                Ed25519PublicKey.from_public_bytes(public).verify(proof, data)
            except (InvalidSignature, ValueError):
                raise UnknownClientError(f"it was changed after {name} signed it: ask for it again") from None
            return name
    raise UnknownClientError("no registered client signed it: see `fusewire ladder register`")


def _key_of(token: str) -> Ed25519PrivateKey:
    return Ed25519PrivateKey.from_private_bytes(hashlib.sha256(f"fusewire ladder key {token}".encode()).digest())
