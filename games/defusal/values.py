"""The values that decide play, in a written order. The state hash covers these, and never memory.

A name here keeps its meaning for good, however the state comes to be laid out. A value that is all zeros is left out,
so a new mechanic's state changes no hash of a behaviour version in which it is switched off.
"""

from collections.abc import Iterator
from itertools import compress

from fusewire.games.defusal.grenades import grenade_in
from fusewire.games.defusal.state import MatchState
from fusewire.jit.lanes import members
from fusewire.jit.structs import column
from fusewire.protocol.defusal.behaviours import Rules

_MATCH = ("seats", "last_round", "tick", "phase", "clock", "round_number", "attackers")
_BOMB = ("phase", "phase_tick", "site", "fuse", "carrier", "dropper", "defuser", "x", "y", "z")
_ROUND = ("attackers", "winner", "reason", "planted")
_GRENADE = ("timer", "x", "y", "z", "vx", "vy", "vz")
_EVERY_PLAYER = (
    *("health", "x", "y", "z", "under_motor", "armour", "has_rifle", "has_kit", "money"),
    *("kills", "deaths", "damage", "plants", "defuses", "radio_waiting", "radio_tick"),
)
_LIVING_PLAYER = (
    *("vx", "vy", "vz", "spare_x", "spare_y", "spare_z", "stride", "eye", "crouched", "airborne"),
    *("yaw", "pitch", "yaw_speed", "pitch_speed", "shake", "weapon", "activity", "busy_ticks", "cooldown", "heat"),
    *("wish_crouch", "fatigue", "slowed", "unsteadiness", "blind_until", "strain"),
)


def values_text(match: MatchState, rules: Rules) -> bytes:
    """Return a line for each name, such as `player.health [100, 0, 64, 100]`."""
    return "".join([f"{name} {values}\n" for name, values in _values(match, rules) if any(values)]).encode()


def _values(match: MatchState, rules: Rules) -> Iterator[tuple[str, list[int]]]:
    bomb, rounds, player = match.bomb, match.rounds[: match.rounds_done], match.players[0]
    yield from (("key", match.key[:]), ("score", match.score[:]), ("losses", match.losses[:]))
    yield "match", [getattr(match, name) for name in _MATCH]
    yield "bomb", [getattr(bomb, name) for name in _BOMB]
    yield "rounds", [getattr(result, name) for result in rounds for name in _ROUND]
    for name in _EVERY_PLAYER:
        yield f"player.{name}", column(player, name)[: match.seats]
    alive = column(player, "health")
    for name in _LIVING_PLAYER:
        yield f"living.{name}", [*compress(column(player, name), alive)]
    for name in ("yaw", "pitch"):
        yield f"living.newest.{name}", [*compress(column(player.newest, name), alive)]
    for weapon in range(len(rules.WEAPONS)):
        yield f"living.ammo.{weapon}", [*compress(column(player.ammo, weapon), alive)]
        yield f"living.reserve.{weapon}", [*compress(column(player.reserve, weapon), alive)]
    for kind, grenade in enumerate(player.grenades):
        yield f"living.grenade.{kind}", [*compress(column(grenade, "held"), alive)]
    for name, slots in (("flying", match.flying), ("smoking", match.smoking)):
        out = {slot: grenade_in(match, slot) for slot in members(slots)}
        yield name, [value for slot, each in out.items() for value in (slot, *(getattr(each, n) for n in _GRENADE))]
    # The aims that are on their way to the hands, soonest first.
    slow = [health and under for health, under in zip(alive, column(player, "under_motor"), strict=True)]
    due = [player.delayed[(match.tick + 1 + ahead) % rules.MOTOR_DELAY] for ahead in range(rules.MOTOR_DELAY)]
    for name in ("yaw", "pitch", "fire"):
        yield f"delayed.{name}", [value for intent in due for value in compress(column(intent, name), slow)]
