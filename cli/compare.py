"""`fusewire compare`"""

import dataclasses
import json
import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from fusewire.cli import options
from fusewire.cli.terminal import print_table, saying_when_compiling

if TYPE_CHECKING:
    from fusewire.matches.compare.pairs import Leg
    from fusewire.matches.compare.statistics import Comparison, Share

_RULES = ("game", "seats", "rounds", "step", "layout", "motor", "deadline")


def compare(
    *,
    context: Context,
    a: Annotated[str, Argument(metavar="A", help=f"The bot to measure: {options.BOT_HELP}")],
    b: Annotated[str, Argument(metavar="B", help="Its opponent.")] = "reference",
    pairs: Annotated[int, Option(help="Seeds for each map. Each is played twice, with the sides swapped.")] = 10,
    maps: Annotated[
        list[str] | None, Option("--map", help="A shipped map, generated:SEED, or a TOML file. Repeat it for more.")
    ] = None,
    seed: Annotated[int | None, Option(help="The first pair's seed. By default, a fresh one.")] = None,
    game: options.Game = "defusal",
    rounds: options.Rounds = None,
    seats: options.Seats = None,
    step: options.Step = 4,
    layout: options.Layout = True,
    motor: options.Motor = True,
    deadline: options.Deadline = 10,
    workers: Annotated[
        int | None, Option(min=1, max=256, help="Matches at once. By default, as many as the cores allow.")
    ] = None,
    keep_losses: Annotated[Path | None, Option(help="A folder for the replays of the matches that A loses.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Find out whether bot A is better than bot B, over many seeds and on all cores."""
    import secrets
    import signal

    from fusewire.agent_api.server import RoomSettings
    from fusewire.files.documents import checked
    from fusewire.matches.compare.pairs import LegError, LegResult, duel_seats, plan_legs, play_legs
    from fusewire.matches.compare.statistics import summarise
    from fusewire.matches.entrants import find_entrant
    from fusewire.protocol import FusewireError
    from fusewire.protocol.game import find_game

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # unwind, so that no unfinished replay is left behind
    spec = find_game(game)
    given = {name: context.params[name] for name in _RULES} | {"seats": duel_seats(spec, seats), "realtime": False}
    rules, bots = checked(RoomSettings, given), [find_entrant(bot, spec) for bot in (a, b)]
    legs = plan_legs(rules, maps or [None], pairs, secrets.randbits(64) if seed is None else seed)
    results: list[LegResult] = []
    playing = closing(play_legs(legs, bots, workers, keep_losses))
    try:
        with saying_when_compiling(), _progress_bar(len(legs)) as advance, playing as finishing:
            for result in finishing:
                results.append(result)
                advance()
                for note in result.played.notes:
                    print(f"warning: {note}", file=sys.stderr)
    except LegError as error:
        raise FusewireError(f"{error}. To play it again: {_play_command(context, error.leg, (a, b))}") from None
    finally:  # what finished is reported, whatever stopped the rest
        if results:
            comparison = summarise(results, [bot.name for bot in bots])
            if as_json:
                print(json.dumps(dataclasses.asdict(comparison)))
            else:
                _show(comparison, len(legs), keep_losses)


@contextmanager
def _progress_bar(matches: int) -> Iterator[Callable[[], None]]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console, columns = Console(stderr=True), (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Matches", total=matches)
        yield lambda: progress.advance(task)


def _play_command(context: Context, leg: "Leg", bots: Sequence[str]) -> str:
    words = ["fusewire", "play", *(bots[bot] for bot in leg.bots)]
    fixed = {"seed": leg.settings.seed, "map": leg.settings.map, "seats": leg.settings.seats}
    for name, value in (fixed | options.typed(context, _RULES)).items():
        if isinstance(value, bool):
            words.append(f"--{name}" if value else f"--no-{name}")
        elif value is not None:
            words += [f"--{name}", str(value)]
    return shlex.join(words)


def _show(comparison: "Comparison", planned: int, losses: Path | None) -> None:
    a, b = comparison.bots
    shares = [("overall", comparison.overall), *comparison.by_side.items()]
    shares += [(f"on {name}", share) for name, share in comparison.by_map.items()]
    print_table(
        (f"A ({a.name})", "rounds won" if comparison.by_side else "matches won", "share", "95% interval"),
        [(name, f"{each.won:,} of {each.rounds:,}", f"{each.share:.1%}", _interval(each)) for name, each in shares],
    )
    figures = [
        {
            "matches won": f"{bot.matches_won:,}",
            **{name: f"{total:,}" for name, total in bot.tallies.items()},
            "thinking, mean": f"{bot.thinking.mean_ms:.2f} ms",
            "thinking, longest": f"{bot.thinking.longest_ms:.2f} ms",
            "missed deadlines": f"{bot.thinking.missed_deadlines:,} of {bot.thinking.answers:,}",
        }
        for bot in (a, b)
    ]
    print_table(
        ("", f"A ({a.name})", f"B ({b.name})"), [(name, *(each[name] for each in figures)) for name in figures[0]]
    )
    print(_verdict(comparison))
    print(f"{len(comparison.matches):,} matches, from --seed {comparison.matches[0].seed}")
    if len(comparison.matches) < planned:
        print(f"It stopped short of {planned:,} matches. Whole pairs: {comparison.pairs:,}")
    if losses:
        print(f"Replays of losses in {str(losses)!r}: {sum(bool(match.replay) for match in comparison.matches)}")


def _interval(share: "Share") -> str:
    return "{:.1%} to {:.1%}".format(*share.interval) if share.interval else "unknown"


def _verdict(comparison: "Comparison") -> str:
    if not comparison.pairs:
        return "No pair is whole, so these figures favour a side."
    if comparison.overall.interval is None:
        return "One pair cannot show which is better: play more --pairs."
    (low, high), (a, b) = comparison.overall.interval, comparison.bots
    if low > 0.5:
        return f"A ({a.name}) is better: the whole interval is above a half."
    if high < 0.5:
        return f"B ({b.name}) is better: the whole interval is below a half."
    return "Neither is shown to be better: the interval includes a half. More --pairs narrow it."
