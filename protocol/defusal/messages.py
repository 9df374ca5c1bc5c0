"""What a defusal seat receives and sends, and the schema that they reduce to."""

from typing import Annotated

from fusewire.protocol.declare import Carried, InBlock, Record, View, Wire, declare
from fusewire.protocol.defusal import blocks
from fusewire.protocol.defusal.choices import GrenadeKind, Weapon

MatchBlock = Annotated[blocks.Match, Carried(1, "Everyone.")]
BombBlock = Annotated[blocks.Bomb, Carried(7, "Everyone; some fields only to one side.")]
SitesBlock = Annotated[list[blocks.Site], Carried(8, "Everyone.", least=2, most=2)]
EventsBlock = Annotated[list[blocks.Event], Carried(11, "Those who would notice each event.", most=6)]


class Snapshot(View):
    """All that one seat knows at one tick."""

    seat: int
    match: MatchBlock
    me: Annotated[blocks.Me, Carried(2, "The seat.")]
    motor: Annotated[blocks.Motor | None, Carried(3, "A living seat under the motor model.")]
    bodies: Annotated[
        list[blocks.Body], Carried(4, "A seat with them in its field of view and line of sight.", most=15)
    ]
    radar: Annotated[list[blocks.Blip], Carried(5, "Their own side.", most=7)]
    spectating: Annotated[blocks.Spectating | None, Carried(6, "A dead seat.")]
    bomb: BombBlock
    sites: SitesBlock
    surroundings: Annotated[blocks.Surroundings, Carried(9, "Every seat.")]
    sounds: Annotated[list[blocks.Sound], Carried(10, "Seats in earshot.", most=8, fleeting=True)]
    events: EventsBlock
    radio: Annotated[list[blocks.Radio], Carried(12, "The sender's teammates.", most=4, fleeting=True)]
    status: Annotated[blocks.Status | None, Carried(13, "Every seat.")]
    grenades: Annotated[list[blocks.Grenade], Carried(14, "A seat with them in sight.", most=3)]
    smokes: Annotated[list[blocks.Smoke], Carried(15, "The thrower's side, and a seat with them in sight.", most=5)]
    impacts: Annotated[list[blocks.Impact], Carried(16, "A seat with them in sight.", most=3, fleeting=True)]

    @property
    def enemies(self) -> list[blocks.Body]:
        """The enemies in sight."""
        team = self.me.team
        return [body for body in self.bodies if body.team != team]

    @property
    def teammates(self) -> list[blocks.Body | blocks.Blip]:
        """Every living teammate, in sight or on the radar."""
        team = self.me.team
        return [*(body for body in self.bodies if body.team == team), *self.radar]


class Overview(View):
    """All that a spectator sees at one tick."""

    seat: None
    match: MatchBlock
    bomb: BombBlock
    sites: SitesBlock
    events: EventsBlock
    players: Annotated[list[blocks.Body], Carried(64, "Spectators: every living player, with health.", most=16)]
    scoreboard: Annotated[list[blocks.Score], Carried(65, "Spectators.", least=2, most=16)]
    shots: Annotated[list[blocks.Shot], Carried(66, "Spectators.", most=16, fleeting=True)]
    all_grenades: Annotated[list[blocks.Grenade], Carried(67, "Spectators: all that are in flight.", most=32)]
    all_smokes: Annotated[list[blocks.Smoke], Carried(68, "Spectators: every smoke.", most=16)]


def _press(meaning: str) -> Wire:
    return Wire("u1", meaning, press=True)


def _stick(meaning: str) -> Wire:
    return Wire("i8", f"{meaning}, whatever the view. The pair is clamped to length 1.", step="0.01", low=-1, high=1)


THROWING = InBlock(1, "throwing", "Buying and throwing grenades.")


class Command(Record, kw_only=True):
    """What a seat does next. Held inputs repeat until the next command; a press acts once."""

    move_x: Annotated[float, _stick("Run east")] = 0.0
    move_y: Annotated[float, _stick("Run north")] = 0.0
    yaw: Annotated[float | None, blocks.compass("u16", "The aim, or None to keep the last", press=True)] = None
    pitch: Annotated[float | None, blocks.elevation("i16", "The aim, or None to keep the last", press=True)] = None
    fire: Annotated[bool, Wire("u1", "Hold the trigger.")] = False
    use: Annotated[bool, Wire("u1", "Plant or defuse. It holds the player still while it works.")] = False
    walk: Annotated[bool, Wire("u1", "Move slowly and silently.")] = False
    crouch: Annotated[bool, Wire("u1", "Crouch.")] = False
    jump: Annotated[bool, _press("Jump, if on the ground.")] = False
    reload: Annotated[bool, _press("Reload. An empty weapon reloads by itself.")] = False
    drop: Annotated[bool, _press("Drop the bomb.")] = False
    buy_rifle: Annotated[bool, _press("Buy a rifle and draw it, in the buy phase.")] = False
    buy_armour: Annotated[bool, _press("Buy armour, in the buy phase, after any rifle.")] = False
    buy_kit: Annotated[bool, _press("Buy a defuse kit, in the buy phase, after any armour. Defenders only.")] = False
    weapon: Annotated[Weapon | None, Wire("u6", "Draw this weapon, if owned.", press=True)] = None
    radio: Annotated[int | None, Wire("u32", "Send this number to teammates.", press=True)] = None
    buy_smoke: Annotated[bool, _press("Buy a smoke grenade, in the buy phase, after any kit."), THROWING] = False
    buy_flash: Annotated[bool, _press("Buy a flash grenade, in the buy phase, after any smoke."), THROWING] = False
    throw: Annotated[GrenadeKind | None, Wire("u6", "Throw this at once, along the view.", press=True), THROWING] = None


SCHEMA = declare("defusal", game_id=1, layout_version=1, snapshot=Snapshot, command=Command, overview=Overview)
