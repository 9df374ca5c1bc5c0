"""A seat's bytes depend on nothing that it may not know, and hold all that it can see."""

import math
import random
from collections import Counter
from types import SimpleNamespace

import eyesight
import pytest
from scenes import Scene, drawn
from secrecy import Disguise, eyes_of, real_moments

from fusewire.codec import decode
from fusewire.games.defusal import bomb, codes, effects, grenades, sight, signals, tick, views
from fusewire.games.defusal.signals import log_of
from fusewire.protocol.defusal import Command, tuning

# Two rooms with 70 m of rock between them. The way round is never taken.
FAR_APART = drawn(
    "TTAA" + "#" * 70 + "..DD",
    "TTAA" + "#" * 70 + "..DD",
    "###." + "#" * 70 + ".###",
    "BB" + "." * 76,
)


def check_secrets_change_no_byte(moments):
    tried = Counter()
    for number, moment in enumerate(moments):
        state = moment.state
        for seat in random.Random(number).sample(range(state.seats), 3) if state.tick else range(state.seats):
            moment.game.restore(moment.saved)
            honest = moment.bytes_for(seat)
            tried.update(Disguise(moment, seat, number * 16 + seat).apply())
            disguised = moment.bytes_for(seat)
            assert honest == disguised, f"leak to seat {seat}:\n{decode(honest)}\n{decode(disguised)}"
            dead, side = state.players[seat].health == 0, state.players[seat].team == state.attackers
            cases = {"first tick": state.tick == 0, "dead": dead, "after the swap": state.round_number > 12}
            tried.update((case, side) for case, holds in cases.items() if holds)
    return tried


def check_sight_is_sent(moments):
    tried = Counter()
    for number, moment in enumerate(moments):
        moment.game.restore(moment.saved)
        state, plan, dice = moment.game.state, moment.game.setup().floor_plan, random.Random(number)
        for seat in range(state.seats):
            if (eyes := eyes_of(state, seat)) is None:
                continue
            if state.bomb.phase != codes.CARRIED:  # few look its way by chance
                toward = math.degrees(math.atan2(state.bomb.y - eyes.y, state.bomb.x - eyes.x))
                eyes.yaw, eyes.pitch = round(toward + dice.uniform(-70, 70)) % 360 * 100, dice.randint(-6_000, 1_000)
            seen = decode(moment.bytes_for(seat))
            sent = {body.seat: (body.x, body.y, body.z) for body in seen.bodies}
            for other in dice.sample(list(state.players[: state.seats]), 3):
                if other.health and other.seat not in (seat, eyes.seat):
                    tried["body", verdict := eyesight.sees_body(state, plan, eyes, other)] += 1
                    place = (other.x / 100, other.y / 100, other.z / 100)
                    assert verdict is None or sent.get(other.seat) == (place if verdict else None), "wrong sight"
            if not seen.me.attacking and state.bomb.phase != codes.CARRIED:
                tried["bomb", verdict := eyesight.sees_bomb(state, plan, eyes, state.bomb)] += 1
                assert verdict is None or seen.bomb.x == (state.bomb.x / 100 if verdict else None), "wrong sight"
            for thrower, kind in eyesight.slots(state.flying) if len(seen.grenades) < 3 else ():
                grenade = state.players[thrower].grenades[kind]
                tried["grenade", verdict := eyesight.sees_grenade(state, plan, eyes, grenade)] += 1
                is_sent = any(
                    math.dist((each.x, each.y), eyesight.place_of(grenade)[:2] / 100) < 0.08 for each in seen.grenades
                )
                assert is_sent or not verdict, "wrong sight"
    return tried


def check_distant_deeds_change_no_byte(team, steps):
    """One team plays alike in two matches. Its enemies stand still in one, and do all that they can in the other."""
    quiet, busy = (Scene(FAR_APART, seats=4, motor=True, buying=True) for _ in range(2))
    dice, watchers = random.Random(team), (2 * team, 2 * team + 1)
    for scene in (quiet, busy):
        scene.play(300)
        for player in scene.players[:4]:
            player.money = 9_000
    for _ in range(steps):
        commands = {seat: restless(dice) for seat in range(4)}
        quiet.play(8, {seat: commands[seat] for seat in watchers})
        busy.play(8, commands)
        for seat in watchers:
            assert quiet.bytes_for(seat) == busy.bytes_for(seat), "leak"
    return busy


def restless(dice):
    flags = ("fire", "use", "crouch", "jump", "reload", "drop", "buy_rifle", "buy_armour", "buy_kit")
    flags += "buy_smoke", "buy_flash"
    return Command(
        move_x=dice.uniform(-1, 1),
        move_y=dice.uniform(-0.8, 1),
        yaw=dice.uniform(0, 360),
        pitch=-80,  # so that no grenade flies into earshot
        throw=dice.choice([None] * 20 + ["smoke", "flash"]),
        radio=dice.randrange(99),
        **{flag: dice.random() < 0.3 for flag in flags},
    )


def test_changing_what_a_seat_may_not_know_changes_none_of_its_bytes():
    tried = check_secrets_change_no_byte(real_moments())
    secrets = ["unseen enemy", "seen enemy", "carrier", "planted bomb", "defuser", "grenade", "smoke", "impact"]
    cases = [(case, attacking) for case in ("first tick", "dead", "after the swap") for attacking in (False, True)]
    assert min(tried[each] for each in secrets + cases) >= 10, tried


