"""What one number from 0 to 1 means for a bot's hands and feet."""

from typing import NamedTuple, Self


class Skill(NamedTuple):
    aim_error: float  # degrees: the standard deviation of a first aim from a standstill
    reaction: float  # ticks from an enemy coming into sight to the first aim at it, before the motor model's delay
    hesitation: float  # ticks for which it stands undecided after a fight or a change of plan
    pace: float  # the share of a full run

    @classmethod
    def at(cls, level: float) -> Self:
        if not 0 <= level <= 1:
            raise ValueError(f"a skill is a number from 0 to 1, not {level!r}")
        return cls(*(worst + (best - worst) * level for worst, best in zip(WORST, BEST, strict=True)))


WORST = Skill(aim_error=3.0, reaction=36, hesitation=96, pace=0.75)
BEST = Skill(aim_error=0.6, reaction=0, hesitation=0, pace=1.0)
