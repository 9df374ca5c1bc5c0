import random

import pytest

from fusewire.agent_api.server import Watcher, settings
from fusewire.agent_api.v1 import agent_pb2 as pb
from fusewire.codec import encode
from fusewire.protocol import SessionError
from fusewire.protocol.defusal import Command, Overview
from fusewire.protocol.session import JOIN_SECONDS, MAX_DEBUG_BYTES, MAX_REPEATS, MAX_REQUEST_BYTES, READY_SECONDS
from hosted import OPERATOR, PLAYER, SPECTATOR, TICK, Hosted, started

STILL = encode(Command())


@pytest.mark.parametrize(
    ("join", "code"),
    [
        ({"api_version": 0}, "UNSUPPORTED_VERSION"),
        ({"api_version": 2}, "UNSUPPORTED_VERSION"),
        ({"room": "elsewhere"}, "NO_SUCH_ROOM"),
        ({"room": "MAIN"}, None),
        ({"token": "guessed"}, "BAD_TOKEN"),
        ({"token": OPERATOR}, "NOT_ALLOWED"),
        ({"seats": 2}, None),
        ({"seats": 3}, "ROOM_FULL"),
        ({"seats": 2**32 - 1, "token": PLAYER}, "ROOM_FULL"),
        ({"seats": 2, "team": 1}, "ROOM_FULL"),
        ({"team": 2}, "ROOM_FULL"),
        ({"name": "n" * 64}, None),
        ({"name": "n" * 65}, "BAD_MESSAGE"),
        ({"name": "\x1b[2J"}, "BAD_MESSAGE"),
        ({"encoding": 9}, "BAD_MESSAGE"),
        ({"encoding": pb.ENCODING_JSON}, "NOT_ALLOWED"),
    ],
)
def test_a_join_is_welcomed_or_refused_by_code_and_a_refusal_takes_no_seat(join, code):
    hosted = Hosted()
    peer = hosted.join(**join)
    assert (peer.code, peer.welcome is None) == (code, code is not None)
    assert bool(list(hosted.room.claims)) == (code is None)


@pytest.mark.parametrize(
    ("commands", "code"),
    [
        ({"commands": [STILL]}, None),
        ({"commands": [STILL, STILL]}, "BAD_COMMAND"),
        ({"commands": [STILL[:-1]]}, "BAD_COMMAND"),
        ({"commands": [b"\x65" + STILL[1:]]}, "BAD_COMMAND"),
        ({"commands_json": ["{}"]}, "BAD_COMMAND"),
        ({"tick": 1}, "BAD_TICK"),
        ({"debug": [bytes(MAX_DEBUG_BYTES)]}, None),
        ({"debug": [bytes(MAX_DEBUG_BYTES + 1)]}, "TOO_LARGE"),
        ({"debug": [b"", b""]}, "BAD_MESSAGE"),
        ({"commands": [bytes(MAX_REQUEST_BYTES)]}, "TOO_LARGE"),
    ],
)
def test_a_bad_answer_ends_only_its_own_stream(commands, code):
    hosted, bad, good = started()
    bad.say(commands=pb.Commands(**commands))
    hosted.wait(1, good)
    assert (bad.code, good.code, good.seen.tick) == (code, None, 64)


@pytest.mark.parametrize(
    "text",
    ['{"yaw": 1e999}', '{"yaw": NaN}', '{"move_x": 2}', '{"fyre": true}', "[]", '{"yaw": "x"}', '{"yaw":' + "[" * 9999],
)
def test_a_bad_json_command_is_refused(text):
    peer = Hosted(realtime=False).play(seats=2, encoding=pb.ENCODING_JSON)
    peer.say(commands=pb.Commands(commands_json=["{}", text]))
    assert peer.code == "BAD_COMMAND"


def test_messages_out_of_order_are_refused():
    hosted = Hosted(seats=4)
    early, twice, unready, again = hosted.connect(), hosted.join(), hosted.join(), hosted.play()
    early.say(ready=pb.Ready())
    twice.say(join=pb.Join(api_version=1))
    unready.say(commands=pb.Commands())
    again.say(ready=pb.Ready())
    assert {peer.code for peer in (early, twice, unready, again)} == {"OUT_OF_ORDER"}


def test_garbage_at_any_stage_never_faults_the_room():
    dice = random.Random(1)
    hosted = Hosted(seats=4, wait=0)
    steady, codes = hosted.play(), set()
    valid = pb.PlayRequest(commands=pb.Commands(tick=1, commands=[STILL])).SerializeToString()
    for attempt in range(600):
        peer = (hosted.connect, hosted.join, hosted.play)[attempt % 3]()
        at = dice.randrange(len(valid))
        peer.session.receive(
            dice.choice([dice.randbytes(at), valid[:at] + dice.randbytes(1) + valid[at + 1 :]]), hosted.now
        )
        codes.add(peer.code)
        if peer.welcome:
            hosted.join(token=peer.welcome.resume_token).say(leave=pb.Leave())
        hosted.wait(TICK, steady)
    assert {"BAD_MESSAGE", "BAD_COMMAND", "OUT_OF_ORDER"} <= codes
    assert "INTERNAL" not in codes
    assert (steady.code, steady.seen.tick) == (None, 600)


def test_a_flood_is_cut_off_and_a_steady_repeater_is_not():
    hosted, flooder, steady = started()
    for _ in range(3):
        for _ in range(MAX_REPEATS + 1):
            steady.answer(move_x=1)
        hosted.wait(1, flooder)
    for _ in range(MAX_REPEATS + 1):
        flooder.answer(move_x=1)
    assert (flooder.code, steady.code) == ("TOO_FAST", None)


