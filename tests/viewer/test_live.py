"""Live matches through the real commands, with a bare WebSocket for a page."""

import asyncio
import json
import signal

import pytest
from browsing import connected, showing, shown, told

from fusewire.agent_api import Client, Seating
from fusewire.agent_api.rooms import Rooms
from fusewire.codec import decode, decode_command, encode
from fusewire.files.documents import read_tokens
from fusewire.games import bumper
from fusewire.protocol.defusal import SCHEMA, Command
from support import address_of, fusewire, running

START = {"kind": "start"}
TALKER = """
import os
from fusewire.agent_api.defusal import DefusalBot
from fusewire.protocol.defusal import Command

class Talker(DefusalBot):
    def act(self, seen):
        self.debug.text("hello")
        assert not os.path.exists(STOP)
        return Command(crouch=True)
"""


def test_a_human_gets_that_seat_and_no_more_and_can_come_back(duel):
    async def play(link):
        async with connected(link) as first:
            greeting = await told(first, "greeting")
            assert (greeting["mySeat"], greeting["seatViews"], greeting["seats"][1]["name"]) == (1, False, "human")
            await first.send_json(START)
            seen = decode((await shown(first))[1])
            assert (seen.seat, seen.motor, seen.tick) == (1, None, 0)
            async with connected(link) as second:
                assert (await told(first, "handover"))["final"]
                await shown(second)
                await second.send_bytes(encode(Command(yaw=123)))
                assert (await shown(second, lambda _, data, *rest: decode(data).me.yaw == 123))[2:] == (b"", b"")
                await second.send_json({"kind": "view", "seat": 0})
                assert "may not view seat 0" in (await told(second, "problem"))["text"]
        async with connected(link) as third:
            await third.send_bytes(b"too short")
            assert "command." in (await told(third, "problem"))["text"].lower()
        async with connected(link) as last:
            assert decode((await shown(last))[1]).me.yaw == 123

    with showing(*duel, "idle", "--human", "--watch", "--seat", 1) as process:
        asyncio.run(play(process.link))
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=30)[1]


def test_a_watcher_of_play_sees_through_any_seat_and_learns_why_a_match_stopped(duel, tmp_path):
    stop = tmp_path / "stop"
    (tmp_path / "talker.py").write_text(f"STOP = {str(stop)!r}\n{TALKER}")

    async def watch(link):
        async with connected(link) as page, connected(link) as meddler:
            await page.send_json(START)
            assert decode((await shown(page))[1]).seat is None
            await meddler.send_bytes(encode(Command()))
            assert "may only watch" in (await told(meddler, "problem"))["text"]
            await page.send_json({"kind": "view", "seat": 0})
            _, snapshot, command, debug = await shown(page, lambda *moment: all(moment[1:]))
            assert (decode(snapshot).seat, decode_command(command, SCHEMA).crouch) == (0, True)
            assert json.loads(debug) == [{"kind": "text", "text": "hello"}]
            stop.touch()
            assert "raised an exception" in (await told(page, "problem"))["text"]

    with showing(*duel, tmp_path / "talker.py", "idle", "--watch") as process:
        asyncio.run(watch(process.link))
        assert process.wait(30) == 1


@pytest.mark.slow
def test_a_served_room_is_watched_match_after_match_and_only_by_a_spectator(tmp_path):
    fusewire("keys", tmp_path)
    token = tmp_path / "spectator.token"

    def roll_off():
        with Client(Seating(server=address, seats=2)) as client:
            for _ in client:
                client.send([bumper.Command(move_x=1), bumper.Command()])
        return client.result.score

    async def watch(link):
        async with connected(link) as page:
            assert (await told(page, "greeting"))["source"] == f"Room main at {address}"
            score = await asyncio.to_thread(roll_off)
            assert decode((await shown(page))[1]).seat is None
            assert (await told(page, "result"))["score"] == score
            while not Rooms(address).list()[0].spectators:  # it is waiting for the next match
                await asyncio.sleep(0.1)
            async with connected(link) as later:
                assert (await told(later, "result"))["score"] == score
            await asyncio.to_thread(roll_off)
            await told(page, "greeting")
            server.terminate()
            assert (await told(page, "problem"))["title"] == "The room is lost"

    room = ("--game", "bumper", "--seats", 2, "--lockstep", "--countdown", 0)
    with running("serve", "--port", 0, "--keys", tmp_path, *room) as server:
        address = address_of(server)
        refused = fusewire("watch", "--server", address, "--no-open")
        assert (refused.returncode, "--token-file keys/spectator.token" in refused.stderr) == (1, True)
        assert Rooms(address, token=read_tokens(token)[0]).list()[0].free_seats == 2
        with showing("watch", "--server", address, "--token-file", token) as process:
            asyncio.run(watch(process.link))
