"""Setting a situation up by writing to a match's state. Only scenarios do this, and no room can reach it.

Arguments are in metres, seconds and degrees. Kernels check no bounds, so every position is checked here.
"""

import math
from collections.abc import Iterable
from typing import Literal

from fusewire.games.defusal import codes
from fusewire.games.defusal.arena import arena_for
from fusewire.games.defusal.bomb import set_phase
from fusewire.games.defusal.equipment import fill_ammunition
from fusewire.games.defusal.game import Defusal
from fusewire.games.defusal.grenades import billow
from fusewire.games.defusal.movement import face
from fusewire.games.defusal.state import NOBODY
from fusewire.protocol import FusewireError
from fusewire.protocol.declare import code
from fusewire.protocol.defusal import GrenadeKind, Weapon, tuning
from fusewire.protocol.defusal.geometry import TURN
from fusewire.protocol.defusal.grenades import FINE
from fusewire.protocol.defusal.terrain import floor_under
from fusewire.protocol.floor_plan import WALL

Where = tuple[float, float] | Literal["A", "B"]


class StateEditor:
    """For a match that has not had its first tick. Every seat starts dead, until `enter` brings it in."""

    def __init__(self, game: Defusal, map_text: str) -> None:
        self._state, self._map = game.state, arena_for(map_text).map
        self._taken: list[tuple[int, int]] = []
        for player in self._state.players[: self._state.seats]:
            player.health = 0

    def enter(self, seat: int, at: Where | None, yaw: float | None, health: int) -> None:
        """With no `at`, the player stays on its spawn."""
        player = self._state.players[seat]
        x, y = (player.x, player.y) if at is None else self._spot(at)
        if not self._is_free(x, y):
            raise FusewireError(f"another player stands at {x / 100:g}, {y / 100:g}: put them 0.44 m or more apart")
        self._taken.append((x, y))
        player.x, player.y, player.z, player.health = x, y, self._floor(x, y), health
        if yaw is not None:
            face(player, round(yaw % 360 * 100) % TURN)

    def equip(self, seat: int, weapon: Weapon, ammo: int | None, armour: int, kit: bool, money: int) -> None:
        player = self._state.players[seat]
        player.weapon, player.has_rifle = code(weapon), weapon == Weapon.RIFLE
        player.armour, player.has_kit, player.money = armour, kit, money
        fill_ammunition(tuning, player, player.weapon)
        if ammo is not None:
            player.ammo[player.weapon] = ammo

    def give_grenades(self, seat: int, kinds: Iterable[GrenadeKind]) -> None:
        for kind in kinds:
            self._state.players[seat].grenades[code(kind)].held = 1

    def place_smoke(self, at: Where, seconds: float | None) -> None:
        """Let a smoke off on the floor. It takes the slot of a seat that is not in the match, so it is nobody's."""
        state, (x, y) = self._state, self._spot(at)
        seat = state.seats + int(state.smoking).bit_count()
        if seat >= tuning.MAX_SEATS:
            raise FusewireError(f"seats and smokes may be {tuning.MAX_SEATS} in all: remove a smoke or some players")
        smoke = state.players[seat].grenades[codes.SMOKE]
        smoke.x, smoke.y, smoke.z = x * FINE, y * FINE, self._floor(x, y) * FINE
        billow(tuning, smoke)
        if seconds is not None:
            smoke.timer = _ticks(seconds)
        state.smoking |= 1 << codes.SMOKE * tuning.MAX_SEATS + seat

    def give_bomb(self, seat: int) -> None:
        set_phase(self._state, codes.CARRIED, seat)

    def lay_bomb(self, at: Where, fuse: float | None) -> None:
        """Planted if it has a fuse, and otherwise dropped."""
        bomb, (x, y) = self._state.bomb, self._spot(at)
        set_phase(self._state, codes.DROPPED if fuse is None else codes.PLANTED, NOBODY)
        bomb.x, bomb.y, bomb.z = x, y, self._floor(x, y)
        if fuse is not None:
            sites = [site for site in range(len(self._map.sites)) if self._is_in(site, x, y)]
            if not sites:
                raise FusewireError(f'{x / 100:g}, {y / 100:g} is in no site: plant it in one, as with at = "A"')
            bomb.site, bomb.fuse = sites[0], _ticks(fuse)

    def set_clock(self, *, buying: bool, seconds: float | None) -> None:
        phase, whole = (codes.BUY, tuning.BUY_TICKS) if buying else (codes.LIVE, tuning.ROUND_TICKS)
        self._state.phase, self._state.clock = phase, whole if seconds is None else _ticks(seconds)

    def _spot(self, at: Where) -> tuple[int, int]:
        if isinstance(at, str):
            return self._spot_in("AB".index(at))
        x, y = round(at[0] * 100), round(at[1] * 100)
        if self._floor(x, y) == WALL:
            raise FusewireError(
                f"{at[0]:g}, {at[1]:g} is in a wall or off the map {self._map.name!r}: "
                "choose floor that is 0.22 m or more from any wall"
            )
        return x, y

    def _spot_in(self, site: int) -> tuple[int, int]:
        """The free cell nearest a site's middle, on its floor rather than on cover."""
        west, south, _, east, north, _ = self._map.sites[site]
        cell, middle = self._map.plan.cell, ((west + east) / 2, (south + north) / 2)
        cells = [(x, y) for x in range(west + cell // 2, east, cell) for y in range(south + cell // 2, north, cell)]
        free = [spot for spot in cells if self._is_in(site, *spot) and self._is_free(*spot)]
        if not free:
            raise FusewireError(f"site {'AB'[site]} has no free cell left: give a position as [x, y]")
        return min(free, key=lambda spot: (self._floor(*spot), math.dist(spot, middle)))

    def _is_in(self, site: int, x: int, y: int) -> bool:
        west, south, bottom, east, north, top = self._map.sites[site]
        return west <= x <= east and south <= y <= north and bottom <= self._floor(x, y) <= top

    def _is_free(self, x: int, y: int) -> bool:
        return all(math.dist((x, y), other) >= 2 * tuning.BODY_RADIUS for other in self._taken)

    def _floor(self, x: int, y: int) -> int:
        return floor_under(self._map.plan.heights, self._map.plan.cell, x, y)


def _ticks(seconds: float) -> int:
    """At least one, since a timer ends only on reaching zero."""
    return max(round(seconds * tuning.TICK_RATE), 1)
