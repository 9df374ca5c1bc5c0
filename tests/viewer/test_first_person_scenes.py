"""The bank of first-person scenes. Each is a moment of a real match, drawn by the real page in Chromium."""

import math

import pytest
from browsing import open_paused, seek, showing
from staging import RANGE, probe, record, snapshots

from fusewire.agent_api import Bot, Idle
from fusewire.codec import to_json
from fusewire.games.defusal.maps import read_map
from fusewire.protocol.defusal import Command

pytestmark = pytest.mark.browser

# The attackers start either side of a wall's end, and the defenders face them from the east.
YARD = RANGE.replace(
    ".......AAA..............\n.....T.AAA....D.........", "..T....AAA....D.........\n.......AAA....D........."
)
YARD = YARD.replace(
    "........................\n........................", "####....................\n..T....................."
)
WEAPONS = ("knife", "pistol", "rifle")


class Performer(Bot):
    """Seat 0 or 1 plants to win the first round. In the second, seat 0 takes every pose, shoots and throws."""

    def act(self, seen):
        if seen.match.round == 1:
            return Command(yaw=0, move_x=seen.me.x < 8, move_y=seen.me.y < 4 and seen.me.x > 5, use=True)
        second = 115 - seen.match.clock
        if seen.match.phase == "buy" or seen.seat == 1:
            return Command(yaw=0, buy_rifle=True, buy_smoke=True, buy_flash=True)
        if second < 18:
            weapon = WEAPONS[int(second / 6)]
            way, across = (1 if second % 2 < 1 else -1), second % 6 > 4
            return Command(
                weapon=weapon if seen.me.weapon != weapon else None,
                move_x=0.3 * way * (not across), move_y=0.3 * way * across,
                yaw=40 * second % 360, pitch=80 * math.sin(second), crouch=2 < second % 6 < 4, jump=second % 3 < 0.1,
            )  # fmt: skip
        if second < 20 or 60 < second < 64:
            return Command(yaw=90, pitch=0, weapon="rifle" if seen.me.weapon != "rifle" else None)
        if second < 60:
            dry = seen.me.rifle_ammo + seen.me.rifle_reserve == 0 and seen.me.weapon == "rifle"
            return Command(yaw=90, pitch=-25, fire=True, weapon="pistol" if dry else None)
        return Command(yaw=0, pitch=-30, throw="flash" if 65 < second < 66 else "smoke" if second > 74 else None)


class Marksman(Idle):
    """Shoots the floor in the second round, so that the round has more bullets than marks."""

    def act(self, seen):
        firing = seen.match.round == 2 and 55 < seen.match.clock < 95
        return Command(yaw=180, pitch=-30 * firing, fire=firing)


@pytest.fixture(scope="module")
def match(tmp_path_factory):
    path = tmp_path_factory.mktemp("scenes") / "match.fwr"
    record(path, [Performer, Marksman], rounds=3, seats=4, map_text=YARD)
    with showing("watch", path) as process:
        yield process.link, {seat: snapshots(path, seat) for seat in (None, 0, 2)}


@pytest.fixture
def scene(page, match):
    """Shows the first of a viewer's snapshots in a round that is wanted, and returns it."""

    def show(seat, wanted, round_number=2):
        seen = next(each for each in match[1][seat] if each.match.round == round_number and wanted(each))
        page.select_option("#seat", index=0 if seat is None else seat + 1)
        seek(page, seen.tick)
        page.wait_for_function(
            "([seat, tick]) => probe.view?.snapshot.seat === seat && probe.view.snapshot.tick === tick",
            arg=[seat, seen.tick],
        )
        return seen

    open_first_person(page, match[0])
    return show


def open_first_person(page, link):
    page.set_viewport_size({"width": 1000, "height": 460})
    probe(page)
    open_paused(page, link)
    page.keyboard.press("t")
    page.wait_for_function("() => probe.frames")


def at(second):
    return lambda seen: seen.match.phase == "live" and 115 - seen.match.clock >= second


def chest(player):
    return [player.x, player.y, player.z + 0.95]


def is_orange(colour):
    return colour[0] > colour[2] + 50


def test_a_body_carries_the_weapon_that_its_holder_sees(page, scene):
    for weapon in WEAPONS:
        seen = scene(0, lambda seen, weapon=weapon: at(1)(seen) and seen.me.weapon == weapon)
        assert page.evaluate("probe.weapons('held')") == [weapon]
        enemy = scene(2, lambda other, seen=seen: other.tick == seen.tick)
        drawn = dict(
            zip(
                [each.seat for each in enemy.radar + enemy.bodies], page.evaluate("probe.weapons('world')"), strict=True
            )
        )
        assert drawn[0] == weapon


def test_a_body_keeps_to_its_hitboxes_in_every_pose(page, scene, match):
    posing = [seen for seen in match[1][None] if seen.tick % 12 == 0 and seen.match.round < 3 and seen.match.clock > 88]
    players = [player for seen in posing for player in seen.players[:2]]
    assert {each.activity for each in players} >= {"nothing", "drawing", "reloading", "planting"}
    assert len({(each.weapon, each.crouched, each.airborne) for each in players}) >= 9
    script = "(snapshots) => [0, 1].flatMap((seat) => probe.follow(snapshots, seat, 0.2, 'misfit'))"
    misfits = page.evaluate(script, list(map(to_json, posing)))
    worst = {name: max(each[name] for each in misfits) for name in misfits[0]}
    print(worst)
    assert max(worst["proud"], worst["head"], worst["torso"]) < 0.03


