"""`fusewire map` checks, draws and generates defusal maps."""

import dataclasses
import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from fusewire.cli import options
from fusewire.cli.terminal import print_table

if TYPE_CHECKING:
    from fusewire.games.defusal.maps import Map
    from fusewire.games.defusal.maps.analysis import MapAnalysis

app = Typer(help="Check, draw and generate defusal maps.", no_args_is_help=True)


@app.command()
def check(
    source: Annotated[str, Argument(metavar="MAP", help="A shipped map, generated:SEED, or a TOML file.")],
    image: Annotated[Path | None, Option(help="Draw the map to this PNG file.", show_default=False)] = None,
    overwrite: options.Overwrite = False,
    as_json: options.AsJson = False,
) -> None:
    """Check that a map can be played, and measure its reach, sight lines, ways in and running times."""
    from fusewire.games.defusal.maps import parse_map, read_map
    from fusewire.protocol import FusewireError

    if image:
        from fusewire.files.output import ORDINARY, check_destination, create_file

        if image.suffix.lower() != ".png":
            raise FusewireError(f"the image is a PNG, and {str(image)!r} is not named as one: end it with .png")
        check_destination(image, overwrite=overwrite)
    game_map = parse_map(read_map(source))
    from fusewire.games.defusal.maps.analysis import analyse  # it loads Numba, which a refusal need not wait for

    found = analyse(game_map)
    if image:
        from fusewire.games.defusal.maps.picture import draw_map

        try:
            with create_file(image, overwrite=overwrite, mode=ORDINARY) as file:
                draw_map(game_map, found.longest_sight).save(file, "PNG")
        except OSError as error:
            raise FusewireError(f"cannot write {str(image)!r} ({error.strerror}): name another file") from None
    if as_json:
        print(json.dumps(_as_json(game_map, found)))
    else:
        _show(game_map, found)


@app.command(context_settings={"ignore_unknown_options": True})  # so that -1 is refused as a seed
def generate(seed: Annotated[str, Argument(metavar="SEED", help="A whole number of up to 40 digits.")]) -> None:
    """Print the TOML of generated:SEED, to keep or to edit."""
    from fusewire.games.defusal.maps import read_map

    print(read_map(f"generated:{seed}"), end="")


def _metres(game_map: "Map") -> list[float]:
    return [cells * game_map.plan.cell / 100 for cells in reversed(game_map.plan.heights.shape)]


def _sight_ends(found: "MapAnalysis") -> list[tuple[float, float]]:
    return sorted((x / 100, y / 100) for x, y in found.longest_sight.ends)


def _as_json(game_map: "Map", found: "MapAnalysis") -> dict[str, Any]:
    facts = {"name": game_map.name, "size": _metres(game_map), **dataclasses.asdict(found)}
    return facts | {
        "longest_sight": {"metres": found.longest_sight.metres, "ends": _sight_ends(found)},
        "sites": {letter: dataclasses.asdict(site) for letter, site in zip("AB", found.sites, strict=True)},
    }


def _show(game_map: "Map", found: "MapAnalysis") -> None:
    print("{}: {:g} by {:g} m. Both sides can reach both sites.".format(game_map.name, *_metres(game_map)))
    print_table(
        ("", "site A", "site B"),
        [
            ("attackers' ways in", *(str(site.attack_ways) for site in found.sites)),
            ("defenders' ways in", *(str(site.defend_ways) for site in found.sites)),
            ("attackers' run", *(_run(site.attack_seconds) for site in found.sites)),
            ("defenders' run", *(_run(site.defend_seconds) for site in found.sites)),
        ],
    )
    sight = "{:.1f} m, from {} to {}".format(found.longest_sight.metres, *_sight_ends(found))
    lines = {
        "Run between the sites": _run(found.rotation_seconds),
        "Longest sight line": f"at least {sight}, in a sample" if found.sight_is_sampled else sight,
        "Spawns in sight": "yes" if found.spawns_in_sight else "no",
        "Cover heights": ", ".join(f"{height:g} m" for height in found.cover_heights) or "none",
        "Walkable cells": f"{found.walkable_cells:,} of the {found.floor_cells:,} that are not wall",
        "Trapped cells": f"{found.trapped_cells:,}, from which there is no walk to both sites",
    }
    for name, value in lines.items():
        print(f"{name:<23}{value}")


def _run(seconds: float | None) -> str:
    return "needs a jump" if seconds is None else f"{seconds:.1f} s"
