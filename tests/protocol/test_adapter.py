"""What a Simulation is given, on a game with teams, presses, secrets and repeated fields."""

from collections import Counter
from dataclasses import replace
from typing import Annotated

import numpy as np
import pytest

from fusewire.codec import decode, encode
from fusewire.codec.arrays import array_codec_for
from fusewire.protocol import (
    Carried,
    Dice,
    EncodeError,
    GameSpec,
    MatchSettings,
    NumberedEvent,
    Record,
    Simulation,
    View,
    Wire,
    declare,
)
from fusewire.protocol.adapter import SimulatedGame
from fusewire.protocol.simulation import EVENT_BACKLOG


class Hand(Record):
    cards: Annotated[tuple[int | None, int | None], Wire("u8", "Two.", count=2)]


class Whisper(NumberedEvent):
    word: Annotated[int, Wire("u16", "The tick.")]


class Overview(View):
    events: Annotated[list[Whisper], Carried(2, "Whom it is for.", most=3)]


class Snapshot(View):
    hand: Annotated[Hand, Carried(1, "The seat.")]
    events: Annotated[list[Whisper], Carried(2, "Whom it is for.", most=3)]


class Command(Record, kw_only=True):
    tap: Annotated[int | None, Wire("u4", "Whisper to this seat.", press=True)] = None
    hold: Annotated[int | None, Wire("u4", "Whisper to this seat on every tick.")] = None


SCHEMA = declare("cards", game_id=999, layout_version=1, snapshot=Snapshot, command=Command, overview=Overview)
SPEC = GameSpec(
    name="Cards",
    rules="None.",
    schema=SCHEMA,
    behaviour_version=1,
    create="",
    practice_bot="",
    tick_rate=10,
    snapshot_rate=10,
    teams=2,
    seat_range=range(2, 5, 2),
    default_seats=4,
)
CODEC = array_codec_for(SCHEMA)


class Cards(Simulation):
    luck: float = 0
    last_tick: int = 10**6

    def step(self, commands):
        self.luck += self.dice.random()
        for seat in (commands[0].tap, commands[0].hold):
            if seat is not None:
                self.emit(Whisper(self.tick % 1000), to=[seat])

    def view(self, seat):
        return {} if seat is None else {"hand": Hand((seat, None))}

    def placements(self):
        return [[3, 2], [0, 1]] if self.tick == self.last_tick else None


def start(kind=Cards, seats=4):
    return SimulatedGame(SPEC, kind, MatchSettings(seats), 1)


def step(game, ticks, **fields):
    game.step(CODEC.decode_commands([encode(Command(**fields))] * 4), ticks)


def look(game, viewer, acknowledged=0):
    """The snapshot, and the mark that acknowledging it gives."""
    rows, sent = np.zeros(1, CODEC.snapshot_dtype), np.zeros((1, 1), np.int64)
    game.view(np.array([viewer]), sent, np.array([[acknowledged]]), rows)
    return decode(CODEC.encode(rows)[0], SCHEMA), sent.item()


def heard(game, viewer, acknowledged=0):
    return [(event.number, event.word) for event in look(game, viewer, acknowledged)[0].events]


def test_a_press_acts_once_and_each_viewer_numbers_only_its_own_events():
    step(game := start(), 2, tap=2, hold=1)
    assert [heard(game, viewer) for viewer in (0, 1, 2)] == [[], [(0, 1), (1, 2)], [(0, 1)]]
    assert heard(game, -1) == [(0, 1), (1, 1), (2, 2)]
    assert look(game, 3)[0] == Snapshot(2, 3, None, Hand((3, None)), [])


def test_the_oldest_events_repeat_until_acknowledged_and_a_late_viewer_is_owed_none():
    step(game := start(), 5, hold=0)
    assert heard(game, 0) == heard(game, 0) == [(0, 1), (1, 2), (2, 3)]
    assert heard(game, 0, look(game, 0)[1]) == [(3, 4), (4, 5)]
    assert heard(game, 0, game.marks(np.array([0])).item()) == heard(game, 0, 10**9) == []


def test_past_the_backlog_the_numbers_show_the_gap_and_they_wrap():
    step(game := start(), EVENT_BACKLOG + 7, hold=0)
    assert heard(game, 0)[0] == heard(game, 0, -5)[0] == (7, 8)
    game._logs[0].total = 65535
    step(game, 2, hold=0)
    assert [number for number, _ in heard(game, 0, 65535)] == [65535, 0]


def test_a_restored_match_has_the_same_dice_events_and_bytes():
    first, second = start(), start()
    second.restore(first.save())
    assert second.save() == first.save()  # though `luck` was the integer 0
    step(first, 3, hold=1)
    second.restore(first.save())
    for game in (first, second):
        step(game, 3, tap=1)
    assert (second.save(), heard(second, 1, 2)) == (first.save(), [(2, 3), (3, 4)])
    for other in (b"", b"\x90", start(seats=2).save()):
        with pytest.raises(ValueError, match="state"):
            second.restore(other)


def test_state_that_is_not_declared_cannot_be_kept():
    with pytest.raises(AttributeError):
        start().simulation.forgotten = 1


def test_a_match_stops_on_its_last_tick_and_teams_score_by_their_places():
    game = start()
    game.simulation.last_tick = 3
    assert (game.outcome().placements, game.outcome().score) == ([[0, 1, 2, 3]], [0, 0])
    step(game, 16)
    assert (game.tick, game.finished, game.outcome().placements, game.outcome().score) == (
        3,
        True,
        [[2, 3], [0, 1]],
        [0, 1],
    )


@pytest.mark.parametrize(
    ("viewer", "view", "said"),
    [
        (0, {}, "hand.length: the view holds 0 records"),
        (0, {"hand": [Hand((1, 2))]}, "give one record"),
        (0, {"hand": (1, 2)}, "give one record"),
        (0, {"hand": Whisper(1)}, "give Hand records, not Whisper"),
        (0, {"hand": Hand((1,))}, "hand.cards: give 2 values"),
        (0, {"hand": Hand((1, 255))}, "hand.cards: 255 is not a whole number from 0 to 254"),
        (0, {"hand": Hand((1, 2)), "events": []}, "may hold only hand"),
        (-1, {"hand": Hand((1, 2))}, "a spectator's view may hold only nothing"),
    ],
)
def test_a_wrong_view_is_refused_by_name(viewer, view, said):
    with pytest.raises(EncodeError, match=said):
        look(start(type("Wrong", (Cards,), {"view": lambda *_: view})), viewer)


def test_an_event_for_no_seat_is_refused():
    with pytest.raises(ValueError, match="the seats are 0 to 3"):
        step(start(), 1, tap=4)


@pytest.mark.parametrize(
    "change",
    [
        {"snapshot_rate": 3},
        {"tick_rate": 170},
        {"default_seats": 3},
        {"seat_range": range(2, 5)},
        {"seat_range": range(4, 257, 2)},
    ],
)
def test_a_spec_that_no_room_could_run_is_refused(change):
    with pytest.raises(ValueError, match="must"):
        replace(SPEC, **change)


def test_dice_are_pinned_and_even():
    assert Dice.seeded(0).random() == 0.9327515281599404
    dice = Dice.seeded(2**127)
    orders = Counter(tuple(dice.shuffled(range(3))) for _ in range(1200))
    rolls = Counter(dice.randint(1, 6) for _ in range(1200))
    assert (len(orders), set(rolls)) == (6, {1, 2, 3, 4, 5, 6})
    assert all(150 < count < 250 for count in (*orders.values(), *rolls.values()))
