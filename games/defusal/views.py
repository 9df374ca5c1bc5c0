"""Fog of war: which records each viewer gets. A row depends on nothing that its seat may not know."""

from typing import Any

import numpy as np

from fusewire.games.defusal import codes
from fusewire.games.defusal.bomb import can_use, use_ticks
from fusewire.games.defusal.combat import cone_of
from fusewire.games.defusal.effects import write_all_grenades, write_grenades, write_impacts
from fusewire.games.defusal.equipment import is_using, ticks_until_ready
from fusewire.games.defusal.movement import tiredness
from fusewire.games.defusal.rounds import living, team_mask
from fusewire.games.defusal.sight import BOMB_IN_SIGHT, cell_under, look
from fusewire.games.defusal.signals import log_of, write_events, write_radio, write_sounds
from fusewire.games.defusal.state import (
    CURSOR,
    LANDMARKS,
    MATCH,
    NOBODY,
    SNAPSHOT,
    Bytes,
    Cursor,
    Level,
    MatchState,
    Player,
    World,
    world_of,
)
from fusewire.jit import inlined_rule, rule, rule_kernel
from fusewire.jit.lanes import members
from fusewire.jit.structs import view
from fusewire.protocol.defusal import SCHEMA
from fusewire.protocol.defusal.aiming import RECOIL_STEP, recoil
from fusewire.protocol.defusal.behaviours import Rules
from fusewire.protocol.defusal.geometry import TURN, nearest
from fusewire.protocol.game import SPECTATOR, Cursors, Seats
from fusewire.protocol.integers import where
from fusewire.protocol.rows import NONE, Rows

# A bit for each of a seat's blocks, so that training pays only for those that it observes.
BLOCK_BITS = {block.name: 1 << place for place, block in enumerate(SCHEMA.blocks)}
EVERY_BLOCK = -1
_MATCH, _ME, _BOMB, _SITES, _SURROUNDINGS, _SOUNDS = (
    BLOCK_BITS[name] for name in ("match", "me", "bomb", "sites", "surroundings", "sounds")
)
_STATUS, _IMPACTS = BLOCK_BITS["status"], BLOCK_BITS["impacts"]
_PLAYERS, _GRENADES = BLOCK_BITS["bodies"] | BLOCK_BITS["radar"], BLOCK_BITS["grenades"] | BLOCK_BITS["smokes"]

# The eyes that were last looked through, and what they saw. A dead seat follows the next living one, so this saves
# nearly every repeat.
Glance = tuple[int, int]
NO_GLANCE = (NOBODY, 0)


def _step(block: str, name: str) -> int:
    """Return a field's declared step, in the hundredths that the state counts in."""
    (field,) = (field for each in SCHEMA.blocks if each.name == block for field in each.fields if field.name == name)
    return 100 * field.step[0] // field.step[1]


_YAW, _PITCH = _step("bodies", "yaw"), _step("bodies", "pitch")
BODY_SPEED_STEP, _CLIMB = _step("bodies", "vx"), _step("bodies", "vz")
BOX_STEP, _CELL = _step("sites", "min_x"), _step("surroundings", "cell")
_SITES_BLOCK = LANDMARKS.fields["sites_block"][1]
_WHOLE_PROGRESS, _WIDEST = 200, 255


@rule_kernel
def write_views(
    states: Bytes, number: int, level: Level, viewers: Seats, sent: Cursors, acknowledged: Cursors, rows: Rows
) -> None:
    """Fill a row for each viewer of one match, and move `sent` past what it holds."""
    match, world, glance = view(MATCH, states, number), world_of(level), NO_GLANCE
    cells = rows.view(np.int32)
    for cell in range(len(cells)):
        cells[cell] = 0  # or records past a block's count would show what the row's last viewer saw
    for index in range(len(rows)):
        row, cursors = view(SNAPSHOT, rows, index), (view(CURSOR, sent, index), view(CURSOR, acknowledged, index))
        if viewers[index] == SPECTATOR:
            _write_overview(match, world, cursors[0], cursors[1], row)
        else:
            glance = write_seat(match, world, match.players[viewers[index]], cursors, row, EVERY_BLOCK, glance)


