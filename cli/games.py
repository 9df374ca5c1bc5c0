"""`fusewire games` lists the installed games."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from fusewire.cli import options

if TYPE_CHECKING:
    from fusewire.protocol import GameSpec


def games(
    seats: Annotated[
        int | None, Option(min=1, help="Only those that a room of this many can play.", show_default=False)
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """List the installed games."""
    import json
    import sys

    from fusewire.protocol import FusewireError
    from fusewire.protocol.errors import printable
    from fusewire.protocol.game import broken_games, games_seating, installed_games

    for key, why in broken_games().items():
        print(printable(f"warning: {key} is broken: {why}"), file=sys.stderr)
    specs = (installed_games() if seats is None else games_seating(seats)).values()
    if as_json:
        print(json.dumps({"games": list(map(_as_json, specs))}))
    elif specs:
        print("\n\n".join("\n".join(map(printable, _lines(spec))) for spec in specs))
    else:
        offers = "; ".join(f"{key} seats {spec.seats_in_words}" for key, spec in installed_games().items())
        raise FusewireError(f"no game seats {seats}: {offers}")


def _lines(spec: "GameSpec") -> list[str]:
    sides = f"{spec.teams} teams" if spec.teams else "Free-for-all"
    rates = f"{spec.tick_rate} ticks and {spec.snapshot_rate} snapshots a second"
    details = [spec.rules, f"{sides}; seats {spec.seats_in_words}; {rates}", spec.controls]
    return [f"{spec.key}: {spec.name}", *(f"  {line}" for line in details if line)]


def _as_json(spec: "GameSpec") -> dict[str, Any]:
    names = ("key", "name", "rules", "controls", "teams", "default_seats", "tick_rate", "snapshot_rate")
    return {name: getattr(spec, name) for name in (*names, "behaviour_version")} | {
        "layout_version": spec.schema.layout_version,
        "seats": list(spec.seat_range),
        "has_renderer": spec.renderer is not None,
    }
