"""These `fusewire ladder` commands hand out jobs, play them, and bring the results back."""

import contextlib
import os
import signal
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fusewire.cli import options
from fusewire.cli.ladder.admin import Bot, Client
from fusewire.cli.ladder.common import HERE, GameTypes, Root, ladder_at, new_file
from fusewire.cli.terminal import say, saying_when_compiling

if TYPE_CHECKING:
    from fusewire.ladder.jobs.runner import Coordinator, Progress
    from fusewire.ladder.storage.records import JobVerdict

Pairs = Annotated[int, Option(min=1, max=1000, help="Seeds for each game type. Each is played twice, sides swapped.")]
Server = Annotated[str | None, Option(help="HOST:PORT of a `fusewire ladder serve`.")]


def install(bot: Bot, root: Root = HERE) -> None:
    """Let this machine start a bot that the catalog names. Bots are not sandboxed."""
    from fusewire.ladder.jobs.installation import staged

    with staged(root, bot) as installed:
        identity = installed.identity
    say(f"Installed {identity}.")


def run(
    *,
    pairs: Pairs = 10,
    game: GameTypes = None,
    workers: Annotated[
        int | None, Option(min=1, max=4096, help="Matches at once. By default, as many as the cores allow.")
    ] = None,
    ray: Annotated[str | None, Option(metavar="ADDRESS", help="Play on this Ray cluster.")] = None,
    server: Server = None,
    token_file: options.TokenFile = None,
    ca: options.Ca = None,
    jobs: Annotated[Path | None, Option(help="Play a file from `issue`, and keep the results for `submit`.")] = None,
    root: Root = HERE,
) -> None:
    """Play the pairings that most need samples. After an interruption, it finishes what it began."""
    from fusewire.ladder.jobs import runner
    from fusewire.ladder.jobs.runner import Outbox
    from fusewire.ladder.jobs.scheduler import JobRequest
    from fusewire.ladder.storage.records import Assignment, decode
    from fusewire.protocol import FusewireError

    if jobs and server:
        raise FusewireError("give --jobs or --server, not both")
    with saying_when_compiling():
        if jobs:
            _follow(runner.run_assignment(root, decode(jobs.read_bytes(), Assignment, repr(str(jobs))), workers, ray))
            waiting = Outbox(root).jobs()
            say("Next: `fusewire ladder submit --out FILE`." if waiting else "Every job there has its receipt.")
        else:
            _follow(
                runner.run(
                    root, _coordinator(root, server, token_file, ca), JobRequest(pairs, game or ()), workers, ray
                )
            )


def issue(
    client: Client,
    out: Annotated[Path, Option(help="The file for the client. It holds secret seeds.")],
    pairs: Pairs = 10,
    game: GameTypes = None,
    overwrite: options.Overwrite = False,
    root: Root = HERE,
) -> None:
    """Write jobs to a file, for a client that has no connection."""
    from fusewire.ladder.jobs import scheduler
    from fusewire.ladder.storage.records import encode

    with new_file(out, overwrite, "JSON", ".json") as file:
        assignment = scheduler.issue(ladder_at(root), client.lower(), scheduler.JobRequest(pairs, game or ()))
        _follow([assignment])
        file.write(encode(assignment))
    say(f"Wrote {len(assignment.jobs):,} jobs to {str(out)!r}.")


def submit(
    server: Server = None,
    out: Annotated[Path | None, Option(help="Write them to this batch file, for `ingest`.")] = None,
    receipts: Annotated[Path | None, Option(help="First drop those that `ingest --json` answered here.")] = None,
    token_file: options.TokenFile = None,
    ca: options.Ca = None,
    overwrite: options.Overwrite = False,
    root: Root = HERE,
) -> None:
    """Send the results that have no receipt yet. Sending one twice does no harm."""
    from fusewire.ladder.jobs.results import write_batch
    from fusewire.ladder.jobs.runner import Outbox, deliver
    from fusewire.ladder.storage.records import Receipts, decode
    from fusewire.protocol import FusewireError

    outbox = Outbox(root)
    if receipts:
        verdicts = decode(receipts.read_bytes(), Receipts, repr(str(receipts))).verdicts
        _follow(verdict for verdict in verdicts if outbox.settle(verdict))
    waiting = outbox.jobs()
    if waiting and out:
        with new_file(out, overwrite, "a ZIP archive", ".zip") as file:
            write_batch(file, outbox.results(waiting), _client_token(token_file))
        say(f"Wrote {len(waiting):,} results to {str(out)!r}. They stay here too, until they have receipts.")
    elif waiting and not (server or receipts or ladder_at(root).exists()):
        raise FusewireError(f"{len(waiting):,} results wait here: say where they go, with --server or --out")
    elif waiting and (server or not receipts):
        _follow(deliver(outbox, _coordinator(root, server, token_file, ca), waiting))
    else:
        say(f"Results that wait for a receipt: {len(waiting):,}")


