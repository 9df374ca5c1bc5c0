"""A match seen from above, north up, with nothing hidden."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from fusewire.games.defusal import codes
from fusewire.games.defusal.grenades import grenade_in
from fusewire.games.defusal.maps import Map
from fusewire.games.defusal.maps.picture import ATTACK, DEFEND, PAPER, SITE, WALLS, paint_ground
from fusewire.games.defusal.state import MatchState
from fusewire.jit.lanes import members
from fusewire.protocol.defusal.geometry import ONE, cosine, sine
from fusewire.protocol.defusal.grenades import FINE
from fusewire.protocol.defusal.tuning import FIRING_TICKS, FULL_HEALTH, SMOKE_RADIUS, TICK_RATE

_SIDE = 512  # pixels, for the map's longer side
_BAR = 16  # above the map, for the score and the clock
_RADIUS = 5
_BOMB = (250, 200, 0)
_SMOKE = (120, 125, 135, 190)  # the ground shows through
_GRENADE_RADIUS = 40  # cm, which is larger than life


def draw_match(layout: Map, match: MatchState) -> NDArray[np.uint8]:
    image = _background(layout).copy()
    pen = ImageDraw.Draw(image, "RGBA")
    for slots, radius, fill in ((match.smoking, SMOKE_RADIUS, _SMOKE), (match.flying, _GRENADE_RADIUS, WALLS)):
        for slot in members(slots):
            east, north = grenade_in(match, slot).x // FINE, grenade_in(match, slot).y // FINE
            corners = _pixel(layout, east - radius, north + radius), _pixel(layout, east + radius, north - radius)
            pen.ellipse(corners, fill)
    for player in match.players[: match.seats]:
        colour, (x, y) = ATTACK if player.team == match.attackers else DEFEND, _pixel(layout, player.x, player.y)
        if match.tick - player.shot.tick < FIRING_TICKS:
            pen.line([(x, y), _pixel(layout, player.shot.to_x, player.shot.to_y)], colour)
        box, nose = (x - _RADIUS, y - _RADIUS, x + _RADIUS, y + _RADIUS), 2 * _RADIUS / ONE
        if player.health:
            pen.line([(x, y), (x + nose * cosine(player.yaw), y - nose * sine(player.yaw))], WALLS, width=2)
            pen.ellipse(box, PAPER, colour)
            pen.pieslice(box, 0, 360 * int(player.health) / FULL_HEALTH, colour)
        else:
            pen.text((x, y), "x", colour, anchor="mm")
    bomb = match.players[match.bomb.carrier] if match.bomb.phase == codes.CARRIED else match.bomb
    x, y = _pixel(layout, bomb.x, bomb.y)
    pen.rectangle((x - 3, y - 3, x + 3, y + 3), _BOMB, WALLS)
    timer, ticks = ("fuse", match.bomb.fuse) if match.bomb.phase == codes.PLANTED else ("clock", match.clock)
    score = f"{match.score[0]}-{match.score[1]}"
    pen.text((4, 2), f"round {match.round_number}    {score}    {timer} {ticks / TICK_RATE:.1f} s", PAPER)
    return np.array(image)


def _pixel(layout: Map, x: int, y: int) -> tuple[float, float]:
    rows, columns = layout.plan.heights.shape
    scale = _SIDE / max(rows, columns) / layout.plan.cell
    return x * scale, _BAR + (rows * layout.plan.cell - y) * scale


@lru_cache(maxsize=64)
def _background(layout: Map) -> Image.Image:
    """Always one size, which video encoders take, whatever the map's shape."""
    ground, image = paint_ground(layout)[0], Image.new("RGB", (_SIDE, _SIDE + _BAR), WALLS)
    size = [round(side * _SIDE / max(ground.size)) for side in ground.size]
    image.paste(ground.resize(size, Image.Resampling.NEAREST), (0, _BAR))
    pen = ImageDraw.Draw(image)
    for west, south, _, east, north, _ in layout.sites:
        pen.rectangle([_pixel(layout, west, north), _pixel(layout, east, south)], outline=SITE, width=2)
    return image
