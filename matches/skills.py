"""What follows `reference:` is a skill, which is a number from 0 to 1 or a name for one, or else a style of play."""

from pkgutil import resolve_name
from typing import Any

from fusewire.agent_api import Bot, Briefing
from fusewire.protocol import FusewireError
from fusewire.protocol.game import game_if_installed

PRESETS = {"easy": 0.0, "normal": 0.35, "hard": 0.7, "expert": 1.0}
STYLES = ("rush", "hold")


def read_skill(text: str) -> float:
    try:
        skill = PRESETS[text.lower()] if text.lower() in PRESETS else float(text)
        if 0 <= skill <= 1:
            return skill
    except ValueError:
        pass
    raise FusewireError(f"{text!r} is not a skill: give {', '.join(PRESETS)} or a number from 0 to 1")


def read_variant(text: str) -> float | str:
    """Return the name of a style, or else a skill."""
    try:
        return text.lower() if text.lower() in STYLES else read_skill(text)
    except FusewireError as error:
        raise FusewireError(f"{error}, or one of the styles {' and '.join(STYLES)}") from None


def with_skill(bot: type[Bot], skill: float | str) -> type[Bot]:
    """Return a subclass whose `skill` attribute is this number or preset, or whose `style` is this style."""
    variant = read_variant(str(skill))
    if isinstance(variant, str) and not hasattr(bot, "style"):
        raise FusewireError(f"this game's reference bot has no style {variant!r}: give a skill")
    return type(bot.__name__, (bot,), {"style" if isinstance(variant, str) else "skill": variant})


class AnyPracticeBot(Bot):
    """This stands for the practice bot of whichever game the room turns out to play."""

    skill: float | None = None
    style: str | None = None

    @classmethod
    def seated(cls, briefing: Briefing) -> Any:
        key = super().seated(briefing).briefing.schema.game
        if not (spec := game_if_installed(key)):
            raise FusewireError(f"the room plays {key}: install it for its reference bot, or give a bot of your own")
        bot = resolve_name(spec.practice_bot)
        variant = cls.style or cls.skill
        return (bot if variant is None else with_skill(bot, variant)).seated(briefing)
