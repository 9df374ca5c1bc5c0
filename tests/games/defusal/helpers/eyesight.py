"""Sight as docs/rules.md words it, in floating point, sharing no code or method with the game.

Lengths are centimetres. A positive margin makes obstacles larger and the view narrower.
"""

import math

import numpy as np

from fusewire.protocol.defusal import tuning
from fusewire.protocol.floor_plan import WALL

DOUBT = 2  # the game works in whole centimetres
_DISC = [(radius * math.cos(turn / 4), radius * math.sin(turn / 4)) for radius in (9, 21) for turn in range(25)]


def first_block(plan, start, ends, margin):
    """For each line, the share of it that comes before the first cell in its way. Every cell is a solid box."""
    start, ends = np.array(start, float), np.array(ends, float)
    points, cell = np.vstack([start, ends]), plan.cell
    west, south = np.maximum(points[:, :2].min(axis=0) // cell - 1, 0).astype(int)
    east, north = (points[:, :2].max(axis=0) // cell + 2).astype(int)
    patch = plan.heights[south:north, west:east]
    rows, columns = np.nonzero(patch > points[:, 2].min() - margin)
    tops = np.where(patch[rows, columns] == WALL, 1e9, patch[rows, columns])
    lows = np.column_stack([(columns + west) * cell, (rows + south) * cell, np.full(len(rows), -1e9)]) - margin
    highs = np.column_stack([(columns + west + 1) * cell, (rows + south + 1) * cell, tops]) + margin
    along = (ends - start + 1e-12)[:, np.newaxis]
    near, far = (lows - start) / along, (highs - start) / along
    enter, leave = np.maximum(np.minimum(near, far).max(axis=2), 0), np.maximum(near, far).min(axis=2)
    return np.where(enter < leave, enter, 1).min(axis=1, initial=1)


def _in_smoke(smokes, eye, points, margin):
    """For each line, whether it runs too far inside one of the balls, which are given by their centres."""
    lengths = np.linalg.norm(points - eye, axis=1) + 1e-9
    hidden, ways = np.zeros(len(points), bool), (points - eye) / lengths[:, np.newaxis]
    for centre in smokes:
        middle = ways @ (centre - eye)
        half = np.sqrt(np.maximum((tuning.SMOKE_RADIUS + margin) ** 2 - sum((centre - eye) ** 2) + middle**2, 0))
        hidden |= np.minimum(middle + half, lengths) - np.maximum(middle - half, 0) > tuning.SMOKE_DEPTH - 2 * margin
    return hidden


def _shows(state, plan, viewer, points, margin, smokes):
    eye = np.array([viewer.x, viewer.y, viewer.z + viewer.eye], float)
    yaw, pitch = math.radians(viewer.yaw / 100), math.radians(viewer.pitch / 100)
    forward = (math.cos(yaw) * math.cos(pitch), math.sin(yaw) * math.cos(pitch), math.sin(pitch))
    left = (-math.sin(yaw), math.cos(yaw), 0)
    up = (-math.cos(yaw) * math.sin(pitch), -math.sin(yaw) * math.sin(pitch), math.cos(pitch))
    depth, aside, above = np.array([forward, left, up]) @ (points - eye).T
    in_view = (abs(aside) + 2 * margin <= depth * 4 / 3) & (abs(above) + 2 * margin <= depth * 3 / 4)
    in_view &= ~_in_smoke(smokes, eye, points, margin) & (viewer.blind_until <= state.tick)
    return bool(in_view.any() and (first_block(plan, eye, points[in_view], margin) == 1).any())


def slots(bits):
    return [(number % 16, number // 16) for number in range(32) if bits >> number & 1]


def place_of(grenade):
    return np.array([grenade.x, grenade.y, grenade.z]) / 64


def verdict(state, plan, viewer, points, others=(), smokes=None):
    """True if a point is plainly in sight, False if all are plainly hidden, and None within rounding of either.

    The `others` are points that the game may look at, and need not.
    """
    if smokes is None:
        smokes = [place_of(state.players[seat].grenades[kind]) for seat, kind in slots(state.smoking)]
    if not _shows(state, plan, viewer, np.array([*points, *others], float), -DOUBT, smokes):
        return False
    return _shows(state, plan, viewer, np.array(points, float), DOUBT, smokes) or None


def rim(viewer, body, radius, height, asides):
    """Points on the far and the near edge of a cylinder's top, at distances to the left of its middle."""
    toward = math.atan2(body.y - viewer.y, body.x - viewer.x)
    ahead, left = np.array([math.cos(toward), math.sin(toward), 0]), np.array([-math.sin(toward), math.cos(toward), 0])
    middle, side = np.array([body.x, body.y, body.z + height]), 1 if body.z + height < viewer.z + viewer.eye else -1
    return [middle + aside * left + side * math.sqrt(radius**2 - aside**2) * ahead for aside in asides]


def sees_body(state, plan, viewer, body):
    top, neck, hip = (each[body.crouched] for each in (tuning.BODY_HEIGHT, tuning.NECK_HEIGHT, tuning.HIP_HEIGHT))
    inside = tuning.HEAD_RADIUS - 1
    head = rim(viewer, body, inside, top, range(-inside, inside + 1, 2))
    shoulders = rim(viewer, body, 21, neck, (-21, -17, -13, -inside - 2, inside + 2, 13, 17, 21))
    middle = [(body.x, body.y, body.z + height) for height in (top, hip, 1)]
    # The game may look at the waist too, anywhere on it or inside it.
    waist = [(body.x + x, body.y + y, body.z + hip) for x, y in _DISC]
    return verdict(state, plan, viewer, [*head, *shoulders, *middle], waist)


def sees_bomb(state, plan, viewer, bomb):
    return verdict(state, plan, viewer, [(bomb.x, bomb.y, bomb.z + 15)])


def sees_grenade(state, plan, viewer, grenade):
    return verdict(state, plan, viewer, [place_of(grenade) + np.array([0, 0, 2])])


def sees_impact(state, plan, viewer, shot):
    start, end = np.array([shot.from_x, shot.from_y, shot.from_z]), np.array([shot.to_x, shot.to_y, shot.to_z])
    return verdict(state, plan, viewer, [end + (start - end) * 3 / max(math.dist(start, end), 3) + np.array([0, 0, 1])])


def may_see_smoke(state, plan, viewer, smoke):
    """False if the viewer is outside the ball, and the ground plainly hides its middle, top, sides and near face."""
    centre, radius = place_of(smoke), tuning.SMOKE_RADIUS
    if math.dist(centre, (viewer.x, viewer.y, viewer.z + viewer.eye)) <= radius + DOUBT:
        return True
    toward = math.atan2(centre[1] - viewer.y, centre[0] - viewer.x)
    around = [(math.cos(toward + turn * math.pi / 2), math.sin(toward + turn * math.pi / 2), 0) for turn in (1, 2, 3)]
    return (
        verdict(state, plan, viewer, centre + radius * np.array([(0, 0, 0), (0, 0, 1), *around]), smokes=[])
        is not False
    )
