"""What the page says and does, in real Chromium, when a live match's connection falters or ends."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from browsing import showing, until

from fusewire.agent_api import Client, Seating
from fusewire.games import bumper
from support import address_of, fusewire, running

pytestmark = pytest.mark.browser

# The page's real sockets, with a way to hold back what it sends, and to make what it receives vanish.
FAULTY_NETWORK = """
window.network = { sockets: [], held: null, deaf: null };
window.WebSocket = class extends WebSocket {
  constructor(url) {
    super(url);
    network.sockets.push(this);
    this.addEventListener("message", (event) => network.deaf === this && event.stopImmediatePropagation());
  }
  send(data) {
    network.held ? network.held.push(data) : super.send(data);
  }
};"""
RELEASE = "const { held } = network; network.held = null; held.forEach((data) => network.sockets[0].send(data))"


def test_a_served_room_says_live_only_while_it_is_and_always_reconnects(page, tmp_path):
    fusewire("keys", tmp_path)
    roll_off = threading.Event()

    def play(address):
        with Client(Seating(server=address, seats=2, name="Ada")) as client:
            for _ in client:
                client.send([bumper.Command(move_x=roll_off.is_set()), bumper.Command()])
                roll_off.wait(0.1)

    room = ("--game", "bumper", "--seats", 2, "--lockstep", "--countdown", 0, "--deadline", 0)
    page.add_init_script(FAULTY_NETWORK)
    page.clock.install()
    with ThreadPoolExecutor() as pool, running("serve", "--port", 0, "--keys", tmp_path, *room) as server:
        address = address_of(server)
        with showing("watch", "--server", address, "--token-file", tmp_path / "spectator.token") as process:
            page.goto(process.link)
            page.wait_for_selector("#mode .waiting")
            playing = pool.submit(play, address)
            page.wait_for_selector("#mode .live")
            page.wait_for_selector("#table :text('Ada')")
            server.send_signal(signal.SIGSTOP)
            page.wait_for_selector("#mode .stalled")
            assert "Nothing has come from the match" in page.inner_text("#card")
            server.send_signal(signal.SIGCONT)
            page.wait_for_selector("#mode .live")
            roll_off.set()
            page.wait_for_selector("#mode .ended")
            playing.result()

            page.evaluate("network.sockets.at(-1).close()")
            until(page, "network.sockets.length > 1 && network.sockets.at(-1).readyState === WebSocket.OPEN")
            page.wait_for_selector("#card .result")
            assert page.inner_text("#card h1") == "Ada 1 wins"
            page.evaluate("void (network.deaf = network.sockets.at(-1))")
            page.clock.fast_forward(13_000)
            until(page, "network.sockets.at(-1) !== network.deaf")
            page.wait_for_selector("#card .result")

            server.kill()
            page.wait_for_selector("#card h1:text('The room is lost')")
            assert page.inner_text("#card p") == "The server has stopped, or cannot be reached. This page keeps trying."
            assert page.text_content("#mode") == "offline"


def test_the_last_picture_outlasts_play_watch(page, duel):
    with showing(*duel, "reference", "idle", "--watch") as process:
        page.goto(process.link + "#seat=1")
        page.wait_for_selector("#table tr[data-seat='1'][aria-current]")
        assert process.wait(90) == 0
    page.click("#card .result .close")
    page.click("#table tbody tr")
    page.keyboard.press("]")
    page.wait_for_timeout(200)
    assert (page.text_content("#mode"), page.inner_text("#card"), page.is_disabled("#seat")) == ("ended", "", True)
    assert page.locator("#table tr:nth-child(2)[aria-current]").count() == 1


def test_a_player_outlasts_a_stalled_upload_and_takes_the_seat_back_from_another_tab(page, duel):
    page.add_init_script(FAULTY_NETWORK)
    with showing(*duel, "idle", "--human") as process:
        page.goto(process.link)
        page.wait_for_selector("body[data-first-person]")
        page.keyboard.press("t")
        page.click("button.start")
        page.wait_for_selector("#mode .playing")
        page.evaluate("network.held = []")
        until(page, "network.held.length > 5000 / 16")  # five seconds of commands
        page.evaluate(RELEASE)
        page.keyboard.down("a")
        page.wait_for_selector(".hint:text('Hold E to plant')")
        page.keyboard.up("a")
        assert page.evaluate("network.sockets.length") == 1

        other = page.context.new_page()
        other.goto(process.link)
        page.wait_for_selector("#card h1:text('You are playing in another tab')")
        page.click("#card button:text('Play here')")
        other.wait_for_selector("#card .handover")
        page.wait_for_selector("#mode .playing")
