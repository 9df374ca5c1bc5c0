"""A projection is a published file of one game type. It follows from the facts and the documents, byte for byte."""

import itertools
from collections import Counter
from typing import Any

import numpy as np

from fusewire.ladder.ranking.aps import DECIMALS, Floats, intervals, standings, sum_by
from fusewire.ladder.ranking.matchmaking import least_sampled
from fusewire.ladder.ranking.pairs import CountedPairs
from fusewire.ladder.state import LadderState
from fusewire.ladder.storage.documents import OPERATOR, GameType
from fusewire.ladder.storage.records import FORMAT, LEGS, encode, job_id

BOARD, DETAILS = "board.json", "bots.json"
RECENT_PAIRS = 5
ADVISED_PAIRINGS = 10
Json = dict[str, Any]


def project(state: LadderState, game_type: str) -> dict[str, bytes]:
    counted = state.counted(game_type)
    files = {
        BOARD: _board(counted, state.settings.games[game_type]),
        DETAILS: _details(counted),
        "pairings.json": _pairings(counted),
        "advice.json": _advice(counted),
        "clients.json": {"clients": client_totals(state, game_type, counted)},
    }
    return {name: encode({"format": FORMAT, **content}, compact=name != BOARD) for name, content in files.items()}


def _board(counted: CountedPairs, game: GameType) -> Json:
    names, legs = counted.names, len(LEGS)
    interval_of = dict(zip(names, intervals(counted.pairings, len(names)), strict=True))
    forfeited, (first, second) = counted.rows["forfeited"].astype(np.int64), counted.legs.T
    totals = sum_by(counted.bots, forfeited[first] + forfeited[second, ::-1], len(names))
    forfeits = dict(zip(names, totals.tolist(), strict=True))
    rows = [
        {
            **row,
            "interval": interval_of[row["bot"]],
            "provisional": row["battles"] < game.min_pairs * legs,
            "forfeits": int(forfeits[row["bot"]]),
        }
        for row in standings(names, [counted.pairings], legs)
    ]
    return {"rules": game.rules, "bots_a_battle": game.bots_a_battle, "battles": counted.legs.size, "rows": rows}


def _details(counted: CountedPairs) -> Json:
    """Describe how each bot fared against each other one, and list its latest battles."""
    pairings, names = counted.pairings, counted.names
    count, size = len(names), pairings.bots.shape[1]
    own, other = np.array([*itertools.permutations(range(size), 2)]).T
    cells = pairings.bots[:, own] * count + pairings.bots[:, other]
    won, pairs = (
        sum_by(cells, values, count**2).reshape(count, count) for values in (pairings.mean[:, own], pairings.samples)
    )
    # Of what the two scored between them, in the pairings that they share.
    share = np.divide(won, won + won.T, out=np.zeros_like(won), where=won > 0)
    order = counted.bots.ravel().astype(np.int16).argsort(kind="stable")
    ends = np.bincount(counted.bots.ravel(), minlength=count).cumsum()
    details = {}
    for bot, places in zip(range(count), np.split(order, ends), strict=False):
        met = np.flatnonzero(pairs[bot])
        details[names[bot]] = {
            "opponents": {
                "bots": [names[each] for each in met.tolist()],
                "share": _percents(share[bot, met]),
                "battles": (pairs[bot, met].astype(np.int64) * len(LEGS)).tolist(),
            },
            "recent": [battle for pair in places[: -RECENT_PAIRS - 1 : -1] // size for battle in _pair(counted, pair)],
        }
    return {"bots": details}


def _pair(counted: CountedPairs, pair: int) -> list[Json]:
    bots = [counted.names[bot] for bot in counted.bots[pair].tolist()]
    legs = zip(counted.rows[counted.legs[pair]].tolist(), (bots, bots[::-1]), strict=True)
    return [
        {"job": job_id(job), "fact": fact.hex(), "bots": teams, "scores": scores.tolist(), "forfeited": gone.tolist()}
        for (job, fact, _, _, scores, gone), teams in legs
    ][::-1]


def _pairings(counted: CountedPairs) -> Json:
    """List the pairings by column, which is smaller, since a free-for-all has very many."""
    pairings = counted.pairings
    return {
        "bots": counted.names,
        "members": pairings.bots.T.tolist(),
        "aps": _percents(pairings.mean.T),
        "battles": (pairings.samples.ravel() * len(LEGS)).tolist(),
    }


def _advice(counted: CountedPairs) -> Json:
    count = len(counted.names)
    first_needs: dict[tuple[str, ...], int] = {}
    for need in least_sampled(counted.pairings, count, range(count), [], ADVISED_PAIRINGS):
        first_needs.setdefault(tuple(counted.names[bot] for bot in need.bots), need.samples)
    return {"pairings": [{"bots": bots, "battles": samples * len(LEGS)} for bots, samples in first_needs.items()]}


def client_totals(state: LadderState, game_type: str, counted: CountedPairs) -> list[Json]:
    names = [*state.table.numbers]

    def tally(clients: Any) -> Counter[str]:
        return Counter({names[number]: total for number, total in enumerate(np.bincount(clients).tolist()) if total})

    of_type = [rows["client"] for kind, rows in state.table.rows.items() if kind[0] == game_type]
    totals = {
        "accepted": sum(map(tally, of_type), Counter[str]()),
        "counted": tally(counted.rows["client"][counted.legs.ravel()]),
        "unreturned": Counter(job.client for job in state.jobs.unreturned if job.game_type == game_type),
        "withdrawn": Counter(state.jobs.withdrawn.get(game_type, {})),
    }
    return [
        {
            "client": client,
            **{name: each[client] for name, each in totals.items()},
            "banned": client in state.moderation.banned,
        }
        for client in sorted({OPERATOR, *state.clients.clients, *totals["accepted"]})
    ]


def _percents(values: Floats) -> Any:
    return (100 * values).round(DECIMALS).tolist()
