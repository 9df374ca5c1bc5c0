"""Serving a page, and leading the person to it."""

import contextlib
import sys
import threading
import webbrowser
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
                if self.browser:  # some browsers do not return until they are closed
                    threading.Thread(target=webbrowser.open, args=[bridge.one_time_link], daemon=True).start()
                yield