def ingest(
    batches: Annotated[list[Path], Argument(help="Files from `submit --out`.")],
    as_json: options.AsJson = False,
    root: Root = HERE,
) -> None:
    """Judge each result of a batch, play its replay again, and commit those that hold."""
    from fusewire.ladder.jobs.results import ingest_file
    from fusewire.ladder.storage.records import Receipts, encode

    verdicts = (verdict for path in batches for verdict in ingest_file(ladder_at(root), path))
    with saying_when_compiling():
        if as_json:
            receipts = Receipts(verdicts=[])
            try:
                receipts.verdicts.extend(verdicts)
            finally:  # those that were given stand, whatever stopped the rest
                sys.stdout.buffer.write(encode(receipts))
            _fail_if_refused(receipts.verdicts)
        else:
            _follow(verdicts)


def serve(
    host: Annotated[str, Option(help="Any but loopback needs --keys.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")] = 7356,
    keys: Annotated[Path | None, Option(help="A folder that `fusewire keys` made, for TLS.")] = None,
    root: Root = HERE,
) -> None:
    """Give out jobs and take results over gRPC, until Ctrl-C."""
    from fusewire.ladder.jobs.service import serving

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), serving(ladder_at(root), host, port, keys) as address:
        say(f"listening on {address}")
        while True:
            signal.pause()


def _coordinator(root: Path, server: str | None, token_file: Path | None, ca: str | None) -> "Coordinator":
    from fusewire.ladder.jobs.runner import LocalCoordinator
    from fusewire.ladder.jobs.service import RemoteCoordinator

    if server:
        return RemoteCoordinator(server, _client_token(token_file), ca)
    ladder = ladder_at(root)
    ladder.state()  # so that a wrong folder is named before anything is written in it
    return LocalCoordinator(ladder)


def _follow(events: Iterable["Progress"]) -> None:
    from fusewire.ladder.jobs.runner import JobFinished, JobVoided
    from fusewire.ladder.storage.records import Assignment, JobVerdict
    from fusewire.protocol import FusewireError

    verdicts, given_up = list[JobVerdict](), 0
    for event in events:
        match event:
            case Assignment(jobs=jobs, notes=notes):
                for note in notes:
                    say(note, aside=True)
                if not jobs:
                    raise FusewireError("there is nothing to play: `add` more bots, or `install` those in the catalog")
            case JobFinished(job, scores, forfeits, logs, notes):
                say(f"{job.id} {job.game_type}: {', '.join(map('{} scored {}'.format, job.bots, scores))}")
                for forfeit in forfeits:
                    say(f"{job.id} {job.bots[forfeit.team]} forfeits: at tick {forfeit.tick} it {forfeit.cause}")
                    if forfeit.team in logs:
                        say(f"{job.id} what it printed is in {str(logs[forfeit.team])!r}")
                for note in notes:
                    say(f"{job.id} {note}")
            case JobVoided(job, cause, is_last):
                given_up += is_last
                fate = "stays unreturned" if is_last else "will be played again"
                for line in f"{job.id} is void, and {fate}: {cause}".splitlines():
                    say(line)
            case JobVerdict():
                verdicts.append(event)
                receipt = f"accepted: fact {event.fact[:12]}, commit {event.commit[:12]}"
                say(f"{event.job} {receipt if event.fact else f'refused: {event.reason}'}")
    _fail_if_refused(verdicts)
    if given_up:
        raise FusewireError(f"jobs that were void every time: {given_up:,}. Mend the cause above, and run again")


def _fail_if_refused(verdicts: Iterable["JobVerdict"]) -> None:
    from fusewire.protocol import FusewireError

    if refused := sum(not verdict.fact for verdict in verdicts):
        raise FusewireError(f"refusals: {refused:,}. Each has its reason, and the other results stand")


def _client_token(token_file: Path | None) -> str:
    from fusewire.protocol import FusewireError

    token = options.token_in(token_file) or os.environ.get("FUSEWIRE_TOKEN", "").strip()
    if not (token and token.isascii() and token.isprintable()):
        raise FusewireError("give the token from the ladder's operator, with --token-file or FUSEWIRE_TOKEN")
    return token
