"""Short matches of scripted bots, recorded for the page to show."""

import pytest

from fusewire.agent_api.replay import Replay
from fusewire.agent_api.replay.recorder import Recorder
from fusewire.agent_api.replay.writer import wait_for_writers
from fusewire.agent_api.server import RoomSettings
from fusewire.codec import decode
from fusewire.files.output import create_file
from fusewire.matches.local import LocalMatch
from support import ROOT

RANGE = '''
name = "range"
cell = 1.0
grid = """
......................BB
.......AAA..............
.......AAA..............
.....T.AAA....D.........
.......AAA..............
........................
........................
"""
[legend]
"." = { height = 0.0 }
"T" = { height = 0.0, zone = "attack_spawn" }
"D" = { height = 0.0, zone = "defend_spawn" }
"A" = { height = 0.0, zone = "site_a" }
"B" = { height = 0.0, zone = "site_b" }
'''


def record(path, bots, rounds=1, **settings):
    recorder = Recorder(RoomSettings(realtime=False), lambda: create_file(path, overwrite=False), pytest.fail)
    LocalMatch(bots, seed=3, rounds=rounds, watchers=[recorder], **settings).run()
    wait_for_writers()
    return path


def snapshots(path, seat):
    with Replay(path) as replay:
        return [decode(moment.snapshot) for moment in replay.moments(seat) if moment.snapshot]


def probe(page):
    """Let a test see what the page's first-person frames draw, as `window.probe`."""
    page.route("**/games/defusal/defusal.js", lambda route: route.fulfill(path=ROOT / "tests/viewer/probe.js"))
