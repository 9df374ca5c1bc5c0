"""Reading what a ladder publishes or syncs from: a file, or an HTTPS address."""

import re
import urllib.request
from http.client import HTTPException
from pathlib import Path
from typing import Any

from fusewire.protocol import FusewireError

_TIMEOUT_SECONDS = 30


def is_url(source: str) -> bool:
    return bool(re.match(r"[A-Za-z][A-Za-z0-9+.-]*://", source))


def fetch(source: str, limit: int) -> bytes:
    """At most one byte more than `limit`, so that the caller can tell."""
    try:
        with _open_url(source) if is_url(source) else Path(source).open("rb") as file:
            data: bytes = file.read(limit + 1)
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "strerror", None) or getattr(error, "reason", error)
        raise FusewireError(f"cannot read {source!r}: {cause}") from None
    return data


def _open_url(url: str) -> Any:
    _check_secure(url)
    return urllib.request.build_opener(_SecureRedirects).open(url, timeout=_TIMEOUT_SECONDS)


def _check_secure(url: str) -> None:
    if not url.lower().startswith("https://"):
        raise FusewireError(f"{url!r} is not HTTPS, so anyone on the way could change it: use an https:// address")


class _SecureRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, req: Any, fp: Any, code: int, msg: str, headers: Any, newurl: str) -> Any:
        _check_secure(newurl)
        return super().redirect_request(req, fp, code, msg, headers, newurl)
