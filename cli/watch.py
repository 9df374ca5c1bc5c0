"""`fusewire watch` shows a replay or a live room in the browser."""

import contextlib
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from fusewire.cli import options
from fusewire.cli.replay import with_snapshots

if TYPE_CHECKING:
    from fusewire.viewer.bridge import PageOptions

Host = Annotated[str, Option(help="The address to serve the page on.")]
Port = Annotated[int, Option(min=0, max=65_535, help="The page's port. By default, a free one.", show_default=False)]
Browser = Annotated[bool, Option("--open/--no-open", help="Open the page in a browser. Its link is printed anyway.")]
LOOPBACK = "127.0.0.1"


def watch(
    *,
    context: Context,
    file: Annotated[Path | None, Argument(help="A replay. With none, a live room.", show_default=False)] = None,
    server: options.Server = None,
    room: Annotated[str | None, Option(help="By default FUSEWIRE_ROOM, or main.", show_default=False)] = None,
    token_file: options.TokenFile = None,
    ca: options.Ca = None,
    host: Host = LOOPBACK,
    port: Port = 0,
    browser: Browser = True,
) -> None:
    """Watch a replay or a served room in the browser, until Ctrl-C."""
    import asyncio

    from fusewire.agent_api import Seating
    from fusewire.protocol import FusewireError

    if file and options.typed(context, ("server", "room", "token_file", "ca")):
        raise FusewireError("a replay needs no server, room or token: name either a file or a room")
    where = page_options(host, port, browser)
    from fusewire.viewer.live import watch_room
    from fusewire.viewer.replay import watch_replay

    seating = Seating(server=server, room=room, token=options.token_in(token_file), ca=ca, name="viewer")
    with contextlib.suppress(KeyboardInterrupt):
        if file:
            asyncio.run(watch_replay(file, lambda path: with_snapshots(path, detached=True), where))
        else:
            asyncio.run(watch_room(seating, where))


def page_options(host: str, port: int, browser: bool) -> "PageOptions":
    from fusewire.protocol import FusewireError

    if not find_spec("aiohttp"):
        raise FusewireError("the browser page needs the viewer extra: in a clone, run pip install '.[viewer]'")
    from fusewire.viewer.bridge import PageOptions

    return PageOptions(host, port, browser)
