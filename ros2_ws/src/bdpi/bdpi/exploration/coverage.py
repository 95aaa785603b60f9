"""Covering a small, bounded observation space, in search of a goal that is not known.

The planner heads for the nearest point that lies `radius` away from all it has seen, and narrows
that radius when no such point is left. Where the model is wrong, it gives up on the point and
plans again. It leaves a margin for last, as bounds are often loose, or where episodes end.
"""

import numpy as np

from bdpi.exploration.dynamics import DynamicsModel
from bdpi.exploration.planning import Planner, cell_of
from bdpi.networks.base import Array, compiled

FIRST_RADIUS, NARROWING = 0.09, 0.88
ANGLE_WEIGHT = 2.0  # angles are covered more finely, so that a turn is carried all the way round


@compiled
def _visit(clearance: Array, point: Array, angle: Array, bins: int) -> None:
    """Lower each nearby cell's distance to the nearest point seen, in the maximum norm."""
    reach = int(FIRST_RADIUS * bins) + 1
    for code in range((2 * reach + 1) ** len(point)):
        cell, distance = 0, 0.0
        for i in range(len(point)):
            code, offset = divmod(code, 2 * reach + 1)
            index = int(point[i] * bins) + offset - reach
            index = index if angle[i] else min(max(index, 0), bins - 1)
            apart = abs((index + 0.5) / bins - point[i])
            distance = max(distance, apart * ANGLE_WEIGHT if angle[i] else apart)
            cell = cell * bins + index % bins
        clearance[cell] = min(clearance[cell], distance)


class CoveragePlanner:
    """Plans routes to the parts of the space that have not been seen."""

    def __init__(self, dynamics: DynamicsModel, planner: Planner, margin: float) -> None:
        self._dynamics, self._planner, self._grid = dynamics, planner, planner.grid
        bins, angle = self._grid.bins, self._grid.angle
        self._clearance = np.ones(self._grid.cells, np.float32)
        self._radius, self._margin = FIRST_RADIUS, margin
        centres = (np.indices([bins] * len(angle)).reshape(len(angle), -1) + 0.5) / bins
        self._inset = np.where(angle[:, None], 1, 0.5 - abs(centres - 0.5)).min(0)

    def visit(self, points: Array, reached: Array) -> None:
        """Note where some steps have led."""
        for point, end in zip(points, reached, strict=True):
            if cell_of(point, self._grid) != cell_of(end, self._grid):
                _visit(self._clearance, end, self._grid.angle, self._grid.bins)

    def explore(self, observation: Array, rng: np.random.Generator) -> list[int]:
        """Actions to somewhere new, last first; none if the model knows no way."""
        # Near a bound, half of what a point would reveal lies outside the space.
        inside = self._inset >= max(self._radius, self._margin)
        wanted = (self._clearance >= self._radius) & inside
        route, end = self._planner.route(observation, wanted, rng)
        if route:  # the point counts as seen, whether or not it is reached
            _visit(self._clearance, end, self._grid.angle, self._grid.bins)
        elif self._margin and self._dynamics.ready:
            self._margin = 0.0
        elif wanted.mean() < 0.2:
            self._radius *= NARROWING
        return route
