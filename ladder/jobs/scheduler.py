"""The scheduler issues jobs. A client must return those that it can play before it gets more, so it cannot pick."""

import random
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import shorten

from msgspec.structs import replace

from fusewire.agent_api.server import RoomSettings
from fusewire.agent_api.server.settings import match_settings
from fusewire.ladder.jobs.installation import outdated_bots
from fusewire.ladder.jobs.verification import game_for
from fusewire.ladder.ranking.matchmaking import least_sampled
from fusewire.ladder.repository import Ladder
from fusewire.ladder.state import LadderState
from fusewire.ladder.storage.documents import OPERATOR, GameType
from fusewire.ladder.storage.records import LEGS, Assignment, Job, job_number, map_path, sha256
from fusewire.protocol import FusewireError

MAX_PAIRS = 1000  # of a game type, at once
MAX_UNRETURNED = 10_000  # jobs of one client


@dataclass(frozen=True)
class JobRequest:
    pairs: int  # of each game type
    game_types: Sequence[str] = ()  # by default, all
    installed: Collection[str] | None = None  # identities; by default, every bot


def issue(ladder: Ladder, client: str, request: JobRequest) -> Assignment:
    if not 1 <= request.pairs <= MAX_PAIRS:
        raise FusewireError(f"ask for 1 to {MAX_PAIRS:,} pairs")
    return ladder.write(lambda state: _Scheduler(ladder, state, client, request).assignment()).value


def withdraw(state: LadderState, client: str) -> int:
    """Take back a client's unreturned jobs, add them to its public totals, and return how many there were."""
    jobs, client = state.jobs, client.lower()
    taken = Counter(job.game_type for job in jobs.unreturned if job.client == client)
    if not taken:
        raise FusewireError(f"{client!r} has no unreturned jobs: see `fusewire ladder jobs`")
    withdrawn = jobs.withdrawn | {
        name: dict(Counter(jobs.withdrawn.get(name)) + Counter({client: count})) for name, count in taken.items()
    }
    state.put(replace(jobs, unreturned=[job for job in jobs.unreturned if job.client != client], withdrawn=withdrawn))
    state.message = f"Withdraw the unreturned jobs of {client}"
    return taken.total()


def read_maps(game: GameType, root: Path) -> list[str | None]:
    """Check a game type's settings against the game, and return the texts of its maps."""
    spec = game_for(game.rules)
    if game.teams != spec.teams:
        remedy = f"set teams = {spec.teams}" if spec.teams else "leave teams out"
        raise FusewireError(f"ladder.toml gives {spec.key} the wrong number of teams: {remedy}")
    names: list[str | None] = [str(root / name) if (root / name).is_file() else name for name in game.maps]
    rooms = [RoomSettings(ranked=True, game=game.game, seats=game.seats, map=name) for name in names or [None]]
    return [match_settings(room)[1].map for room in rooms]


