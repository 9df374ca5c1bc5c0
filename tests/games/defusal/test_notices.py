import numpy as np
import pytest
from scenes import ARRAYS, PAUSE, ROUND, Scene, kinds, view_rows

from fusewire.codec import decode
from fusewire.games.defusal.signals import log_of
from fusewire.protocol.defusal import Command


def numbers(events):
    return [event.number for event in events]


def messages(seen):
    return [(radio.seat, radio.message) for radio in seen.radio]


def with_hits(count):
    """Seat 0 has given that many hits since it last acknowledged anything."""
    scene = Scene()
    scene.place(0, 50, 5)
    scene.place(1, 52, 5)
    scene.catch_up()
    shot = scene.shot_at(0, 1)
    for _ in range(count):
        scene.players[1].health, scene.players[0].ammo[1] = 100, 13
        scene.play(1, {0: shot})
        scene.play(20)
    return scene


def test_the_first_snapshot_holds_the_start_of_round_one():
    (event,) = Scene(buying=True).look(0).events
    assert (event.number, event.kind, event.amount) == (0, "round_start", 1)


def test_a_round_end_names_the_winner_and_the_next_start_its_round():
    scene = Scene()
    scene.catch_up()
    scene.play(ROUND + PAUSE)
    for viewer in (0, 1, -1):
        assert [(event.kind, event.amount) for event in scene.news(viewer)] == [("round_end", 1), ("round_start", 2)]


def test_events_are_numbered_for_each_seat_separately():
    scene = Scene(seats=4)
    scene.place(2, 50, 5)
    scene.kill(0, 2)
    shooter, bystander = scene.news(0), scene.news(1)
    assert (kinds(shooter), numbers(shooter)) == (["round_start", "hit_given", "kill"], [0, 1, 2])
    assert (kinds(bystander), numbers(bystander)) == (["round_start", "kill"], [0, 1])


def test_the_six_oldest_repeat_until_acknowledged():
    scene = with_hits(8)
    for _ in range(3):
        assert numbers(scene.look(0, acknowledge=False).events) == [1, 2, 3, 4, 5, 6]
    assert [numbers(scene.look(0).events) for _ in range(3)] == [[1, 2, 3, 4, 5, 6], [7, 8], []]


@pytest.mark.parametrize(("hits", "lost"), [(64, []), (65, [(1, 1)]), (64 + 260, [(254, 254), (260, 6)])])
def test_past_a_backlog_of_64_the_seat_is_told_how_many_it_lost(hits, lost):
    events = with_hits(hits).news(0)
    assert [(event.number, event.amount) for event in events[: len(lost)]] == lost
    assert kinds(events) == ["lost"] * len(lost) + ["hit_given"] * 64
    assert numbers(events[len(lost) :]) == list(range(hits - 63, hits + 1))


def test_event_numbers_wrap():
    scene = Scene()
    log_of(scene.state, 0).total = 65_535
    marks = scene.game.marks(np.array([0]))
    scene.play(ROUND + PAUSE)
    seen = decode(ARRAYS.encode(view_rows(scene.game, [0], marks.copy(), marks))[0])
    assert numbers(seen.events) == [65_535, 0]


def test_a_viewer_who_arrives_late_is_owed_nothing_from_the_past():
    scene = Scene(seats=4)
    scene.kill(2, 1)
    scene.play(1, {1: Command(radio=5)})
    viewers = np.array([0, -1])
    marks = scene.game.marks(viewers)
    seat, spectator = map(decode, ARRAYS.encode(view_rows(scene.game, viewers, marks.copy(), marks)))
    assert (seat.events, seat.sounds, seat.radio, spectator.events, spectator.shots) == ([], [], [], [], [])
    assert all((scene.look(0, acknowledge=False).sounds, scene.look(0).events, scene.look().shots))


def test_radio_reaches_only_the_senders_teammates_once_however_late_they_look():
    scene = Scene(seats=4)
    scene.play(100, {0: Command(radio=2**31 - 1), 3: Command(radio=0)})
    assert [messages(scene.look(seat, acknowledge=False)) for seat in range(4)] == [[], [(0, 2**31 - 1)], [(3, 0)], []]
    assert messages(scene.look(1)) == []


def test_a_seat_sends_one_message_in_32_ticks_and_the_newest_waits_its_turn():
    scene, arrivals = Scene(seats=4), []
    for tick in range(70):
        ready = scene.me(0).radio_ready
        scene.play(1, {0: Command(radio=tick if tick < 10 else None)})
        arrivals += [(tick, message) for _, message in messages(scene.look(1))]
        assert ready == (tick == 0 or tick >= 64)
    assert arrivals == [(0, 0), (32, 9)]


def test_messages_past_four_wait_for_the_next_snapshot():
    scene = Scene(seats=16)
    for seat in range(1, 8):
        scene.play(1, {seat: Command(radio=seat)})
    assert [[seat for seat, _ in messages(scene.look(0))] for _ in range(3)] == [[1, 2, 3, 4], [5, 6, 7], []]


def test_a_side_keeps_its_latest_32_messages():
    scene = Scene(seats=4)
    for message in range(40):
        scene.play(32, {1: Command(radio=message)})
    assert [message for _ in range(9) for _, message in messages(scene.look(0))] == list(range(8, 40))


def test_radio_works_for_the_dead_and_between_rounds():
    scene = Scene(seats=4)
    scene.players[0].health = 0
    scene.play(ROUND)
    scene.play(1, {0: Command(radio=7)})
    seen = scene.look(1)
    assert (seen.match.phase, messages(seen)) == ("over", [(0, 7)])
