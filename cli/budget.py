"""`fusewire budget`"""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from fusewire.cli import options

if TYPE_CHECKING:
    from fusewire.codec.budget import Budget


def budget(
    seats: options.Seats = None,
    rate: Annotated[
        float | None, Option("--rate", "--tick-rate", help="Snapshots a second. By default, the game's own.")
    ] = None,
    role: Annotated[
        str | None, Option(help='Such as "dead", "attacker" or "dead attacker". By default, the costliest.')
    ] = None,
    extra: Annotated[int, Option(metavar="BYTES", help="Add a proposed block, whose records take this much.")] = 0,
    game: Annotated[str, Option(help="The game to work out.")] = "defusal",
    as_json: options.AsJson = False,
) -> None:
    """Work out a real-time seat's worst-case bandwidth. Fails if it is over the cap."""
    from fusewire.codec import to_json
    from fusewire.codec.budget import budget_for
    from fusewire.protocol.game import find_game

    found = budget_for(find_game(game), seats, rate=rate, role=role, extra=extra)
    if as_json:
        print(to_json(found))
    else:
        _show(found)
    found.check()


def _show(found: "Budget") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    def table(first: str, *figures: str) -> Table:
        return Table(first, *(Column(name, justify="right") for name in figures), box=box.SIMPLE_HEAD)

    blocks, roles = table("Block", "Records", "Bytes"), table("Role", "Fullest snapshot")
    for share in found.blocks:
        blocks.add_row(share.block, str(share.records), str(share.bytes))
    blocks.add_row("total", "", str(found.snapshot_bytes), style="bold")
    for role, size in found.roles.items():
        roles.add_row(role, str(size))
    costs = table("Transport", "Down, B/s", f"Margin to {found.cap:,}", "Up, B/s")
    for cost in found.transports:
        figures = (f"{figure:,}" for figure in (cost.downstream, cost.margin, cost.upstream))
        costs.add_row(cost.transport, *figures, style="red" if cost.margin < 0 else None)
    console = Console(highlight=False, markup=False)
    console.print(f"{found.game}, {found.seats} seats, {found.rate:g} snapshots a second, {found.role}")
    console.print(blocks, roles, costs)
    console.print(
        f"At worst {found.snapshot_bytes:,} bytes a snapshot: {found.bytes_per_second:,} B/s with 73-byte headers."
    )
    console.print(f"At worst {found.command_bytes:,} bytes a command.")
    if found.extra_bytes_per_second:
        console.print(f"The proposed block adds {found.extra_bytes_per_second:,} B/s on {found.costliest.transport}.")
