"""Who plays each seat: the learner, a frozen policy, the script, a Bot, or nobody."""

from dataclasses import dataclass, field
from pkgutil import resolve_name

from fusewire.agent_api import Bot
from fusewire.games.defusal import SPEC
from fusewire.protocol import FusewireError
from fusewire.training.options import Options, Policy
from fusewire.training.stages import Stage

_BOTS = {"sentry": "fusewire.matches.sentry:Sentry", "reference": SPEC.practice_bot}


@dataclass
class Seating:
    learners: list[int]
    frozen: list[tuple[Policy, list[int]]] = field(default_factory=list)
    scripted: list[int] = field(default_factory=list)
    bots: dict[int, type[Bot]] = field(default_factory=dict)


def seating_for(options: Options, stage: Stage, *, alone: bool) -> Seating:
    """With `alone`, one seat learns."""
    everyone = [seat for team in stage.present for seat in team]
    opponent = stage.opponent if options.opponent is None else options.opponent
    usual = list(stage.present[stage.tested]) if opponent is not None or alone else everyone
    learners = list(options.learners or usual[: 1 if alone else None])
    if len(set(learners) & set(everyone)) != len(learners) or (alone and len(learners) > 1):
        raise FusewireError(f"`learners` is {learners}: choose {'one' if alone else 'each once'} from {everyone}")
    seating = Seating(learners)
    for team in stage.present:
        seats = [seat for seat in team if seat not in learners]
        player = options.teammates if len(seats) < len(team) else "scripted" if opponent is None else opponent
        if isinstance(player, str) and player in _BOTS:
            player = resolve_name(_BOTS[player])
        if isinstance(player, type):
            seating.bots |= dict.fromkeys(seats, player)
        elif callable(player) and seats:
            seating.frozen.append((player, seats))
        elif player == "scripted":
            seating.scripted += seats
    return seating
