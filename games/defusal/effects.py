"""Which grenades, smokes and bullet impacts a viewer gets. They are ordered by place, which tells nothing more."""

from typing import Any

from fusewire.games.defusal import codes
from fusewire.games.defusal.grenades import centre_of, grenade_in, place_of
from fusewire.games.defusal.rounds import team_mask
from fusewire.games.defusal.sight import gaze_of, sees_point, sees_smoke
from fusewire.games.defusal.state import NOBODY, Grenade, MatchState, Player, Shot, World
from fusewire.jit import inlined_rule, rule
from fusewire.jit.lanes import lanes, mask, members
from fusewire.protocol.defusal.geometry import nearest
from fusewire.protocol.defusal.grenades import FINE, PLACE_STEP, Vector
from fusewire.protocol.defusal.tuning import MAX_SEATS
from fusewire.protocol.integers import divide, root
from fusewire.protocol.rows import NONE

_SHORT = 3  # cm before an impact, where the line to it is looked at, since the impact itself is on a surface
_LEFT_STEP = 16  # ticks
_FARTHEST = 1 << 62


@rule
def write_grenades(match: MatchState, world: World, eyes: Player, row: Any) -> None:
    """Fill a seat's `grenades` and `smokes`."""
    gaze, sighted = gaze_of(eyes), eyes.blind_until <= match.tick
    flying, smoking = 0, match.smoking & team_mask(match, eyes.team) << codes.SMOKE * MAX_SEATS
    for slot in members(match.flying if sighted else 0):
        flying |= sees_point(match, world, eyes, gaze, place_of(grenade_in(match, slot))) << slot
    for slot in members(match.smoking & ~smoking if sighted else 0):
        smoking |= sees_smoke(match, world, eyes, gaze, slot) << slot
    while flying and row.grenades_count < len(row.grenades):
        slot = _nearest(match, eyes, flying, False)
        _write_grenade(match, slot, row.grenades[row.grenades_count])
        row.grenades_count, flying = row.grenades_count + 1, flying ^ 1 << slot
    while smoking and row.smokes_count < len(row.smokes):
        slot = _nearest(match, eyes, smoking, False)
        _write_smoke(match, slot, row.smokes[row.smokes_count])
        row.smokes_count, smoking = row.smokes_count + 1, smoking ^ 1 << slot


@rule
def write_all_grenades(match: MatchState, row: Any) -> None:
    """Fill a spectator's `all_grenades` and `all_smokes`."""
    for slot in members(match.flying):
        _write_grenade(match, slot, row.all_grenades[row.all_grenades_count])
        row.all_grenades_count += 1
    for slot in members(match.smoking):
        _write_smoke(match, slot, row.all_smokes[row.all_smokes_count])
        row.all_smokes_count += 1


@rule
def write_impacts(match: MatchState, world: World, eyes: Player, known: int, since: int, row: Any) -> None:
    """Fill `impacts` from each seat's latest shot. `known` is a mask of the seats that may be named."""
    recent = seen = 0
    for each in lanes(match.players, match.seats):
        recent |= mask(each, (each.shot.tick > since) & (each.shot.landed != 0))
    for seat in members(recent if eyes.blind_until <= match.tick else 0):
        seen |= sees_point(match, world, eyes, gaze_of(eyes), _just_before(match.players[seat].shot)) << seat
    while seen and row.impacts_count < len(row.impacts):
        seat = eyes.seat if seen >> eyes.seat & 1 else _nearest(match, eyes, seen, True)
        shot, out = match.players[seat].shot, row.impacts[row.impacts_count]
        out.x, out.y, out.z, out.hit = shot.to_x, shot.to_y, shot.to_z, shot.victim != NOBODY
        out.shooter = seat if known >> seat & 1 else NONE
        row.impacts_count, seen = row.impacts_count + 1, seen ^ 1 << seat


@inlined_rule
def _just_before(shot: Shot) -> Vector:
    dx, dy, dz = shot.from_x - shot.to_x, shot.from_y - shot.to_y, shot.from_z - shot.to_z
    length = max(root(dx * dx + dy * dy + dz * dz), _SHORT)
    x, y = shot.to_x + divide(dx * _SHORT, length), shot.to_y + divide(dy * _SHORT, length)
    return x, y, shot.to_z + divide(dz * _SHORT, length) + 1


@rule
def _nearest(match: MatchState, eyes: Player, slots: int, of_shots: bool) -> int:
    """Return the nearest of a mask of grenades or shots. A tie goes by place, since the slot would name the thrower."""
    found, least = 0, _FARTHEST
    for slot in members(slots):
        shot = match.players[slot % MAX_SEATS].shot
        x, y, _ = (shot.to_x, shot.to_y, 0) if of_shots else centre_of(grenade_in(match, slot))
        rank = (root((x - eyes.x) ** 2 + (y - eyes.y) ** 2) << 16 | x) << 16 | y
        if rank < least:
            found, least = slot, rank
    return found


@inlined_rule
def _write_place(grenade: Grenade, out: Any) -> None:
    step = PLACE_STEP * FINE
    out.x, out.y, out.z = nearest(grenade.x, step), nearest(grenade.y, step), nearest(grenade.z, step)


@inlined_rule
def _write_grenade(match: MatchState, slot: int, out: Any) -> None:
    _write_place(grenade_in(match, slot), out)
    out.kind = slot // MAX_SEATS


@inlined_rule
def _write_smoke(match: MatchState, slot: int, out: Any) -> None:
    _write_place(grenade_in(match, slot), out)
    out.left = -(-grenade_in(match, slot).timer // _LEFT_STEP)
