"""`fusewire ladder` is put together here, with the commands that show and check a ladder."""

import json
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from fusewire.cli import options
from fusewire.cli.ladder import admin, results
from fusewire.cli.ladder.common import HERE, GameTypes, Replays, Root, ladder_at, naming_files, new_file
from fusewire.cli.terminal import print_table, say, saying_when_compiling


def show(
    game: GameTypes = None,
    month: Annotated[
        str | None,
        Option(metavar="YYYY-MM[-DD]", help="The board as that month ended, or as its rules changed that day."),
    ] = None,
    as_json: options.AsJson = False,
    root: Root = HERE,
) -> None:
    """Print the rankings."""
    boards = ladder_at(root).boards(month, game or [])
    if as_json:
        print(json.dumps(boards))
        return
    for name, board in boards.items():
        rows = [
            (
                f"{place}. {row['bot']}",
                f"{row['aps']:.2f}{'*' if row['provisional'] else ' '}",
                "{:.2f} to {:.2f}".format(*row["interval"]) if row["interval"] else "unknown",
                *(f"{row[count]:,}" for count in ("battles", "forfeits")),
            )
            for place, row in enumerate(board["rows"], 1)
        ]
        if rows:
            print_table((name, "APS ", "95% interval", "battles", "forfeits"), rows)
        else:
            say(f"{name} has no bots.")
    if any(row["provisional"] for board in boards.values() for row in board["rows"]):
        say("* Provisional: it has too few samples.")


def jobs(as_json: options.AsJson = False, root: Root = HERE) -> None:
    """Print each client's totals and unreturned jobs."""
    from fusewire.ladder.site.projections import client_totals
    from fusewire.ladder.storage.records import encode

    state = ladder_at(root).state()
    totals = {name: client_totals(state, name, state.counted(name)) for name in state.settings.games}
    if as_json:
        print(encode({"clients": totals, "unreturned": state.jobs.unreturned}, compact=True).decode(), end="")
        return
    counts = "accepted", "counted", "unreturned", "withdrawn"
    for name, clients in totals.items():
        rows = [(_client_name(each), *(f"{each[count]:,}" for count in counts)) for each in clients]
        print_table((name, *counts), rows)
    for job in state.jobs.unreturned:
        say(f"{job.client} has had {job.id} since {job.issued}: {job.game_type}, {' against '.join(job.bots)}")


def rebuild(
    cold: Annotated[bool, Option("--cold", help="Read every fact, and not the cache.")] = False,
    workflows: Annotated[bool, Option("--workflows", help="Replace the Pages workflows with this release's.")] = False,
    root: Root = HERE,
) -> None:
    """Make the site again from the facts and settings, and commit it if it changed."""
    from fusewire.ladder.repository import put_workflows

    written = ladder_at(root).write(put_workflows if workflows else lambda _: None, cached=not cold)
    say("Committed the changes." if written.changed else "Nothing to commit.")


def audit(
    job: Annotated[list[str] | None, Argument(help="Such as 17a. By default, the whole ladder.")] = None,
    sample: Annotated[int | None, Option(min=1, help="Play only this many replays, chosen at random.")] = None,
    replays: Replays = None,
    root: Root = HERE,
) -> None:
    """Play results' replays again, and check the history and the published rankings against the facts."""
    from fusewire.ladder.audit import SkipReason, audit
    from fusewire.protocol import FusewireError

    confirmed, failed, blocked, waived = 0, 0, 0, Counter[str | None]()
    with saying_when_compiling():
        for subject, problem, skipped in audit(ladder_at(root), job or [], sample, replays):
            if skipped is SkipReason.WAIVED:
                waived[problem] += 1
            elif skipped:
                blocked += 1
                say(f"{subject} could not be checked: {problem}")
            elif problem:
                failed += 1
                say(f"{subject} fails: {problem}")
            else:
                confirmed += 1
    say(f"Results confirmed by their replays: {confirmed:,}")
    for why, count in waived.items():
        say(f"Not checked, since {why}: {count:,}")
    if failed:
        raise FusewireError(f"checks that failed: {failed:,}")
    if blocked:
        raise FusewireError(f"the audit is incomplete. No check failed, but {blocked:,} could not be made")
    if not job:
        say("No fact or saved board was ever changed, and the published rankings are what the facts give.")


def replay(
    job: Annotated[str, Argument(help="Such as 17a.")],
    out: Annotated[Path, Option(help="The file to write.")],
    replays: Replays = None,
    overwrite: options.Overwrite = False,
    root: Root = HERE,
) -> None:
    """Write a battle's replay with its snapshots made again, to watch or export."""
    from fusewire.ladder.audit import write_watchable

    with new_file(out, overwrite, "a replay", ".fwr") as file, saying_when_compiling():
        write_watchable(ladder_at(root), job, replays, file)
    say(f"Wrote {str(out)!r}, for `fusewire watch`.")


def _client_name(totals: dict[str, Any]) -> str:
    return f"{totals['client']}{' (banned)' if totals['banned'] else ''}"


def _panel(title: str, *commands: Callable[..., None]) -> None:
    for command in commands:
        app.command(rich_help_panel=title)(naming_files(command))


app = Typer(help="Keep a public ranking in Git, whose every result can be checked.", no_args_is_help=True)
_panel("Keeping a ladder", admin.init, admin.add, results.run, show, rebuild, admin.retire, admin.sync)
_panel("Checking it", audit, replay)
_panel("Taking others' results", admin.register, results.serve, results.issue, results.ingest, jobs, admin.withdraw)
_panel("Playing for another's ladder", results.install, results.submit)
_panel("Moderating", admin.ban, admin.disqualify, admin.exclude)
