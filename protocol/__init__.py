"""The contract between servers, games and bots. Nothing here does I/O."""

from fusewire.protocol.declare import Carried, InBlock, Record, View, Wire, declare
from fusewire.protocol.errors import DecodeError, EncodeError, ErrorCode, FusewireError, SessionError
from fusewire.protocol.floor_plan import WALL, FloorPlan
from fusewire.protocol.game import Game, GameSpec, MatchSettings, Outcome, Setup, Stage
from fusewire.protocol.schema import WIRE_VERSION, Block, Field, Schema
from fusewire.protocol.session import API_VERSION
from fusewire.protocol.simulation import Dice, NumberedEvent, Simulation, ranked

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
