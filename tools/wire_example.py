"""The example in docs/wire/: in a 1v1, the attacker carries the bomb and has just been hit by the defender."""

from typing import Any

import msgspec

from fusewire.protocol import defusal

_SEEN: dict[str, Any] = {
    "tick": 1000, "seat": 0, "last_command": 996,
    "match": {
        "phase": "live", "attackers": 0, "team_size": 1, "winner": None, "reason": None, "round": 1,
        "score": [0, 0], "clock": 104.375, "alive": 3,
    },
    "me": {
        "x": 12.5, "y": 40.25, "z": 0, "vx": 5.5, "vy": -0.25, "vz": 0, "yaw": 350, "pitch": -1.5, "eye": 1.65,
        "team": 0, "attacking": True, "crouched": False, "airborne": False, "has_rifle": False, "has_kit": False,
        "has_bomb": True, "radio_ready": True, "weapon": "pistol", "activity": "nothing", "can_use": False,
        "health": 65, "armour": 0, "money": 800, "pistol_ammo": 13, "pistol_reserve": 52, "rifle_ammo": 0,
        "rifle_reserve": 0, "recoil_yaw": 0, "recoil_pitch": 0, "ready_in": 0, "progress": 0,
    },
    "bodies": [{
        "seat": 1, "team": 1, "crouched": True, "airborne": False, "firing": True, "weapon": "pistol",
        "activity": "nothing", "x": 30, "y": 37.1, "z": 0, "vx": 0, "vy": -1.85, "vz": 0, "yaw": 169.5, "pitch": 1,
        "health": None,
    }],
    "bomb": {"phase": "carried", "carrier": 0, "x": 12.5, "y": 40.25, "z": 0, "since": 15.625},
    "sites": [
        {"letter": "A", "min_x": 60, "min_y": 62, "min_z": 0, "max_x": 70, "max_y": 72, "max_z": 2},
        {"letter": "B", "min_x": 58, "min_y": 8, "min_z": -0.5, "max_x": 68, "max_y": 18, "max_z": 1.5},
    ],
    "surroundings": {"cell": 1, "ranges": ([25.5] * 3 + [4.5] * 25 + [12.5] * 2) * 2},
    "sounds": [{"kind": "pistol", "teammate": False, "bearing": 345, "distance": 18}],
    "events": [
        {"number": 1, "kind": "hit_taken", "target": 0, "weapon": "pistol", "headshot": False, "bearing": 345,
         "amount": 35},
    ],
}  # fmt: skip


def _filled() -> defusal.Snapshot:
    """What the example leaves out is null or empty."""
    seen = dict(_SEEN)
    for block in defusal.SCHEMA.blocks_for("seat"):
        nulls = dict.fromkeys(field.name for field in block.fields)
        given = seen.get(block.name)
        seen[block.name] = [nulls | each for each in given or ()] if block.many else given and nulls | given
    return msgspec.convert(seen, defusal.Snapshot)


SNAPSHOT = _filled()
COMMAND = defusal.Command(move_x=-0.5, move_y=1.0, yaw=349.8, fire=True, jump=True, weapon=defusal.Weapon.PISTOL)
