"""Finding a planted bomb, when a defender is told only its site."""

import numpy as np
from numpy.typing import NDArray

from fusewire.agent_api.defusal import Point
from fusewire.protocol.defusal import Place, Site, Snapshot, Sound, SoundKind

SPACING = 0.5  # metres between the places considered
MOST_A_SIDE = 48
BEARING_ERROR, RANGE_ERROR = 7.5, 1.0  # degrees and metres: half a step of the sounds block
SEARCHED = 1.0  # metres round a place that has been visited


class BombSearch:
    """Keeps the places in the site that agree with every beep so far."""

    def __init__(self, site: Site) -> None:
        xs, x_spacing = _spaced(site.min_x, site.max_x)
        ys, y_spacing = _spaced(site.min_y, site.max_y)
        self._slack = max(x_spacing, y_spacing)
        self._everywhere = (xs + 1j * ys[:, np.newaxis]).ravel()
        self._places = self._everywhere
        self.guess = self._middle()

    def listen(self, seen: Snapshot) -> None:
        for sound in seen.sounds:
            if sound.kind == SoundKind.BEEP:
                self._keep(self._agreeing(seen.me, sound))

    def rule_out_guess(self) -> None:
        self._keep(np.abs(self._places - complex(*self.guess)) > SEARCHED)

    def _agreeing(self, listener: Place, beep: Sound) -> NDArray[np.bool_]:
        # Turned so that the beep's bearing is the real axis.
        offsets = (self._places - complex(listener.x, listener.y)) * np.exp(-1j * np.radians(beep.bearing))
        in_range = np.abs(np.abs(offsets) - beep.distance) <= RANGE_ERROR + self._slack
        on_bearing = np.abs(offsets.imag) <= offsets.real * np.tan(np.radians(BEARING_ERROR)) + self._slack
        return np.asarray(in_range & on_bearing)

    def _keep(self, kept: NDArray[np.bool_]) -> None:
        self._places = self._places[kept] if kept.any() else self._everywhere
        self.guess = self._middle()

    def _middle(self) -> Point:
        place = self._places[np.abs(self._places - self._places.mean()).argmin()]
        return Point(float(place.real), float(place.imag))


def _spaced(low: float, high: float) -> tuple[NDArray[np.float64], float]:
    count = min(max(round((high - low) / SPACING), 1), MOST_A_SIDE)
    spacing = (high - low) / count
    return low + (np.arange(count, dtype=np.float64) + 0.5) * spacing, spacing
