"""What a player owns: money, what it buys, and handling a weapon up to the moment that it fires."""

from typing import Any

from fusewire.games.defusal import codes
from fusewire.games.defusal.signals import make_noise
from fusewire.games.defusal.state import MatchState, Player
from fusewire.jit import inlined_rule, rule
from fusewire.jit.lanes import lanes, mask, members
from fusewire.protocol.defusal.behaviours import Rules
from fusewire.protocol.integers import where

_TICK = 100  # of a cooldown


@rule
def pay(rules: Rules, player: Player, amount: int) -> None:
    player.money = min(player.money + amount, rules.MAX_MONEY)


@rule
def pay_for_round(match: MatchState, rules: Rules, winner: int) -> None:
    consolation = min(rules.LOSS_PAY + rules.LOSS_PAY_RISE * match.losses[1 - winner], rules.MAX_LOSS_PAY)
    match.losses[winner] = 0
    match.losses[1 - winner] += 1
    for seat in range(match.seats):
        player = match.players[seat]
        pay(rules, player, rules.WIN_PAY if player.team == winner else consolation)


@rule
def _spend(player: Player, price: int) -> bool:
    if player.money < price:
        return False
    player.money -= price
    return True


@rule
def buy(match: MatchState, rules: Rules, player: Player, command: Any) -> None:
    if command.buy_rifle and not player.has_rifle and _spend(player, rules.RIFLE_PRICE):
        player.has_rifle = 1
        fill_ammunition(rules, player, codes.RIFLE)
        draw_weapon(rules, player, codes.RIFLE)
    if command.buy_armour and player.armour < rules.FULL_ARMOUR and _spend(player, rules.ARMOUR_PRICE):
        player.armour = rules.FULL_ARMOUR
    if command.buy_kit and not player.has_kit and player.team != match.attackers and _spend(player, rules.KIT_PRICE):
        player.has_kit = 1
    smoke, flash = player.grenades[codes.SMOKE], player.grenades[codes.FLASH]
    if command.buy_smoke and smoke.held < rules.MOST_GRENADES and _spend(player, rules.SMOKE_PRICE):
        smoke.held = 1
    if command.buy_flash and flash.held < rules.MOST_GRENADES and _spend(player, rules.FLASH_PRICE):
        flash.held = 1


@rule
def lose_belongings(player: Player) -> None:
    player.armour = player.has_rifle = player.has_kit = 0
    player.ammo[codes.RIFLE] = player.reserve[codes.RIFLE] = 0
    player.grenades[codes.SMOKE].held = player.grenades[codes.FLASH].held = 0


@rule
def fill_ammunition(rules: Rules, player: Player, weapon: int) -> None:
    player.ammo[weapon], player.reserve[weapon] = rules.WEAPONS[weapon].magazine, rules.WEAPONS[weapon].reserve


@inlined_rule
def is_using(player: Player) -> bool:
    return (player.activity == codes.PLANTING) | (player.activity == codes.DEFUSING)


@inlined_rule
def _is_handling(player: Player) -> bool:
    return (player.activity == codes.RELOADING) | (player.activity == codes.DRAWING)


@rule
def draw_weapon(rules: Rules, player: Player, weapon: int) -> None:
    if weapon != player.weapon and (weapon != codes.RIFLE or player.has_rifle):
        # The cooldown outlasts the activity, which a touch of the bomb would cut short.
        player.weapon, player.heat, player.cooldown = weapon, 0, rules.DRAW_TICKS * _TICK
        if not is_using(player):
            player.activity, player.busy_ticks = codes.DRAWING, rules.DRAW_TICKS


@rule
def keep_hands_busy(player: Player, ticks: int) -> None:
    player.cooldown = max(player.cooldown, ticks * _TICK)


@rule
def start_reload(rules: Rules, player: Player) -> None:
    weapon = player.weapon
    hands_free = player.activity == codes.NOTHING or player.activity == codes.DRAWING
    if hands_free and player.ammo[weapon] < rules.WEAPONS[weapon].magazine and player.reserve[weapon]:
        player.activity, player.busy_ticks = codes.RELOADING, rules.WEAPONS[weapon].reload_time
        make_noise(player, codes.RELOAD_SOUND)


@rule
def _finish_handling(rules: Rules, player: Player) -> None:
    weapon = player.weapon
    if player.activity == codes.RELOADING:
        loaded = min(rules.WEAPONS[weapon].magazine - player.ammo[weapon], player.reserve[weapon])
        player.ammo[weapon] += loaded
        player.reserve[weapon] -= loaded
    player.activity = codes.NOTHING


@inlined_rule
def ticks_until_ready(player: Player) -> int:
    """Return 0 if the weapon could fire on the next tick."""
    return max((player.cooldown - 1) // _TICK, where(_is_handling(player), player.busy_ticks - 1, 0), 0)


@inlined_rule
def handle_weapons(match: MatchState, rules: Rules) -> int:
    """Run every weapon in hand for one tick. Returns a mask of the seats that fire."""
    finished = firing = empty = 0
    for player in lanes(match.players, match.seats):
        handling = (player.health > 0) & _is_handling(player)
        player.busy_ticks -= handling
        finished |= mask(player, handling & (player.busy_ticks == 0))
    for seat in members(finished):
        _finish_handling(rules, match.players[seat])

    for player in lanes(match.players, match.seats):
        cooldown = where((player.health > 0) & (player.cooldown > 0), player.cooldown - _TICK, player.cooldown)
        ready = (player.health > 0) & (cooldown <= 0)
        loaded = where(player.weapon == codes.RIFLE, player.ammo[codes.RIFLE], player.ammo[codes.PISTOL])
        armed = (player.weapon == codes.KNIFE) | (loaded > 0)
        pulled = (player.active.fire != 0) & (player.activity == codes.NOTHING) & (match.phase == codes.LIVE)
        fires = ready & armed & pulled
        rests = ready ^ fires
        player.cooldown = where(rests, 0, cooldown)
        player.heat = where(rests, max(player.heat - rules.COOLING, 0), player.heat)
        firing |= mask(player, fires)
        empty |= mask(player, rests & (armed == 0) & (player.activity != codes.RELOADING))
    for seat in members(empty):
        start_reload(rules, match.players[seat])
    for seat in members(firing):
        shooter = match.players[seat]
        # A held trigger keeps the fraction of a tick, so the rate of fire is exact.
        shooter.cooldown += rules.WEAPONS[shooter.weapon].shot_interval
        shooter.ammo[shooter.weapon] = max(shooter.ammo[shooter.weapon] - 1, 0)
    return firing
