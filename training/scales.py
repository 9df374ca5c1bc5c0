"""What an observation holds by default, and what each value is divided by, in the units of docs/wire/defusal.md.

Trained policies depend on every name, number and place here, so none may change, whatever the schema comes to hold.
"""

from collections.abc import Mapping

BLOCKS = (
    *("header", "match", "me", "motor", "bodies", "radar", "spectating"),
    *("bomb", "sites", "surroundings", "sounds", "events", "radio"),
)
GRENADE_BLOCKS = ("status", "grenades", "smokes")  # these, and `impacts`, are observed only if they are named
# How many records an observation has room for.
RECORDS = {"sites": 2, "sounds": 8, "events": 6, "radio": 4, "grenades": 3, "smokes": 5, "impacts": 3}
TICKS = 1 << 18  # more than the longest match has

# fmt: off
SCALES: Mapping[str, Mapping[str, float]] = {
    "match": {
        "phase": 3, "attackers": 1, "team_size": 8, "winner": 1, "reason": 3, "round": 255, "score": 255, "clock": 120,
        "alive": 65_535,
    },
    "me": {
        "x": 50, "y": 50, "z": 50, "vx": 10, "vy": 10, "vz": 10, "yaw": 359.99, "pitch": 90, "eye": 2.55, "team": 1,
        "attacking": 1, "crouched": 1, "airborne": 1, "has_rifle": 1, "has_kit": 1, "has_bomb": 1, "radio_ready": 1,
        "weapon": 2, "activity": 4, "can_use": 1, "health": 100, "armour": 100, "money": 16_000, "pistol_ammo": 255,
        "pistol_reserve": 255, "rifle_ammo": 255, "rifle_reserve": 255, "recoil_yaw": 6.4, "recoil_pitch": 12.75,
        "ready_in": 3.984375, "progress": 1,
    },
    "motor": {"active_yaw": 359.99, "active_pitch": 90, "newest_yaw": 359.99, "newest_pitch": 90},
    "bodies": {
        "seat": 15, "team": 1, "crouched": 1, "airborne": 1, "firing": 1, "weapon": 2, "activity": 4, "x": 50, "y": 50,
        "z": 50, "vx": 6.4, "vy": 6.4, "vz": 10, "yaw": 358.5, "pitch": 90, "health": 100,
    },
    "radar": {
        "seat": 15, "activity": 4, "crouched": 1, "x": 50, "y": 50, "z": 50, "yaw": 358.5, "health": 100, "weapon": 2,
    },
    "spectating": {"seat": 15},
    "bomb": {
        "phase": 4, "site": 1, "fuse": 120, "carrier": 15, "x": 50, "y": 50, "z": 50, "since": 120, "plant_left": 120,
        "defuser": 15, "defuse_left": 120,
    },
    "sites": {"letter": 1, "min_x": 50, "min_y": 50, "min_z": 50, "max_x": 50, "max_y": 50, "max_z": 50},
    "surroundings": {"cell": 1, "ranges": 25.5},
    "sounds": {"kind": 8, "teammate": 1, "bearing": 345, "distance": 50},
    "events": {
        "number": 65_535, "kind": 9, "actor": 15, "target": 15, "weapon": 2, "headshot": 1, "bearing": 345,
        "amount": 254,
    },
    "radio": {"seat": 15, "message": 2**31 - 1},
    "status": {"has_smoke": 1, "has_flash": 1, "slowed": 1, "fatigue": 4, "blind": 4, "spread": 12.75},
    "grenades": {"x": 50, "y": 50, "kind": 1, "z": 50},
    "smokes": {"x": 50, "y": 50, "left": 15, "z": 50},
    "impacts": {"x": 50, "y": 50, "z": 50, "shooter": 15, "hit": 1},
}
# fmt: on
