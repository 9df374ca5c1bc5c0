"""These `fusewire ladder` commands start a ladder and decide who takes part."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fusewire.cli.ladder.common import HERE, Root, ladder_at
from fusewire.cli.terminal import say, saying_when_compiling

if TYPE_CHECKING:
    from fusewire.ladder.moderation import Sanction

Bot = Annotated[str, Argument(help="A bot.toml or its folder, or reference, reference:SKILL or idle.")]
BotName = Annotated[str, Argument(help="A bot's name, or 'NAME VERSION'.")]
Client = Annotated[str, Argument(help="A client's name.")]
Reason = Annotated[str | None, Option(help="Why. It is public, in moderation.json.")]
Undo = Annotated[bool, Option("--undo", help="Lift it again.")]


def init(
    folder: Annotated[Path, Argument(help="A new or empty folder.")] = HERE,
    title: Annotated[str, Option(help="The site's heading.")] = "Fusewire ladder",
) -> None:
    """Start a ladder: a Git repository with a site and a GitHub Pages workflow."""
    from fusewire.ladder.repository import create

    create(ladder_at(folder), title)
    say(f"Started a ladder. Next: cd {shlex.quote(str(folder))}, `fusewire ladder add` two bots, and `run`.")


def add(
    bot: Bot,
    game: Annotated[list[str] | None, Option(help="A game type. Repeat it for more. By default, the first.")] = None,
    root: Root = HERE,
) -> None:
    """Install a bot, and enter it after a trial match. It supersedes its earlier version."""
    from fusewire.ladder import catalog

    with saying_when_compiling():
        for entry in catalog.add(ladder_at(root), bot, game or []):
            say(f"{entry.identity} passed its trial, and is active in {entry.game_type}.")


def retire(bot: BotName, root: Root = HERE) -> None:
    """Take a bot off the ladder. `add` brings it back, with its battles."""
    from fusewire.ladder import catalog

    ladder_at(root).write(lambda state: catalog.retire(state, bot))
    say(f"{bot} is retired.")


def sync(
    source: Annotated[str | None, Argument(help="A file or https:// address. By default, catalog_source.")] = None,
    root: Root = HERE,
) -> None:
    """Follow another catalog. It names bots, and can never start one."""
    from fusewire.ladder import catalog
    from fusewire.ladder.jobs.installation import installed_bots

    ladder = ladder_at(root)
    say("Synced the catalog." if catalog.sync(ladder, source) else "The source has not changed.")
    active = {entry.identity for entry in ladder.state().catalog.bots if entry.status == "active"}
    if missing := sorted(active - installed_bots(root).keys()):
        say(f"Not played here until you `fusewire ladder install` them: {', '.join(missing)}")


def register(
    client: Client,
    new_token: Annotated[bool, Option("--new-token", help="Replace the token of a registered client.")] = False,
    root: Root = HERE,
) -> None:
    """Register a client, and print its token. The ladder keeps only a hash, so it is shown just once."""
    from fusewire.agent_api.server import auth
    from fusewire.ladder.jobs import clients

    token = auth.new_token()
    ladder_at(root).write(lambda state: clients.register(state, client, token, replacing=new_token))
    print(token)


def withdraw(client: Client, root: Root = HERE) -> None:
    """Take back a client's unreturned jobs. Its totals show how many."""
    from fusewire.ladder.jobs import scheduler

    say(f"Jobs withdrawn: {ladder_at(root).write(lambda state: scheduler.withdraw(state, client)).value:,}")


def ban(client: Client, reason: Reason = None, undo: Undo = False, root: Root = HERE) -> None:
    """Shut a client out, and stop counting all that it sent."""
    _moderate(root, "banned", client, reason, undo)


def disqualify(bot: BotName, reason: Reason = None, undo: Undo = False, root: Root = HERE) -> None:
    """Stop counting a bot, and every battle that it was in."""
    _moderate(root, "disqualified", bot, reason, undo)


def exclude(
    job: Annotated[str, Argument(help="Such as 17a.")], reason: Reason = None, undo: Undo = False, root: Root = HERE
) -> None:
    """Stop counting a battle, and so its pair."""
    _moderate(root, "excluded", job, reason, undo)


def _moderate(root: Path, sanction: "Sanction", subject: str, reason: str | None, undo: bool) -> None:
    from fusewire.ladder.moderation import moderate
    from fusewire.protocol import FusewireError

    if bool(reason) == undo:
        raise FusewireError("give either a --reason or --undo")
    ladder_at(root).write(lambda state: moderate(state, sanction, subject, reason or None))
    say(f"{subject} is {'no longer ' if undo else ''}{sanction}.")
