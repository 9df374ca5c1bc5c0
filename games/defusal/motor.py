"""The hands: how a command's aim and trigger reach the view. It limits hands, never eyes."""

from typing import Any

from fusewire.games.defusal.chance import TREMOR, draw
from fusewire.games.defusal.state import Intent, MatchState, Player
from fusewire.jit import inlined_rule, rule
from fusewire.protocol.defusal.aiming import next_turn
from fusewire.protocol.defusal.geometry import RIGHT_ANGLE, TURN, clamp, divide, root, turn_between
from fusewire.protocol.defusal.tuning import MOTOR_DELAY, TREMOR_PERCENT
from fusewire.protocol.rows import NONE

_HALF = 1 << 15


@rule
def _copy(source: Intent, target: Intent) -> None:
    target.yaw, target.pitch, target.fire = source.yaw, source.pitch, source.fire


@rule
def take_aim(player: Player, command: Any) -> None:
    if command.yaw != NONE:
        player.newest.yaw = command.yaw
    if command.pitch != NONE:
        player.newest.pitch = command.pitch


@rule
def face(player: Player, yaw: int) -> None:
    """Put the view at rest, with nothing on its way to the hands."""
    player.yaw, player.pitch, player.yaw_speed, player.pitch_speed, player.shake = yaw, 0, 0, 0, 0
    player.newest.yaw, player.newest.pitch, player.newest.fire = yaw, 0, 0
    _copy(player.newest, player.active)
    for slot in range(MOTOR_DELAY):
        _copy(player.newest, player.delayed[slot])


@inlined_rule
def turn_view(match: MatchState, player: Player) -> None:
    if not player.under_motor:
        _copy(player.newest, player.active)
        player.yaw, player.pitch = player.active.yaw, player.active.pitch
        return
    slot = player.delayed[match.tick % MOTOR_DELAY]
    _copy(slot, player.active)
    _copy(player.newest, slot)
    yaw, pitch = player.active.yaw, player.active.pitch
    if yaw == player.yaw and pitch == player.pitch and not (player.shake or player.yaw_speed or player.pitch_speed):
        return
    # Tremor moves the target and not the view, so the limits on speed hold with it.
    reach = player.shake * TREMOR_PERCENT // 100
    if reach:
        bits = draw(match, TREMOR, player.seat)
        yaw += divide(((bits & 0xFFFF) - _HALF) * reach, _HALF)
        pitch = clamp(pitch + divide(((bits >> 16) - _HALF) * reach, _HALF), -RIGHT_ANGLE, RIGHT_ANGLE)
    yaw_speed, pitch_speed = next_turn(
        turn_between(player.yaw, yaw), pitch - player.pitch, player.yaw_speed, player.pitch_speed
    )
    player.yaw_speed, player.pitch_speed = yaw_speed, pitch_speed
    player.yaw = (player.yaw + yaw_speed) % TURN
    player.pitch = clamp(player.pitch + pitch_speed, -RIGHT_ANGLE, RIGHT_ANGLE)
    player.shake = max(root(yaw_speed * yaw_speed + pitch_speed * pitch_speed), player.shake * 7 // 8)
