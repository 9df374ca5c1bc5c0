"""A lockstep match inside this process, with no sockets."""

from collections.abc import Sequence
from pkgutil import resolve_name

import numpy as np

from fusewire.agent_api import Bot, Briefing
from fusewire.codec import codec_for
from fusewire.codec.arrays import array_codec_for
from fusewire.protocol import Game, MatchSettings, Outcome
from fusewire.protocol.game import find_game


class LocalMatch:
    def __init__(
        self,
        bots: Sequence[type[Bot]],
        *,
        seed: int = 0,
        game: str = "defusal",
        map: str | None = None,
        seats: int = 10,
        rounds: int | None = None,
        step: int = 4,
        layout: bool = True,
    ) -> None:
        spec = find_game(game)
        text = resolve_name(spec.read_map or "")(map) if map else None
        self.game: Game = resolve_name(spec.create)(MatchSettings(seats, text, rounds, frozenset(range(seats))), seed)
        plan = self.game.setup().floor_plan if layout else None
        self.bots = [
            bots[spec.team_of(seat, seats)].seated(
                Briefing(
                    seat=seat,
                    team=spec.team_of(seat, seats),
                    seats=seats,
                    seed=seed * 100 + seat,
                    schema=spec.schema,
                    tick_rate=64,
                    step=step,
                    realtime=False,
                    motor_model=True,
                    floor_plan=plan,
                    facts={},
                )
            )
            for seat in range(seats)
        ]
        self._codec, self._arrays, self._step = codec_for(spec.schema), array_codec_for(spec.schema), step
        self._seats = np.arange(seats)
        self._marks = self.game.marks(self._seats)
        self._rows = np.zeros(seats, self._arrays.snapshot_dtype)
        self.snapshots: list[bytes] = []

    def advance(self) -> None:
        self.game.view(self._seats, self._marks, self._marks.copy(), self._rows)
        self.snapshots = self._arrays.encode(self._rows)
        commands = [
            self._codec.encode_command(bot.act(self._codec.decode(data)))
            for bot, data in zip(self.bots, self.snapshots, strict=True)
        ]
        self.game.step(self._arrays.decode_commands(commands), self._step)

    def run(self) -> Outcome:
        while not self.game.finished:
            self.advance()
        return self.game.outcome()
