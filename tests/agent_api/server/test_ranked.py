import pytest

from fusewire.agent_api.server.room import OVERDRAWN
from fusewire.protocol import FusewireError
from fusewire.protocol.session import ALLOWANCE_SECONDS, Forfeit
from hosted import SPECTATOR, TICK, Hosted, started

STEP = 4 * TICK


def ranked():
    return started(ranked=True, on_fault=lambda *_: None)


def think(hosted, quick, slow, seconds):
    quick.answer()
    hosted.wait(seconds)
    if not slow.ended:
        slow.answer()


def test_a_ranked_room_has_the_fixed_rules():
    rules = ranked()[1].welcome.rules
    assert (rules.realtime, rules.step, rules.motor_model, rules.deadline_ms) == (False, 4, True, 10_000)


@pytest.mark.parametrize(
    ("name", "value"),
    [("realtime", True), ("step", 8), ("motor", False), ("layout", False), ("deadline", 0), ("human_seats", (0,))],
)
def test_a_ranked_room_refuses_other_rules(name, value):
    with pytest.raises(FusewireError, match=f"a ranked room fixes `{name}`"):
        Hosted(ranked=True, on_fault=print, **{name: value})


def test_a_bot_may_think_for_as_long_as_the_game_runs():
    hosted, quick, slow = ranked()
    for _ in range(400):
        think(hosted, quick, slow, STEP)
    assert (hosted.room.match.game.tick, hosted.room.match.forfeits) == (1600, {})


def test_slow_answers_add_up_to_a_forfeit_and_waiting_for_them_costs_nothing():
    hosted, quick, slow = ranked()
    while not slow.ended:
        think(hosted, quick, slow, 3)
    assert hosted.room.match.forfeits == {1: Forfeit(1, 12, OVERDRAWN)}
    assert slow.code == "NOT_ALLOWED"
    assert not quick.ended
    assert hosted.room.match.game.tick == 12, "with one team left, no more is played"


def test_quick_answers_save_up_no_more_than_the_allowance():
    hosted, quick, slow = ranked()
    for _ in range(100):
        think(hosted, quick, slow, 0)
    think(hosted, quick, slow, ALLOWANCE_SECONDS + 0.01)
    assert list(hosted.room.match.forfeits) == [1]


def test_an_answer_that_overtakes_the_alarm_is_still_too_late():
    hosted, quick, slow = ranked()
    quick.answer()
    hosted.now += ALLOWANCE_SECONDS + 1
    slow.answer()
    assert hosted.room.match.forfeits == {1: Forfeit(1, 0, OVERDRAWN)}


def test_teams_that_hang_together_both_forfeit():
    hosted, *_ = ranked()
    hosted.wait(ALLOWANCE_SECONDS)
    assert set(hosted.room.match.forfeits) == {0, 1}


def test_a_person_has_a_token_of_their_own_and_no_motor_model():
    hosted = Hosted(human_seats=(0,))
    bot, person = hosted.play(), hosted.play(token=hosted.room.human_tokens[0])
    assert (person.seats, person.welcome.rules.motor_model, person.seen.motor) == ([0], False, None)
    assert (bot.seats, bot.welcome.rules.motor_model) == ([1], True)
    assert bot.seen.motor


def test_a_person_may_idle_drop_and_return_without_stopping_a_strict_room():
    halts = []
    hosted = Hosted(human_seats=(0,), on_fault=lambda *why: halts.append(why))
    token = hosted.room.human_tokens[0]
    bot, person = hosted.play(), hosted.play(token=token)
    hosted.wait(3, bot)
    person.drop()
    hosted.wait(3, bot)
    person = hosted.play(token=token)
    hosted.wait(TICK, bot)
    assert (halts, person.seen.tick) == ([], 6 * 64 + 1)


def test_a_strict_room_can_hold_its_start_for_a_spectator():
    hosted = Hosted(on_fault=print)
    hosted.room.awaits_spectator = True
    first, _ = hosted.play(), hosted.play()
    hosted.wait(30)
    assert not first.frames
    assert hosted.play(token=SPECTATOR).frames[0].tick == first.frames[0].tick == 0


@pytest.mark.parametrize(
    ("settings", "problem"),
    [({"human_seats": (2,)}, "0 to 1"), ({"human_seats": (0,), "realtime": False}, "real time")],
)
def test_a_person_needs_a_real_seat_in_real_time(settings, problem):
    with pytest.raises(FusewireError, match=problem):
        Hosted(**settings)
