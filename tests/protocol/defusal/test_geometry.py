import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fusewire.protocol.defusal.geometry import ONE, cosine, limit, nearest, sector, sine, turn_between
from fusewire.protocol.integers import divide, root

lengths = st.integers(-51_200, 51_200)
yaws = st.integers(0, 35_999)


def test_no_entry_of_the_sine_table_is_near_a_half():
    # A platform's sine would have to be wrong by a billionth to round differently. They err by about 1e-16.
    gaps = [abs(math.sin(math.radians(tenth / 10)) * ONE % 1 - 0.5) for tenth in range(902)]
    assert min(gaps) > 1e-9 * ONE


def test_sine_and_cosine_are_within_one_part_in_65536_at_every_angle():
    for angle in range(-100, 36_100):
        assert abs(sine(angle) - math.sin(math.radians(angle / 100)) * ONE) <= 1.03
        assert abs(cosine(angle) - math.cos(math.radians(angle / 100)) * ONE) <= 1.03


def test_the_compass_points_are_exact():
    points = [(cosine(angle), sine(angle)) for angle in range(0, 36_000, 9_000)]
    assert points == [(ONE, 0), (0, ONE), (-ONE, 0), (0, -ONE)]


@given(yaws)
def test_no_quadrant_differs_from_another(angle):
    assert sine(angle) == -sine(-angle) == sine(18_000 - angle) == cosine(9_000 - angle)


@given(lengths, st.integers(1, 1_000))
def test_divide_goes_toward_zero_and_nearest_takes_halves_upward(amount, step):
    assert divide(amount, step) == math.trunc(amount / step)
    assert nearest(amount, step) == math.floor(amount / step + 0.5)


@given(st.integers(1, 1 << 25), st.integers(-1, 1))
def test_root_is_exact_beside_every_square_that_the_rules_can_reach(side, offset):
    assert root(side * side + offset) == math.isqrt(side * side + offset)


@given(lengths, lengths, st.integers(0, 2_000))
def test_limit_keeps_the_direction_and_never_leaves_a_vector_too_long(x, y, most):
    scale = min(1, most / (math.hypot(x, y) or 1))
    short_x, short_y = limit(x, y, most)
    assert short_x**2 + short_y**2 <= most**2
    assert (short_x, short_y) == pytest.approx((x * scale, y * scale), abs=1.07)
    assert limit(-x, -y, most) == (-short_x, -short_y)


@given(yaws, yaws)
def test_the_turn_between_two_yaws_is_the_shorter_one(start, end):
    turn = turn_between(start, end)
    assert ((start + turn) % 36_000, abs(turn) <= 18_000) == (end, True)


@given(lengths, lengths, st.sampled_from([8, 24, 60, 3_600]))
def test_a_sector_is_the_nearest_to_the_true_bearing(x, y, sectors):
    error = math.degrees(math.atan2(y, x)) - sector(x, y, sectors) * 360 / sectors
    assert abs((error + 180) % 360 - 180) <= 180 / sectors + 0.002
