"""Seats that Python bots play. They get the real bytes, so this is the one slow way to fill a seat."""

import hashlib
from collections.abc import Mapping

import numpy as np

from fusewire.agent_api import Bot, Briefing
from fusewire.codec import codec_for
from fusewire.codec.arrays import array_codec_for
from fusewire.games.defusal import SPEC
from fusewire.protocol.rows import NONE, Rows
from fusewire.training.stages import Stage


class Table:
    """The bots of one match."""

    def __init__(self, classes: Mapping[int, type[Bot]], stage: Stage, salts: list[int]) -> None:
        self._step, self._answered = stage.step, False
        self._bots = [bot.seated(_briefing(seat, stage, salts)) for seat, bot in classes.items()]

    def answer(self, rows: Rows) -> Rows:
        """A command for each snapshot."""
        codec, arrays = codec_for(SPEC.schema), array_codec_for(SPEC.schema)
        rows["last_command"], self._answered = rows["tick"] - self._step if self._answered else NONE, True
        answers = [bot.act(codec.decode(data)) for bot, data in zip(self._bots, arrays.encode(rows), strict=True)]
        return arrays.decode_commands([codec.encode_command(command) for command in answers])


def _briefing(seat: int, stage: Stage, salts: list[int]) -> Briefing:
    team = SPEC.team_of(seat, stage.seats)
    return Briefing(
        seat=seat,
        team=team,
        seats=stage.seats,
        seed=int.from_bytes(hashlib.sha256(f"{salts[team]} {seat}".encode()).digest()[:6]),
        schema=SPEC.schema,
        tick_rate=SPEC.tick_rate,
        step=stage.step,
        realtime=False,
        motor_model=bool(np.any(stage.starts["players"]["under_motor"])),
        floor_plan=stage.arena.map.plan if stage.layout else None,
        facts={},
    )
