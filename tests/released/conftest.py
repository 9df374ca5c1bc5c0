"""The first release, the files that it stores, and the Fusewires that must still open them.

Every edit that has to be compiled costs half a minute, so all that only add share one copy of the source.
"""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from fusewire.ladder.storage.disk import locked
from releases import PROBE, TODAY, install_edited_copy, install_first_release, install_in

MESSAGES = "protocol/defusal/messages.py"
WINDY = """
class Defusal(Defusal):
    def view(self, viewers, sent, acknowledged, rows):
        super().view(viewers, sent, acknowledged, rows)
        rows["wind_count"], rows["wind"]["speed"] = viewers >= 0, 7
"""
A_NEW_SOUND = [("protocol/defusal/choices.py", "\n\n\nclass EventKind", "\n    THUNDER = auto()\n\n\nclass EventKind")]
A_REWORDING = [(MESSAGES, '"Hold the trigger."', '"Keep the trigger pulled."')]
A_SNAPSHOT_BLOCK = [
    (
        MESSAGES,
        "class Snapshot(",
        'class Wind(Record):\n    speed: Annotated[int, Wire("u8", "")]\n\nclass Snapshot(',
    ),
    (
        MESSAGES,
        "\n    @property\n    def enemies",
        '    wind: Annotated[Wind | None, Carried(63, "Every seat.")]\n\n    @property\n    def enemies',
    ),
    ("games/defusal/game.py", None, WINDY),
]
A_COMMAND_BLOCK = [
    (MESSAGES, "from typing", "from fusewire.protocol.declare import InBlock\nfrom typing"),
    (
        MESSAGES,
        "\n\nSCHEMA = ",
        '    wave: Annotated[int, Wire("u8", "", press=True), InBlock(255, "gesture")] = 0\n\n\nSCHEMA = ',
    ),
]
A_CHANGED_NUMBER = [
    ("protocol/defusal/tuning.py", "\nSTART_MONEY: Money = ", "\nSTART_MONEY: Money = 50 + "),
    (
        "protocol/defusal/behaviours.py",
        "\nNEWEST = ",
        '\nBEHAVIOURS[max(BEHAVIOURS)] = {"START_MONEY": tuning.START_MONEY - 50}'
        "\nBEHAVIOURS[max(BEHAVIOURS) + 1] = {}\nNEWEST = ",
    ),
]
EDITS = {
    "grown": [*A_NEW_SOUND, *A_REWORDING, *A_SNAPSHOT_BLOCK, *A_COMMAND_BLOCK, *A_CHANGED_NUMBER],
    "renumbered": [(MESSAGES, "layout_version=1", "layout_version=2")],
}
LADDER = """format = 1
title = "First"
[games.defusal]
game = "defusal"
behaviour_version = 1
seats = 4
teams = 2
rounds = 2
maps = ["range.toml"]
[games.bumper]
game = "bumper"
behaviour_version = 1
seats = 2
"""
SERVER = """keys = "keys"
record = "served"
[[rooms]]
name = "duel"
map = "drills/maps/range.toml"
seats = 4
rounds = 2
realtime = false
deadline = 0
wait = 600
countdown = 0
seed = 1
"""


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """It holds the installs and the stored files. One worker makes them, on several cores, while the others wait."""
    base = tmp_path_factory.getbasetemp()
    home = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "released"
    with locked(home.with_suffix(".lock")):
        if not (home / "ready").exists():
            home.mkdir()  # this fails if another worker's attempt did
            with ThreadPoolExecutor(2) as pool:
                for job in [pool.submit(store, home), *(pool.submit(edit, home / name) for name in EDITS)]:
                    job.result()
            (home / "ready").touch()
    return home


@pytest.fixture
def first(home):
    return install_in(home / "first")


@pytest.fixture
def installs(home):
    return {"today": TODAY} | {name: install_in(home / name) for name in EDITS}


@pytest.fixture
def stored(home):
    """What a user of the first release has, and what that release read from it."""
    return home / "stored"


def edit(folder):
    install_edited_copy(folder, EDITS[folder.name])
    install_in(folder).fusewire("play", "idle", "idle", "--seats", 2, "--rounds", 1, "--step", 16)  # which compiles it


def store(home):
    install_first_release(home / "first")
    first, folder = install_in(home / "first"), home / "stored"

    def fusewire(*arguments):
        return first.fusewire(*arguments, cwd=folder)

    shutil.copytree(home / "first/source/matches/drills", folder / "drills")
    (folder / "server.toml").write_text(SERVER)
    fusewire("keys", "keys")

    duel = ("--seats", 2, "--rounds", 1, "--map", "drills/maps/range.toml")
    fusewire("play", "--seats", 6, "--rounds", 2, "--map", "paddock", "--seed", 1, "--record", "full.fwr")
    fusewire("play", *duel, "--realtime", "--seed", 1, "--record", "realtime.fwr")
    fusewire("play", "--game", "bumper", "--seats", 4, "--seed", 1, "--record", "bumper.fwr")

    fusewire("ladder", "init", "ladder")
    (folder / "ladder/ladder.toml").write_text(LADDER)
    shutil.copy(folder / "drills/maps/range.toml", folder / "ladder")
    fusewire("ladder", "rebuild", "--root", "ladder")
    for own, built_in in (("scout", "reference"), ("rover", "idle")):
        fusewire("new", own)
        fusewire("ladder", "add", own, "--game", "defusal", "--root", "ladder")
        fusewire("ladder", "add", built_in, "--game", "bumper", "--root", "ladder")
    for game in ("defusal", "bumper"):
        fusewire("ladder", "run", "--game", game, "--pairs", 1, "--workers", 1, "--root", "ladder")
    (folder / "boards.json").write_text(fusewire("ladder", "show", "--json", "--root", "ladder"))
    fusewire("ladder", "replay", "1a", "--out", "filled.fwr", "--root", "ladder")

    first.script(PROBE, "store", cwd=folder)
    (folder / "probed.json").write_text(first.script(PROBE, cwd=folder))
    for name, source in {"full": "full", "realtime": "realtime", "bumper": "bumper", "slim": "filled"}.items():
        fusewire("replay", "export", f"{source}.fwr", "--seat", 1, "--out", f"{name}.jsonl")