@rule
def write_seat(
    match: MatchState, world: World, player: Player, cursors: tuple[Cursor, Cursor], row: Any, wanted: int, last: Glance
) -> Glance:
    """Write the wanted blocks, and perhaps a few more. `cursors` are what was sent and what was acknowledged."""
    rules, alive, (sent, acknowledged) = world.rules, living(match), cursors
    teammates, attacking = alive & team_mask(match, player.team), player.team == match.attackers
    followed = _followed(player.seat, teammates)
    eyes = match.players[where(followed == NOBODY, player.seat, followed)]
    if followed != last[0]:
        last = (
            followed,
            look(match, world, eyes) if followed != NOBODY and wanted & (_PLAYERS | _BOMB | _IMPACTS) else 0,
        )

    row.tick, row.seat, row.last_command = match.tick, player.seat, NONE
    row.match_count = row.me_count = row.bomb_count = row.surroundings_count = 1
    row.bodies_count = row.radar_count = row.sounds_count = 0
    row.spectating_count, row.motor_count = followed != player.seat, (followed == player.seat) & player.under_motor
    if row.spectating_count:
        row.spectating.seat = NONE if followed == NOBODY else followed
    if row.motor_count:
        write_motor(player, row.motor)
    if wanted & _MATCH:
        write_match(match, row.match)
    if wanted & _ME:
        write_me(match, world, player, row.me)
    if wanted & _PLAYERS:
        _write_players(match, rules, last[1] & alive, teammates & ~(1 << player.seat), row)
    if wanted & _BOMB:
        write_bomb(match, attacking, not attacking, last[1] & BOMB_IN_SIGHT != 0, row.bomb)
    if wanted & _SITES:
        _write_sites(world, row)
    if wanted & _SURROUNDINGS:
        _write_surroundings(world, eyes, row.surroundings)
    if wanted & _SOUNDS and followed != NOBODY:
        write_sounds(match, rules, eyes, sent.tick, row)
    row.grenades_count = row.smokes_count = row.impacts_count = 0
    if wanted & _STATUS:
        _write_status(match, rules, player, eyes, row)
    if wanted & _GRENADES and followed != NOBODY and match.flying | match.smoking:
        write_grenades(match, world, eyes, row)
    if wanted & _IMPACTS and followed != NOBODY:
        write_impacts(match, world, eyes, last[1] | team_mask(match, player.team), sent.tick, row)
    write_radio(match, player, sent, row)
    write_events(log_of(match, player.seat), sent, acknowledged, row)
    sent.tick = match.tick
    return last


@inlined_rule
def _followed(seat: int, teammates: int) -> int:
    """Return the seat itself while it lives, and then the next living teammate."""
    from_here = teammates >> seat << seat
    for other in members(from_here if from_here else teammates):
        return other
    return NOBODY


@inlined_rule
def _write_players(match: MatchState, rules: Rules, in_sight: int, teammates: int, row: Any) -> None:
    for seat in members(in_sight):
        write_body(match, rules, match.players[seat], teammates >> seat & 1 != 0, row.bodies[row.bodies_count])
        row.bodies_count += 1
    for seat in members(teammates & ~in_sight):
        _write_blip(match.players[seat], row.radar[row.radar_count])
        row.radar_count += 1


@rule
def _write_overview(match: MatchState, world: World, sent: Cursor, acknowledged: Cursor, row: Any) -> None:
    row.tick, row.seat, row.last_command = match.tick, NONE, NONE
    row.match_count, row.bomb_count, row.scoreboard_count = 1, 1, match.seats
    write_match(match, row.match)
    write_bomb(match, True, True, True, row.bomb)
    _write_sites(world, row)
    for seat in range(match.seats):
        player = match.players[seat]
        _write_score(world.rules, player, row.scoreboard[seat])
        if player.health > 0:
            write_body(match, world.rules, player, True, row.players[row.players_count])
            row.players_count += 1
        if player.shot.tick > sent.tick:
            _write_shot(player, row.shots[row.shots_count])
            row.shots_count += 1
    write_all_grenades(match, row)
    write_events(match.spectators, sent, acknowledged, row)
    sent.tick = match.tick


@inlined_rule
def _progress(rules: Rules, player: Player) -> int:
    if not is_using(player):
        return 0
    return nearest((use_ticks(rules, player) - player.busy_ticks) * _WHOLE_PROGRESS, use_ticks(rules, player))


@rule
def write_match(match: MatchState, out: Any) -> None:
    out.phase, out.attackers, out.team_size = match.phase, match.attackers, match.seats // 2
    out.round, out.clock, out.alive = match.round_number, match.clock, living(match)
    out.score[0], out.score[1] = match.score[0], match.score[1]
    out.winner = out.reason = NONE
    if match.rounds_done:
        latest = match.rounds[match.rounds_done - 1]
        out.winner, out.reason = latest.winner, latest.reason


@inlined_rule
def _write_pose(player: Player, out: Any) -> None:
    out.x, out.y, out.z = player.x, player.y, player.z
    out.crouched, out.weapon, out.activity = player.crouched, player.weapon, player.activity


