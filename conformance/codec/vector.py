"""One golden vector, as it stands in its file."""

from typing import Any

import msgspec


class Vector(msgspec.Struct, frozen=True, omit_defaults=True):
    """It has `decode` or `encode`, which the testee is sent, and `ok` or `refused`, which it must answer."""

    name: str
    rule: str
    refused: bool = False
    twin: str | None = None  # of a refusal: the legal vector that is nearest to it
    decode: str | None = None  # a snapshot, in hex
    encode: dict[str, Any] | None = None  # a command; fields that are left out do nothing
    ok: Any = None  # the decoded snapshot, or the command in hex

    @property
    def part(self) -> str:
        return "encode" if self.decode is None else "decode"
