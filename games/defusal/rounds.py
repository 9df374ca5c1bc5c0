"""How rounds start and end, and how they make a match."""

from fusewire.games.defusal import codes
from fusewire.games.defusal.bomb import set_phase, stop_using
from fusewire.games.defusal.chance import CARRIER, SPAWN, draw
from fusewire.games.defusal.equipment import fill_ammunition, lose_belongings, pay_for_round
from fusewire.games.defusal.movement import face
from fusewire.games.defusal.signals import AMOUNT, field, tell_all
from fusewire.games.defusal.state import LONG_AGO, NOBODY, MatchState, Player, Spawn, World
from fusewire.jit import inlined_rule, rule
from fusewire.jit.lanes import lanes, mask
from fusewire.protocol.defusal.behaviours import Rules
from fusewire.protocol.defusal.terrain import floor_under
from fusewire.protocol.rows import NONE


@rule
def start_round(match: MatchState, world: World) -> None:
    rules, size = world.rules, match.seats // 2
    new_half = match.round_number % rules.HALF_ROUNDS == 0
    match.attackers = match.round_number // rules.HALF_ROUNDS
    match.round_number += 1
    match.phase, match.clock = codes.BUY, rules.BUY_TICKS
    match.flying = match.smoking = 0
    for seat in range(match.seats):
        player = match.players[seat]
        if new_half:
            player.money, match.losses[player.team] = rules.START_MONEY, 0
            lose_belongings(player)
        spawns = world.landmarks.spawns[player.team != match.attackers]
        _spawn(world, player, spawns[(seat + draw(match, SPAWN, player.team)) % size])
    set_phase(match, codes.CARRIED, match.attackers * size + draw(match, CARRIER, 0) % size)
    match.bomb.site, match.bomb.fuse, match.bomb.dropper, match.bomb.defuser = NONE, NONE, NOBODY, NOBODY
    tell_all(match, codes.ROUND_START_EVENT | field(AMOUNT, match.round_number))


@rule
def _spawn(world: World, player: Player, spawn: Spawn) -> None:
    rules = world.rules
    player.x, player.y, player.z = spawn.x, spawn.y, floor_under(world.heights, world.cell, spawn.x, spawn.y)
    player.vx = player.vy = player.vz = player.spare_x = player.spare_y = player.spare_z = player.stride = 0
    player.crouched = player.airborne = player.busy_ticks = player.cooldown = player.heat = 0
    player.fatigue = player.slowed = player.unsteadiness = player.blind_until = 0
    player.health, player.eye, player.activity = rules.FULL_HEALTH, rules.EYE_HEIGHT[0], codes.NOTHING
    player.weapon = codes.RIFLE if player.has_rifle else codes.PISTOL
    fill_ammunition(rules, player, codes.PISTOL)
    if player.has_rifle:
        fill_ammunition(rules, player, codes.RIFLE)
    face(player, spawn.yaw)
    player.shot.tick = LONG_AGO


@inlined_rule
def living(match: MatchState) -> int:
    """Return a mask of the living seats."""
    seats = 0
    for player in lanes(match.players, match.seats):
        seats |= mask(player, player.health > 0)
    return seats


@inlined_rule
def team_mask(match: MatchState, team: int) -> int:
    size = match.seats // 2
    return (1 << size) - 1 << team * size


@inlined_rule
def judge_round(match: MatchState, rules: Rules) -> None:
    """Run the clock, and end the round if it is decided. The order of these tests settles every tie."""
    attackers, defenders, bomb = match.attackers, 1 - match.attackers, match.bomb.phase
    planted, alive = match.bomb.site != NONE, living(match)
    if not planted:
        match.clock -= 1
    if bomb == codes.DEFUSED:
        _end_round(match, rules, defenders, codes.BY_DEFUSE)
    elif bomb == codes.EXPLODED:
        _end_round(match, rules, attackers, codes.BY_EXPLOSION)
    elif not planted and not alive & team_mask(match, attackers):
        _end_round(match, rules, defenders, codes.BY_ELIMINATION)
    elif not alive & team_mask(match, defenders):
        _end_round(match, rules, attackers, codes.BY_ELIMINATION)
    elif not planted and match.clock == 0:
        _end_round(match, rules, defenders, codes.BY_TIME)


@rule
def _end_round(match: MatchState, rules: Rules, winner: int, reason: int) -> None:
    result = match.rounds[match.rounds_done]
    result.attackers, result.winner, result.reason = match.attackers, winner, reason
    result.planted = match.bomb.site != NONE
    match.rounds_done += 1
    match.score[winner] += 1
    pay_for_round(match, rules, winner)
    tell_all(match, codes.ROUND_END_EVENT | field(AMOUNT, winner))
    for seat in range(match.seats):
        player = match.players[seat]
        stop_using(match, player)
        player.vx = player.vy = player.vz = 0
    if match.score[winner] == rules.ROUNDS_TO_WIN or match.round_number == match.last_round:
        match.phase, match.clock = codes.FINISHED, 0
    else:
        match.phase, match.clock = codes.OVER, rules.PAUSE_TICKS
