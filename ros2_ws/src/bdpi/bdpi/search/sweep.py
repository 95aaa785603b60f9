"""Sweeping a small, bounded observation space, along a model of what each action does.

Observations are points of the unit cube, with angles wrapping round. The change that an action
makes is fitted as a linear function of the point, angles entering as cosine and sine. The sweep
heads for the nearest point that lies `radius` away from all it has seen, and narrows that radius
when no such point is left. Where the model is wrong, it gives up on the point and plans again.
"""

import heapq

import numpy as np

from bdpi.networks.base import Array, compiled

MOST_CELLS, FINEST = 40_000, 64  # in the grid, and along one axis
FIRST_RADIUS, NARROWING = 0.09, 0.88
ANGLE_WEIGHT = 2.0  # angles are swept more finely, so that a turn is carried all the way round
BORDER = 0.02  # plans keep this far inside the bounds
STILL = 1e-4  # a smaller change is noise in the model
LONGEST_HOLD = 40  # steps that an action gets to leave a cell
TRIES = 8  # of each action, before there is a model


@compiled
def _terms(point: Array, angle: Array, terms: Array) -> None:
    for i in range(len(point)):
        terms[2 * i] = np.cos(2 * np.pi * point[i]) if angle[i] else 2 * point[i] - 1
        terms[2 * i + 1] = np.sin(2 * np.pi * point[i]) if angle[i] else 0.0
    terms[-1] = 1.0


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
def _take_in(
    points: Array,
    actions: Array,
    reached: Array,
    terminated: Array,
    angle: Array,
    bins: int,
    deadly: Array,
    gram: Array,
    moments: Array,
) -> None:
    terms = np.empty(gram.shape[1])
    for step in range(len(points)):
        if terminated[step]:
            deadly[_cell(reached[step], bins)] = True
            continue
        _terms(points[step], angle, terms)
        for j in range(len(terms)):
            for k in range(len(terms)):
                gram[actions[step], j, k] += terms[j] * terms[k]
            for i in range(len(angle)):
                change = reached[step, i] - points[step, i]
                moments[actions[step], j, i] += terms[j] * (change - angle[i] * np.rint(change))


@compiled
def _hold(point: Array, model: Array, angle: Array, bins: int, terms: Array) -> int:
    """Move `point` by one action until it leaves its cell. Zero steps mean that it cannot."""
    cell = _cell(point, bins)
    for steps in range(1, LONGEST_HOLD + 1):
        _terms(point, angle, terms)
        for i in range(len(point)):
            change = 0.0
            for j in range(len(terms)):
                change += terms[j] * model[j, i]
            point[i] = (point[i] + change) % 1.0 if angle[i] else point[i] + change
            outward = not angle[i] and change * np.sign(point[i] - 0.5) > STILL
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
    cells, terms = len(wanted), np.empty(models.shape[1])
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
            steps = _hold(point, models[choice], angle, bins, terms)
            then = _cell(point, bins)
            if steps and not deadly[then] and so_far + steps < cost[then]:
                cost[then], parent[then], action[then] = so_far + steps, cell, choice
                for i in range(len(point)):
                    points[then, i] = point[i]
                heapq.heappush(queue, (so_far + steps) * cells + then)
    return np.empty(0, np.int32), start


class Sweep:
    """Plans routes to the parts of the space that have not been seen."""

    def __init__(self, low: Array, high: Array, angle: Array, actions: int) -> None:
        self._low, self._span, self._angle = low, high - low, angle
        self._bins = min(int(MOST_CELLS ** (1 / len(low))), FINEST)
        self._clearance = np.ones(self._bins ** len(low), np.float32)
        self._deadly = np.zeros(len(self._clearance), bool)
        terms = 2 * len(low) + 1
        self._gram = np.zeros((actions, terms, terms))
        self._moments = np.zeros((actions, terms, len(low)))
        self._radius = FIRST_RADIUS
        centres = (np.indices([self._bins] * len(low)).reshape(len(low), -1) + 0.5) / self._bins
        self._inset = np.where(angle[:, None], 1, 0.5 - abs(centres - 0.5)).min(0)

    def observe(self, steps: Array, actions: Array, success: bool, exploring: bool) -> None:
        """Take in steps of one episode. Where it ended without `success`, plans do not go."""
        points, reached = self._points(steps["obs"]), self._points(steps["next_obs"])
        grid = self._angle, self._bins, self._deadly
        terminated = steps["terminated"] & (not success)
        _take_in(points, actions, reached, terminated, *grid, self._gram, self._moments)
        for point, end in zip(points, reached, strict=True) if exploring else ():
            if _cell(point, self._bins) != _cell(end, self._bins):
                _visit(self._clearance, end, self._angle, self._bins)

    def warm_up(self) -> None:
        """Compile the kernels, at the cost of this sweep's state."""
        self._gram[:, -1, -1], rng = TRIES, np.random.default_rng(0)
        _visit(self._clearance, self._points(self._low[None])[0], self._angle, self._bins)
        self.repeat(self._low, self._low, 0, rng)

    def explore(self, observation: Array, rng: np.random.Generator) -> list[int]:
        """Actions to somewhere new, last first; none if the model knows no way."""
        # Near a bound, half of what a point would reveal lies outside the space.
        wanted = np.minimum(self._clearance, self._inset) >= self._radius
        route, end = self._plan(observation, wanted, rng)
        if route:
            _visit(self._clearance, end, self._angle, self._bins)  # whether or not it is reached
        elif wanted.mean() < 0.2:
            self._radius *= NARROWING
        return route

    def repeat(
        self, observation: Array, goal: Array, action: int, rng: np.random.Generator
    ) -> list[int]:
        """Actions, last first, to about where `action` would lead on from `goal`."""
        point, terms = self._points(goal[None])[0], np.empty(self._gram.shape[1])
        beyond, model = point.copy(), self._models()[action]
        if _hold(beyond, model, self._angle, self._bins, terms):
            point = beyond
        point += rng.normal(0, 0.5 / self._bins, len(point))  # so that a miss is not made twice
        wanted = np.zeros_like(self._deadly)
        wanted[_cell(np.where(self._angle, point % 1, point), self._bins)] = True
        return self._plan(observation, wanted, rng)[0]

    def _models(self) -> Array:
        return np.linalg.solve(self._gram + 1e-3 * np.eye(self._gram.shape[1]), self._moments)

    def _plan(
        self, observation: Array, wanted: Array, rng: np.random.Generator
    ) -> tuple[list[int], Array]:
        start = self._points(observation[None])[0]
        if self._gram[:, -1, -1].min() < TRIES:
            return [], start
        order = rng.permutation(len(self._gram))
        grid = self._angle, self._bins, wanted, self._deadly
        route, end = _route(start, self._models(), order, *grid)
        return route.tolist(), end

    def _points(self, observations: Array) -> Array:
        flat = observations.reshape(len(observations), -1)
        points = (flat - self._low) / self._span
        return np.where(self._angle, points % 1, np.clip(points, 0, 1))
