import pytest

from fusewire.codec import decode
from fusewire.protocol.defusal.tuning import BUY_TICKS
from fusewire.protocol.session import MISSED_DEADLINES, STALE_TICKS
from hosted import SPECTATOR, TICK, Hosted, started


def live(**settings):
    hosted, one, other = started(**settings)
    hosted.wait(BUY_TICKS * TICK, one, other)
    return hosted, one, other


def test_real_time_sends_a_frame_each_tick_and_waits_for_nobody():
    hosted, one, _ = started()
    hosted.wait(1, one)
    assert [frame.tick for frame in one.frames] == list(range(65))


def test_a_command_enters_on_the_next_tick_and_the_header_names_it():
    hosted, one, _ = live(motor=False)
    assert one.seen.last_command is None
    one.answer(yaw=123)
    hosted.wait(TICK)
    assert (one.seen.me.yaw, one.seen.last_command) == (123, BUY_TICKS)


def test_two_commands_between_ticks_lose_no_press_tap_or_aim():
    hosted, one, _ = live(motor=False)
    one.answer(jump=True, fire=True, yaw=90, move_x=-1)
    one.answer(move_x=1)
    hosted.wait(TICK)
    me = one.seen.me
    assert (me.airborne, me.pistol_ammo, me.yaw) == (True, 12, 90)
    assert me.vx > 0
    hosted.wait(15 * TICK, one)
    assert one.seen.me.pistol_ammo == 12


def test_a_press_acts_once_while_held_inputs_repeat():
    hosted, one, other = started(seats=4, wait=0)
    hosted.wait(TICK)
    mate = hosted.play(team=0)
    one.answer(radio=7, crouch=True)
    hosted.wait(15 * TICK, one, mate, other)
    assert one.seen.me.crouched
    hosted.wait(2, one, mate, other)
    assert [said.message for frame in mate.frames for said in decode(frame.snapshots[0]).radio] == [7]


def test_a_seat_that_owes_a_command_for_16_ticks_stands_still():
    hosted, one, _ = live()
    one.answer(crouch=True)
    hosted.wait(STALE_TICKS * TICK, one)
    assert one.seen.me.crouched
    hosted.wait(TICK, one)
    assert not one.seen.me.crouched


def test_a_slow_client_gets_the_newest_frame_the_count_skipped_and_its_events():
    hosted, slow, other = started()
    hosted.wait(122, other)
    assert [frame.tick for frame in slow.frames] == list(range(16))
    slow.answer()
    hosted.wait(TICK, other)
    assert (slow.seen.tick, slow.frames[-1].skipped) == (122 * 64 + 1, 122 * 64 - 15)
    assert [(event.number, event.kind) for event in slow.seen.events] == [(1, "round_end"), (2, "round_start")]


def test_a_client_at_a_100_ms_round_trip_misses_nothing():
    hosted, far, other = started()
    for tick in range(1, 300):
        hosted.wait(TICK, other)
        if tick >= 7:
            far.answer(tick - 7, crouch=True)
    assert [frame.tick for frame in far.frames] == list(range(300))
    assert far.seen.me.crouched


def test_a_client_that_acknowledges_without_reading_gets_no_queue():
    hosted, deaf, _ = started()
    deaf.backlog = 16
    hosted.wait(1, deaf)
    assert len(deaf.frames) == 1


def test_a_clock_that_falls_far_behind_starts_afresh_and_is_reported():
    hosted, one, _ = started()
    hosted.now = 10.0
    hosted.host.advance(hosted.now)
    hosted.wait(2, one)
    stats = hosted.room.stats
    assert one.seen.tick == 129
    assert stats.worst_lateness == pytest.approx(10 - TICK)
    assert stats.lateness(0.99) <= 0.00025


@pytest.mark.parametrize("step", [1, 4, 16])
def test_lockstep_steps_when_the_last_seat_answers(step):
    _, one, other = started(realtime=False, step=step)
    standing = one.seen.me.eye
    one.answer(crouch=True)
    assert one.seen.tick == 0
    other.answer()
    assert (one.seen.tick, other.seen.tick, one.seen.me.eye < standing) == (step, step, True)


def test_a_lockstep_frame_is_answered_once():
    _, one, _ = started(realtime=False)
    one.answer()
    one.answer()
    assert one.code == "BAD_TICK"


def test_a_stalled_seat_misses_three_deadlines_then_is_not_awaited_until_it_answers():
    hosted, quick, stalled = started(realtime=False, deadline=1)
    for miss in range(1, MISSED_DEADLINES + 1):
        quick.answer()
        hosted.wait(0.99)
        assert quick.seen.tick == 4 * (miss - 1)
        hosted.wait(0.01)
        assert quick.seen.tick == 4 * miss
    for _ in range(10):
        quick.answer()
    assert (quick.seen.tick, hosted.room.stats.missed_deadlines) == (52, 3)
    stalled.answer()
    assert (stalled.seen.tick, stalled.frames[-1].skipped) == (52, 9)
    quick.answer()
    assert quick.seen.tick == 52
    stalled.answer()
    assert quick.seen.tick == 56


def test_lockstep_with_nobody_to_wait_for_runs_no_faster_than_real_time():
    hosted, one, other = started(realtime=False)
    one.drop()
    other.drop()
    hosted.wait(2)
    assert hosted.room.match.game.tick == 128


def test_lockstep_goes_on_when_the_awaited_seat_leaves_and_never_waits_for_a_spectator():
    hosted, one, other = started(realtime=False, deadline=0)
    hosted.play(token=SPECTATOR)
    one.answer()
    other.drop()
    assert one.seen.tick == 4


def test_lockstep_with_no_deadline_sleeps():
    hosted = Hosted(realtime=False, deadline=0)
    hosted.play(seats=2)
    hosted.wait(3600)
    assert (hosted.room.match.game.tick, hosted.asleep) == (0, True)
