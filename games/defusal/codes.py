"""The protocol's named values as the integers that kernels use."""

from fusewire.protocol.declare import code
from fusewire.protocol.defusal import Activity, BombPhase, EventKind, GrenadeKind, Phase, Reason, SoundKind, Weapon

BUY = code(Phase.BUY)
LIVE = code(Phase.LIVE)
OVER = code(Phase.OVER)
FINISHED = code(Phase.FINISHED)

BY_EXPLOSION = code(Reason.EXPLODED)
BY_DEFUSE = code(Reason.DEFUSED)
BY_ELIMINATION = code(Reason.ELIMINATED)
BY_TIME = code(Reason.TIME)

KNIFE = code(Weapon.KNIFE)
PISTOL = code(Weapon.PISTOL)
RIFLE = code(Weapon.RIFLE)

SMOKE = code(GrenadeKind.SMOKE)
FLASH = code(GrenadeKind.FLASH)

NOTHING = code(Activity.NOTHING)
RELOADING = code(Activity.RELOADING)
DRAWING = code(Activity.DRAWING)
PLANTING = code(Activity.PLANTING)
DEFUSING = code(Activity.DEFUSING)

CARRIED = code(BombPhase.CARRIED)
DROPPED = code(BombPhase.DROPPED)
PLANTED = code(BombPhase.PLANTED)
DEFUSED = code(BombPhase.DEFUSED)
EXPLODED = code(BombPhase.EXPLODED)

FOOTSTEP_SOUND = code(SoundKind.FOOTSTEP)
LANDING_SOUND = code(SoundKind.LANDING)
SHOT_SOUND = tuple(code(SoundKind(weapon)) for weapon in Weapon)
RELOAD_SOUND = code(SoundKind.RELOAD)
PLANTING_SOUND = code(SoundKind.PLANTING)
DEFUSING_SOUND = code(SoundKind.DEFUSING)
BEEP_SOUND = code(SoundKind.BEEP)
BOUNCE_SOUND = code(SoundKind.BOUNCE)
SMOKE_SOUND = code(SoundKind.SMOKE)
FLASH_SOUND = code(SoundKind.FLASH)
PLAYER_SOUNDS = BEEP_SOUND  # the kinds below this are those that a player makes
SOUND_KINDS = len(SoundKind)

LOST_EVENT = code(EventKind.LOST)
ROUND_START_EVENT = code(EventKind.ROUND_START)
ROUND_END_EVENT = code(EventKind.ROUND_END)
KILL_EVENT = code(EventKind.KILL)
HIT_GIVEN_EVENT = code(EventKind.HIT_GIVEN)
HIT_TAKEN_EVENT = code(EventKind.HIT_TAKEN)
BOMB_DROPPED_EVENT = code(EventKind.BOMB_DROPPED)
BOMB_PICKED_UP_EVENT = code(EventKind.BOMB_PICKED_UP)
PLANTED_EVENT = code(EventKind.PLANTED)
DEFUSED_EVENT = code(EventKind.DEFUSED)
