import json

import pytest
from browsing import chromium, showing

from fusewire.agent_api import Bot, Idle
from fusewire.agent_api.replay.recorder import Recorder
from fusewire.agent_api.replay.writer import wait_for_writers
from fusewire.agent_api.server import RoomSettings
from fusewire.files.output import create_file
from fusewire.matches.local import LocalMatch
from fusewire.protocol.defusal import Command

MARKUP = "<img src=x onerror=alert(1)>"
# Each attacker starts in a lane of its own, behind a wall from the other, and with a defender at its end.
LANES = '''
name = "lanes"
cell = 1.0
grid = """
T......AAA....D
.#####.AAA.####
T......AAA....D
.##############
.BB############
"""
[legend]
"." = { height = 0.0 }
"T" = { height = 0.0, zone = "attack_spawn" }
"D" = { height = 0.0, zone = "defend_spawn" }
"A" = { height = 0.0, zone = "site_a" }
"B" = { height = 0.0, zone = "site_b" }
'''
CORRIDOR = LANES.partition('"""')[0] + '"""\nAAT....D.BB\n"""' + LANES.rpartition('"""')[2]


class Raider(Bot):
    """Runs east to the site, plants, and then shoots down its lane."""

    def act(self, seen):
        if seen.bomb.planted:
            return Command(yaw=0, pitch=-2, fire=seen.me.recoil_pitch == 0)
        return Command(yaw=0, move_x=seen.me.x < 8, use=True)


class Annotating(Recorder):
    """Adds what a bot in any language might send: markup as its name and in its marks."""

    def started(self, match):
        match.names.update(dict.fromkeys((0, 1), MARKUP))
        super().started(match)

    def stepped(self, match, commands, ticks):
        marks = [
            {"kind": "text", "text": MARKUP},
            {"kind": "dot", "at": [3.5, 0.5, 0]},
            {"kind": "line", "points": [7]},
        ]
        self.noted(match, 0, match.game.tick - ticks, json.dumps(marks).encode())
        self.noted(match, 1, match.game.tick - ticks, b"\xff not JSON")
        many = [*({"kind": "text", "text": str(n)} for n in range(9)), marks[2], {"kind": "dropped", "count": 7}]
        self.noted(match, 2, match.game.tick - ticks, json.dumps(many).encode())
        super().stepped(match, commands, ticks)


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def replay_file(tmp_path_factory):
    """Three rounds of 2v2, each with a plant and two kills."""
    path = tmp_path_factory.mktemp("viewer") / "match.fwr"
    recorder = Annotating(RoomSettings(realtime=False), lambda: create_file(path, overwrite=False), pytest.fail)
    LocalMatch([Raider, Idle], seed=3, seats=4, rounds=3, map_text=LANES, watchers=[recorder]).run()
    wait_for_writers()
    return path


@pytest.fixture(scope="session")
def replay_link(replay_file):
    with showing("watch", replay_file) as process:
        yield process.link


@pytest.fixture
def duel(tmp_path):
    """`play`'s arguments for one round of 1v1 in a corridor, with site A at its west end."""
    (tmp_path / "corridor.toml").write_text(CORRIDOR)
    return "play", "--seats", 2, "--rounds", 1, "--seed", 1, "--map", tmp_path / "corridor.toml"


@pytest.fixture(scope="module")
def browser():
    """Not for the session, since Playwright keeps an event loop running, and other tests start their own."""
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """The test fails if the page throws, logs an error, opens a dialog or asks another origin for anything."""
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        page = context.new_page()
        page.set_default_timeout(90_000)
        page.faults, origins = [], set()
        page.on("pageerror", lambda error: page.faults.append(error))
        page.on("dialog", lambda dialog: page.faults.append(dialog.message))
        page.on("console", lambda line: _is_fault(line) and page.faults.append(line.text))
        page.on("request", lambda request: origins.add(request.url.split("/")[2].partition(":")[0]))
        yield page
    assert (page.faults, origins) == ([], {"127.0.0.1"})


def _is_fault(line):
    """A server that has gone, or refuses, is logged too. The page's own message is what tests check then."""
    return line.type == "error" and not line.text.startswith(("Failed to load resource", "WebSocket connection"))
