"""Carrying, dropping, planting and defusing the bomb."""

from fusewire.games.defusal import codes
from fusewire.games.defusal.chance import player_at, turns_of
from fusewire.games.defusal.equipment import is_using, pay
from fusewire.games.defusal.signals import make_noise, tell_team
from fusewire.games.defusal.state import NOBODY, MatchState, Player, World
from fusewire.jit import inlined_rule, rule
from fusewire.jit.lanes import lanes, mask, members
from fusewire.protocol.defusal.behaviours import Rules
from fusewire.protocol.defusal.terrain import floor_under, line_of_sight
from fusewire.protocol.integers import wide
from fusewire.protocol.rows import NONE


@rule
def set_phase(match: MatchState, phase: int, carrier: int) -> None:
    match.bomb.phase, match.bomb.phase_tick, match.bomb.carrier = phase, match.tick, carrier


@rule
def _put_down(match: MatchState, world: World, player: Player, phase: int) -> None:
    set_phase(match, phase, NOBODY)
    match.bomb.x, match.bomb.y = player.x, player.y
    match.bomb.z = floor_under(world.heights, world.cell, player.x, player.y)


@rule
def drop_bomb(match: MatchState, world: World, player: Player) -> None:
    if match.bomb.carrier == player.seat:
        stop_using(match, player)
        _put_down(match, world, player, codes.DROPPED)
        match.bomb.dropper = player.seat
        tell_team(match, codes.BOMB_DROPPED_EVENT, player, False)


@inlined_rule
def _is_near(match: MatchState, player: Player, reach: int) -> bool:
    dx, dy = wide(match.bomb.x - player.x), wide(match.bomb.y - player.y)
    return dx * dx + dy * dy <= reach * reach


@rule
def _can_touch(match: MatchState, world: World, player: Player, reach: int) -> bool:
    bomb = match.bomb
    if not _is_near(match, player, reach) or abs(bomb.z - player.z) > world.rules.REACH_HEIGHT:
        return False
    top = bomb.z + world.rules.BOMB_HEIGHT
    return line_of_sight(world.heights, world.cell, player.x, player.y, player.z + player.eye, bomb.x, bomb.y, top)


@rule
def _pick_up(match: MatchState, world: World) -> None:
    bomb, reach, near = match.bomb, world.rules.PICK_UP_REACH, 0
    for each in lanes(match.players, match.seats):
        # The dropper counts only once it has stepped away, and the others only when they are in reach.
        counts = _is_near(match, each, reach) ^ (each.seat == bomb.dropper)
        near |= mask(each, counts & (each.health > 0) & (each.team == match.attackers))
    for turn in members(turns_of(match, near)):
        player = player_at(match, turn)
        if bomb.dropper == player.seat:
            bomb.dropper = NOBODY
        elif _can_touch(match, world, player, reach):
            set_phase(match, codes.CARRIED, player.seat)
            tell_team(match, codes.BOMB_PICKED_UP_EVENT, player, False)
            return


@rule
def _site_under(world: World, player: Player) -> int:
    for index in range(2):
        box = world.landmarks.sites[index]
        if (
            box.min_x <= player.x <= box.max_x
            and box.min_y <= player.y <= box.max_y
            and box.min_z <= player.z <= box.max_z
        ):
            return index
    return NONE


@inlined_rule
def can_use(match: MatchState, world: World, player: Player) -> bool:
    bomb = match.bomb
    if match.phase != codes.LIVE or player.airborne or player.health == 0:
        return False
    if player.team == match.attackers:
        return bomb.carrier == player.seat and _site_under(world, player) != NONE
    free = bomb.phase == codes.PLANTED and (bomb.defuser == NOBODY or bomb.defuser == player.seat)
    return free and _can_touch(match, world, player, world.rules.DEFUSE_REACH)


@rule
def use_ticks(rules: Rules, player: Player) -> int:
    """Return the whole length of the plant or defuse under way."""
    defusing: int = rules.KIT_DEFUSE_TICKS if player.has_kit else rules.DEFUSE_TICKS
    return rules.PLANT_TICKS if player.activity == codes.PLANTING else defusing


@rule
def stop_using(match: MatchState, player: Player) -> None:
    if is_using(player):
        player.activity, player.busy_ticks, match.bomb.defuser = codes.NOTHING, 0, NOBODY


@inlined_rule
def hold_use(match: MatchState, world: World) -> None:
    """Start or give up plants and defuses. It comes before the moves, so it is judged where a seat last saw itself."""
    changing = 0
    for each in lanes(match.players, match.seats):
        involved = (each.seat == match.bomb.carrier) | (each.team != match.attackers) & (match.bomb.site != NONE)
        changing |= mask(each, involved & (each.health > 0) & (is_using(each) ^ (each.wish_use != 0)))
    for turn in members(turns_of(match, changing) if changing else 0):
        _change_use(match, world, player_at(match, turn))


@rule
def _change_use(match: MatchState, world: World, player: Player) -> None:
    if not player.wish_use:
        stop_using(match, player)
    elif can_use(match, world, player):
        planting = player.team == match.attackers
        player.activity = codes.PLANTING if planting else codes.DEFUSING
        player.busy_ticks = use_ticks(world.rules, player)
        player.vx = player.vy = player.spare_x = player.spare_y = 0
        match.bomb.defuser = NOBODY if planting else player.seat
        make_noise(player, codes.PLANTING_SOUND if planting else codes.DEFUSING_SOUND)


@inlined_rule
def handle_bomb(match: MatchState, world: World) -> None:
    """Let someone pick the bomb up, or go on planting or defusing it."""
    bomb = match.bomb
    user = bomb.carrier if bomb.phase == codes.CARRIED else bomb.defuser
    if bomb.phase == codes.DROPPED:
        _pick_up(match, world)
    elif user != NOBODY and is_using(match.players[user]):
        match.players[user].busy_ticks -= 1
        if match.players[user].busy_ticks == 0:
            _finish_use(match, world, match.players[user])


@rule
def _finish_use(match: MatchState, world: World, player: Player) -> None:
    if player.activity == codes.PLANTING:
        _put_down(match, world, player, codes.PLANTED)
        match.bomb.site, match.bomb.fuse = _site_under(world, player), world.rules.FUSE_TICKS
        player.plants += 1
    else:
        set_phase(match, codes.DEFUSED, NOBODY)
        player.defuses += 1
    tell_team(match, codes.PLANTED_EVENT if player.activity == codes.PLANTING else codes.DEFUSED_EVENT, player, True)
    pay(world.rules, player, world.rules.DEED_PAY)
    stop_using(match, player)


@inlined_rule
def burn_fuse(match: MatchState) -> None:
    bomb = match.bomb
    if bomb.phase == codes.PLANTED and bomb.phase_tick < match.tick:
        bomb.fuse -= 1
        if bomb.fuse == 0:
            set_phase(match, codes.EXPLODED, NOBODY)
