"""How far level rays go in a room. On a real map's meshes, PyBullet takes 50 times as long."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from table_robot.task.shapes import Points

Ranges = NDArray[np.float64]


@njit(cache=True, error_model="numpy")
def to_cells(occupied: NDArray[np.bool_], starts: Points, rays: Points, most: float) -> Ranges:
    """From each start, as column + i·row, to the first obstacle or the map's edge, in cells."""
    ranges = np.empty(len(rays))
    height, width = occupied.shape
    for number, ray in enumerate(rays):
        start = starts[number]
        column, row, gone = math.floor(start.real), math.floor(start.imag), 0.0
        right, up = ray.real >= 0, ray.imag >= 0
        per_column, per_row = 1 / max(abs(ray.real), 1e-12), 1 / max(abs(ray.imag), 1e-12)
        next_column = abs(column + right - start.real) * per_column
        next_row = abs(row + up - start.imag) * per_row
        while gone < most and 0 <= row < height and 0 <= column < width:
            if occupied[row, column]:
                break
            if next_column < next_row:
                column += 1 if right else -1
                gone, next_column = next_column, next_column + per_column
            else:
                row += 1 if up else -1
                gone, next_row = next_row, next_row + per_row
        ranges[number] = gone if gone < most else math.inf
    return ranges


@njit(cache=True, error_model="numpy")
def to_shapes(shapes: Points, starts: Points, rays: Points) -> Ranges:
    """The distance to the first edge of [shape, corner], or infinity."""
    ranges = np.full(len(rays), math.inf)
    for shape in shapes:
        for corner in range(len(shape)):
            first, edge = shape[corner - 1], shape[corner] - shape[corner - 1]
            for number, ray in enumerate(rays):
                begin, along = (first - starts[number]) * ray.conjugate(), edge * ray.conjugate()
                share = -begin.imag / along.imag  # of the edge, where it crosses the ray's line
                gone = begin.real + share * along.real
                if 0 <= share <= 1 and gone >= 0:
                    ranges[number] = min(ranges[number], gone)
    return ranges
