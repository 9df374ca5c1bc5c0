"""What the training kernels keep beside the game's own state. The classes give dtypes and type hints."""

from typing import Annotated

import numpy as np

from fusewire.games.defusal.state import dtype_of
from fusewire.protocol.defusal import SCHEMA
from fusewire.protocol.defusal.tuning import MAX_SEATS
from fusewire.protocol.rows import record_dtype

# What a match's next turn in the kernel does.
NEW_MATCH, NEXT_ROUND, PLAY = range(3)
# How an episode stands.
GOING, TERMINATED, TRUNCATED = range(3)
# What ends one. The last two are drills' goals.
ROUND, MATCH, PLANT, ELIMINATE = range(4)


class Progress:
    """Where one match is among its episodes."""

    due: int
    steps: int  # in this episode
    key: Annotated[list[int], 4]  # of the next match
    salts: Annotated[list[int], 2]  # each team's seed, for its scripts and bots


class Terms:
    """How the matches on one stage are played."""

    step: int
    max_steps: int
    ending: int
    tested: int  # the team whose goal a drill sets
    discrete: int
    by_bot: Annotated[list[int], MAX_SEATS]  # 1 for a seat that a Bot plays, which decides between rounds too
    # The rows of actions and observations. A seat's row in match m is first + m * stride; with no stride it has none.
    first: Annotated[list[int], MAX_SEATS]
    stride: Annotated[list[int], MAX_SEATS]


class Mind:
    """What a scripted player remembers of its snapshots."""

    round_number: int
    calm_tick: int  # the latest with no enemy in sight
    alarm_tick: int  # the latest with a sign of one
    alarm_yaw: int
    moving_tick: int  # the latest on which it was not stuck
    bomb_known: int  # 0, HEARD or SEEN
    bomb_x: int
    bomb_y: int


PROGRESS, TERMS, MIND = dtype_of(Progress), dtype_of(Terms), dtype_of(Mind)
LAYOUTS = {block.name: block for block in SCHEMA.blocks}
# All that is in the arena, in the wire's own records: `me` and `motor` are there for every seat.
FULL_STATE = np.dtype(
    (
        np.record,
        [(name, record_dtype(LAYOUTS[name])) for name in ("match", "bomb")]
        + [(name, record_dtype(LAYOUTS[name]), (MAX_SEATS,)) for name in ("me", "motor")],
    )
)
