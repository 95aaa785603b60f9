"""Sweeping a small, bounded observation space, along the model of what each action does.

The sweep heads for the nearest point that lies `radius` away from all it has seen, and narrows
that radius when no such point is left. Where the model is wrong, it gives up on the point and
plans again. It leaves a margin for last, as bounds are often loose, or where episodes end.
"""

import heapq

import numpy as np

from bdpi.exploration.dynamics import DynamicsModel, advance
from bdpi.networks.base import Array, compiled

MOST_CELLS, FINEST = 40_000, 64  # in the grid, and along one axis
FIRST_RADIUS, NARROWING = 0.09, 0.88
ANGLE_WEIGHT = 2.0  # angles are swept more finely, so that a turn is carried all the way round
BORDER = 0.02  # plans keep this far inside the bounds
STILL = 1e-4  # a smaller change is noise in the model
LONGEST_HOLD = 40  # steps that an action gets to leave a cell


@compiled
def _cell(point: Array, bins: int) -> int:
    cell = 0
    for value in point:
        cell = cell * bins + min(max(int(value * bins), 0), bins - 1)
    return cell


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


@compiled
def _hold(point: Array, model: Array, angle: Array, bins: int, terms: Array, change: Array) -> int:
    """Move `point` by one action until it leaves its cell. Zero steps mean that it cannot."""
    cell = _cell(point, bins)
    for steps in range(1, LONGEST_HOLD + 1):
        advance(point, model, angle, terms, change)
        for i in range(len(point)):
            outward = not angle[i] and change[i] * np.sign(point[i] - 0.5) > STILL
            if abs(point[i] - 0.5) > 0.5 - BORDER * outward:
                return 0
        if _cell(point, bins) != cell:
            return steps
    return 0


@compiled
def _route(
    start: Array, models: Array, order: Array, angle: Array, bins: int, wanted: Array, deadly: Array
) -> tuple[Array, Array]:
    """Dijkstra's search for a wanted cell: the actions, last first, and the point they reach."""
    cells, terms, change = len(wanted), np.empty(models.shape[1]), np.empty(len(start))
    cost, points = np.full(cells, 2**30, np.int32), np.empty((cells, len(start)))
    parent, action = np.empty(cells, np.int32), np.empty(cells, np.int32)
    first, point = _cell(start, bins), start.copy()
    cost[first] = 0
    for i in range(len(start)):
        points[first, i] = start[i]
    queue = [first]  # cost * cells + cell
    while queue:
        so_far, cell = divmod(heapq.heappop(queue), cells)
        if so_far > cost[cell]:
            continue
        if wanted[cell] and cell != first:
            route, end, step = np.empty(so_far, np.int32), points[cell].copy(), 0
            while cell != first:
                for _ in range(cost[cell] - cost[parent[cell]]):
                    route[step], step = action[cell], step + 1
                cell = parent[cell]
            return route, end
        for choice in order:
            for i in range(len(point)):
                point[i] = points[cell, i]
            steps = _hold(point, models[choice], angle, bins, terms, change)
            then = _cell(point, bins)
            if steps and not deadly[then] and so_far + steps < cost[then]:
                cost[then], parent[then], action[then] = so_far + steps, cell, choice
                for i in range(len(point)):
                    points[then, i] = point[i]
                heapq.heappush(queue, (so_far + steps) * cells + then)
    return np.empty(0, np.int32), start


class CoveragePlanner:
    """Plans routes to the parts of the space that have not been seen."""

    def __init__(self, moves: DynamicsModel, margin: float) -> None:
        self._dynamics, self._angle, axes = moves, moves.angle, len(moves.angle)
        self._bins = min(int(MOST_CELLS ** (1 / axes)), FINEST)
        self._clearance = np.ones(self._bins**axes, np.float32)
        self._deadly = np.zeros(len(self._clearance), bool)
        self._radius, self._margin = FIRST_RADIUS, margin
        centres = (np.indices([self._bins] * axes).reshape(axes, -1) + 0.5) / self._bins
        self._inset = np.where(self._angle[:, None], 1, 0.5 - abs(centres - 0.5)).min(0)

    def visit(self, points: Array, reached: Array) -> None:
        """Note where some steps have led."""
        for point, end in zip(points, reached, strict=True):
            if _cell(point, self._bins) != _cell(end, self._bins):
                _visit(self._clearance, end, self._angle, self._bins)

    def avoid(self, point: Array) -> None:
        """Plan no route through here."""
        self._deadly[_cell(point, self._bins)] = True

    def explore(self, observation: Array, rng: np.random.Generator) -> list[int]:
        """Actions to somewhere new, last first; none if the model knows no way."""
        # Near a bound, half of what a point would reveal lies outside the space.
        wanted = (self._clearance >= self._radius) & (
            self._inset >= max(self._radius, self._margin)
        )
        route, end = self._plan(observation, wanted, rng)
        if route:
            _visit(self._clearance, end, self._angle, self._bins)  # whether or not it is reached
        elif self._margin and self._dynamics.ready:
            self._margin = 0.0
        elif wanted.mean() < 0.2:
            self._radius *= NARROWING
        return route

    def repeat(
        self, observation: Array, goal: Array, action: int, rng: np.random.Generator
    ) -> list[int]:
        """Actions, last first, to about where `action` would lead on from the point `goal`."""
        beyond, model = goal.copy(), self._dynamics.models()[action]
        scratch = np.empty(len(model)), np.empty(len(goal))
        point = beyond if _hold(beyond, model, self._angle, self._bins, *scratch) else goal
        point = rng.normal(point, 0.5 / self._bins)  # so that a miss is not made twice
        wanted = np.zeros_like(self._deadly)
        wanted[_cell(np.where(self._angle, point % 1, point), self._bins)] = True
        return self._plan(observation, wanted, rng)[0]

    def _plan(
        self, observation: Array, wanted: Array, rng: np.random.Generator
    ) -> tuple[list[int], Array]:
        start, models = self._dynamics.points(observation[None])[0], self._dynamics.models()
        if not self._dynamics.ready:
            return [], start
        grid = self._angle, self._bins, wanted, self._deadly
        route, end = _route(start, models, rng.permutation(len(models)), *grid)
        return route.tolist(), end
