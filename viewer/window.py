"""Serving a page, and leading the person to it."""

import contextlib
import subprocess
import sys
from collections.abc import AsyncIterator
from dataclasses import dataclass

from fusewire.agent_api.channels import is_loopback
from fusewire.viewer.bridge import Bridge, listen
from fusewire.viewer.show import Show


@dataclass(frozen=True)
class Window:
    """Where the page is served, and whether to open a browser on it."""

    host: str
    port: int
    browser: bool

    @contextlib.asynccontextmanager
    async def showing(self, show: Show) -> AsyncIterator[None]:
        with listen(self.host, self.port) as listener:
            bridge = Bridge(show, listener, self.host)
            async with bridge.serving():
                print(f"Open {bridge.link}", file=sys.stderr, flush=True)
                if not is_loopback(self.host):
                    print("warning: the page and its token cross the network unencrypted", file=sys.stderr, flush=True)
                if self.browser:
                    _open_browser(bridge.one_time_link)
                yield


def _open_browser(link: str) -> None:
    """In a process of its own, since a browser may wait until it is closed, or print into the output of --json."""
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-I", "-m", "webbrowser", link]
    subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
