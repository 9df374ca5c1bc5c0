"""A bot's profile has two parts: its skill limits its hands and feet, and its style chooses its tactics."""

from typing import NamedTuple, Self


class Skill(NamedTuple):
    """A skill holds the faults that a bot adds to those of the motor model."""

    aim_error: float  # degrees: the standard deviation of a first aim
    reaction: float  # ticks from an enemy coming into sight to the first aim at it
    hesitation: float  # ticks for which it stands undecided after a fight or a change of plan
    pace: float  # the share of a full run

    @classmethod
    def at(cls, level: float) -> Self:
        """Return the skill of a level. Faults fade fastest at first, since even small ones lose most fights."""
        if not 0 <= level <= 1:
            raise ValueError(f"a skill is a number from 0 to 1, not {level!r}")
        share = (1 - level) ** 1.5
        return cls(*(best + (worst - best) * share for worst, best in zip(WORST, BEST, strict=True)))


WORST = Skill(aim_error=3.0, reaction=36, hesitation=96, pace=0.75)
BEST = Skill(aim_error=0.0, reaction=0, hesitation=0, pace=1.0)


class Style(NamedTuple):
    """A style holds the choices on which good teams differ."""

    splits: bool  # flankers attack by a second route
    patience: float  # seconds for which to wait outside a site for teammates
    lurk: float  # seconds of the round in which attackers stay outside, to catch defenders who push
    sneaks: bool  # it walks the last stretch to a site, so as not to be heard
    post_range: tuple[float, float]  # metres from a site's middle at which defenders stand
    gives_ground: bool  # outnumbered defenders leave a site, to retake it together
    anchors: int  # defenders who leave their site only for a crowd at the other

    @classmethod
    def named(cls, name: str) -> "Style":
        """Return one of `STYLES`."""
        if name not in STYLES:
            raise ValueError(f"a style is one of {', '.join(STYLES)}, not {name!r}")
        return STYLES[name]


STYLES = {
    "balanced": Style(splits=True, patience=8, lurk=0, sneaks=False, post_range=(2, 9), gives_ground=False, anchors=2),
    "rush": Style(splits=False, patience=0, lurk=0, sneaks=False, post_range=(7, 14), gives_ground=True, anchors=0),
    "hold": Style(splits=True, patience=10, lurk=25, sneaks=True, post_range=(2, 7), gives_ground=False, anchors=4),
}
