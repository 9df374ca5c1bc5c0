"""The skill of a practice bot: one number from 0 to 1, or a name for one."""

from pkgutil import resolve_name
from typing import Any

from fusewire.agent_api import Bot, Briefing
from fusewire.protocol import FusewireError
from fusewire.protocol.game import game_if_installed

PRESETS = {"easy": 0.0, "normal": 0.35, "hard": 0.7, "expert": 1.0}


def read_skill(text: str) -> float:
    try:
        skill = PRESETS[text.lower()] if text.lower() in PRESETS else float(text)
        if 0 <= skill <= 1:
            return skill
    except ValueError:
        pass
    raise FusewireError(f"{text!r} is not a skill: give {', '.join(PRESETS)} or a number from 0 to 1")


def with_skill(bot: type[Bot], skill: float | str) -> type[Bot]:
    """Make a subclass whose `skill` attribute is this number or preset."""
    return type(bot.__name__, (bot,), {"skill": read_skill(str(skill))})


class AnyPracticeBot(Bot):
    """Stands for the practice bot of whichever game the room turns out to play."""

    skill: float | None = None

    @classmethod
    def seated(cls, briefing: Briefing) -> Any:
        key = super().seated(briefing).briefing.schema.game
        if not (spec := game_if_installed(key)):
            raise FusewireError(f"the room plays {key}: install it for its reference bot, or give a bot of your own")
        bot = resolve_name(spec.practice_bot)
        return (bot if cls.skill is None else with_skill(bot, cls.skill)).seated(briefing)
