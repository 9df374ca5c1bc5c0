import itertools
import math
import re
import statistics
import subprocess
import sys

import numpy as np
import pytest
from msgspec.structs import replace
from scenes import HALL, yard

from fusewire.agent_api import Bot, Idle, Seating, run_bot
from fusewire.agent_api.client import IllegalCommandError
from fusewire.agent_api.defusal import Call, DefusalBot, Point, read_marks, site_at
from fusewire.agent_api.defusal.marks import Dot, Dropped, Line, Text
from fusewire.agent_api.replay import Replay
from fusewire.agent_api.replay.recorder import Recorder
from fusewire.agent_api.replay.writer import wait_for_writers
from fusewire.agent_api.server import RoomSettings
from fusewire.codec import decode
from fusewire.games.defusal import codes
from fusewire.games.defusal.equipment import fill_ammunition
from fusewire.games.defusal.movement import face
from fusewire.games.defusal.state import MATCH
from fusewire.jit.structs import view
from fusewire.matches.local import LocalMatch
from fusewire.protocol.defusal import Command, Event, Weapon, tuning
from fusewire.protocol.session import MAX_DEBUG_BYTES
from hosted import YARD
from support import ROOT, eventually, served

# A wall to walk round, cover of 1.4 m at (10, 0), and a sealed cell at (17, 0).
MAZE = yard("................##", "....#...........##", "....#...........##", "....#.....m.....#.")


def acting(act, base=DefusalBot):
    return type("Acting", (base,), {"act": act})


def live(*bots, at=((30, 5), (50, 5)), map_text=HALL, **settings):
    """A round under way. Seat 0 has a rifle and faces east."""
    match = LocalMatch([*bots, Idle][:2], seats=len(at), map_text=map_text, **settings)
    state = match.game.state
    state.phase, state.clock = codes.LIVE, 5000
    for player, (x, y) in zip(state.players, at, strict=False):
        player.x, player.y = round(x * 100), round(y * 100)
    first = state.players[0]
    first.weapon, first.has_rifle = codes.RIFLE, 1
    fill_ammunition(tuning, first, codes.RIFLE)
    face(first, 0)
    return match


def play(match, ticks):
    """Seat 0's shots, as the latest after each decision."""
    shots, end = {}, match.game.tick + ticks
    while match.game.tick < end:
        match.advance()
        if (shot := match.game.state.players[0].shot).tick > 0:
            shots[shot.tick] = view(MATCH, np.frombuffer(match.game.save(), np.uint8), 0).players[0].shot
    return list(shots.values())


def seated(**settings):
    match = live(acting(lambda self, seen: Command()), **settings)
    match.advance()
    return match.bots[0], decode(match.snapshots[0])


def shoot_the_enemy(self, seen):
    return self.shoot_at(seen, seen.enemies[0]) if seen.enemies else Command()


@pytest.mark.parametrize("settings", [{"step": 1}, {"step": 4}, {"step": 4, "motor": False}])
def test_a_whole_magazine_stays_on_a_point_through_climb_and_sway(settings):
    def misses(act):
        shots = play(live(acting(act), at=((80, 5), (5, 5)), **settings), 220)
        assert len(shots) == 30
        return [math.hypot(shot.to_y - 500, shot.to_z - 165) for shot in shots]

    helped = misses(lambda self, seen: self.shoot_at(seen, Point(100, 5), height=1.65))
    late = misses(lambda self, seen: Command(yaw=-seen.me.recoil_yaw, pitch=-seen.me.recoil_pitch, fire=True))
    # In cm at 20 m, where the rifle's own spread is 5. Tremor fills a square, whose mean radius is 0.77 of its reach.
    motor = settings.get("motor", True)
    tremor = 0.77 * 2000 * math.radians(tuning.LEAST_TREMOR / 100) * motor
    assert statistics.mean(helped) < 8 + tremor
    assert statistics.mean(late) > max(30, 8 + tremor) or not motor


@pytest.mark.parametrize("step", [1, 4, 8])
def test_a_running_enemy_is_led(step):
    runner = acting(lambda self, seen: Command(move_y=1), Bot)
    match = live(acting(shoot_the_enemy), runner, at=((30, 5), (45, 1)), step=step)
    match.game.state.players[1].vy = 550
    play(match, 64)
    assert match.game.state.players[1].health == 0
    assert match.game.state.players[0].ammo[codes.RIFLE] >= 22


