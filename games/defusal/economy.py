"""Money, and what it buys."""

from typing import Any

from fusewire.games.defusal import codes
from fusewire.games.defusal.state import MatchState, Player
from fusewire.games.defusal.weapons import draw_weapon, fill_ammunition
from fusewire.jit import rule
from fusewire.protocol.defusal import tuning


@rule
def pay(player: Player, amount: int) -> None:
    player.money = min(player.money + amount, tuning.MAX_MONEY)


@rule
def _spend(player: Player, price: int) -> bool:
    if player.money < price:
        return False
    player.money -= price
    return True


@rule
def buy(match: MatchState, player: Player, command: Any) -> None:
    if command.buy_rifle and not player.has_rifle and _spend(player, tuning.RIFLE_PRICE):
        player.has_rifle = 1
        fill_ammunition(player, codes.RIFLE)
        draw_weapon(player, codes.RIFLE)
    if command.buy_armour and player.armour < tuning.FULL_ARMOUR and _spend(player, tuning.ARMOUR_PRICE):
        player.armour = tuning.FULL_ARMOUR
    if command.buy_kit and not player.has_kit and player.team != match.attackers and _spend(player, tuning.KIT_PRICE):
        player.has_kit = 1


@rule
def lose_belongings(player: Player) -> None:
    player.armour = player.has_rifle = player.has_kit = 0
    player.ammo[codes.RIFLE] = player.reserve[codes.RIFLE] = 0


@rule
def pay_for_round(match: MatchState, winner: int) -> None:
    consolation = min(tuning.LOSS_PAY + tuning.LOSS_PAY_RISE * match.losses[1 - winner], tuning.MAX_LOSS_PAY)
    match.losses[winner] = 0
    match.losses[1 - winner] += 1
    for seat in range(match.seats):
        player = match.players[seat]
        pay(player, tuning.WIN_PAY if player.team == winner else consolation)
