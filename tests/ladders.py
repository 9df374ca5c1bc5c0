"""Small ladders in real Git repositories, with real Bumper matches that need no processes."""

import io
import json
import math
import subprocess
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from fusewire.agent_api.replay import Replay
from fusewire.agent_api.replay.recorder import Recorder
from fusewire.agent_api.replay.slim import write_slim
from fusewire.agent_api.replay.writer import wait_for_writers
from fusewire.agent_api.server import HostedMatch, RoomSettings
from fusewire.agent_api.server.diagnostics import Stats
from fusewire.agent_api.server.settings import match_settings
from fusewire.codec import codec_for
from fusewire.codec.arrays import array_codec_for
from fusewire.games.bumper import SCHEMA, SPEC, Command
from fusewire.ladder.jobs.clients import register
from fusewire.ladder.jobs.installation import staged
from fusewire.ladder.jobs.results import ingest
from fusewire.ladder.jobs.scheduler import JobRequest, issue
from fusewire.ladder.jobs.verification import scores_of
from fusewire.ladder.repository import Ladder, create
from fusewire.ladder.storage.documents import CatalogEntry
from fusewire.ladder.storage.records import Fact, Submission, sha256

TOKEN = "a-token-of-ada-0123456789"
# Straight outward, since any fixed way leads into the other ball on some seeds.
DIVE = "me = seen.balls[seen.seat]; far = abs(me.x) + abs(me.y); return Command(move_x=me.x / far, move_y=me.y / far)"
DUELS = f"""title = "Duels"
[games.duel]
game = "bumper"
behaviour_version = {SPEC.behaviour_version}
seats = 2
min_pairs = 2
"""


class Clock:
    def __init__(self, time="2030-01-15"):
        self.time = time

    def __call__(self):
        return datetime.fromisoformat(self.time).replace(tzinfo=UTC)


def git(folder, *arguments):
    command = ["git", "-c", "user.name=Someone", "-c", "user.email=someone@example.org", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout.strip()


def new_ladder(root, bots=("ant 1", "bee 1", "cat 1"), settings=DUELS, **options):
    """With the client ada, and these bots in every game type."""
    ladder = Ladder(root, **options)
    create(ladder, "Test")
    (root / "ladder.toml").write_text(settings)

    def fill(state):
        entries = [entry(bot, game_type) for game_type in state.settings.games for bot in bots]
        state.put(state.catalog.changed(bots=entries))
        register(state, "ada", TOKEN, replacing=False)

    ladder.write(fill)
    return ladder


def entry(identity, game_type="duel", **more):
    name, _, version = identity.rpartition(" ")
    return CatalogEntry(game_type=game_type, name=name, version=version, **more)


def with_remote(ladder):
    """The path of a bare remote that has all of it."""
    remote = ladder.root.with_name("remote.git")
    git(ladder.root.parent, "init", "--bare", "--initial-branch=main", remote)
    git(ladder.root, "remote", "add", "origin", remote)
    ladder.rebuild()
    return remote


def clone(remote, name):
    git(remote.parent, "clone", remote, name)
    return Ladder(remote.with_name(name))


def data(ladder, name, game_type="duel", period="current"):
    return json.loads((ladder.root / f"site/data/{period}/{game_type}/{name}.json").read_bytes())


def standing(ladder, **where):
    return [(row["bot"], row["aps"], row["battles"]) for row in data(ladder, "board", **where)["rows"]]


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def put_battles(ladder, *battles, client="operator", game_type="duel"):
    """Facts with no replays, from (job, {identity: score}), for tests of what is made of facts."""

    def put(state):
        facts = [
            Fact(
                job=job,
                client=client,
                game_type=game_type,
                rules=state.settings.games[game_type].rules,
                map=None,
                seed=job[:-1],
                bots=[*scores],
                scores=[*scores.values()],
                forfeited=[False] * len(scores),
                replay=sha256(job),
                accepted=state.time,
            )
            for job, scores in battles
        ]
        state.table.add([(state.put_fact(fact), fact) for fact in facts])

    ladder.write(put)


def pair(number, scores, swapped=None):
    return (f"{number}a", scores), (f"{number}b", swapped or dict(reversed(scores.items())))


def outward(game, seat):
    viewers, rows = np.array([seat]), np.zeros(1, array_codec_for(SCHEMA).snapshot_dtype)
    game.view(viewers, game.marks(viewers), game.marks(viewers), rows)
    x, y = (int(rows["balls"][axis][0, seat]) for axis in "xy")
    return Command(move_x=x / math.hypot(x, y), move_y=y / math.hypot(x, y))


def recorded(path, room, loser, *, step=4, forfeits=(), stop_at=None):
    """A Bumper match in which one seat rolls into the water and the others stand still."""
    spec, settings = match_settings(room)
    recorder = Recorder(room, lambda: path.open("wb"), print)
    match = HostedMatch(spec, settings, room.seed, room.step, Stats(), [])
    rolls = [outward(match.game, seat) if seat == loser else Command() for seat in range(settings.seats)]
    commands = [codec_for(SCHEMA).encode_command(each) for each in rolls]
    recorder.started(match)
    while not match.game.finished and match.game.tick != stop_at:
        before = match.game.tick
        match.game.step(array_codec_for(SCHEMA).decode_commands(commands), step)
        recorder.stepped(match, commands, match.game.tick - before)
    match.forfeits |= dict(enumerate(forfeits))
    recorder.ended(match)
    wait_for_writers()
    return path


def result_of(assignment, job, *, room=None, slim=True, loser=None, **playing):
    """By default it is honest, and the bot whose name comes last loses."""
    seed = int(assignment.seeds[job.seed_sha256])
    settings = RoomSettings(
        **{"ranked": True, "game": "bumper", "seats": job.rules.seats, "seed": seed, **(room or {})}
    )
    loser = job.bots.index(max(job.bots)) if loser is None else loser
    with TemporaryDirectory() as scratch, Replay(recorded(Path(scratch, "a"), settings, loser, **playing)) as replay:
        write_slim(replay, slimmed := io.BytesIO())
        return Submission(
            job.id, scores_of(replay.closing, SPEC), slimmed.getvalue() if slim else replay.path.read_bytes()
        )


def played(ladder, pairs, client="ada"):
    """Results that have not been sent yet."""
    assignment = issue(ladder, client, JobRequest(pairs))
    return [result_of(assignment, job) for job in assignment.jobs]


def accept(ladder, results, client="ada"):
    verdicts = list(ingest(ladder, client, results))
    assert [verdict.reason for verdict in verdicts] == [""] * len(results)
    return verdicts


def install(root, *bots):
    for bot in bots:
        with staged(root, str(bot)):
            pass


def write_bot(folder, name, body="return Command()", version="1"):
    """A Bumper bot's folder."""
    (folder / name).mkdir(exist_ok=True)
    imports = "import os, pathlib, time\nfrom fusewire.agent_api import Bot\nfrom fusewire.games.bumper import Command"
    (folder / name / "bot.py").write_text(f"{imports}\nclass Mine(Bot):\n    def act(self, seen):\n        {body}\n")
    command = ["python3", "-P", "-m", "fusewire.matches.runner", "bot.py", name]
    (folder / name / "bot.toml").write_text(
        f'name = "{name}"\nversion = "{version}"\ncommand = {json.dumps(command)}\n'
    )
    return folder / name
