"""Correlative scan matching: every pose of a window is tried, on a coarse grid."""

import math
from typing import NamedTuple

import numpy as np
from scipy.ndimage import distance_transform_edt

from table_robot.geometry import Pose, wrap
from table_robot.localisation.views import thinned
from table_robot.task.shapes import Points

CELL = 0.04  # metres, of the likelihood field
STRIDE, YAW_STEP = 2, 0.04  # cells and radians between the poses that are tried
BLUR = 0.07  # metres: the likelihood's standard deviation about a point
SPACING, MOST_POINTS = 0.12, 80  # of the scan's points that are used
APART = 0.2  # metres or radians between two peaks
RIVAL, MOST_PEAKS = 0.75, 4  # a peak counts from this share of the highest


class Window(NamedTuple):
    """How far a guess may be out, to each side."""

    distance: float
    angle: float


class LikelihoodField:
    """How near each cell lies to one of these points."""

    def __init__(self, points: Points) -> None:
        border = 4 * BLUR * (1 + 1j)
        self._corner = complex(points.real.min(), points.imag.min()) - border
        cells, size = (points - self._corner) / CELL, border.real / CELL
        empty = np.ones((int(cells.real.max() + size), int(cells.imag.max() + size)), bool)
        empty[np.rint(cells.real).astype(int), np.rint(cells.imag).astype(int)] = False
        distances = CELL * np.asarray(distance_transform_edt(empty))
        self._field = (255 * np.exp(-0.5 * (distances / BLUR) ** 2)).astype(np.uint8)

    def peaks(self, points: Points, guess: Pose, window: Window) -> list[Pose]:
        """The distinct poses that lay a scan's points best on the field, the best first."""
        points = thinned(points, SPACING)
        points = points[:: math.ceil(len(points) / MOST_POINTS)]
        reach, turns = math.ceil(window.distance / CELL / STRIDE), round(window.angle / YAW_STEP)
        yaws = guess.yaw + YAW_STEP * np.arange(-turns, turns + 1)
        cells = complex(guess.x, guess.y) - self._corner + np.exp(1j * yaws)[:, None] * points
        # Each point picks out the patch of the field that it sweeps as the position varies.
        side = 2 * reach * STRIDE + 1
        patches = np.lib.stride_tricks.sliding_window_view(np.pad(self._field, side), (side, side))
        rows, columns = (
            np.clip(np.rint(along / CELL).astype(int) + side - reach * STRIDE, 0, size - 1)
            for along, size in zip((cells.real, cells.imag), patches.shape, strict=False)
        )
        scores = patches[:, :, ::STRIDE, ::STRIDE][rows, columns].sum(axis=1, dtype=np.uint16)
        shifts = CELL * STRIDE * np.arange(-reach, reach + 1)
        xs, ys = guess.x + shifts, guess.y + shifts
        found: list[Pose] = []
        least = RIVAL * scores.max()
        while len(found) < MOST_PEAKS and scores.max() > least:
            turn, row, column = np.unravel_index(scores.argmax(), scores.shape)
            peak = Pose(float(xs[row]), float(ys[column]), wrap(float(yaws[turn])))
            found.append(peak)
            alike = np.cos(yaws - peak.yaw) > math.cos(APART)
            scores[np.ix_(alike, abs(xs - peak.x) < APART, abs(ys - peak.y) < APART)] = 0
        return found
