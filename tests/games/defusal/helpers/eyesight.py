"""Sight as docs/rules.md words it, in floating point, sharing no code or method with the game.

Lengths are centimetres. A positive margin makes obstacles larger and the view narrower.
"""

import math

import numpy as np

from fusewire.protocol.floor_plan import WALL

DOUBT = 2  # the game works in whole centimetres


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


def _shows(plan, viewer, points, margin):
    eye = np.array([viewer.x, viewer.y, viewer.z + viewer.eye], float)
    yaw, pitch = math.radians(viewer.yaw / 100), math.radians(viewer.pitch / 100)
    forward = (math.cos(yaw) * math.cos(pitch), math.sin(yaw) * math.cos(pitch), math.sin(pitch))
    left = (-math.sin(yaw), math.cos(yaw), 0)
    up = (-math.cos(yaw) * math.sin(pitch), -math.sin(yaw) * math.sin(pitch), math.cos(pitch))
    depth, aside, above = np.array([forward, left, up]) @ (points - eye).T
    in_view = (abs(aside) + 2 * margin <= depth * 4 / 3) & (abs(above) + 2 * margin <= depth * 3 / 4)
    return bool(in_view.any() and (first_block(plan, eye, points[in_view], margin) == 1).any())


def verdict(plan, viewer, points):
    """True if a point is plainly in sight, False if all are plainly hidden, and None within rounding of either."""
    points = np.array(points, float)
    if not _shows(plan, viewer, points, -DOUBT):
        return False
    return _shows(plan, viewer, points, DOUBT) or None


def sees_body(plan, viewer, body):
    x, y, z = body.x, body.y, body.z
    top, neck, hip = (130, 100, 45) if body.crouched else (180, 150, 85)
    across = math.atan2(y - viewer.y, x - viewer.x) + math.pi / 2
    shoulders = [(x + side * math.cos(across), y + side * math.sin(across), z + neck) for side in (21, -21)]
    return verdict(plan, viewer, [(x, y, z + top), *shoulders, (x, y, z + hip), (x, y, z + 1)])


def sees_bomb(plan, viewer, bomb):
    return verdict(plan, viewer, [(bomb.x, bomb.y, bomb.z + 15)])
