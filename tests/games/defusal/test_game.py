import numpy as np
import pytest
from scenes import ARRAYS, Scene, drawn, view_rows
from scripted import COURT, FIGHT, WARREN, Scripted

from fusewire.games.defusal.game import Defusal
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


def test_a_5v5_matchs_state_is_small():
    assert len(Scene(seats=10, buying=True).game.save()) < 12_000


def test_the_hash_covers_each_value_that_decides_play_and_nothing_else():
    scene = Scene(seats=4, motor=True)
    before, player = scene.game.values(), scene.players[1]
    player.reach, player.shot.to_x, scene.state.order_tick, scene.state.spectators.total = 9, 9, 9, 9
    assert scene.game.values() == before
    assert b"\nplayer.health [100, 100, 100, 100]\n" in before
    for record, name in ((player, "spare_x"), (player, "money"), (player.delayed[3], "fire"), (scene.state, "clock")):
        record[name] += 1
        assert scene.game.values() != before
        record[name] -= 1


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
