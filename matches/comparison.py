"""The figures of a comparison, from its matches. Every share is bot A's."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from fusewire.matches.comparing import PlayedLeg
from fusewire.matches.interval import Share, share_of
from fusewire.protocol.game import find_game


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
    pairs: int
    overall: Share
    by_side: dict[str, Share]
    by_map: dict[str, Share]
    bots: list[BotFigures]
    matches: list[MatchLine]


def summarise(results: Sequence[PlayedLeg], names: Sequence[str]) -> Comparison:
    """A run that stopped early has matches with no twin. They favour a side, so they count only if no pair is whole."""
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


def _map_of(result: PlayedLeg) -> str | None:
    """As the user gave it, since two files may use one name."""
    return result.leg.settings.map or result.played.outcome.details.get("map")


def _share(results: Sequence[PlayedLeg], attacking: bool | None = None) -> Share:
    wins_by_seed = defaultdict[int, list[float]](list)
    for result in results:
        wins_by_seed[result.played.seed] += _wins(result, attacking)
    return share_of([(sum(wins), len(wins)) for wins in wins_by_seed.values()])


def _wins(result: PlayedLeg, attacking: bool | None) -> list[float]:
    """A's part of each round or, in a game with none, of the match."""
    outcome, team = result.played.outcome, result.leg.team
    if "rounds" not in outcome.details:
        spec, seats = find_game(result.leg.settings.game), len(outcome.scoreboard)
        best = {spec.team_of(seat, seats) for seat in outcome.placements[0]}
        return [0.5 if len(best) > 1 else team in best]
    rounds = outcome.details["rounds"]
    return [each["winner"] == team for each in rounds if attacking in (None, each["attackers"] == team)]


def _figures(results: Sequence[PlayedLeg], bot: int, name: str) -> BotFigures:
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


def _line(result: PlayedLeg) -> MatchLine:
    played, replay = result.played, str(result.replay) if result.replay else None
    return MatchLine(str(played.seed), _map_of(result), result.leg.team, result.score, played.state_hash, replay)
