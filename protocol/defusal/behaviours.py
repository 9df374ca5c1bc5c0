"""Defusal's behaviour versions. Each is a set of values for the rules in `tuning`, and nothing else."""

from collections.abc import Mapping
from functools import cache
from types import SimpleNamespace
from typing import Any, TypeAlias, get_args, get_type_hints

from fusewire.protocol.defusal import tuning
from fusewire.protocol.defusal.choices import SoundKind, Weapon

Rules: TypeAlias = Any  # anything with the names of `tuning`'s rules: that module, `rules_of`, or a kernel's record

# For each version, the values in which it differs from the next. The newest is `tuning` itself, so its row is empty.
# A new mechanic needs a value that switches it off, since no rule may ask which version it is.
BEHAVIOURS: Mapping[int, Mapping[str, Any]] = {
    1: {
        "HEAD_RADIUS": 12,
        "NECK_HEIGHT": (150, 100),
        "EYE_EASE": 5,
        "EYE_HEADROOM": -125,
        "CROUCH_FATIGUE": 0,
        "SLOWED_TICKS": 0,
        "STEADYING": 10_000,
        "MOST_GRENADES": 0,
        "LEAST_TREMOR": 0,
        "TREMOR_TICKS": 1,
        "MOST_STRAIN": 0,
        "SIGHT_STEP": 0,
    },
    2: {},
}
NEWEST = max(BEHAVIOURS)


@cache
def rules_of(behaviour: int) -> Rules:
    """The rules of one version, by the names that they have in `tuning`."""
    values = {name: getattr(tuning, name) for name in tuning.__annotations__ if not name.startswith("_")}
    for version in range(NEWEST, behaviour - 1, -1):
        values |= BEHAVIOURS[version]
    return SimpleNamespace(**values)


@cache
def facts_of(behaviour: int) -> Mapping[str, Any]:
    """The same rules as the Welcome sends them: in metres, seconds and degrees, each with its unit."""
    values, units = dict(vars(rules_of(behaviour))), tuning.__annotations__
    weapons, earshot = values.pop("WEAPONS"), values.pop("EARSHOT")
    columns = get_type_hints(tuning.WeaponRules, include_extras=True)
    return {
        "rules": {_name(name): _quantity(value, units[name]) for name, value in values.items()},
        "weapons": {
            weapon.value: {name: _quantity(getattr(row, name), unit) for name, unit in columns.items()}
            for weapon, row in zip(Weapon, weapons, strict=False)
        },
        "earshot": {kind.value: _quantity(each, tuning.Length) for kind, each in zip(SoundKind, earshot, strict=False)},
    }


def _name(rule: str) -> str:
    return rule.lower().replace("_ticks", "_time")


def _quantity(value: int | tuple[int, ...], unit: Any) -> dict[str, Any]:
    _, symbol, ours = get_args(unit)

    def converted(amount: int) -> float:
        return amount if ours == 1 else amount / ours

    return {"value": converted(value) if isinstance(value, int) else [*map(converted, value)], "unit": symbol}
