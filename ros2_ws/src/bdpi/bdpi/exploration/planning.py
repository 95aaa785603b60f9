"""Shortest routes through the dynamics model: Dijkstra's search over a grid of the unit cube.

Each cell keeps the exact point at which it was first reached, so a route is one that the model
can follow. Towards a known goal the cells get smaller, so that even a small goal can be hit.
"""

import heapq
from typing import NamedTuple

import numpy as np

from bdpi.exploration.dynamics import DynamicsModel, advance
from bdpi.networks.base import Array, compiled

MOST_CELLS, FINEST = 40_000, 64  # in the grid, and along one axis
BORDER = 0.02  # routes keep this far inside the bounds, unless a known goal lies nearer to them
STILL = 1e-4  # a smaller change is noise in the model
LONGEST_HOLD, LONGEST_HOLD_TO_GOAL = 40, 400  # steps that an action gets to leave a cell


class Grid(NamedTuple):
    """The cells. `tolerance` is all zeros where no goal is known."""

    bins: int
    angle: Array
    goal: Array
    tolerance: Array
    border: float
    longest_hold: int

    @classmethod
    def even(cls, angle: Array) -> "Grid":
        """With cells of one size."""
        bins, nowhere = min(int(MOST_CELLS ** (1 / len(angle))), FINEST), np.zeros(len(angle))
        return cls(bins, angle, nowhere, nowhere, BORDER, LONGEST_HOLD)

    def towards(self, goal: Array, tolerance: Array) -> "Grid":
        """With one more cell, the last, for the points within `tolerance` of `goal`."""
        inset = float(np.where(self.angle, 1, 0.5 - abs(goal - 0.5)).min())
        return Grid(
            self.bins, self.angle, goal, tolerance, min(BORDER, inset / 4), LONGEST_HOLD_TO_GOAL
        )

    @property
    def cells(self) -> int:
        """Without the goal's own."""
        return int(self.bins ** len(self.angle))


@compiled
def cell_of(point: Array, grid: Grid) -> int:
    """The number of the cell that holds a point."""
    bins, cell, arrived = grid.bins, 0, True
    for i in range(len(point)):
        value, goal, tolerance = point[i], grid.goal[i], grid.tolerance[i]
        offset = value - goal - grid.angle[i] * np.rint(value - goal)
        arrived &= abs(offset) < tolerance
        if tolerance and not grid.angle[i]:  # half of the bins lie mostly near the goal
            value = 0.5 * value + 0.25 + 0.25 * offset / (abs(offset) + 3 * tolerance)
        cell = cell * bins + min(max(int(value * bins), 0), bins - 1)
    return bins ** len(point) if arrived else cell


@compiled
def hold(point: Array, model: Array, grid: Grid, terms: Array, change: Array) -> int:
    """Move `point` by one action until it leaves its cell. Zero steps mean that it cannot."""
    cell = cell_of(point, grid)
    for steps in range(1, grid.longest_hold + 1):
        advance(point, model, grid.angle, terms, change)
        for i in range(len(point)):
            outward = not grid.angle[i] and change[i] * np.sign(point[i] - 0.5) > STILL
            if abs(point[i] - 0.5) > 0.5 - grid.border * outward:
                return 0
        if cell_of(point, grid) != cell:
            return steps
    return 0


@compiled
def _route(
    start: Array, models: Array, order: Array, grid: Grid, wanted: Array, deadly: Array
) -> tuple[Array, Array]:
    cells, terms, change = len(wanted), np.empty(models.shape[1]), np.empty(len(start))
    cost, points = np.full(cells, 2**30, np.int32), np.empty((cells, len(start)))
    parent, action = np.empty(cells, np.int32), np.empty(cells, np.int32)
    first, point = cell_of(start, grid), start.copy()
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
            steps = hold(point, models[choice], grid, terms, change)
            then = cell_of(point, grid)
            if steps and not deadly[then] and so_far + steps < cost[then]:
                cost[then], parent[then], action[then] = so_far + steps, cell, choice
                for i in range(len(point)):
                    points[then, i] = point[i]
                heapq.heappush(queue, (so_far + steps) * cells + then)
    return np.empty(0, np.int32), start


class Planner:
    """Plans on one grid, and round the cells in which episodes have failed."""

    def __init__(self, dynamics: DynamicsModel, grid: Grid) -> None:
        self._dynamics, self.grid = dynamics, grid
        self._deadly = np.zeros(grid.cells + 1, bool)

    def avoid(self, point: Array) -> None:
        """Plan no route through here."""
        self._deadly[cell_of(point, self.grid)] = True
        self._deadly[-1] = False

    def route(
        self, observation: Array, wanted: Array, rng: np.random.Generator
    ) -> tuple[list[int], Array]:
        """The actions to the nearest wanted cell, last first, and the point that they reach."""
        dynamics = self._dynamics
        start, models = dynamics.points(observation[None])[0], dynamics.models()
        if not dynamics.ready:
            return [], start
        order = rng.permutation(len(models))
        route, end = _route(start, models, order, self.grid, wanted, self._deadly)
        return route.tolist(), end

    def to_cell(self, observation: Array, cell: int, rng: np.random.Generator) -> list[int]:
        """The actions to one cell, last first; none if the model knows no way."""
        return self.route(observation, np.arange(len(self._deadly)) == cell, rng)[0]

    def repeat(
        self, observation: Array, point: Array, action: int, rng: np.random.Generator
    ) -> list[int]:
        """The actions, last first, to about where `action` would lead on from `point`."""
        beyond, model, grid = point.copy(), self._dynamics.models()[action], self.grid
        scratch = np.empty(len(model)), np.empty(len(point))
        aim = beyond if hold(beyond, model, grid, *scratch) else point
        aim = rng.normal(aim, 0.5 / grid.bins)  # so that a miss is not made twice
        return self.to_cell(observation, cell_of(np.where(grid.angle, aim % 1, aim), grid), rng)
