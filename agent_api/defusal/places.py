"""A place is anything with an `x` and a `y`, so every helper takes bodies, sites, the bomb and points alike."""

from typing import NamedTuple

from fusewire.protocol.defusal import Bomb, Place, Site, Snapshot


class Point(NamedTuple):
    """A point is a place on the map, in metres."""

    x: float
    y: float


Goal = Place | Bomb
Point3D = tuple[float, float, float]  # x, y and z in metres


def point_of(place: Goal) -> Point | None:
    """Return a place's x and y, or None for a bomb whose position is withheld."""
    return None if place.x is None or place.y is None else Point(place.x, place.y)


def centimetres(point: Point3D) -> tuple[int, int, int]:
    """Return a point in the unit that the public rules work in."""
    return round(point[0] * 100), round(point[1] * 100), round(point[2] * 100)


def site_at(seen: Snapshot, place: Goal) -> Site | None:
    """Return the site that a place is in. Height counts only if the place has a `z`."""
    if point := point_of(place):
        z = getattr(place, "z", None)
        for site in seen.sites:
            if in_outline(site, point) and (z is None or site.min_z <= z <= site.max_z):
                return site
    return None


def in_outline(site: Site, point: Point) -> bool:
    return site.min_x <= point.x <= site.max_x and site.min_y <= point.y <= site.max_y