def test_whatever_can_be_seen_is_sent_and_nothing_else():
    tried = check_sight_is_sent(real_moments())
    assert min(tried[thing, verdict] for thing in ("body", "bomb", "grenade") for verdict in (False, True)) >= 10, tried
    assert tried["body", None] < tried.total() / 20, "too many were within rounding of an edge to judge"


@pytest.mark.parametrize("team", [0, 1])
def test_what_unseen_enemies_do_out_of_earshot_changes_no_byte_or_event_number(team):
    busy = check_distant_deeds_change_no_byte(team, 250)
    assert all(line.money < 9_000 for line in busy.look().scoreboard)
    assert log_of(busy.state, 0).total > log_of(busy.state, 2).total + 4  # the bomb changed hands


@pytest.fixture
def uncompiled(monkeypatch):
    """Runs the kernels as plain Python, so that a test can replace one of their rules."""
    real_moments()
    for module, name in ((tick, "step"), (views, "write_views")):
        monkeypatch.setattr(module, name, getattr(module, name).py_func)
    return monkeypatch


def after(function, mischief):
    return lambda *arguments: (function(*arguments), mischief(*arguments))[0]


def enemy_of(match, player):
    return match.players[(player.seat + match.seats // 2) % match.seats]


def in_view(mischief):
    """A leak that is written once a seat's honest row is."""

    def with_player(match, _world, player, _cursors, row, *_):
        mischief(match, player, row)

    return views, "write_seat", after(views.write_seat, with_player)


def show_health(match, _player, row):
    for body in row.bodies[: row.bodies_count]:
        body.health = match.players[body.seat].health


def show_carrier_on_the_first_tick(match, _player, row):
    if match.tick == 0:
        row.bomb.carrier = max(match.bomb.carrier, 0)


def keep_the_first_halfs_sides(match, player, row):
    if match.round_number > 12 and player.team == 0:
        views.write_bomb(match, True, False, False, row.bomb)


def let_the_dead_see_all(match, player, row):
    if player.health == 0 and row.bodies_count == 0:
        views.write_body(match, tuning, enemy_of(match, player), False, row.bodies[0])
        row.bodies_count = 1


def overhear_radio(match, player, row):
    row.radio[0].message, row.radio_count = match.radio[1 - player.team].messages[0] & 0xFFFF, 1


def number_events_for_all(match, _player, row):
    row.events[0].number = match.spectators.total & 0xFFFF


def hint_at(name):
    def hint(match, player, row):
        row.me.progress = enemy_of(match, player)[name] % 2

    return hint


NARROW = SimpleNamespace(VIEW_WIDTH=(1, 1), VIEW_HEIGHT=tuning.VIEW_HEIGHT)
LEAKS = {
    "through walls": (sight, "is_clear", lambda *_: True),
    "behind the back": (sight, "gaze_of", lambda *_: (0, 0, 0, 0)),
    "the bomb out of sight": (views, "look", lambda *given, look=sight.look: look(*given) | sight.BOMB_IN_SIGHT),
    "grenades out of sight": (effects, "sees_point", lambda *_: True),
    "smoke out of sight": (effects, "sees_smoke", lambda *_: True),
    "through smoke": (grenades, "is_smoked", lambda *_: False),
    "enemy health": in_view(show_health),
    "one bit of enemy money": in_view(hint_at("money")),
    "one bit of an enemy's weapon": in_view(hint_at("weapon")),
    "the carrier on the first tick": in_view(show_carrier_on_the_first_tick),
    "sides that do not swap": in_view(keep_the_first_halfs_sides),
    "the dead seeing all": in_view(let_the_dead_see_all),
    "enemy radio": in_view(overhear_radio),
    "shared event numbers": in_view(number_events_for_all),
}


@pytest.mark.parametrize("leak", LEAKS)
def test_a_planted_leak_is_caught(leak, uncompiled):
    uncompiled.setattr(*LEAKS[leak])
    with pytest.raises(AssertionError, match="leak to seat"):
        check_secrets_change_no_byte(real_moments())


@pytest.mark.parametrize(
    "blindness",
    [
        (sight, "_in_view", lambda _, *given, in_view=sight._in_view: in_view(NARROW, *given)),
        (sight, "BODY_RADIUS", 1),
        (views, "BOMB_IN_SIGHT", 0),
    ],
    ids=["a narrow view", "no shoulders", "no bomb"],
)
def test_planted_blindness_is_caught(blindness, uncompiled):
    uncompiled.setattr(*blindness)
    with pytest.raises(AssertionError, match="wrong sight"):
        check_sight_is_sent(real_moments())


def send_to_both_sides(match, rules):
    signals.send_radio(match, rules)
    match.radio[1] = match.radio[0]


@pytest.mark.parametrize(
    "leak",
    [
        (bomb, "tell_team", lambda match, kind, actor, _: signals.tell_team(match, kind, actor, True)),
        (signals, "carry_sound", lambda *given, carry=signals.carry_sound: carry(*given[:-2], 7_000, given[-1])),
        (tick, "send_radio", send_to_both_sides),
    ],
    ids=["drops told to all", "sounds that carry", "one radio for all"],
)
def test_a_planted_leak_of_distant_deeds_is_caught(leak, uncompiled):
    uncompiled.setattr(*leak)
    with pytest.raises(AssertionError, match="leak"):
        check_distant_deeds_change_no_byte(1, 250)


@pytest.mark.usefixtures("uncompiled")
def test_with_nothing_planted_the_uncompiled_rules_pass_the_same_checks():
    assert check_secrets_change_no_byte(real_moments()[:4])
    assert check_sight_is_sent(real_moments()[:4])
    assert check_distant_deeds_change_no_byte(1, 10)
