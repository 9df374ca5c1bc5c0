"""Bytes as people hand them over: raw, or as hex from a log, an editor or a debugger."""

import json
import re

from fusewire.protocol import FusewireError

_PADDING = re.compile(r"\b0x|\\x|[\s,:]", re.IGNORECASE)


def from_hex(text: str) -> bytes:
    digits = _PADDING.sub("", text)
    if stray := re.search(r"[^0-9a-fA-F]", digits):
        raise FusewireError(f"{stray.group()!r} is not a hex digit, after {stray.start()} that are")
    if len(digits) % 2:
        raise FusewireError(f"there are {len(digits)} hex digits, and each byte needs two")
    return bytes.fromhex(digits)


def from_file(content: bytes) -> bytes:
    """Text is hex. No snapshot is text, since its first byte, the wire version, is a control character."""
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeError:
        return content
    return from_hex(text) if re.fullmatch(r"[ -~\s]*", text) and (text.strip() or not content) else content