def test_the_shooters_own_crouch_and_sidestep_are_allowed_for():
    def act(self, seen):
        return self.shoot_at(seen, Point(40, 5), Command(move_y=1, crouch=True), height=1.65)

    # Tremor and the spread of a moving crouch scatter the shots, so it is the aim behind each that is measured.
    match, misses = live(acting(act), at=((30, 5), (5, 5)), step=1), []
    player = match.game.state.players[0]
    while len(misses) < 2:
        match.advance()
        if (shot := player.shot).tick == match.game.tick:
            me, ahead = decode(match.snapshots[0]).me, 4000 - shot.from_x
            y = shot.from_y + ahead * math.tan(math.radians(player.active.yaw / 100 + me.recoil_yaw))
            z = shot.from_z + ahead * math.tan(math.radians(player.active.pitch / 100 + me.recoil_pitch))
            misses.append(math.hypot(y - 500, z - 165))
    assert min(shot.from_y - 500, 165 - shot.from_z) > 30  # which is how far an aim that ignored them would be off
    assert max(misses) < 3


def test_the_trigger_waits_for_a_half_turn():
    match = live(acting(lambda self, seen: self.shoot_at(seen, Point(20, 5))), at=((30, 5), (20, 5)))
    assert play(match, 64)[0].victim == 1


def test_a_head_is_shot_over_cover_that_hides_the_chest():
    match = live(acting(shoot_the_enemy), at=((5.5, 0.5), (11.5, 0.5)), map_text=MAZE)
    assert play(match, 32)[0].percent == 400


def test_a_knife_is_not_swung_out_of_reach_and_an_unknown_place_changes_nothing():
    bot, seen = seated()
    assert bot.shoot_at(seen, Point(33, 5)).fire
    seen.me.weapon, seen.bomb.x = Weapon.KNIFE, None
    assert [bot.shoot_at(seen, Point(x, 5)).fire for x in (31, 33)] == [True, False]
    assert bot.shoot_at(seen, seen.bomb, Command(walk=True)) == Command(walk=True)
    assert bot.move_toward(seen, seen.bomb) == Command()


@pytest.mark.parametrize("step", [1, 4, 16])
def test_moving_toward_a_point_stops_on_it_whatever_the_view(step):
    match = live(acting(lambda self, seen: replace(self.move_toward(seen, Point(24, 2)), yaw=seen.tick * 5)), step=step)
    play(match, 160)
    me = decode(match.snapshots[0]).me
    assert (me.x, me.y) == pytest.approx((24, 2), abs=0.1)


def test_paths_lead_round_walls_and_can_be_walked():
    bot, _ = seated(at=((1.5, 0.5), (15, 3)), map_text=MAZE)
    start, goal = Point(1.5, 0.5), Point(7.3, 0.6)
    path = bot.path(start, goal)
    assert (path[0], path[-1]) == (start, goal)
    assert all(itertools.starmap(bot.line_of_sight, itertools.pairwise(path)))
    tightest = math.dist(start, (4, 3)) + 1 + math.dist((5, 3), goal)
    assert tightest < bot.path_length(start, goal) < tightest + 2
    assert bot.path_length(Point(6.2, 3.5), Point(12.7, 2.5)) == pytest.approx(math.hypot(6.5, 1), abs=0.05)
    assert bot.path_length(start, start) == 0
    for nowhere in (Point(17.5, 0.5), Point(4.5, 0.5), Point(-3, 1), Point(900, 1)):
        assert (bot.path(start, nowhere), bot.path_length(nowhere, start)) == (None, math.inf)


def test_line_of_sight_knows_walls_cover_and_stance():
    bot, seen = seated(at=((9.5, 0.5), (11.5, 0.5)), map_text=MAZE)
    (enemy,) = seen.enemies
    assert [bot.line_of_sight(seen.me, each) for each in (enemy, Point(1, 0.5))] == [True, False]
    assert not bot.line_of_sight(seen.me, replace(enemy, crouched=True))


