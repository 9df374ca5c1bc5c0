import dataclasses
import gc
import weakref

import pytest

from fusewire.agent_api.server.settings import (
    EMPTY_ROOM_SECONDS,
    PRACTICE_LOADING_SECONDS,
    REFILL_SECONDS,
    RESULTS_SECONDS,
)
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.games.defusal import SPEC
from fusewire.protocol import FusewireError
from fusewire.protocol.game import installed_games
from fusewire.protocol.session import HOLD_SECONDS
from hosted import SPECTATOR, TICK, Hosted, started


class Practice:
    """Keeps the claims that processes would be started for."""

    def __init__(self):
        self.claims, self.launches = [], 0

    def launch(self, claim):
        self.claims.append(claim)
        self.launches += 1

    def dismiss(self, claim):
        self.claims.remove(claim)

    def arrive(self, hosted):
        return [hosted.play(token=claim.token) for claim in self.claims]

    @property
    def seats(self):
        return sorted(claim.seats for claim in self.claims)


def filled(**settings):
    practice = Practice()
    hosted = Hosted(**{"seats": 4, "fill": True, "wait": 0, "practice": practice, **settings})
    player = hosted.play()
    return hosted, practice, player, practice.arrive(hosted)


def test_a_room_goes_through_lobby_countdown_play_results_and_the_next_match():
    hosted = Hosted(countdown=3, rounds=1, keep=True)
    room, one, seed = hosted.room, hosted.play(), hosted.room.match.seed
    assert room.phase == "lobby"
    other = hosted.play()
    hosted.wait(2.9)
    assert (room.phase, one.frames) == ("countdown", [])
    hosted.wait(0.1)
    assert room.phase == "playing"
    hosted.wait(120, one, other)
    assert (room.phase, one.ended, one.code, list(one.result.score)) == ("results", True, None, [0, 1])
    assert one.seen.match.phase == "finished"
    again = hosted.play(seats=2)
    hosted.wait(RESULTS_SECONDS + 3)
    assert (room.phase, room.matches_played, again.frames[0].tick) == ("playing", 1, 0)
    assert room.match.seed != seed
    assert hosted.join(token=one.welcome.resume_token).code == "BAD_TOKEN"


@pytest.mark.parametrize("ending", ["played", "closed"])
def test_a_match_that_is_over_is_freed_without_the_garbage_collector(ending):
    gc.disable()
    try:
        hosted, one, other = started(rounds=1)
        match = weakref.ref(hosted.room.match)
        if ending == "played":
            hosted.wait(120, one, other)
        else:
            hosted.host.stop()
            del hosted.room, one.session, other.session
        assert match() is None
    finally:
        gc.enable()


def test_a_match_starts_short_handed_after_the_wait_and_takes_latecomers():
    hosted = Hosted(wait=10)
    first = hosted.play()
    hosted.wait(9.9)
    assert not first.frames
    hosted.wait(20.1, first)
    late = hosted.play()
    hosted.wait(TICK)
    assert (late.seen.tick, late.seen.match.phase, late.seen.events, late.frames[0].skipped) == (1281, "live", [], 0)


def test_a_countdown_stops_if_everyone_leaves():
    hosted = Hosted(countdown=3, keep=True)
    hosted.play(seats=2).say(leave=pb.Leave())
    assert (hosted.room.phase, hosted.asleep) == ("lobby", True)


def test_a_dropped_seat_stands_still_and_resumes_with_its_token_and_its_events():
    hosted, one, other = started()
    hosted.wait(118, one, other)
    one.answer(crouch=True)
    hosted.wait(TICK, other)
    one.drop()
    hosted.wait(TICK, other)
    assert not hosted.room.match.game.state.players[0].crouched
    hosted.wait(HOLD_SECONDS - 1, other)
    assert "held" in hosted.join().goodbye.detail
    back = hosted.play(token=one.welcome.resume_token)
    hosted.wait(TICK, other)
    assert back.welcome.seats == one.welcome.seats
    assert [event.kind for event in back.seen.events] == ["round_end", "round_start"]
    hosted.wait(HOLD_SECONDS, other, back)
    assert hosted.join().code == "ROOM_FULL"


def test_held_seats_lapse():
    hosted, one, other = started()
    one.drop()
    hosted.wait(HOLD_SECONDS, other)
    assert hosted.join(token=one.welcome.resume_token).code == "BAD_TOKEN"
    assert hosted.join().seats == [0]


def test_leaving_frees_the_seat_at_once():
    hosted, one, _ = started()
    one.say(leave=pb.Leave())
    assert (one.ended, one.code, hosted.join().seats) == (True, None, [0])


