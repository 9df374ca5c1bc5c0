"""Playing a replay's match again, under the rules that it was played by and in the layout that it was stored in."""

from collections.abc import Sequence

import numpy as np

from fusewire.agent_api.replay.container import ReplayError
from fusewire.agent_api.replay.reader import Replay
from fusewire.agent_api.server.match import state_digest
from fusewire.codec.arrays import array_codec_for
from fusewire.protocol import FusewireError, GameSpec, MatchSettings
from fusewire.protocol.game import find_game
from fusewire.protocol.hosting import new_game
from fusewire.protocol.rows import Rows


class Resimulation:
    """It starts at the match's first tick. The game works in this release's rows, which may have more blocks."""

    def __init__(self, replay: Replay) -> None:
        opening, spec = replay.opening, _game_of(replay)
        earlier = None if opening.behaviour_version == spec.behaviour_version else opening.behaviour_version
        settings = MatchSettings(opening.seats, opening.map, opening.rounds, frozenset(opening.motor_seats), earlier)
        try:
            self.game = new_game(spec, settings, int(opening.seed))
        except (FusewireError, ValueError) as error:
            raise ReplayError(f"its settings are not legal: {error}") from None
        self._installed, self.stored_codec = array_codec_for(spec.schema), array_codec_for(replay.schema)
        self._decode = self._installed.command_decoder(opening.seats)

    def step(self, commands: Sequence[bytes], ticks: int) -> None:
        self.game.step(self._decode(commands), ticks)

    def state_digest(self) -> bytes:
        return state_digest(self.game)

    def empty_rows(self, count: int) -> Rows:
        """For the game's `view` to fill."""
        return np.zeros(count, self._installed.snapshot_dtype)

    def encode(self, rows: Rows) -> list[bytes]:
        """The snapshots have the stored schema's layout version, and only the blocks that it knows."""
        stored = self.stored_codec.snapshot_dtype
        return self.stored_codec.encode(rows if rows.dtype == stored else rows[list(stored.names or ())].astype(stored))


def _game_of(replay: Replay) -> GameSpec:
    opening = replay.opening
    try:
        spec = find_game(opening.game)
    except FusewireError as error:
        raise ReplayError(f"it cannot be played again, since {error}") from None
    advice = "To play it again, use the release that recorded it"
    if not spec.can_simulate(opening.behaviour_version):
        rules = f"{spec.key}'s behaviour version {opening.behaviour_version}"
        raise ReplayError(f"it was played under {rules}, and this release has {spec.behaviour_version}. {advice}")
    if why := spec.schema.why_cannot_read(replay.schema):
        raise ReplayError(f"this release's {spec.key} does not have its layout: {why}. {advice}")
    return spec
