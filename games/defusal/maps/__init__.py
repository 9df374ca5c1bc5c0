"""Defusal's maps: finding one by name, checking it, and turning it into a floor plan."""

from fusewire.games.defusal.maps.drawing import MAX_SIDE
from fusewire.games.defusal.maps.loader import parse_map
from fusewire.games.defusal.maps.model import Map, MapError
from fusewire.games.defusal.maps.sources import DEFAULT_MAP, read_map

__all__ = ["DEFAULT_MAP", "MAX_SIDE", "Map", "MapError", "parse_map", "read_map"]
