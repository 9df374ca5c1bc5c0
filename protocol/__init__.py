"""The contract between servers, games and bots. Nothing here does I/O."""

from fusewire.protocol.declare import Carried, InBlock, Record, View, Wire, declare
from fusewire.protocol.dice import Dice
from fusewire.protocol.errors import DecodeError, EncodeError, ErrorCode, FusewireError, SessionError
from fusewire.protocol.floor_plan import WALL, FloorPlan
from fusewire.protocol.game import Game, GameSpec, MatchSettings, Outcome, Setup, Stage
from fusewire.protocol.schema import Block, Field, Schema
from fusewire.protocol.simulation import NumberedEvent, Simulation, ranked
from fusewire.protocol.versions import API_VERSION, WIRE_VERSION

__all__ = [
    "API_VERSION",
    "WALL",
    "WIRE_VERSION",
    "Block",
    "Carried",
    "DecodeError",
    "Dice",
    "EncodeError",
    "ErrorCode",
    "Field",
    "FloorPlan",
    "FusewireError",
    "Game",
    "GameSpec",
    "InBlock",
    "MatchSettings",
    "NumberedEvent",
    "Outcome",
    "Record",
    "Schema",
    "SessionError",
    "Setup",
    "Simulation",
    "Stage",
    "View",
    "Wire",
    "declare",
    "ranked",
]
