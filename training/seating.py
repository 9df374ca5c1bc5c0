"""Who plays each seat: the learner, a frozen policy, the script, a Bot, or nobody."""

from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import NamedTuple

from fusewire.agent_api import Bot
from fusewire.games.defusal import SPEC
from fusewire.matches.skills import PRESETS, STYLES, with_skill
from fusewire.protocol import FusewireError
from fusewire.training.options import Options, Policy
from fusewire.training.stages import Stage

_BOTS = {"sentry": "fusewire.matches.scenarios:Sentry", "reference": SPEC.practice_bot}


class BotSeats(NamedTuple):
    """The seats of one team that a Bot plays."""

    bot: type[Bot]
    skill: float | None  # in place of its own
    seats: list[int]


@dataclass
class Seating:
    learners: list[int]
    script_skill: float
    frozen: list[tuple[Policy, list[int]]] = field(default_factory=list)
    scripted: list[int] = field(default_factory=list)
    bots: list[BotSeats] = field(default_factory=list)


def seating_for(options: Options, stage: Stage, *, alone: bool) -> Seating:
    """With `alone`, one seat learns."""
    everyone = [seat for team in stage.present for seat in team]
    opponent = stage.opponent if options.opponent is None else options.opponent
    usual = list(stage.present[stage.tested]) if opponent is not None or alone else everyone
    learners = list(options.learners or usual[: 1 if alone else None])
    if len(set(learners) & set(everyone)) != len(learners) or (alone and len(learners) > 1):
        raise FusewireError(f"`learners` is {learners}: choose {'one' if alone else 'each once'} from {everyone}")
    seating = Seating(learners, PRESETS["normal"] if options.skill is None else options.skill)
    for team in stage.present:
        seats = [seat for seat in team if seat not in learners]
        player = options.teammates if len(seats) < len(team) else "scripted" if opponent is None else opponent
        if not seats:
            continue
        if isinstance(player, type) or (isinstance(player, str) and player.partition(":")[0] in _BOTS):
            seating.bots.append(BotSeats(*_bot_and_skill(player, options.skill), seats))
        elif callable(player):
            seating.frozen.append((player, seats))
        elif player == "scripted":
            seating.scripted += seats
    return seating


def _bot_and_skill(player: type[Bot] | str, skill: float | None) -> tuple[type[Bot], float | None]:
    """The `skill` option reaches the reference bot, and any subclass that has not chosen a skill of its own."""
    if isinstance(player, str):
        name, _, named_skill = player.partition(":")
        player = resolve_name(_BOTS[name])
        assert isinstance(player, type)
        if named_skill in STYLES:
            return with_skill(player, named_skill), skill
        if named_skill:
            return player, float(named_skill)
    chooser = next((each for each in player.__mro__ if "skill" in vars(each)), None)
    return player, skill if chooser and chooser is resolve_name(SPEC.practice_bot) else None