def test_streams_that_never_join_or_get_ready_time_out():
    hosted = Hosted(keep=True)
    silent, unready = hosted.connect(), hosted.join()
    hosted.wait(JOIN_SECONDS - 0.1)
    assert silent.code is None
    hosted.wait(0.1)
    assert (silent.code, unready.code) == ("TIMED_OUT", None)
    hosted.wait(READY_SECONDS - JOIN_SECONDS)
    assert unready.code == "TIMED_OUT"
    assert hosted.play(seats=2).frames


def test_idle_streams_make_way_for_one_that_joins():
    hosted = Hosted()
    idle = [hosted.connect() for _ in range(settings.MAX_UNJOINED_STREAMS)]
    assert not any(peer.ended for peer in idle)
    assert hosted.join().welcome
    assert [peer.code for peer in idle[:2]] == ["SERVER_FULL", None]


def test_rooms_streams_spectators_and_a_tokens_seats_have_limits():
    hosted = Hosted(name="r0", seats=16)
    for number in range(1, settings.MAX_ROOMS):
        hosted.add_room(name=f"r{number}", seats=16)
    with pytest.raises(SessionError, match="SERVER_FULL"):
        hosted.add_room(name="over")
    with pytest.raises(SessionError, match="already called"):
        hosted.add_room(name="R1")
    greedy = [hosted.join(token=PLAYER, room=f"r{number}", seats=16) for number in range(4)]
    assert not any(peer.code for peer in greedy)
    assert hosted.join(token=PLAYER, room="r4").code == "NOT_ALLOWED"
    crowd = [hosted.join(token=SPECTATOR, room="r0") for _ in range(settings.MAX_SPECTATORS + 1)]
    assert [peer.code for peer in crowd[-2:]] == [None, "ROOM_FULL"]
    room_for = settings.MAX_STREAMS - len(greedy) - settings.MAX_SPECTATORS
    rest = [hosted.join(token=SPECTATOR, room=f"r{1 + number // 16}") for number in range(room_for)]
    assert not any(peer.code for peer in rest)
    assert hosted.connect().code == "SERVER_FULL"


def test_only_the_credential_makes_a_spectator():
    hosted, player, _ = started()
    spectator = hosted.play(token=SPECTATOR, seats=1)
    hosted.wait(TICK)
    assert isinstance(spectator.seen, Overview)
    assert (spectator.seats, spectator.welcome.resume_token, player.seen.seat) == ([], "", 0)
    spectator.say(commands=pb.Commands(tick=1, commands=[STILL]))
    assert spectator.code == "NOT_ALLOWED"


def test_without_guests_a_token_is_needed():
    hosted = Hosted(guests=False)
    assert hosted.join().code == "BAD_TOKEN"
    assert hosted.join(token=PLAYER).seats == [0]


def test_four_bots_with_one_name_get_four_seats_and_the_name_takes_none():
    hosted = Hosted(seats=4)
    peers = [hosted.play(name="twin") for _ in range(4)]
    assert [peer.seats for peer in peers] == [[0], [2], [1], [3]]
    assert len({peer.welcome.resume_token for peer in peers}) == 4
    peers[0].drop()
    assert hosted.join(name="twin").code == "ROOM_FULL"


def test_a_reserved_room_seats_only_its_tokens_and_they_fix_the_seats():
    hosted = Hosted(seats=4, reserved=True)
    first, second = hosted.room.reservations
    assert hosted.join().code == hosted.join(token=PLAYER).code == "ROOM_FULL"
    assert hosted.join(token=second, seats=1, team=0).seats == [2, 3]
    hosted.add_room(name="other")
    assert hosted.join(token=first, room="other").code == "BAD_TOKEN"


def test_sitting_down_and_leaving_does_not_reveal_the_next_holders_seed():
    hosted = Hosted()
    spy = hosted.join(seats=2)
    spy.say(leave=pb.Leave())
    player = hosted.join(seats=2)
    assert len({seat.seed for peer in (spy, player) for seat in peer.welcome.seats}) == 4
    assert hosted.join(token=player.welcome.resume_token).welcome.seats == player.welcome.seats


def test_seeds_are_secret_and_each_seat_has_its_own():
    hosted = Hosted()
    welcome, seed = hosted.join(seats=2).welcome, hosted.room.match.seed
    assert 96 < seed.bit_length() <= 128
    assert seed != Hosted().room.match.seed
    assert len({seed % 2**53, *(seat.seed for seat in welcome.seats)}) == 3
    assert str(seed) not in str(welcome)


@pytest.mark.parametrize("realtime", [True, False])
def test_a_fault_in_one_room_ends_only_that_room_and_tells_no_secrets(realtime):
    class Faulty(Watcher):
        def stepped(self, match, commands, ticks):
            raise RuntimeError("a secret")

    hosted, one, other = started()
    hosted.add_room(name="faulty", watchers=[Faulty()], realtime=realtime)
    victim = hosted.play(room="faulty", seats=2)
    hosted.wait(1, one, other, victim)
    assert victim.code == "INTERNAL"
    assert "secret" not in victim.goodbye.detail
    assert (one.code, one.seen.tick, hosted.host.rooms) == (None, 64, [hosted.room])


def test_stopping_says_goodbye_to_everyone():
    hosted, one, other = started()
    unjoined = hosted.connect()
    hosted.host.stop()
    assert {peer.code for peer in (one, other, unjoined, hosted.connect())} == {"SHUTTING_DOWN"}
