"""Sounds. Who hears one is settled on the tick that it is made, so nothing out of earshot leaves a trace."""

from typing import Any

from fusewire.games.defusal import codes
from fusewire.games.defusal.loudness import DISTANCE_STEP, HEARD_SECTORS, faintness
from fusewire.games.defusal.state import NOBODY, MatchState, Player
from fusewire.jit import rule
from fusewire.protocol.defusal.geometry import TURN, cosine, nearest, root, sine
from fusewire.protocol.defusal.tuning import BEEP_TICKS, EARSHOT

rule(faintness)
_WIDTH = TURN // HEARD_SECTORS
_BORDERS = tuple((cosine(yaw), sine(yaw)) for yaw in range(_WIDTH // 2, TURN // 2, _WIDTH))


@rule
def heard_bearing(x: int, y: int) -> int:
    """What `geometry.sector` finds by search. Counting the borders passed takes no branch, and a fifth of the time."""
    passed, x, y = (0, x, y) if y >= 0 else (len(_BORDERS), -x, -y)
    for east, north in _BORDERS:
        passed += east * y > north * x
    return passed % HEARD_SECTORS


@rule
def make_noise(player: Player, kind: int) -> None:
    player.noises |= 1 << kind


@rule
def carry_sounds(match: MatchState) -> None:
    """At the end of a tick, when everyone has moved."""
    for seat in range(match.seats):
        player = match.players[seat]
        if player.noises:
            for kind in range(codes.SOUND_KINDS):
                if player.noises >> kind & 1:
                    _carry(match, kind, seat, player.x, player.y)
            player.noises = 0
    bomb = match.bomb
    if bomb.phase == codes.PLANTED and (match.tick - bomb.phase_tick) % BEEP_TICKS == 0:
        _carry(match, codes.BEEP_SOUND, NOBODY, bomb.x, bomb.y)


@rule
def _carry(match: MatchState, kind: int, maker: int, x: int, y: int) -> None:
    for seat in range(match.seats):
        listener = match.players[seat]
        dx, dy = x - listener.x, y - listener.y
        square = dx * dx + dy * dy
        if seat != maker and listener.health > 0 and square <= EARSHOT[kind] ** 2:
            source = match.ears[seat].sources[seat if maker == NOBODY else maker]
            heard = source.sounds[kind]
            source.tick = heard.tick = match.tick
            heard.bearing, heard.distance = heard_bearing(dx, dy), nearest(root(square), DISTANCE_STEP)


@rule
def listen(match: MatchState, listener: Player, since: int, row: Any) -> None:
    """Fill the sounds block with the loudest since a tick."""
    for seat in range(match.seats):
        source = match.ears[listener.seat].sources[seat]
        if source.tick > since:
            teammate = 1 if seat != listener.seat and match.players[seat].team == listener.team else 0
            for kind in range(codes.SOUND_KINDS):
                heard = source.sounds[kind]
                if heard.tick > since:
                    _rank(row, kind, teammate, int(heard.bearing), int(heard.distance))


@rule
def _rank(row: Any, kind: int, teammate: int, bearing: int, distance: int) -> None:
    newest, sounds = faintness(kind, teammate, bearing, distance), row.sounds
    place = int(row.sounds_count)
    while place:
        before = sounds[place - 1]
        if faintness(int(before.kind), int(before.teammate), int(before.bearing), int(before.distance)) <= newest:
            break
        if place < len(sounds):
            sounds[place] = before
        place -= 1
    if place < len(sounds):
        sound = sounds[place]
        sound.kind, sound.teammate, sound.bearing, sound.distance = kind, teammate, bearing, distance
        row.sounds_count = min(row.sounds_count + 1, len(sounds))
