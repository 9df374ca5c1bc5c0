"""Which weapon to hold, and when to fill it."""

from fusewire.protocol.defusal import Activity, Command, Me, Weapon
from fusewire.protocol.defusal.tuning import MAGAZINE

_HALF_EMPTY = {weapon: rounds // 2 for weapon, rounds in zip(Weapon, MAGAZINE, strict=True)}


def weapon_to_draw(me: Me, hurried: bool) -> Weapon | None:
    """In a hurry, drawing the pistol beats reloading the rifle."""
    if me.has_rifle and (me.rifle_ammo or (me.rifle_reserve and not (hurried and me.pistol_ammo))):
        best = Weapon.RIFLE
    else:
        best = Weapon.PISTOL if me.pistol_ammo or me.pistol_reserve else Weapon.KNIFE
    return None if best == me.weapon else best


def tend_weapon(me: Me, command: Command) -> None:
    """In a lull, go back to the best weapon and fill it."""
    if me.activity == Activity.NOTHING:
        command.weapon = weapon_to_draw(me, hurried=False)
        command.reload = me.ammo < _HALF_EMPTY[me.weapon]
