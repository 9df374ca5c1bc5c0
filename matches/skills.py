"""The skill of a practice bot: one number from 0 to 1, or a name for one."""

from fusewire.agent_api import Bot
from fusewire.protocol import FusewireError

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
    """A subclass whose `skill` attribute is this number or preset."""
    return type(bot.__name__, (bot,), {"skill": read_skill(str(skill))})
