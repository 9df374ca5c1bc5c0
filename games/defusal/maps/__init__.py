"""This package finds a defusal map by name, checks it, and turns it into a floor plan."""

from fusewire.games.defusal.maps.file_format import MapError
from fusewire.games.defusal.maps.loader import DEFAULT_MAP, Map, parse_map, read_map

__all__ = ["DEFAULT_MAP", "Map", "MapError", "parse_map", "read_map"]