def test_with_no_floor_plan_a_path_is_a_guess_and_sight_is_unknown():
    bot, seen = seated(layout=False)
    assert bot.line_of_sight(seen.me, Point(31, 5)) is None
    assert bot.path_length(seen.me, Point(95, 5)) == pytest.approx(65, rel=0.1)
    assert site_at(seen, bot.path(seen.me, seen.sites[1])[-1]).letter == "B"


def test_site_at_counts_faces_and_height():
    _, seen = seated(at=((12, 8), (50, 5)))
    places = [seen.me, Point(24, 10), Point(24.01, 10), replace(seen.me, z=9), replace(seen.bomb, x=None)]
    assert [site and site.letter for site in (site_at(seen, each) for each in places)] == ["A", "B", None, None, None]


def test_an_enemy_is_remembered_out_of_sight_until_it_dies_or_the_round_ends():
    match = live(acting(lambda self, seen: Command(yaw=180)), at=((30, 5), (3, 3), (50, 5), (50, 7)))
    play(match, 64)
    known, state = match.bots[0].last_known, match.game.state
    assert not decode(match.snapshots[0]).enemies
    assert [(each.seat, each.x, each.y, each.tick < 32) for each in known.values()] == [
        (2, 50, 5, True),
        (3, 50, 7, True),
    ]
    state.players[2].health, state.clock = 0, 12
    play(match, 8)
    assert list(known) == [3]
    play(match, 140)
    assert all(each.x > 90 for each in known.values())


class Diarist(DefusalBot):
    """It has its own __init__, and takes names that the helpers might have wanted."""

    def __init__(self):
        self.log, self.kit, self._kit, self.seen, self.navigator = [], 1, 2, 3, 4

    def on_round_start(self, seen):
        self.log.append(("start", seen.match.round, self.random.random()))
        self.say(seen.match.round, Point(seen.seat, 2.3))

    def on_round_end(self, seen, won):
        self.log.append(("end", won))

    def on_event(self, seen, event):
        self.log.append((event.kind, event.number))

    def on_call(self, seen, call):
        self.log.append(call)

    def act(self, seen):
        if seen.tick == 16:
            self.debug.text(f"secret {seen.seat}")
            self.debug.line(Point(1, 2), Point(3, 4), text="way")
        return self.shoot_at(seen, seen.enemies[0]) if seen.enemies else self.go_to(seen, Point(8, 3))


def test_the_helpers_do_the_same_over_a_socket_and_marks_reach_the_replay(tmp_path):
    made = []

    class Listed(Diarist):
        def on_start(self):
            made.append(self)

    (tmp_path / "yard.toml").write_text(YARD)
    room = ("--seats", 4, "--lockstep", "--step", 16, "--rounds", 2, "--countdown", 0, "--seed", 5, "--deadline", 0)
    with served(*room, "--map", tmp_path / "yard.toml", "--record", tmp_path / "replays") as server:
        result = run_bot(Listed, Seating(server=server, seats=4))

        def marks():
            with Replay(next((tmp_path / "replays").iterdir())) as replay:
                return replay.closing and [read_marks(each) for moment in replay.moments(3) for each in moment.debug]

        eventually(lambda: any(path.stat().st_size for path in (tmp_path / "replays").iterdir()))
        assert eventually(marks) == [[Text("secret 3"), Line([(1, 2, 0), (3, 4, 0)], "way")]]
    local = LocalMatch([Diarist] * 2, seed=5, seats=4, step=16, rounds=2, map_text=YARD)
    local.run()
    assert local.match.state_hash() == result.state_hash
    assert [bot.log for bot in local.bots] == [bot.log for bot in made]
    log = made[0].log
    assert [entry for entry in log if entry[0] == "end"] == [
        ("end", each["winner"] == 0) for each in result.details["rounds"]
    ]
    assert [entry[0] for entry in log[-2:]] == ["round_end", "end"]
    assert [entry for entry in log if isinstance(entry, Call)] == [Call(1, n, Point(1, 2.25)) for n in (1, 2)]
    assert len({bot.log[0] for bot in made}) == 4


def test_marks_change_no_byte_that_any_seat_gets():
    def snapshots(text):
        match = live(acting(lambda self, seen: (text and self.debug.text(text)) or Command(move_x=1)))
        return [match.advance() or match.snapshots for _ in range(8)]

    assert snapshots("secret") == snapshots("")