def test_resuming_replaces_a_stream_that_seems_alive():
    hosted, one, _ = started()
    back = hosted.play(token=one.welcome.resume_token)
    one.drop()
    hosted.wait(TICK)
    assert (one.code, back.seen.seat) == ("REPLACED", 0)


@pytest.mark.parametrize("used", [False, True])
def test_an_empty_room_closes_after_a_minute(used):
    hosted = Hosted()
    if used:
        peer = hosted.play(seats=2)
        hosted.wait(90, peer)
        peer.drop()
    hosted.wait(EMPTY_ROOM_SECONDS - 1)
    assert hosted.host.rooms
    hosted.wait(1)
    assert (hosted.host.rooms, hosted.asleep, hosted.join().code) == ([], True, "NO_SUCH_ROOM")


def test_a_kept_room_abandons_an_empty_match_and_sleeps():
    hosted = Hosted(keep=True)
    assert hosted.asleep
    hosted.play(seats=2).drop()
    hosted.wait(EMPTY_ROOM_SECONDS)
    assert (hosted.room.phase, hosted.asleep) == ("lobby", True)
    assert hosted.play(seats=2).seen.tick == 0


def test_practice_bots_fill_each_team_and_the_match_waits_for_them():
    practice = Practice()
    hosted = Hosted(seats=4, fill=True, wait=2, practice=practice)
    player = hosted.play()
    assert not practice.claims
    hosted.wait(3)
    assert (practice.seats, player.frames) == ([(1,), (2, 3)], [])
    practice.arrive(hosted)
    assert player.seen.tick == 0


def test_practice_bots_that_never_come_do_not_hold_up_the_match():
    hosted = Hosted(fill=True, wait=0, practice=Practice())
    player = hosted.play()
    hosted.wait(PRACTICE_LOADING_SECONDS)
    assert player.frames


def test_a_newcomer_takes_a_practice_bots_seat_and_gets_replaced_on_leaving():
    hosted, practice, player, bots = filled()
    newcomer = hosted.play()
    hosted.wait(REFILL_SECONDS, player)
    assert (newcomer.seats, practice.seats) == ([2], [(1,), (3,)])
    assert [bot.seats for bot in bots if bot.code == "REPLACED"] == [[2, 3]]
    newcomer.say(leave=pb.Leave())
    hosted.wait(REFILL_SECONDS, player)
    assert practice.seats == [(1,), (2,), (3,)]


def test_joining_and_leaving_in_a_loop_launches_few_processes():
    hosted, practice, player, _ = filled()
    for _ in range(64):
        hosted.play().say(leave=pb.Leave())
        hosted.wait(TICK, player)
    assert practice.launches == 2


def test_the_same_loop_in_the_lobby_launches_few_too():
    practice = Practice()
    hosted = Hosted(fill=True, wait=0, practice=practice)
    for _ in range(64):
        hosted.play().say(leave=pb.Leave())
        hosted.wait(TICK)
    assert practice.launches == 1


def test_a_room_with_only_practice_bots_closes_and_stops_them():
    hosted, practice, player, bots = filled()
    player.say(leave=pb.Leave())
    hosted.wait(EMPTY_ROOM_SECONDS, *bots)
    assert (hosted.host.rooms, practice.claims, bots[0].code) == ([], [], "ROOM_CLOSED")


def test_only_a_spectator_is_sent_names_and_only_when_they_change():
    hosted = Hosted(keep=True)
    watching, first, second = hosted.play(token=SPECTATOR), hosted.play(name="Ada"), hosted.play(name="Bo")
    hosted.wait(10)
    second.say(leave=pb.Leave())
    hosted.play(name="Cy")
    watching.answer()
    hosted.wait(0.2)
    assert [dict(frame.names) for frame in watching.frames if frame.names] == [{0: "Ada", 1: "Bo"}, {0: "Ada", 1: "Cy"}]
    assert [bool(frame.names) for frame in first.frames[:2]] == [False, False]


def test_a_spectator_starts_a_match_only_where_practice_bots_would_play():
    practice = Practice()
    hosted = Hosted(wait=0, keep=True)
    hosted.add_room(name="filled", fill=True, wait=0, practice=practice)
    waiting, watching = hosted.play(token=SPECTATOR), hosted.play(token=SPECTATOR, room="filled")
    practice.arrive(hosted)
    hosted.wait(1)
    assert (len(waiting.frames), len(watching.seen.players)) == (0, 2)


def test_a_real_time_room_over_the_bandwidth_cap_does_not_open(monkeypatch):
    hasty = dataclasses.replace(SPEC, tick_rate=256, snapshot_rate=256)
    monkeypatch.setitem(installed_games(), "defusal", hasty)
    with pytest.raises(FusewireError, match="64,000"):
        Hosted(seats=10)
    assert Hosted(seats=10, realtime=False).play(seats=10).frames
