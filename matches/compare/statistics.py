"""The figures of a comparison, with their confidence intervals. Every share is bot A's."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from statistics import NormalDist

import numpy as np

from fusewire.matches.compare.pairs import LegResult
from fusewire.protocol.game import find_game

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Share:
    """A share is the part of some rounds that A won, with its confidence interval."""

    won: float  # a drawn match is a half
    rounds: int
    share: float
    interval: tuple[float, float] | None  # None from a single pair, which says nothing of the spread


def share_of(pairs: Sequence[tuple[float, int]]) -> Share:
    """Pool each pair's rounds won and played. The interval is Wilson's, for as many rounds as they are worth."""
    count, won, rounds = len(pairs), sum(won for won, _ in pairs), sum(played for _, played in pairs)
    share = won / rounds
    if count == 1:
        return Share(won, rounds, share, None)
    spread = sum((its_won * rounds - won * played) ** 2 for its_won, played in pairs)  # of halves, so 0 is exact
    if spread:
        variance = spread / rounds**4 * count / (count - 1)
        trials, critical = min(share * (1 - share) / variance, rounds), critical_t(count - 1)
    else:  # pairs that all agree may do so by luck, so each counts as one toss of a coin
        trials, critical = count, NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    return Share(
        won, rounds, share, (_wilson_floor(share, trials, critical), 1 - _wilson_floor(1 - share, trials, critical))
    )


def _wilson_floor(share: float, trials: float, critical: float) -> float:
    pull = critical**2 / (2 * trials)
    return share**2 / (share + pull + math.sqrt(pull * (pull + 2 * share * (1 - share))))


@cache
def critical_t(freedom: int) -> float:
    """Compute Student's two-sided critical value. Where SciPy is installed, Numba loads it at every start."""
    # With t = sqrt(freedom) * tan(angle), the density is a power of the cosine.
    edges = np.linspace(0, math.pi / 2, 20_001)
    mass = np.cumsum(np.cos((edges[:-1] + edges[1:]) / 2) ** (freedom - 1))
    return math.sqrt(freedom) * math.tan(np.interp(CONFIDENCE * mass[-1], mass, edges[1:]))


@dataclass(frozen=True)
class Timing:
    answers: int
    mean_ms: float
    longest_ms: float
    missed_deadlines: int


@dataclass(frozen=True)
class BotFigures:
    name: str
    matches_won: int
    tallies: dict[str, int]  # the scoreboard's columns, over all its seats and matches
    thinking: Timing


@dataclass(frozen=True)
class MatchLine:
    seed: str  # as text, since it may not fit a JavaScript number
    map: str | None
    team: int  # A's
    score: tuple[int, int]  # A's rounds, then B's
    state_hash: str
    replay: str | None


@dataclass(frozen=True)
class Comparison:
    """A comparison is all that `compare` reports. Its fields are the keys of the JSON."""

    pairs: int
    overall: Share
    by_side: dict[str, Share]
    by_map: dict[str, Share]
    bots: list[BotFigures]
    matches: list[MatchLine]


def summarise(results: Sequence[LegResult], names: Sequence[str]) -> Comparison:
    """Work out the figures. A match with no twin favours a side, so it counts only if no pair is whole."""
    finished = sorted(results, key=lambda result: (result.played.seed, result.leg.team))
    legs = Counter(result.played.seed for result in finished)
    paired = [result for result in finished if legs[result.played.seed] == 2]
    results = paired or finished
    maps = dict.fromkeys(filter(None, map(_map_of, results)))
    sides = {"attacking": True, "defending": False} if "rounds" in results[0].played.outcome.details else {}
    return Comparison(
        pairs=len(paired) // 2,
        overall=_share(results) if paired else replace(_share(results), interval=None),
        by_side={
            name: _share(results, attacking)
            for name, attacking in sides.items()
            if any(_wins(result, attacking) for result in results)
        },
        by_map={name: _share([result for result in results if _map_of(result) == name]) for name in maps},
        bots=[_figures(results, bot, name) for bot, name in enumerate(names)],
        matches=list(map(_line, finished)),
    )


def _map_of(result: LegResult) -> str | None:
    """Name the map as the user gave it, since two files may use one name."""
    return result.leg.settings.map or result.played.outcome.details.get("map")


def _share(results: Sequence[LegResult], attacking: bool | None = None) -> Share:
    wins_by_seed = defaultdict[int, list[float]](list)
    for result in results:
        wins_by_seed[result.played.seed] += _wins(result, attacking)
    return share_of([(sum(wins), len(wins)) for wins in wins_by_seed.values()])


def _wins(result: LegResult, attacking: bool | None) -> list[float]:
    """Return A's part of each round or, in a game with none, of the match."""
    outcome, team = result.played.outcome, result.leg.team
    if "rounds" not in outcome.details:
        spec, seats = find_game(result.leg.settings.game), len(outcome.scoreboard)
        best = {spec.team_of(seat, seats) for seat in outcome.placements[0]}
        return [0.5 if len(best) > 1 else team in best]
    rounds = outcome.details["rounds"]
    return [each["winner"] == team for each in rounds if attacking in (None, each["attackers"] == team)]


def _figures(results: Sequence[LegResult], bot: int, name: str) -> BotFigures:
    tallies = Counter[str]()
    for result in results:
        scoreboard = result.played.outcome.scoreboard
        for seat in find_game(result.leg.settings.game).seats_by_team(len(scoreboard))[result.leg.bots[bot]]:
            tallies.update(scoreboard[seat])
    thinking = [result.played.thinking[result.leg.bots[bot]] for result in results]
    answers = sum(each.answers for each in thinking)
    timing = Timing(
        answers,
        mean_ms=round(1000 * sum(each.seconds for each in thinking) / answers, 3),
        longest_ms=round(1000 * max(each.longest for each in thinking), 3),
        missed_deadlines=sum(each.missed for each in thinking),
    )
    return BotFigures(name, sum(result.score[bot] > result.score[1 - bot] for result in results), dict(tallies), timing)


def _line(result: LegResult) -> MatchLine:
    played, replay = result.played, str(result.replay) if result.replay else None
    return MatchLine(str(played.seed), _map_of(result), result.leg.team, result.score, played.state_hash, replay)
