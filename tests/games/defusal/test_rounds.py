import pytest
from scenes import BUY, FIRE, FUSE, HALL, PAUSE, ROUND, Scene, drawn

from fusewire.games.defusal import SPEC
from fusewire.protocol import FusewireError
from fusewire.protocol.defusal import Command


@pytest.mark.parametrize("seats", range(2, 17, 2))
def test_a_match_seats_one_to_eight_a_side(seats):
    scene = Scene(seats=seats, buying=True)
    players = [scene.me(seat) for seat in range(seats)]
    assert [player.team for player in players] == [0] * (seats // 2) + [1] * (seats // 2)
    assert [player.attacking for player in players] == [player.team == 0 for player in players]
    assert len({(player.x, player.y) for player in players}) == seats
    assert scene.look().match.team_size == seats // 2


def test_the_default_is_five_a_side():
    assert SPEC.default_seats == 10


@pytest.mark.parametrize("seats", [0, 1, 3, 18])
def test_other_seat_counts_are_refused(seats):
    with pytest.raises(FusewireError, match=f"cannot seat {seats}"):
        Scene(HALL, seats=seats)


def test_a_map_too_small_for_the_teams_is_refused():
    with pytest.raises(FusewireError, match="no room for 6 players"):
        Scene(drawn("TABD"), seats=6)


def test_a_round_is_five_seconds_to_buy_then_115_to_play_then_a_pause():
    scene = Scene(buying=True)
    for phase, ticks in (("buy", BUY), ("live", ROUND), ("over", PAUSE)):
        assert (scene.look().match.phase, scene.look().match.clock) == (phase, ticks / 64)
        scene.play(ticks - 1)
        assert (scene.look().match.phase, scene.look().match.clock) == (phase, 1 / 64)
        scene.play(1)
    match = scene.look().match
    assert (match.phase, match.round, match.score, match.winner, match.reason) == ("buy", 2, (0, 1), 1, "time")


def test_in_the_buy_phase_players_turn_but_neither_move_nor_fire():
    scene = Scene(buying=True)
    start, eager = scene.me(), {0: Command(move_x=1, jump=True, fire=True, yaw=77)}
    scene.play(BUY, eager)
    me = scene.me()
    assert (me.x, me.y, me.z, me.ammo, me.yaw) == (start.x, start.y, 0, 13, 77)
    scene.play(1, eager)
    assert (scene.me().vx, scene.me().ammo) == (0.6, 12)


def test_in_the_pause_nobody_moves_or_fires():
    scene = Scene()
    scene.play(ROUND, {0: Command(move_x=0.1)})
    frozen = scene.me()
    scene.play(PAUSE - 1, {0: Command(move_x=1, fire=True, yaw=5)})
    assert scene.me() == frozen
    assert frozen.vx == 0


@pytest.mark.parametrize("team", [0, 1])
def test_a_team_that_loses_its_last_player_loses_the_round(team):
    scene, killer = Scene(seats=4), 2 * team
    for victim in (2 - killer, 3 - killer):
        assert scene.ending() is None
        scene.place(victim, 50, 5)
        scene.kill(killer, victim)
    assert scene.ending() == (team, "eliminated")


def test_once_planted_the_clock_stops_and_no_longer_ends_the_round():
    scene = Scene()
    scene.play(ROUND - 200)
    scene.plant()
    clock = scene.look().match.clock
    scene.play(FUSE - 1)
    assert (scene.ending(), scene.look().match.clock) == (None, clock)


def test_once_planted_the_attackers_deaths_no_longer_end_the_round():
    scene = Scene()
    scene.plant()
    scene.kill(1, 0)
    assert scene.ending() is None
    scene.play(FUSE - 1)
    assert scene.ending() == (0, "exploded")


def test_once_planted_the_defenders_deaths_still_end_the_round():
    scene = Scene()
    scene.plant()
    scene.place(1, 50, 5)
    scene.kill(0, 1)
    assert scene.ending() == (0, "eliminated")


def test_everyone_starts_a_round_alive_and_loaded_at_their_spawn():
    scene = Scene()
    starts = [scene.me(seat) for seat in range(2)]
    scene.play(30, {0: FIRE, 1: Command(crouch=True)})
    scene.players[0].health = 5
    scene.win_round(0)
    for seat, start in enumerate(starts):
        me = scene.me(seat)
        assert (me.x, me.y, me.yaw, me.health, me.ammo, me.eye) == (start.x, start.y, start.yaw, 100, 13, 1.65)


def test_sides_swap_after_twelve_rounds():
    scene = Scene()
    attack_x, defend_x = scene.me(0).x, scene.me(1).x
    for _ in range(12):
        assert scene.look().match.attackers == 0
        scene.win_round(0)
    assert (scene.look().match.attackers, scene.look().match.score) == (1, (12, 0))
    assert (scene.me(1).attacking, scene.me(1).has_bomb, scene.me(1).x) == (True, True, attack_x)
    assert (scene.me(0).attacking, scene.me(0).has_bomb, scene.me(0).x) == (False, False, defend_x)


@pytest.mark.parametrize(
    ("winners", "score", "placements"),
    [
        ([0] * 13, [13, 0], [[0], [1]]),
        ([0, 1] * 11 + [1, 1], [11, 13], [[1], [0]]),
        ([0, 1] * 12, [12, 12], [[0, 1]]),
    ],
)
def test_the_first_to_thirteen_wins_and_twelve_all_is_a_draw(winners, score, placements):
    scene = Scene()
    for team in winners:
        assert not scene.game.finished
        scene.win_round(team)
    outcome = scene.game.outcome()
    assert (scene.game.finished, scene.look(0).match.phase) == (True, "finished")
    assert (outcome.score, outcome.placements) == (score, placements)
    assert [stage.winner for stage in scene.game.stages(0)] == winners
    assert [line["kills"] for line in outcome.scoreboard] == score


def test_a_match_can_stop_early_and_a_finished_one_never_changes():
    scene = Scene(rounds=2)
    scene.win_round(0)
    scene.win_round(1)
    finished = scene.game.save()
    scene.play(100, {0: Command(move_x=1, radio=1)})
    assert (scene.game.finished, scene.game.save()) == (True, finished)


def test_a_match_in_which_nobody_moves_ends_in_a_draw():
    scene = Scene(seats=10, motor=True)
    scene.play(1_000_000)
    assert (scene.game.finished, scene.game.tick) == (True, 24 * (BUY + ROUND) + 23 * PAUSE)
    assert scene.game.outcome().score == [12, 12]
