"""What a slow real-time client is handed, from a real room whose clock the test moves."""

import pytest

from fusewire.agent_api import Seating
from fusewire.agent_api.conversation import Conversation
from fusewire.codec import decode
from fusewire.games.defusal import codes
from fusewire.games.defusal.signals import log_of, tell_all
from fusewire.protocol.defusal import Command
from hosted import TICK, Hosted


class Slow:
    """A client that reads one message at a time, as one whose event loop was blocked does."""

    backlog = 0

    def __init__(self, **settings):
        self.hosted, self.inbox = Hosted(**settings), []
        self.send, self.game = self.inbox.append, self.hosted.room.match.game
        self.session = self.hosted.host.connect(self, 0)
        self.say(Seating(seats=2).join())
        self.conversation = Conversation(self.inbox.pop(0))
        self.frame = self.next()

    def end(self, error):
        assert error is None

    def say(self, request):
        if request:
            self.session.receive(request, self.hosted.now)

    def answer(self):
        self.say(self.conversation.answer([Command()] * 2))

    def next(self):
        self.conversation.frames.ask(self.hosted.now)
        while self.conversation.must_wait and self.conversation.frames.patience(self.hosted.now) != 0:
            self.say(self.conversation.owed())
            if self.inbox:
                self.conversation.hear([self.inbox.pop(0)])
            else:
                self.hosted.wait(TICK)
        return self.conversation.take(self.hosted.now)


@pytest.mark.parametrize("seconds", [0.002, 0.02, 0.24, 0.26, 2])
@pytest.mark.parametrize("answer_after", [0, 0.5, 1, None])
def test_the_next_frame_is_the_servers_newest_and_no_event_is_lost(seconds, answer_after):
    slow, tick, numbers = Slow(), 0, []
    for news in (1, 20, 0, 7, 0, 0, 0, 0, 0, 0):
        for share in (0, 0.5, 1):
            slow.hosted.wait(seconds / 2 if share else 0)
            if share == answer_after:
                slow.answer()
            for _ in range(news if share == 0 else 0):
                tell_all(slow.game.state, codes.ROUND_START_EVENT)
        asked_at, frame = slow.game.tick, slow.next()
        assert asked_at <= frame.tick == tick + frame.skipped + 1 <= asked_at + 6
        tick = frame.tick
        in_bytes = [event for _, data in frame.received for event in decode(data[1]).events]
        assert all(event in in_bytes for event in frame.snapshots[1].events)
        numbers += [event.number for event in frame.snapshots[1].events]
        assert seconds < 2 or numbers[-1] + 1 == log_of(slow.game.state, 1).total
    assert list(dict.fromkeys(numbers))[-28:] == list(range(1, 29))


def test_a_match_that_ends_during_a_think_still_shows_its_last_frame():
    slow = Slow(rounds=1)
    slow.hosted.wait(121)
    seen = slow.next().snapshots[0]
    assert (seen.match.phase, seen.events[-1].kind, slow.next()) == ("finished", "round_end", None)


@pytest.mark.parametrize("news", [5, 6, 20])
def test_the_last_frame_brings_every_unread_event_decoded_and_as_bytes(news):
    slow = Slow(rounds=1)
    slow.hosted.wait(1)
    for _ in range(news):
        tell_all(slow.game.state, codes.ROUND_START_EVENT)
    slow.hosted.wait(120)
    frame = slow.next()
    assert frame.skipped + 1 == frame.tick == slow.game.tick
    for seat, seen in enumerate(frame.snapshots):
        assert [event.kind for event in seen.events][-news - 1 :] == ["round_start"] * news + ["round_end"]
        in_bytes = {event.number for _, data in frame.received for event in decode(data[seat]).events}
        assert sorted(in_bytes) == [event.number for event in seen.events]


def test_a_server_that_lost_time_is_waited_for_only_briefly_and_once():
    slow = Slow()
    slow.hosted.now += 10  # it stalls, and then starts its clock afresh
    assert slow.next().tick <= 34
    tick = slow.game.tick
    assert slow.next().tick <= tick + 1
