"""Carrying, dropping, planting and defusing the bomb."""

from fusewire.games.defusal import codes
from fusewire.games.defusal.economy import pay
from fusewire.games.defusal.hearing import make_noise
from fusewire.games.defusal.notices import tell_team
from fusewire.games.defusal.state import NOBODY, Ground, MatchState, Player
from fusewire.jit import inlined_rule, rule
from fusewire.protocol.defusal import tuning
from fusewire.protocol.defusal.terrain import floor_under, line_of_sight
from fusewire.protocol.rows import NONE


@rule
def set_phase(match: MatchState, phase: int, carrier: int) -> None:
    match.bomb.phase, match.bomb.phase_tick, match.bomb.carrier = phase, match.tick, carrier


@rule
def _put_down(match: MatchState, ground: Ground, player: Player, phase: int) -> None:
    set_phase(match, phase, NOBODY)
    match.bomb.x, match.bomb.y = player.x, player.y
    match.bomb.z = floor_under(ground.heights, ground.cell, player.x, player.y)


@rule
def drop_bomb(match: MatchState, ground: Ground, player: Player) -> None:
    if match.bomb.carrier == player.seat:
        stop_using(match, player)
        _put_down(match, ground, player, codes.DROPPED)
        match.bomb.dropper = player.seat
        tell_team(match, codes.BOMB_DROPPED_EVENT, player, False)


@rule
def _is_near(match: MatchState, player: Player, reach: int) -> bool:
    return (match.bomb.x - player.x) ** 2 + (match.bomb.y - player.y) ** 2 <= reach * reach


@rule
def _can_touch(match: MatchState, ground: Ground, player: Player, reach: int) -> bool:
    bomb = match.bomb
    if not _is_near(match, player, reach) or abs(bomb.z - player.z) > tuning.REACH_HEIGHT:
        return False
    top = bomb.z + tuning.BOMB_HEIGHT
    return line_of_sight(ground.heights, ground.cell, player.x, player.y, player.z + player.eye, bomb.x, bomb.y, top)


@inlined_rule
def pick_up_bomb(match: MatchState, ground: Ground, player: Player) -> None:
    bomb = match.bomb
    if bomb.phase != codes.DROPPED or player.team != match.attackers:
        return
    if bomb.dropper == player.seat:
        if not _is_near(match, player, tuning.PICK_UP_REACH):
            bomb.dropper = NOBODY
    elif _can_touch(match, ground, player, tuning.PICK_UP_REACH):
        set_phase(match, codes.CARRIED, player.seat)
        tell_team(match, codes.BOMB_PICKED_UP_EVENT, player, False)


@rule
def _site_under(ground: Ground, player: Player) -> int:
    for index in range(2):
        box = ground.landmarks.sites[index]
        if (
            box.min_x <= player.x <= box.max_x
            and box.min_y <= player.y <= box.max_y
            and box.min_z <= player.z <= box.max_z
        ):
            return index
    return NONE


@rule
def can_use(match: MatchState, ground: Ground, player: Player) -> bool:
    bomb = match.bomb
    if match.phase != codes.LIVE or player.airborne or player.health == 0:
        return False
    if player.team == match.attackers:
        return bomb.carrier == player.seat and _site_under(ground, player) != NONE
    free = bomb.phase == codes.PLANTED and (bomb.defuser == NOBODY or bomb.defuser == player.seat)
    return free and _can_touch(match, ground, player, tuning.DEFUSE_REACH)


@rule
def use_ticks(player: Player) -> int:
    """The whole length of the plant or defuse under way."""
    if player.activity == codes.PLANTING:
        return tuning.PLANT_TICKS
    return tuning.KIT_DEFUSE_TICKS if player.has_kit else tuning.DEFUSE_TICKS


@rule
def is_using(player: Player) -> bool:
    return player.activity == codes.PLANTING or player.activity == codes.DEFUSING


@rule
def stop_using(match: MatchState, player: Player) -> None:
    if is_using(player):
        player.activity, player.busy_ticks, match.bomb.defuser = codes.NOTHING, 0, NOBODY


@inlined_rule
def hold_use(match: MatchState, ground: Ground, player: Player, held: bool) -> None:
    """Start or give up a plant or defuse, before the player moves, so it is judged where the seat last saw itself."""
    if not held:
        stop_using(match, player)
    elif not is_using(player) and can_use(match, ground, player):
        planting = player.team == match.attackers
        player.activity = codes.PLANTING if planting else codes.DEFUSING
        player.busy_ticks = use_ticks(player)
        player.vx = player.vy = player.spare_x = player.spare_y = 0
        match.bomb.defuser = NOBODY if planting else player.seat
        make_noise(player, codes.PLANTING_SOUND if planting else codes.DEFUSING_SOUND)


@inlined_rule
def is_in_play(match: MatchState) -> bool:
    """Whether anyone could be picking the bomb up, or is planting or defusing it."""
    bomb = match.bomb
    if bomb.phase == codes.CARRIED:
        return is_using(match.players[bomb.carrier])
    return bomb.phase == codes.DROPPED or bomb.defuser != NOBODY


@inlined_rule
def work_on_bomb(match: MatchState, ground: Ground, player: Player) -> None:
    if not is_using(player):
        return
    player.busy_ticks -= 1
    if player.busy_ticks:
        return
    if player.activity == codes.PLANTING:
        _put_down(match, ground, player, codes.PLANTED)
        match.bomb.site, match.bomb.fuse = _site_under(ground, player), tuning.FUSE_TICKS
        player.plants += 1
    else:
        set_phase(match, codes.DEFUSED, NOBODY)
        player.defuses += 1
    tell_team(match, codes.PLANTED_EVENT if player.activity == codes.PLANTING else codes.DEFUSED_EVENT, player, True)
    pay(player, tuning.DEED_PAY)
    stop_using(match, player)


@rule
def burn_fuse(match: MatchState) -> None:
    bomb = match.bomb
    if bomb.phase == codes.PLANTED and bomb.phase_tick < match.tick:
        bomb.fuse -= 1
        if bomb.fuse == 0:
            set_phase(match, codes.EXPLODED, NOBODY)