def test_marks_past_the_limit_are_counted_and_odd_ones_do_no_harm():
    bot, seen = seated()
    bot.debug.text("\0" * 9999)
    bot.debug.text("\ud800")
    bot.debug.dot(Point(math.nan, 0))
    bot.debug.dot(replace(seen.bomb, x=None))
    for number in range(100):
        bot.debug.dot(seen.me, number)
    data = bot.take_debug()
    long, odd, *dots, dropped = read_marks(data)
    assert MAX_DEBUG_BYTES - 100 < len(data) <= MAX_DEBUG_BYTES
    assert (long, odd, dots[0], dropped) == (
        Text("\0" * 256),
        Text("?"),
        Dot((30, 5, 0), "0"),
        Dropped(100 - len(dots)),
    )
    assert bot.take_debug() == b""


def test_repeated_events_come_once_even_as_their_numbers_wrap():
    bot, seen = seated()
    diarist = Diarist.seated(bot.briefing)
    for numbers in ([65534], [65534, 65535], [65534, 65535, 0], [0], [], [0, 70]):
        diarist.act(replace(seen, events=[Event(number, "kill", 0, 1, None, False, None, None) for number in numbers]))
    assert [entry[1] for entry in diarist.log if entry[0] == "kill"] == [65534, 65535, 0, 70]


def test_every_round_that_started_ends_though_its_last_snapshots_are_skipped():
    bot, seen = seated()
    diarist = Diarist.seated(bot.briefing)
    for number, phase, winner in [(1, "over", 1), (2, "live", 1), (3, "buy", 0)]:
        diarist.act(replace(seen, events=[], match=replace(seen.match, round=number, phase=phase, winner=winner)))
    diarist.conclude({"rounds": [{"winner": 1}, {"winner": 0}, {"winner": 1}]})
    assert [entry[:2] for entry in diarist.log] == [("start", 2), ("end", True), ("start", 3), ("end", False)]


def test_calls_wait_their_turn_and_the_newest_of_a_topic_wins():
    still = Command()

    class Chatty(Diarist):
        def on_round_start(self, seen):
            for topic, place in [(0, None), (31, Point(1, 1)), (7, None), (31, Point(511, 0))]:
                self.say(topic, place)

        def act(self, seen):
            return Command(radio=5) if seen.tick == 0 else still

    match = live(Chatty, at=((30, 5), (3, 3), (50, 5), (50, 7)))
    play(match, 140)
    heard = [entry for entry in match.bots[1].log if isinstance(entry, Call)]
    assert heard == [Call(0, 0, None), Call(0, 31, Point(511, 0)), Call(0, 7, None)]
    assert still == Command()
    with pytest.raises(ValueError, match="from 0 to 31, not 32"):
        match.bots[0].say(32)


def test_a_plain_bot_may_use_the_helpers_names_and_a_wrong_answer_is_named():
    class Plain(Bot):
        def __init__(self):
            self.debug = self.take_debug = self.conclude = self.on_round_start = self.random = None

        def act(self, seen):
            return Command()

    assert LocalMatch([Plain] * 2, seats=2, rounds=1, step=16, map_text=YARD).run().score == [0, 1]
    with pytest.raises(IllegalCommandError, match=r"Acting\.act returned"):
        live(acting(lambda self, seen: None)).advance()


def test_the_helpers_load_no_numba_pydantic_or_server():
    check = "import sys, fusewire.agent_api.defusal; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-P", "-c", check], capture_output=True, text=True, check=True).stdout
    assert {"numba", "pydantic", "fusewire.agent_api.server"} & set(loaded.split()) == set()


def test_the_pages_bot_plays_and_its_marks_are_read_back(tmp_path, monkeypatch, capsys):
    bot, _, reader = re.findall(r"```python\n(.*?)```", (ROOT / "docs/helpers.md").read_text(), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    exec(bot, names := {})
    recorder = Recorder(RoomSettings(realtime=False), lambda: (tmp_path / "match.fwr").open("wb"), pytest.fail)
    match = LocalMatch([names["Hunter"], Idle], seats=4, rounds=1, map_text=YARD, watchers=[recorder])
    assert match.run().score == [1, 0]
    wait_for_writers()
    exec(reader, {})
    assert "text='goal')]" in capsys.readouterr().out
