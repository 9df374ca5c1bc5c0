"""How rounds start and end, and how they make a match."""

from fusewire.games.defusal import codes
from fusewire.games.defusal.bomb import set_phase, stop_using
from fusewire.games.defusal.chance import CARRIER, SPAWN, draw
from fusewire.games.defusal.economy import lose_belongings, pay_for_round
from fusewire.games.defusal.motor import face
from fusewire.games.defusal.notices import tell_all
from fusewire.games.defusal.state import LONG_AGO, NOBODY, Ground, MatchState, Player, Start
from fusewire.games.defusal.weapons import fill_ammunition
from fusewire.jit import rule
from fusewire.protocol.defusal import tuning
from fusewire.protocol.defusal.terrain import floor_under
from fusewire.protocol.rows import NONE


@rule
def start_round(match: MatchState, ground: Ground) -> None:
    new_half = match.round_number % tuning.HALF_ROUNDS == 0
    match.attackers = match.round_number // tuning.HALF_ROUNDS
    match.round_number += 1
    match.phase, match.clock = codes.BUY, tuning.BUY_TICKS
    size = match.seats // 2
    for seat in range(match.seats):
        player = match.players[seat]
        if new_half:
            player.money, match.losses[player.team] = tuning.START_MONEY, 0
            lose_belongings(player)
        starts = ground.landmarks.attack_starts if player.team == match.attackers else ground.landmarks.defend_starts
        _spawn(ground, player, starts[(seat + draw(match, SPAWN, player.team)) % size])
    set_phase(match, codes.CARRIED, match.attackers * size + draw(match, CARRIER, 0) % size)
    match.bomb.site, match.bomb.fuse, match.bomb.dropper, match.bomb.defuser = NONE, NONE, NOBODY, NOBODY
    tell_all(match, codes.ROUND_START_EVENT, match.round_number)


@rule
def _spawn(ground: Ground, player: Player, start: Start) -> None:
    player.x, player.y, player.z = start.x, start.y, floor_under(ground.heights, ground.cell, start.x, start.y)
    player.vx = player.vy = player.vz = player.spare_x = player.spare_y = player.spare_z = player.stride = 0
    player.crouched = player.airborne = player.busy_ticks = player.cooldown = player.heat = 0
    player.health, player.eye, player.activity = tuning.FULL_HEALTH, tuning.EYE_HEIGHT[0], codes.NOTHING
    player.weapon = codes.RIFLE if player.has_rifle else codes.PISTOL
    fill_ammunition(player, codes.PISTOL)
    if player.has_rifle:
        fill_ammunition(player, codes.RIFLE)
    face(player, start.yaw)
    player.shot.tick = LONG_AGO


@rule
def any_alive(match: MatchState, team: int) -> bool:
    size, health = match.seats // 2, 0
    for seat in range(team * size, (team + 1) * size):
        health += match.players[seat].health
    return health > 0


@rule
def judge_round(match: MatchState) -> None:
    """Run the clock, and end the round if it is decided. The order of these tests settles every tie."""
    attackers, defenders, bomb = match.attackers, 1 - match.attackers, match.bomb.phase
    planted = match.bomb.site != NONE
    if not planted:
        match.clock -= 1
    if bomb == codes.DEFUSED:
        _end_round(match, defenders, codes.BY_DEFUSE)
    elif bomb == codes.EXPLODED:
        _end_round(match, attackers, codes.BY_EXPLOSION)
    elif not planted and not any_alive(match, attackers):
        _end_round(match, defenders, codes.BY_ELIMINATION)
    elif not any_alive(match, defenders):
        _end_round(match, attackers, codes.BY_ELIMINATION)
    elif not planted and match.clock == 0:
        _end_round(match, defenders, codes.BY_TIME)


@rule
def _end_round(match: MatchState, winner: int, reason: int) -> None:
    result = match.rounds[match.rounds_done]
    result.attackers, result.winner, result.reason = match.attackers, winner, reason
    result.planted = match.bomb.site != NONE
    match.rounds_done += 1
    match.score[winner] += 1
    pay_for_round(match, winner)
    tell_all(match, codes.ROUND_END_EVENT, winner)
    for seat in range(match.seats):
        player = match.players[seat]
        stop_using(match, player)
        player.vx = player.vy = player.vz = 0
    if match.score[winner] == tuning.ROUNDS_TO_WIN or match.round_number == match.last_round:
        match.phase, match.clock = codes.FINISHED, 0
    else:
        match.phase, match.clock = codes.OVER, tuning.PAUSE_TICKS
