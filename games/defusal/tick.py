"""One tick of a match, in the order that its rules apply."""

from typing import Any

from fusewire.games.defusal import codes
from fusewire.games.defusal.bomb import burn_fuse, drop_bomb, hold_use, is_in_play, pick_up_bomb, work_on_bomb
from fusewire.games.defusal.chance import shuffle_seats
from fusewire.games.defusal.combat import land_shot, shoot
from fusewire.games.defusal.economy import buy
from fusewire.games.defusal.hearing import carry_sounds
from fusewire.games.defusal.motor import take_aim, turn_view
from fusewire.games.defusal.movement import move
from fusewire.games.defusal.notices import send_radio
from fusewire.games.defusal.rounds import judge_round, start_round
from fusewire.games.defusal.state import Ground, MatchState, Player
from fusewire.games.defusal.weapons import draw_weapon, handle_weapon, start_reload
from fusewire.jit import inlined_rule, rule
from fusewire.protocol.defusal.tuning import ROUND_TICKS
from fusewire.protocol.rows import NONE, Rows


@rule
def advance(match: MatchState, ground: Ground, commands: Rows, fresh: bool) -> None:
    """`fresh` is true on the tick that the commands enter the game, when their presses act."""
    match.tick += 1
    shuffle_seats(match)
    _talk(match, commands, fresh)
    if match.phase == codes.OVER:
        match.clock -= 1
        if match.clock == 0:
            start_round(match, ground)
        return

    for place in range(match.seats):
        player = match.players[match.order[place]]
        if player.health > 0:
            _act(match, ground, player, commands[player.seat], fresh)
    for seat in range(match.seats):
        if match.players[seat].health > 0:
            turn_view(match, match.players[seat])
    _fight(match, ground)
    for place in range(match.seats if is_in_play(match) else 0):
        player = match.players[match.order[place]]
        if player.health > 0:
            pick_up_bomb(match, ground, player)
            work_on_bomb(match, ground, player)

    if match.phase == codes.LIVE:
        burn_fuse(match)
        judge_round(match)
    else:
        match.clock -= 1
        if match.clock == 0:
            match.phase, match.clock = codes.LIVE, ROUND_TICKS
    carry_sounds(match)


@inlined_rule
def _talk(match: MatchState, commands: Rows, fresh: bool) -> None:
    waiting = False
    for seat in range(match.seats):
        if fresh and commands[seat].radio != NONE:
            match.players[seat].radio_waiting = commands[seat].radio
        waiting |= match.players[seat].radio_waiting != NONE
    for place in range(match.seats if waiting else 0):
        send_radio(match, match.players[match.order[place]])


@inlined_rule
def _act(match: MatchState, ground: Ground, player: Player, command: Any, fresh: bool) -> None:
    if fresh:
        take_aim(player, command)
        if match.phase == codes.BUY:
            buy(match, player, command)
        if command.weapon != NONE:
            draw_weapon(player, command.weapon)
        if command.reload:
            start_reload(player)
        if command.drop:
            drop_bomb(match, ground, player)
    hold_use(match, ground, player, command.use != 0)
    player.newest.fire = command.fire
    move(match, ground, player, command, fresh and command.jump != 0)


@inlined_rule
def _fight(match: MatchState, ground: Ground) -> None:
    """Every shot is aimed before any lands, so two players can kill each other."""
    fired = False
    for seat in range(match.seats):
        player = match.players[seat]
        if player.health > 0 and handle_weapon(match, player):
            shoot(match, ground, player)
            fired = True
    if fired:
        for place in range(match.seats):
            player = match.players[match.order[place]]
            if player.shot.tick == match.tick:
                land_shot(match, ground, player)
