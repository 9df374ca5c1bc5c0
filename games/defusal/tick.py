"""A step of a match: taking the commands, and then each tick's rules in the order that they apply."""

from typing import Any

from fusewire.games.defusal import codes
from fusewire.games.defusal.bomb import burn_fuse, drop_bomb, handle_bomb, hold_use
from fusewire.games.defusal.combat import fight
from fusewire.games.defusal.equipment import buy, draw_weapon, handle_weapons, start_reload
from fusewire.games.defusal.grenades import run_grenades, throw
from fusewire.games.defusal.movement import move, turn_views
from fusewire.games.defusal.rounds import judge_round, start_round
from fusewire.games.defusal.signals import carry_sounds, send_radio
from fusewire.games.defusal.state import COMMAND, MATCH, Bytes, Level, MatchState, Player, World, world_of
from fusewire.jit import inlined_rule, rule, rule_kernel
from fusewire.jit.structs import view
from fusewire.protocol.defusal.geometry import limit
from fusewire.protocol.integers import divide, where
from fusewire.protocol.rows import NONE, Rows

_FULL_STICK = 100


@rule_kernel
def step(states: Bytes, index: int, level: Level, commands: Rows, ticks: int) -> None:
    """Run a step of the match in one row of `states`."""
    run_step(view(MATCH, states, index), world_of(level), commands, ticks)


@rule
def run_step(match: MatchState, world: World, commands: Rows, ticks: int) -> None:
    """Advance a match, with a command for each seat. A match that has not begun gets its first round."""
    if match.round_number == 0:
        start_round(match, world)
    for tick in range(ticks):
        if match.phase != codes.FINISHED:
            match.tick += 1
            if tick == 0:
                _take_commands(match, world, commands)
            _advance(match, world)


@inlined_rule
def _take_commands(match: MatchState, world: World, commands: Rows) -> None:
    """Keep what each command holds for the ticks to come, and act on its presses."""
    rules = world.rules
    for seat in range(match.seats):
        player, command = match.players[seat], view(COMMAND, commands, seat)
        top = where(command.crouch, rules.CROUCH_SPEED, where(command.walk, rules.WALK_SPEED, rules.RUN_SPEED))
        east, north = divide(command.move_x * top, _FULL_STICK), divide(command.move_y * top, _FULL_STICK)
        player.wish_x, player.wish_y = limit(east, north, top)
        if command.crouch > player.wish_crouch:
            player.fatigue = min(player.fatigue + rules.CROUCH_FATIGUE, rules.EYE_EASE * rules.CROUCH_FATIGUE)
        player.wish_crouch, player.wish_use = command.crouch, command.use
        player.newest.fire = command.fire
        player.radio_waiting = where(command.radio != NONE, command.radio, player.radio_waiting)
        if player.health > 0 and match.phase != codes.OVER:
            _press(match, world, player, command)


@inlined_rule
def _press(match: MatchState, world: World, player: Player, command: Any) -> None:
    player.newest.yaw = where(command.yaw != NONE, command.yaw, player.newest.yaw)
    player.newest.pitch = where(command.pitch != NONE, command.pitch, player.newest.pitch)
    player.wish_jump = command.jump
    if match.phase == codes.BUY:
        buy(match, world.rules, player, command)
    if command.weapon != NONE:
        draw_weapon(world.rules, player, command.weapon)
    if command.reload:
        start_reload(world.rules, player)
    if command.throw != NONE:
        throw(match, world.rules, player, command.throw)
    if command.drop & (match.bomb.carrier == player.seat):
        drop_bomb(match, world, player)


@inlined_rule
def _advance(match: MatchState, world: World) -> None:
    rules = world.rules
    send_radio(match, rules)
    if match.phase == codes.OVER:
        match.clock -= 1
        if match.clock == 0:
            start_round(match, world)
        return

    hold_use(match, world)
    move(match, world)
    turn_views(match, rules)
    firing = handle_weapons(match, rules)
    if firing:
        fight(match, world, firing)
    if match.flying | match.smoking:
        run_grenades(match, world)
    handle_bomb(match, world)

    if match.phase == codes.LIVE:
        burn_fuse(match)
        judge_round(match, rules)
    else:
        match.clock -= 1
        if match.clock == 0:
            match.phase, match.clock = codes.LIVE, rules.ROUND_TICKS
    carry_sounds(match, rules)
