"""A model of what each action does in a small, bounded observation space.

Observations are points of the unit cube, with angles wrapping round. The change that an action
makes is fitted as a linear function of the point, angles entering as cosine and sine.
"""

import numpy as np

from bdpi.networks.base import Array, compiled

TRIES = 8  # of each action, before there is a model
MOST_UNEXPLAINED = 0.35  # of the squared change along any axis, in a model that is accurate


@compiled
def _terms(point: Array, angle: Array, terms: Array) -> None:
    for i in range(len(point)):
        terms[2 * i] = np.cos(2 * np.pi * point[i]) if angle[i] else 2 * point[i] - 1
        terms[2 * i + 1] = np.sin(2 * np.pi * point[i]) if angle[i] else 0.0
    terms[-1] = 1.0


@compiled
def advance(point: Array, model: Array, angle: Array, terms: Array, change: Array) -> None:
    """Move `point` by one action's model, and leave the move in `change`. `terms` is scratch."""
    _terms(point, angle, terms)
    for i in range(len(point)):
        change[i] = 0.0
        for j in range(len(terms)):
            change[i] += terms[j] * model[j, i]
        point[i] = (point[i] + change[i]) % 1.0 if angle[i] else point[i] + change[i]


@compiled
def _advance_all(points: Array, actions: Array, models: Array, angle: Array) -> None:
    terms, change = np.empty(models.shape[1]), np.empty(len(angle))
    for row, action in enumerate(actions):
        advance(points[row], models[action], angle, terms, change)


@compiled
def _take_in(
    points: Array, actions: Array, reached: Array, angle: Array, gram: Array, moments: Array
) -> Array:
    terms, squares = np.empty(gram.shape[1]), np.zeros(len(angle))
    for step, action in enumerate(actions):
        _terms(points[step], angle, terms)
        for i in range(len(angle)):
            change = reached[step, i] - points[step, i]
            change -= angle[i] * np.rint(change)
            squares[i] += change**2
            for j in range(len(terms)):
                moments[action, j, i] += terms[j] * change
        for j in range(len(terms)):
            for k in range(len(terms)):
                gram[action, j, k] += terms[j] * terms[k]
    return squares


@compiled
def _to_points(observations: Array, low: Array, span: Array, angle: Array) -> Array:
    points = np.empty(observations.shape)
    for row, i in np.ndindex(points.shape):
        point = (observations[row, i] - low[i]) / span[i]
        points[row, i] = point % 1 if angle[i] else min(max(point, 0), 1)
    return points


@compiled
def _distances(points: Array, others: Array, angle: Array) -> Array:
    nearest = np.full(len(points), np.inf)
    for row, other in np.ndindex(len(points), len(others)):
        distance = 0.0
        for i in range(len(angle)):
            apart = abs(points[row, i] - others[other, i])
            distance = max(distance, min(apart, 1 - apart) if angle[i] else apart)
        nearest[row] = min(nearest[row], distance)
    return nearest


class DynamicsModel:
    """Least squares, kept as running sums."""

    def __init__(self, low: Array, high: Array, angle: Array, actions: int) -> None:
        self.low, self.span, self.angle = low, high - low, angle
        terms = 2 * len(low) + 1
        self._gram = np.zeros((actions, terms, terms))
        self._moments, self._squares = np.zeros((actions, terms, len(low))), np.zeros(len(low))

    @property
    def ready(self) -> bool:
        """Whether every action has been tried enough."""
        return bool(self._gram[:, -1, -1].min() >= TRIES)

    @property
    def accurate(self) -> bool:
        """Whether the model explains most of what happens along every axis."""
        unexplained = self._squares - (self.models() * self._moments).sum((0, 1))
        return self.ready and bool((unexplained <= MOST_UNEXPLAINED * self._squares).all())

    def add(self, points: Array, actions: Array, reached: Array) -> None:
        """Take in transitions."""
        self._squares += _take_in(points, actions, reached, self.angle, self._gram, self._moments)

    def models(self) -> Array:
        """[action, term, axis]."""
        return np.linalg.solve(self._gram + 1e-3 * np.eye(self._gram.shape[1]), self._moments)

    def advance(self, points: Array, actions: Array, models: Array) -> None:
        """Move each point by its action."""
        _advance_all(points, actions, models, self.angle)

    def distances(self, points: Array, others: Array) -> Array:
        """From each point to the nearest of the others, in the maximum norm."""
        return _distances(points, others, self.angle)

    def observations(self, points: Array) -> Array:
        """Undo `points`."""
        return points * self.span + self.low

    def points(self, observations: Array) -> Array:
        """A batch of observations, in the unit cube."""
        flat = observations.reshape(len(observations), -1).astype(np.float64)
        return _to_points(flat, self.low, self.span, self.angle)
