"""`fusewire replay` describes, verifies and exports replays."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from fusewire.cli import options
from fusewire.cli.terminal import dashed, saying_when_compiling

if TYPE_CHECKING:
    from fusewire.agent_api.replay import Replay

app = Typer(help="Look into, verify and export replays.", no_args_is_help=True)
File = Annotated[Path, Argument(help="A replay that --record wrote.")]


@app.command()
def info(file: File) -> None:
    """Say what a replay holds."""
    from fusewire.agent_api.replay import Replay
    from fusewire.protocol.errors import printable

    with Replay(file) as replay:
        replay.skip_damaged_chunks()
        opening, closing = replay.opening, replay.closing
        names, clock = (closing or opening).names, "real time" if opening.realtime else f"lockstep, step {opening.step}"
        lines = [
            f"{opening.game}, behaviour version {opening.behaviour_version}, {clock}{', ranked' * opening.ranked}",
            f"Began {opening.began} in room {opening.room}, from seed {opening.seed}",
            *(f"Seat {seat}, team {team}: {names.get(seat, '(empty)')}" for seat, team in enumerate(opening.teams)),
            f"Holds ticks 0 to {replay.last_tick:,}, in replay format {replay.format_version}",
        ]
        if closing:
            lines.append(f"{'Ended' if closing.finished else 'Stopped early at'} {dashed(closing.score)}")
            lines += [f"Team {each.team} forfeited at tick {each.tick:,}: it {each.cause}" for each in closing.forfeits]
            lines += [f"Seat {seat} sent more debug bytes than are kept" for seat in closing.debug_cut]
        if replay.problem:
            lines.append(f"Not whole: {replay.problem}")
    print("\n".join(map(printable, lines)))


@app.command()
def verify(file: File) -> None:
    """Play a replay's commands again, and check every snapshot and state hash that it holds."""
    from fusewire.agent_api.replay import Replay
    from fusewire.agent_api.replay.slim import is_slim
    from fusewire.agent_api.replay.verify import verify

    with Replay(file) as replay, saying_when_compiling():
        closing, slim = verify(replay), is_slim(replay)
    checks = ["checksums", *["snapshots"] * (not slim), *["state hashes"] * replay.has_value_hashes, "result"]
    print(f"Verified: {dashed(closing.score)} after {closing.ticks:,} ticks, state hash {closing.state_hash}")
    print(f"Checked: {', '.join(checks)}")
    if slim:
        print("Not checked: snapshots, since a slim replay holds none")
    if not replay.has_value_hashes:
        print("Not checked: state hashes, since those of format 1 cannot be made again")


@app.command()
def export(
    file: File,
    seat: Annotated[int | None, Option(help="Whose snapshots and commands. By default, the spectator's view.")] = None,
    out: Annotated[
        Path | None, Option(help="A .jsonl file for JSON Lines, or .npz for arrays. By default, print.")
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Write one seat's snapshots and commands as JSON Lines or arrays."""
    from fusewire.agent_api.replay.export import check_export, export_to_file, write_json_lines

    if out:
        check_export(file, out, overwrite=overwrite)
    with with_snapshots(file) as replay:
        if out:
            export_to_file(replay, seat, out, overwrite=overwrite)
        else:
            write_json_lines(replay, seat, sys.stdout.buffer)
        if replay.problem:
            print(f"warning: {replay.problem}. The export holds all that can be read.", file=sys.stderr)


@contextmanager
def with_snapshots(file: Path, *, detached: bool = False) -> Iterator["Replay"]:
    """Open what can be read of a replay, to export or watch. A detached one is a copy, so the file may change."""
    from fusewire.agent_api.replay import Replay
    from fusewire.agent_api.replay.slim import is_slim, write_filled

    with Replay(file) as replay:
        replay.skip_damaged_chunks()
        with replay.naming_errors():
            slim = is_slim(replay)
        if not (slim or detached):
            yield replay
            return
        with saying_when_compiling() if slim else nullcontext():
            copy = replay.temporary_copy(write_filled if slim else None)
    with copy:
        copy.skip_damaged_chunks()
        yield copy