class _Scheduler:
    def __init__(self, ladder: Ladder, state: LadderState, client: str, request: JobRequest) -> None:
        state.check_client(client)
        self._ladder, self._state, self._client, self._request = ladder, state, client, request
        self._types = dict.fromkeys(map(state.settings.game_type, request.game_types or state.settings.games))
        self._available = {
            name: {bot for bot in state.eligible(name) if request.installed is None or bot in request.installed}
            for name in self._types
        }
        self._notes: list[str] = []
        for name in filter(state.eligible, self._types):
            game_for(state.settings.games[name].rules)  # first, since no bot can be added under old rules either

    def assignment(self) -> Assignment:
        state = self._state
        owed = [job for job in state.jobs.unreturned if job.client == self._client]
        if jobs := [job for job in owed if self._can_play(job)]:
            self._notes.append(f"Going on with {len(jobs):,} unreturned jobs. New ones come after these.")
        elif len(owed) >= MAX_UNRETURNED:
            raise FusewireError(f"{self._client} has {len(owed):,} unreturned jobs: ask the operator to withdraw them")
        else:
            jobs = [job for name in self._types for job in self._new_jobs(name)]
            state.message = f"Issue {len(jobs)} jobs to {self._client}" if jobs else state.message
        if self._client == OPERATOR:
            self._notes += self._outdated(owed)
        maps = {job.map for job in jobs if job.map}
        return Assignment(
            jobs=jobs,
            seeds={job.seed_sha256: self._seed_of(job) for job in jobs},
            maps={name: state.need(map_path(name)).decode() for name in sorted(maps)},
            notes=self._notes,
        )

    def _outdated(self, owed: Sequence[Job]) -> Iterator[str]:
        """Yield advice about the built-in bots that an upgrade of Fusewire took away."""
        names = outdated_bots(self._ladder.root)
        for game_type in self._types:
            for bot in filter(names.__contains__, self._state.eligible(game_type)):
                yield (
                    f"{bot} came with another release, so it no longer plays. `fusewire ladder add {names[bot]} "
                    f"--game {game_type}` enters this release's in its place, and the old one's battles stop counting."
                )
        if stranded := sum(not names.keys().isdisjoint(job.bots) for job in owed):
            yield f"{stranded:,} unreturned jobs need another release's bots: `fusewire ladder withdraw {OPERATOR}`."

    def _seed_of(self, job: Job) -> str:
        return self._ladder.seed_for(job_number(job.id) // 2)

    def _can_play(self, job: Job) -> bool:
        """Say whether the client can play a job now. It cannot if another clone issued it, and so has its seed."""
        return (
            job.game_type in self._types
            and job.rules == self._state.settings.games[job.game_type].rules
            and self._available[job.game_type].issuperset(job.bots)
            and sha256(self._seed_of(job)) == job.seed_sha256
        )

    def _new_jobs(self, game_type: str) -> list[Job]:
        state, available = self._state, self._available[game_type]
        game, counted = state.settings.games[game_type], state.counted(game_type)
        # First, since a wrong number of teams would otherwise seem to be a lack of bots.
        texts = read_maps(game, self._ladder.root) if available else []
        if len(available) < game.bots_a_battle:
            have = f"{len(counted.names)} active, {len(available)} of them installed"
            self._notes.append(f"{game_type} waits for {game.bots_a_battle} bots: it has {have}.")
            if absent := [bot for bot in counted.names if bot not in available]:
                self._notes.append(f"Not installed, by name and version: {shorten(', '.join(absent), 200)}")
            return []
        places = {name: place for place, name in enumerate(counted.names)}
        promised = {
            job.seed_sha256: [places[bot] for bot in job.bots]
            for job in state.jobs.unreturned
            if (job.game_type, job.rules) == (game_type, game.rules)
            and job.client not in state.moderation.banned
            and places.keys() >= set(job.bots)
        }
        usable = [places[bot] for bot in available]
        needs = least_sampled(counted.pairings, len(places), usable, promised.values(), self._request.pairs)
        jobs: list[Job] = []
        for pair, need in enumerate(needs, state.jobs.pairs_issued + 1):
            seed, text = self._ladder.seed_for(pair), texts[need.samples % len(texts)]  # each pairing tours the maps
            bots = random.Random(pair).sample([counted.names[bot] for bot in need.bots], len(need.bots))
            if text:
                state.files[map_path(sha256(text))] = text.encode()
            first = Job(
                id=f"{pair}{LEGS[0]}",
                client=self._client,
                game_type=game_type,
                rules=game.rules,
                map=sha256(text) if text else None,
                seed_sha256=sha256(seed),
                bots=bots,
                issued=state.time,
            )
            jobs += [first, replace(first, id=f"{pair}{LEGS[1]}", bots=bots[::-1])]
        issued = state.jobs.pairs_issued + len(needs)
        state.put(replace(state.jobs, pairs_issued=issued, unreturned=state.jobs.unreturned + jobs))
        return jobs