def test_the_gait_follows_the_ground_and_not_the_clock(page, scene, match):
    running = [to_json(seen) for seen in match[1][None] if seen.match.round == 1 and 2.6 < seen.players[0].x < 6.9]
    script = "([snapshots, seconds]) => probe.follow(snapshots, 0, seconds, 'feet')"
    quick, slow = (page.evaluate(script, [running, seconds]) for seconds in (0.06, 0.5))
    assert quick == slow
    reach = [left[0] for left, _ in quick]
    assert max(reach) - min(reach) > 0.12
    standing = page.evaluate(script, [running[:1] * 5, 0.1])
    assert standing == standing[:1] * 5


def test_a_teammate_has_an_outline_only_while_covered_and_no_unsent_enemy_is_drawn(page, scene):
    seen = scene(0, at(19.5))
    (covered,) = seen.radar
    assert (seen.bodies, len(page.evaluate("probe.bodies()"))) == ([], 1)
    assert not is_orange(page.evaluate("(at) => probe.colourAt(at)", chest(covered)))
    assert page.evaluate("(at) => probe.paintedBeside(at)", [covered.x, covered.y, 0.4]) > 0
    seen = scene(0, lambda seen: seen.bomb.planted and any(body.seat == 1 for body in seen.bodies + seen.radar), 1)
    (beside,) = [body for body in seen.bodies + seen.radar if body.seat == 1]
    page.evaluate(
        "(yaw) => probe.pixels((seen) => ({ ...seen, me: { ...seen.me, yaw } }))",
        math.degrees(math.atan2(beside.y - seen.me.y, beside.x - seen.me.x)),
    )
    assert page.evaluate("(at) => probe.paintedBeside(at)", [beside.x, beside.y, 1.3]) == 0


def test_a_tracer_ends_where_the_shot_landed(page, scene):
    seen = scene(0, lambda seen: at(20)(seen) and seen.impacts)
    assert page.evaluate("probe.tracerEnds()") == [pytest.approx([each.x, each.y, each.z]) for each in seen.impacts]
    shots = scene(None, lambda seen: seen.shots).shots
    assert page.evaluate("probe.tracerEnds()") == [pytest.approx([each.to_x, each.to_y, each.to_z]) for each in shots]
    assert page.evaluate("probe.flashes('world')") == len(shots)


def test_bullet_marks_stay_for_the_round_and_192_at_most(page, scene, match):
    shots = [shot for seen in match[1][None] if seen.match.round == 2 for shot in seen.shots]
    assert len(shots) > 192
    end = next(seen.tick for seen in match[1][None] if seen.match.round == 3)
    scene(None, at(19))
    page.evaluate("probe.blindfolded = true")
    page.select_option("#speed", index=7)
    page.evaluate("""(end) => new Promise((done) => {
      document.getElementById("pause").click();
      const look = () => {
        if (probe.view.snapshot.tick >= end) return done();
        window.kept = probe.marks();
        requestAnimationFrame(look);
      };
      look();
    })""", end)  # fmt: skip
    kept, last = page.evaluate("kept"), shots[-1]
    assert (len(kept), page.evaluate("probe.marks()")) == (192, [])
    assert min(math.dist(mark, (last.to_x, last.to_y, last.to_z)) for mark in kept) < 0.02


def test_smoke_hides_what_is_behind_it_and_a_flash_whitens_the_picture(page, scene):
    attacker = scene(2, at(64)).bodies[0]
    assert is_orange(page.evaluate("(at) => probe.colourAt(at)", chest(attacker)))
    scene(2, lambda seen: seen.smokes)
    behind = "(seen) => ({ ...seen, bodies: [JSON.parse(body)] })"
    script = f"(body) => `${{probe.pixels({behind})}}` === `${{probe.pixels((seen) => ({{ ...seen, bodies: [] }}))}}`"
    assert page.evaluate(script, to_json(attacker))
    scene(0, lambda seen: seen.status.blind > 1)
    middle = "[...probe.host.context.getImageData(300, 200, 1, 1).data]"
    assert page.evaluate(middle) == [255] * 4


def test_the_free_camera_turns_and_flies_while_paused(page, scene):
    scene(None, at(1))
    before = page.evaluate("({ ...probe.host.head })")
    page.mouse.move(300, 200)
    page.mouse.down()
    page.mouse.move(350, 200)
    page.mouse.up()
    page.keyboard.down("w")
    page.wait_for_function("(y) => probe.scene.lens.frame[3][1] > y + 1", arg=before["y"])
    assert page.evaluate("probe.host.head.yaw") == pytest.approx(before["yaw"] - 8.8)


@pytest.mark.parametrize("name", ["abbey", "kiln", "paddock", "quarry", "generated:7"])
def test_the_teams_stand_out_equally_on_each_map(page, tmp_path, name):
    path = record(tmp_path / "match.fwr", [Idle, Idle], seats=2, map_text=read_map(name))
    with showing("watch", path) as process:
        open_first_person(page, process.link)
        contrasts = page.evaluate("probe.contrast(24)")
    print(name, contrasts)
    assert min(contrasts) > 30
    assert max(contrasts) < 1.25 * min(contrasts)
