"""Copying state into the records of a snapshot row, in the wire's own steps. `views` decides who gets which."""

from typing import Any

from fusewire.games.defusal import codes
from fusewire.games.defusal.bomb import can_use, is_using, use_ticks
from fusewire.games.defusal.state import NOBODY, Ground, MatchState, Player, Ranges
from fusewire.games.defusal.weapons import ticks_until_ready
from fusewire.jit import rule
from fusewire.protocol.defusal import SCHEMA, tuning
from fusewire.protocol.defusal.aiming import RECOIL_STEP, recoil
from fusewire.protocol.defusal.geometry import TURN, nearest
from fusewire.protocol.rows import NONE


def _step(block: str, name: str) -> int:
    """A field's declared step, in the hundredths that the state counts in."""
    (field,) = (field for each in SCHEMA.blocks if each.name == block for field in each.fields if field.name == name)
    return 100 * field.step[0] // field.step[1]


_YAW, _PITCH = _step("bodies", "yaw"), _step("bodies", "pitch")
BODY_SPEED_STEP, _CLIMB = _step("bodies", "vx"), _step("bodies", "vz")
BOX_STEP, _CELL = _step("sites", "min_x"), _step("surroundings", "cell")
_WHOLE_PROGRESS = 200


@rule
def _progress(player: Player) -> int:
    if not is_using(player):
        return 0
    return nearest((use_ticks(player) - player.busy_ticks) * _WHOLE_PROGRESS, use_ticks(player))


@rule
def write_match(match: MatchState, out: Any) -> None:
    out.phase, out.attackers, out.team_size = match.phase, match.attackers, match.seats // 2
    out.round, out.clock = match.round_number, match.clock
    out.score[0], out.score[1] = match.score[0], match.score[1]
    out.winner = out.reason = NONE
    if match.rounds_done:
        latest = match.rounds[match.rounds_done - 1]
        out.winner, out.reason = latest.winner, latest.reason
    alive = 0
    for seat in range(match.seats):
        if match.players[seat].health > 0:
            alive |= 1 << seat
    out.alive = alive


@rule
def _write_pose(player: Player, out: Any) -> None:
    out.x, out.y, out.z = player.x, player.y, player.z
    out.crouched, out.weapon, out.activity = player.crouched, player.weapon, player.activity


@rule
def write_me(match: MatchState, ground: Ground, player: Player, out: Any) -> None:
    _write_pose(player, out)
    out.vx, out.vy, out.vz, out.airborne = player.vx, player.vy, player.vz, player.airborne
    out.yaw, out.pitch, out.eye = player.yaw, player.pitch, player.eye
    out.team, out.attacking = player.team, player.team == match.attackers
    out.has_rifle, out.has_kit, out.has_bomb = player.has_rifle, player.has_kit, match.bomb.carrier == player.seat
    out.radio_ready = player.radio_waiting == NONE and match.tick + 1 - player.radio_tick >= tuning.RADIO_TICKS
    out.can_use = can_use(match, ground, player)
    out.health, out.armour, out.money = player.health, player.armour, player.money
    out.pistol_ammo, out.pistol_reserve = player.ammo[codes.PISTOL], player.reserve[codes.PISTOL]
    out.rifle_ammo, out.rifle_reserve = player.ammo[codes.RIFLE], player.reserve[codes.RIFLE]
    kick_yaw, kick_pitch = recoil(player.heat)
    out.recoil_yaw, out.recoil_pitch = kick_yaw // RECOIL_STEP, kick_pitch // RECOIL_STEP
    out.ready_in, out.progress = ticks_until_ready(player), _progress(player)


@rule
def write_motor(player: Player, out: Any) -> None:
    out.active_yaw, out.active_pitch = player.active.yaw, player.active.pitch
    out.newest_yaw, out.newest_pitch = player.newest.yaw, player.newest.pitch


@rule
def write_blip(player: Player, out: Any) -> None:
    _write_pose(player, out)
    out.seat, out.health, out.yaw = player.seat, player.health, nearest(player.yaw, _YAW) % (TURN // _YAW)


@rule
def write_body(match: MatchState, player: Player, with_health: bool, out: Any) -> None:
    write_blip(player, out)
    out.team, out.airborne, out.pitch = player.team, player.airborne, nearest(player.pitch, _PITCH)
    out.vx, out.vy, out.vz = (
        nearest(player.vx, BODY_SPEED_STEP),
        nearest(player.vy, BODY_SPEED_STEP),
        nearest(player.vz, _CLIMB),
    )
    out.firing = match.tick - player.shot.tick < tuning.FIRING_TICKS
    if not with_health:
        out.health = NONE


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


@rule
def write_sites(ground: Ground, row: Any) -> None:
    row.sites_count = 2
    for letter in range(2):
        box, out = ground.landmarks.sites[letter], row.sites[letter]
        out.letter = letter
        out.min_x, out.min_y, out.min_z = box.min_x // BOX_STEP, box.min_y // BOX_STEP, box.min_z // BOX_STEP
        out.max_x, out.max_y, out.max_z = box.max_x // BOX_STEP, box.max_y // BOX_STEP, box.max_z // BOX_STEP


@rule
def write_surroundings(ground: Ground, ranges: Ranges, player: Player, out: Any) -> None:
    out.cell = ground.cell // _CELL
    found, cells = ranges[player.y // ground.cell, player.x // ground.cell], out.ranges
    for bearing in range(len(cells)):
        cells[bearing] = found[bearing]


@rule
def write_score(player: Player, out: Any) -> None:
    out.seat, out.team, out.has_rifle, out.has_kit = player.seat, player.team, player.has_rifle, player.has_kit
    out.health, out.armour, out.money = player.health, player.armour, player.money
    out.ammo, out.progress = player.ammo[player.weapon], _progress(player)
    out.kills, out.deaths, out.damage = player.kills, player.deaths, player.damage
    out.plants, out.defuses = player.plants, player.defuses


@rule
def write_shot(player: Player, out: Any) -> None:
    shot = player.shot
    out.seat, out.weapon, out.hit = player.seat, shot.weapon, shot.victim != NOBODY
    out.from_x, out.from_y, out.from_z = shot.from_x, shot.from_y, shot.from_z
    out.to_x, out.to_y, out.to_z = shot.to_x, shot.to_y, shot.to_z
