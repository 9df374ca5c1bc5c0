"""Handling a weapon: drawing, reloading, and when the trigger fires."""

from fusewire.games.defusal import codes
from fusewire.games.defusal.hearing import make_noise
from fusewire.games.defusal.state import MatchState, Player
from fusewire.jit import inlined_rule, rule
from fusewire.protocol.defusal import tuning

_TICK = 100  # of a cooldown


@rule
def fill_ammunition(player: Player, weapon: int) -> None:
    player.ammo[weapon], player.reserve[weapon] = tuning.MAGAZINE[weapon], tuning.RESERVE[weapon]


@rule
def draw_weapon(player: Player, weapon: int) -> None:
    if weapon != player.weapon and (weapon != codes.RIFLE or player.has_rifle):
        # The cooldown outlasts the activity, which a touch of the bomb would cut short.
        player.weapon, player.heat, player.cooldown = weapon, 0, tuning.DRAW_TICKS * _TICK
        if player.activity != codes.PLANTING and player.activity != codes.DEFUSING:
            player.activity, player.busy_ticks = codes.DRAWING, tuning.DRAW_TICKS


@rule
def start_reload(player: Player) -> None:
    weapon = player.weapon
    hands_free = player.activity == codes.NOTHING or player.activity == codes.DRAWING
    if hands_free and player.ammo[weapon] < tuning.MAGAZINE[weapon] and player.reserve[weapon]:
        player.activity, player.busy_ticks = codes.RELOADING, tuning.RELOAD_TICKS[weapon]
        make_noise(player, codes.RELOAD_SOUND)


@rule
def ticks_until_ready(player: Player) -> int:
    """0 if the weapon could fire on the next tick."""
    handling = player.activity == codes.RELOADING or player.activity == codes.DRAWING
    return max((player.cooldown - 1) // _TICK, player.busy_ticks - 1 if handling else 0, 0)


@inlined_rule
def handle_weapon(match: MatchState, player: Player) -> bool:
    """One tick of the weapon in hand. Returns whether it fires."""
    weapon = player.weapon
    if player.activity == codes.RELOADING or player.activity == codes.DRAWING:
        player.busy_ticks -= 1
        if player.busy_ticks == 0:
            if player.activity == codes.RELOADING:
                loaded = min(tuning.MAGAZINE[weapon] - player.ammo[weapon], player.reserve[weapon])
                player.ammo[weapon] += loaded
                player.reserve[weapon] -= loaded
            player.activity = codes.NOTHING
    if player.cooldown > 0:
        player.cooldown -= _TICK
    if player.cooldown > 0:
        return False
    armed = weapon == codes.KNIFE or player.ammo[weapon] > 0
    if player.active.fire and armed and player.activity == codes.NOTHING and match.phase == codes.LIVE:
        # A held trigger keeps the fraction of a tick, so the rate of fire is exact.
        player.cooldown += tuning.SHOT_CENTITICKS[weapon]
        player.ammo[weapon] = max(player.ammo[weapon] - 1, 0)
        return True
    player.cooldown, player.heat = 0, max(player.heat - tuning.COOLING, 0)
    if not armed:
        start_reload(player)
    return False