@inlined_rule
def write_me(match: MatchState, world: World, player: Player, out: Any) -> None:
    _write_pose(player, out)
    out.vx, out.vy, out.vz, out.airborne = player.vx, player.vy, player.vz, player.airborne
    out.yaw, out.pitch, out.eye = player.yaw, player.pitch, player.eye
    out.team, out.attacking = player.team, player.team == match.attackers
    out.has_rifle, out.has_kit, out.has_bomb = player.has_rifle, player.has_kit, match.bomb.carrier == player.seat
    out.radio_ready = (player.radio_waiting == NONE) & (match.tick + 1 - player.radio_tick >= world.rules.RADIO_TICKS)
    out.can_use = can_use(match, world, player)
    out.health, out.armour, out.money = player.health, player.armour, player.money
    out.pistol_ammo, out.pistol_reserve = player.ammo[codes.PISTOL], player.reserve[codes.PISTOL]
    out.rifle_ammo, out.rifle_reserve = player.ammo[codes.RIFLE], player.reserve[codes.RIFLE]
    kick_yaw, kick_pitch = recoil(player.heat, world.rules)
    out.recoil_yaw, out.recoil_pitch = kick_yaw // RECOIL_STEP, kick_pitch // RECOIL_STEP
    out.ready_in, out.progress = ticks_until_ready(player), _progress(world.rules, player)


@rule
def _write_status(match: MatchState, rules: Rules, player: Player, eyes: Player, row: Any) -> None:
    out, alive, row.status_count = row.status, player.health > 0, 1
    out.has_smoke, out.has_flash = player.grenades[codes.SMOKE].held, player.grenades[codes.FLASH].held
    out.slowed, out.fatigue = alive and player.slowed > 0, tiredness(rules, player) if alive else 0
    out.blind = (max(eyes.blind_until - match.tick, 0) + 1) // 2 if eyes.health > 0 else 0
    out.spread = min(nearest(cone_of(rules, player), RECOIL_STEP), _WIDEST) if alive else 0


@inlined_rule
def write_motor(player: Player, out: Any) -> None:
    out.active_yaw, out.active_pitch = player.active.yaw, player.active.pitch
    out.newest_yaw, out.newest_pitch = player.newest.yaw, player.newest.pitch


@inlined_rule
def _write_blip(player: Player, out: Any) -> None:
    _write_pose(player, out)
    yaw = nearest(player.yaw, _YAW)
    out.seat, out.health, out.yaw = player.seat, player.health, where(yaw == TURN // _YAW, 0, yaw)


@rule
def write_body(match: MatchState, rules: Rules, player: Player, with_health: bool, out: Any) -> None:
    _write_blip(player, out)
    out.team, out.airborne, out.pitch = player.team, player.airborne, nearest(player.pitch, _PITCH)
    out.vx, out.vy = nearest(player.vx, BODY_SPEED_STEP), nearest(player.vy, BODY_SPEED_STEP)
    out.vz, out.firing = nearest(player.vz, _CLIMB), match.tick - player.shot.tick < rules.FIRING_TICKS
    out.health = where(with_health, player.health, NONE)


@rule
def write_bomb(match: MatchState, as_attacker: bool, as_defender: bool, in_sight: bool, out: Any) -> None:
    bomb = match.bomb
    out.site, out.fuse = bomb.site, bomb.fuse
    out.phase = out.since = out.carrier = out.plant_left = out.defuser = out.defuse_left = out.x = out.y = out.z = NONE
    if as_attacker or bomb.site != NONE:
        out.phase, out.since = bomb.phase, match.tick - bomb.phase_tick
    if as_attacker and bomb.phase == codes.CARRIED:
        carrier = match.players[bomb.carrier]
        out.carrier, out.x, out.y, out.z = carrier.seat, carrier.x, carrier.y, carrier.z
        if carrier.activity == codes.PLANTING:
            out.plant_left = carrier.busy_ticks
    elif as_attacker or in_sight:
        out.x, out.y, out.z = bomb.x, bomb.y, bomb.z
    if as_defender and bomb.defuser != NOBODY:
        out.defuser, out.defuse_left = bomb.defuser, match.players[bomb.defuser].busy_ticks


@inlined_rule
def _write_sites(world: World, row: Any) -> None:
    row.sites_count, cells, block = 2, view(_SITES_BLOCK, row.sites, 0), world.landmarks.sites_block
    for cell in range(len(block)):
        cells[cell] = block[cell]


@inlined_rule
def _write_surroundings(world: World, player: Player, out: Any) -> None:
    out.cell, ranges = world.cell // _CELL, cell_under(world, player).ranges
    for bearing in range(len(ranges)):
        out.ranges[bearing] = ranges[bearing]


@rule
def _write_score(rules: Rules, player: Player, out: Any) -> None:
    out.seat, out.team, out.has_rifle, out.has_kit = player.seat, player.team, player.has_rifle, player.has_kit
    out.health, out.armour, out.money = player.health, player.armour, player.money
    out.ammo, out.progress = player.ammo[player.weapon], _progress(rules, player)
    out.kills, out.deaths, out.damage = player.kills, player.deaths, player.damage
    out.plants, out.defuses = player.plants, player.defuses


@rule
def _write_shot(player: Player, out: Any) -> None:
    shot = player.shot
    out.seat, out.weapon, out.hit = player.seat, shot.weapon, shot.victim != NOBODY
    out.from_x, out.from_y, out.from_z = shot.from_x, shot.from_y, shot.from_z
    out.to_x, out.to_y, out.to_z = shot.to_x, shot.to_y, shot.to_z
