import math

from hypothesis import given
from hypothesis import strategies as st

from fusewire.protocol.defusal.aiming import next_turn, recoil, spread
from fusewire.protocol.defusal.tuning import MAX_HEAT

speeds = st.integers(-990, 990)


@given(st.integers(-18_000, 18_000), st.integers(-18_000, 18_000), speeds, speeds)
def test_from_any_speed_a_turn_keeps_its_limits_and_stops_exactly(yaw_left, pitch_left, yaw_speed, pitch_speed):
    speed = (yaw_speed, pitch_speed)
    for _ in range(45):
        before, speed = speed, next_turn(yaw_left, pitch_left, *speed)
        assert math.hypot(*speed) <= 90_000 / 64
        assert math.dist(before, speed) <= 220 + 2
        yaw_left, pitch_left = yaw_left - speed[0], pitch_left - speed[1]
    assert (yaw_left, pitch_left, *speed) == (0, 0, 0, 0)


def test_a_turn_from_rest_never_overshoots():
    for left in range(1, 18_001, 7):
        speed = 0
        while left or speed:
            speed, _ = next_turn(left, 0, speed, 0)
            left -= speed
            assert left >= 0


def test_recoil_is_in_the_wires_own_steps_and_within_two_degrees_aside_and_five_up():
    yaws, pitches = zip(*map(recoil, range(MAX_HEAT + 1)), strict=True)
    assert {kick % 5 for kick in yaws + pitches} == {0}
    assert (min(yaws), max(yaws), min(pitches), max(pitches)) == (-200, 200, 0, 500)


def test_spread_never_shrinks_with_speed_and_the_knife_has_none():
    for weapon in (1, 2):
        cones = [spread(weapon, speed, False) for speed in range(551)]
        assert cones == sorted(cones)
        assert cones[0] == cones[187] < cones[286] < cones[550] < spread(weapon, 550, True)
    assert spread(0, 550, True) == 0
