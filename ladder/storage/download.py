"""Catalogs and published replays are fetched from a file or an HTTPS address."""

import importlib.metadata
import re
import urllib.request
from http.client import HTTPException, IncompleteRead
from pathlib import Path
from typing import Any

from fusewire.protocol import FusewireError

_TIMEOUT_SECONDS = 30


class FetchError(FusewireError):
    """The source could not be read whole, which says nothing about what it holds."""


def is_url(source: str) -> bool:
    return bool(re.match(r"[A-Za-z][A-Za-z0-9+.-]*://", source))


def fetch(source: str, limit: int) -> bytes:
    """Read at most one byte more than `limit`, so that the caller can tell when the source is too large."""
    try:
        with _open_url(source) if is_url(source) else Path(source).open("rb") as file:
            data: bytes = file.read(limit + 1)
            # A response that ends early is returned in silence, with the bytes still due as its length.
            if len(data) <= limit and (due := getattr(file, "length", 0)):
                raise IncompleteRead(data, due)
    except IncompleteRead:
        raise FetchError(f"cannot read {source!r}: the download was cut off, so try again") from None
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "strerror", None) or getattr(error, "reason", error)
        raise FetchError(f"cannot read {source!r}: {cause}") from None
    return data


def _open_url(url: str) -> Any:
    _check_secure(url)
    # Some static hosts refuse urllib's own name.
    request = urllib.request.Request(url, headers={"User-Agent": f"fusewire/{importlib.metadata.version('fusewire')}"})
    return urllib.request.build_opener(_SecureRedirects).open(request, timeout=_TIMEOUT_SECONDS)


def _check_secure(url: str) -> None:
    if not url.lower().startswith("https://"):
        raise FetchError(f"{url!r} is not HTTPS, so anyone on the way could change it: use an https:// address")


class _SecureRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, req: Any, fp: Any, code: int, msg: str, headers: Any, newurl: str) -> Any:
        _check_secure(newurl)
        return super().redirect_request(req, fp, code, msg, headers, newurl)
