"""Throwing grenades, and what they do when they go off. Each player has a slot in the air for each kind."""

from fusewire.games.defusal import codes
from fusewire.games.defusal.equipment import is_using, keep_hands_busy
from fusewire.games.defusal.signals import carry_sound
from fusewire.games.defusal.state import NOBODY, Grenade, MatchState, Player, World
from fusewire.jit import inlined_rule, rule
from fusewire.jit.lanes import members
from fusewire.protocol.defusal.behaviours import Rules
from fusewire.protocol.defusal.geometry import nearest
from fusewire.protocol.defusal.grenades import FINE, PLACE_STEP, Vector, blind_ticks, fly, launch, smoke_hides
from fusewire.protocol.defusal.terrain import line_of_sight
from fusewire.protocol.defusal.tuning import MAX_SEATS

_CLEAR = 2  # cm above the floor, so that a line to a grenade which lies there does not graze it


@inlined_rule
def grenade_in(match: MatchState, slot: int) -> Grenade:
    """Return the grenade of one bit of `flying` or `smoking`."""
    return match.players[slot % MAX_SEATS].grenades[slot // MAX_SEATS]


@inlined_rule
def place_of(grenade: Grenade) -> Vector:
    return grenade.x // FINE, grenade.y // FINE, grenade.z // FINE + _CLEAR


@inlined_rule
def centre_of(smoke: Grenade) -> Vector:
    return smoke.x // FINE, smoke.y // FINE, smoke.z // FINE


@rule
def throw(match: MatchState, rules: Rules, player: Player, kind: int) -> None:
    """Throw a grenade from the eye along the view, if the player has one and a free hand."""
    grenade = player.grenades[kind]
    if grenade.held and match.phase == codes.LIVE and not is_using(player):
        grenade.held, grenade.timer = 0, rules.FLASH_FUSE_TICKS if kind == codes.FLASH else rules.SMOKE_FUSE_TICKS
        grenade.x, grenade.y, grenade.z = player.x * FINE, player.y * FINE, (player.z + player.eye) * FINE
        grenade.vx, grenade.vy, grenade.vz = launch(player.yaw, player.pitch, rules)
        match.flying |= 1 << kind * MAX_SEATS + player.seat
        keep_hands_busy(player, rules.THROW_TICKS)


@rule
def run_grenades(match: MatchState, world: World) -> None:
    """Run every grenade that is out for one tick."""
    for slot in members(match.smoking):
        grenade_in(match, slot).timer -= 1
        if grenade_in(match, slot).timer == 0:
            match.smoking ^= 1 << slot
    for slot in members(match.flying):
        grenade, smoke = grenade_in(match, slot), slot // MAX_SEATS == codes.SMOKE
        if grenade.vx or grenade.vy or grenade.vz:
            _move(match, world, grenade)
        grenade.timer -= 1
        if grenade.timer == 0 or (smoke and not (grenade.vx or grenade.vy or grenade.vz)):
            match.flying ^= 1 << slot
            x, y, z = place_of(grenade)
            carry_sound(match, world.rules, codes.SMOKE_SOUND if smoke else codes.FLASH_SOUND, NOBODY, x, y)
            if smoke:
                billow(world.rules, grenade)
                match.smoking |= 1 << slot
            else:
                _flash(match, world, (x, y, z))


@inlined_rule
def _move(match: MatchState, world: World, grenade: Grenade) -> None:
    place, velocity = (grenade.x, grenade.y, grenade.z), (grenade.vx, grenade.vy, grenade.vz)
    place, velocity, bounced = fly(world.heights, world.cell, place, velocity, world.rules)
    grenade.x, grenade.y, grenade.z = place
    grenade.vx, grenade.vy, grenade.vz = velocity
    if bounced:
        carry_sound(match, world.rules, codes.BOUNCE_SOUND, NOBODY, grenade.x // FINE, grenade.y // FINE)


@inlined_rule
def billow(rules: Rules, smoke: Grenade) -> None:
    """Turn a grenade's place into the centre of its smoke."""
    step = PLACE_STEP * FINE
    smoke.x, smoke.y = nearest(smoke.x, step) * step, nearest(smoke.y, step) * step
    smoke.z, smoke.timer = nearest(smoke.z + rules.SMOKE_RISE * FINE, step) * step, rules.SMOKE_TICKS


@inlined_rule
def _flash(match: MatchState, world: World, flash: Vector) -> None:
    for seat in range(match.seats):
        player = match.players[seat]
        eye = player.x, player.y, player.z + player.eye
        ticks = blind_ticks(eye, player.yaw, player.pitch, flash, world.rules) if player.health > 0 else 0
        if ticks and is_clear(match, world, eye, flash):
            player.blind_until = max(player.blind_until, match.tick + ticks)


@inlined_rule
def is_clear(match: MatchState, world: World, start: Vector, end: Vector) -> bool:
    """Return whether neither the ground nor smoke blocks a line."""
    clear = line_of_sight(world.heights, world.cell, start[0], start[1], start[2], end[0], end[1], end[2])
    return clear and not (match.smoking and is_smoked(match, world.rules, match.smoking, start, end))


@rule
def is_smoked(match: MatchState, rules: Rules, smokes: int, start: Vector, end: Vector) -> bool:
    hidden = False
    for slot in members(smokes):
        hidden |= smoke_hides(centre_of(grenade_in(match, slot)), start, end, rules)
    return hidden
