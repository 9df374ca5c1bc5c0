import numpy as np
import pytest
from scenes import ARRAYS, Scene, drawn, view_rows
from scripted import COURT, FIGHT, WARREN, Scripted

from fusewire.games.defusal import kernels
from fusewire.games.defusal.arena import arena_for
from fusewire.games.defusal.game import Defusal
from fusewire.games.defusal.state import MATCH
from fusewire.protocol.defusal import SCHEMA, Command
from fusewire.protocol.rows import idle_commands


@pytest.mark.parametrize("step", [1, 4, 16, 200])
def test_a_press_acts_once_whatever_the_step(step):
    scene = Scene(seats=4)
    scene.play(step, {0: Command(jump=True, radio=1)})
    assert scene.me().airborne == (step < 42)
    scene.play(100)
    assert len(scene.look(1).radio) == 1


def test_a_long_step_is_the_same_as_single_ticks_with_the_presses_on_the_first():
    match, idle = Scripted(COURT, 6, 1, FIGHT), idle_commands(SCHEMA, 6)
    twin = Defusal(match.settings, 1)
    for _ in match.steps(9_000):
        commands = match.commands.copy()
        twin.step(commands, 1)
        for field in SCHEMA.command.fields:
            if field.press:
                commands[field.name] = idle[field.name]
        while twin.tick < match.game.tick:
            twin.step(commands, 1)
        assert twin.save() == match.game.save()  # the twin is never looked at, so views change nothing either
    assert twin.state.rounds_done >= 2


def test_a_restored_match_goes_on_as_the_saved_one_did():
    match = Scripted(WARREN, 10, 2, FIGHT)
    for _ in match.steps(700):
        pass
    twin = Defusal(match.settings, 999)
    twin.restore(match.game.save())
    for _ in match.steps(9_000):
        twin.step(match.commands, match.game.tick - twin.tick)
    assert (twin.save(), twin.outcome()) == (match.game.save(), match.game.outcome())
    assert sum(twin.outcome().score) > 0


def test_a_state_that_cannot_be_this_matchs_is_refused_and_changes_nothing():
    scene = Scene(drawn("TABD"))
    before = scene.game.save()
    for saved in (b"", before[:-1], Scene(drawn("TABD"), seats=4).game.save(), Scene().game.save()):
        with pytest.raises(ValueError, match="not the saved state"):
            scene.game.restore(saved)
    assert scene.game.save() == before


def test_the_saved_state_is_little_endian_integers_with_no_padding():
    def size(dtype):
        if dtype.subdtype:
            return size(dtype.base) * dtype.shape[0]
        if dtype.names:
            return sum(size(dtype[name]) for name in dtype.names)
        assert dtype.str.startswith("<i")
        return dtype.itemsize

    assert size(MATCH) == MATCH.itemsize


def test_rows_and_viewers_of_the_wrong_shape_never_reach_a_kernel():
    game = Scene().game
    marks = game.marks(np.array([0]))
    with pytest.raises(ValueError, match="2 command rows"):
        game.step(idle_commands(SCHEMA, 1), 1)
    for viewers in ([2], [-2], [0, 1]):
        with pytest.raises(ValueError, match="seats of this match"):
            view_rows(game, viewers, marks, marks)


def test_a_row_holds_what_the_wire_does_and_nothing_left_from_an_earlier_viewer():
    match = Scripted(COURT, 10, 3, FIGHT)
    for _ in match.steps(1_500):
        assert ARRAYS.decode(ARRAYS.encode(match.rows)).tobytes() == match.rows.tobytes()
        match.rows[:] = np.roll(match.rows, 1)


def test_a_batch_plays_and_shows_each_match_as_it_would_alone():
    matches, arena = [Scripted(COURT, 4, seed, FIGHT) for seed in range(3)], arena_for(COURT)
    batch = np.frombuffer(b"".join(match.game.save() for match in matches), MATCH).copy()
    ground, rows = (batch, arena.map.plan.heights, arena.landmarks), np.zeros(15, ARRAYS.snapshot_dtype)
    for _ in range(200):
        sent, acknowledged = (np.concatenate([getattr(m, name) for m in matches]) for name in ("sent", "acknowledged"))
        kernels.view(*ground, arena.ranges, matches[0].viewers, sent, acknowledged, rows)
        for match in matches:
            match.advance()
        ticks = matches[0].game.tick - int(batch[0].tick)
        kernels.step(*ground, np.stack([match.commands for match in matches]), ticks)
        assert rows.tobytes() == b"".join(match.rows.tobytes() for match in matches)
    assert batch.tobytes() == b"".join(match.game.save() for match in matches)
