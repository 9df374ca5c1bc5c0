"""What a player can see and hear. Only views call this, so no state depends on it."""

from typing import Any

from fusewire.codec.compiled import rule
from fusewire.games.defusal import codes
from fusewire.games.defusal.combat import HEARD_SECTORS
from fusewire.games.defusal.state import Ground, MatchState, Player
from fusewire.protocol.defusal import tuning
from fusewire.protocol.defusal.geometry import ONE, cosine, divide, nearest, root, sector, sine
from fusewire.protocol.defusal.terrain import line_of_sight
from fusewire.protocol.defusal.tuning import BODY_RADIUS, EARSHOT, VIEW_HEIGHT, VIEW_WIDTH

_DISTANCE_STEP = 200

Gaze = tuple[int, int, int, int]  # the cosine and sine of the yaw, then of the pitch


@rule
def gaze_of(player: Player) -> Gaze:
    return cosine(player.yaw), sine(player.yaw), cosine(player.pitch), sine(player.pitch)


@rule
def _sees_point(ground: Ground, viewer: Player, gaze: Gaze, x: int, y: int, z: int) -> bool:
    east, north, level, rise = gaze
    eye = viewer.z + viewer.eye
    dx, dy, dz = x - viewer.x, y - viewer.y, z - eye
    ahead, aside = dx * east + dy * north, (dy * east - dx * north) * ONE
    depth, above = ahead * level + dz * rise * ONE, dz * level * ONE - ahead * rise
    if abs(aside) * VIEW_WIDTH[1] > depth * VIEW_WIDTH[0] or abs(above) * VIEW_HEIGHT[1] > depth * VIEW_HEIGHT[0]:
        return False
    return line_of_sight(ground.heights, ground.cell, viewer.x, viewer.y, eye, x, y, z)


@rule
def sees_body(ground: Ground, viewer: Player, gaze: Gaze, body: Player) -> bool:
    """Whether the top of the head, either shoulder or the hip shows. At arm's length, the feet count too."""
    stance, dx, dy = body.crouched, body.x - viewer.x, body.y - viewer.y
    if _sees_point(ground, viewer, gaze, body.x, body.y, body.z + tuning.BODY_HEIGHT[stance]):
        return True
    distance = max(root(dx * dx + dy * dy), 1)
    side_x, side_y = divide(-dy * (BODY_RADIUS - 1), distance), divide(dx * (BODY_RADIUS - 1), distance)
    neck = body.z + tuning.NECK_HEIGHT[stance]
    if _sees_point(ground, viewer, gaze, body.x + side_x, body.y + side_y, neck):
        return True
    if _sees_point(ground, viewer, gaze, body.x - side_x, body.y - side_y, neck):
        return True
    # Nothing overhangs, so what hides the head hides all below it, unless the head is above the view.
    return _looks_below(viewer, gaze, body, distance) and (
        _sees_point(ground, viewer, gaze, body.x, body.y, body.z + tuning.HIP_HEIGHT[stance])
        or _sees_point(ground, viewer, gaze, body.x, body.y, body.z + 1)
    )


@rule
def _looks_below(viewer: Player, gaze: Gaze, body: Player, distance: int) -> bool:
    """Whether the head may be above the top edge of the view. It only saves casting rays."""
    _, _, _, rise = gaze
    over_eye = body.z + tuning.BODY_HEIGHT[body.crouched] - viewer.z - viewer.eye
    return rise < -ONE // 4 or over_eye * 8 > distance


@rule
def sees_bomb(match: MatchState, ground: Ground, viewer: Player, gaze: Gaze) -> bool:
    bomb = match.bomb
    return bomb.phase != codes.CARRIED and _sees_point(
        ground, viewer, gaze, bomb.x, bomb.y, bomb.z + tuning.BOMB_HEIGHT
    )


@rule
def listen(match: MatchState, listener: Player, since: int, row: Any) -> None:
    """Fill the sounds block with the loudest since a tick."""
    for seat in range(match.seats):
        source = match.players[seat]
        if source.noisy_tick > since and seat != listener.seat:
            for kind in range(codes.SOUND_KINDS):
                noise = source.noises[kind]
                if noise.tick > since:
                    _hear(row, kind, source.team == listener.team, noise.x - listener.x, noise.y - listener.y)
    bomb = match.bomb
    last_beep = match.tick - (match.tick - bomb.phase_tick) % tuning.BEEP_TICKS
    if bomb.phase == codes.PLANTED and last_beep > since:
        _hear(row, codes.BEEP_SOUND, False, bomb.x - listener.x, bomb.y - listener.y)


@rule
def _faintness(kind: int, teammate: int, bearing: int, distance: int) -> int:
    """Sounds are ranked by what is sent and nothing finer, or their order would tell more than they do."""
    return (((distance * _DISTANCE_STEP * 1024 // EARSHOT[kind]) * 32 + kind) * 2 + teammate) * 32 + bearing


@rule
def _hear(row: Any, kind: int, teammate: bool, dx: int, dy: int) -> None:
    square = dx * dx + dy * dy
    if square > EARSHOT[kind] ** 2:
        return
    bearing, distance = sector(dx, dy, HEARD_SECTORS), nearest(root(square), _DISTANCE_STEP)
    faintness, sounds = _faintness(kind, 1 if teammate else 0, bearing, distance), row.sounds
    place = int(row.sounds_count)
    while place:
        before = sounds[place - 1]
        if _faintness(int(before.kind), int(before.teammate), int(before.bearing), int(before.distance)) <= faintness:
            break
        if place < len(sounds):
            sounds[place] = before
        place -= 1
    if place < len(sounds):
        sound = sounds[place]
        sound.kind, sound.teammate, sound.bearing, sound.distance = kind, teammate, bearing, distance
        row.sounds_count = min(row.sounds_count + 1, len(sounds))
