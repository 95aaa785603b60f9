"""Convex shapes on the floor. A point is the complex number x + iy."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from table_robot.geometry import Pose
from table_robot.task.room_parts import Box

Points = NDArray[np.complex128]
Sector = tuple[float, float]  # from one bearing anticlockwise to another
SQUARE = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j]) / 2


def hull(points: Iterable[tuple[float, float]]) -> Points:
    """The corners of the convex hull, anticlockwise, by Andrew's monotone chain."""
    ordered = [complex(x, y) for x, y in sorted(set(points))]
    corners: list[complex] = []
    for run in (ordered, ordered[::-1]):
        chain: list[complex] = []
        for point in run:
            while len(chain) > 1 and (
                ((chain[-1] - chain[-2]).conjugate() * (point - chain[-1])).imag <= 1e-12
            ):
                chain.pop()
            chain.append(point)
        corners += chain[:-1]
    return np.array(corners, complex)


def placed(points: Points, pose: Pose) -> Points:
    """Points that are given in a pose's frame, in the frame that the pose is in."""
    return points * np.exp(1j * pose.yaw) + complex(pose.x, pose.y)


def in_sectors(bearings: ArrayLike, sectors: Iterable[Sector]) -> NDArray[np.bool_]:
    """Which of these bearings lie in any of the sectors. One may span a whole turn."""
    inside = np.zeros(np.shape(bearings), bool)
    for low, high in sectors:
        width = high - low if high >= low else (high - low) % math.tau
        inside |= np.subtract(bearings, low) % math.tau <= width
    return inside


def corners_of(boxes: Sequence[Box]) -> Points:
    """[box, corner], anticlockwise."""
    rows = [(box.x, box.y, box.yaw, box.length, box.width) for box in boxes]
    x, y, yaw, length, width = np.array(rows, float).reshape(-1, 5).T[..., None]
    return (SQUARE.real * length + 1j * SQUARE.imag * width) * np.exp(1j * yaw) + x + 1j * y


def rectangle_corners(rectangles: NDArray[np.int64]) -> Points:
    """The same for rows of left, bottom, right and top."""
    return rectangles[:, [0, 2, 2, 0]] + 1j * rectangles[:, [1, 1, 3, 3]]


def gaps(shape: Points, others: Points) -> NDArray[np.float64]:
    """From a convex shape to each of [other, corner], all anticlockwise. 0 where they overlap."""
    (one, apart), (other, also_apart) = _from_edges(shape[None], others), _from_edges(others, shape)
    return np.where(apart | also_apart, np.minimum(one, other), 0.0)


def _from_edges(shapes: Points, points: Points) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The least distance from an edge to a point, and whether an edge has all points outside."""
    edges = (np.roll(shapes, -1, axis=-1) - shapes)[..., None]
    along = (points[..., None, :] - shapes[..., None]) / edges
    distances = np.abs((along - along.real.clip(0, 1)) * edges)
    return distances.min(axis=(1, 2)), along.imag.max(axis=2).min(axis=1) < 0
