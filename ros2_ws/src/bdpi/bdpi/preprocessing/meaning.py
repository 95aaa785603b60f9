"""What an environment says about its observations and actions, beyond their shapes.

It says so in attributes of its spaces. A wrapper that changes what an observation or an action
means also replaces the space, and so cannot pass on a description that no longer holds.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Space


@dataclass(frozen=True)
class Meaning:
    """What a model's inputs and actions stand for. A field is empty where that is not known."""

    names: tuple[str, ...] = ()  # of the observation's axes
    low: tuple[float, ...] = ()
    high: tuple[float, ...] = ()
    actions: tuple[Any, ...] = ()  # any JSON value for each

    @classmethod
    def of(cls, observation: Space[Any], action: Space[Any]) -> "Meaning":
        """Read `names` from the observation space, and `meanings` from the action space."""
        actions = tuple(getattr(action, "meanings", ()))
        if not (isinstance(observation, Box) and (names := getattr(observation, "names", ()))):
            return cls(actions=actions)
        low, high = (tuple(bound.ravel().tolist()) for bound in (observation.low, observation.high))
        return cls(tuple(names), low, high, actions)

    def conflict(self, other: "Meaning") -> str:
        """The first thing that a model with this meaning would get wrong; empty if none."""
        if self.names and other.names and self.names != other.names:
            return f"it observes {', '.join(self.names)}, not {', '.join(other.names)}"
        ranges = zip(self.low, self.high, other.low, other.high, other.names, strict=False)
        for low, high, other_low, other_high, name in ranges:
            if not np.allclose((low, high), (other_low, other_high), atol=1e-5):
                return (
                    f"its {name} runs from {low:g} to {high:g}, "
                    f"not from {other_low:g} to {other_high:g}"
                )
        for number, (own, theirs) in enumerate(zip(self.actions, other.actions, strict=False)):
            if own != theirs:
                return f"its action {number} means {own}, not {theirs}"
        return ""


@dataclass(frozen=True)
class Goal:
    """The observations in which an episode succeeds: those within `tolerance` of `centre`."""

    centre: tuple[float, ...]
    tolerance: tuple[float, ...]

    @classmethod
    def of(cls, observation: Space[Any]) -> "Goal | None":
        """Read `goal` and `goal_tolerance` from the observation space, if it has them."""
        if (centre := getattr(observation, "goal", None)) is None:
            return None
        tolerance: Any = getattr(observation, "goal_tolerance", None)
        if not np.shape(centre) == np.shape(tolerance) == observation.shape:
            raise ValueError("goal and goal_tolerance must each have the shape of an observation")
        centre, tolerance = np.array([centre, tolerance], float).reshape(2, -1)
        if not (np.isfinite(centre).all() and (tolerance > 0).all()):
            raise ValueError("goal must be finite, and goal_tolerance above zero")
        return cls(tuple(centre.tolist()), tuple(tolerance.tolist()))


def angles_of(box: Box) -> np.ndarray[Any, Any]:
    """The axes that the space names as `angles`, or else those that span −π to π or 0 to 2π."""
    if hasattr(box, "angles"):
        return np.array(box.angles, bool).ravel()
    bounds = np.array([box.low.ravel(), box.high.ravel()], float).T
    signed = np.isclose(bounds, (-np.pi, np.pi), atol=0.005).all(1)
    return np.asarray(signed | np.isclose(bounds, (0, 2 * np.pi), atol=1e-5).all(1))


@dataclass(frozen=True)
class Mirror:
    """A step's mirror image is a step too. Each axis and each action says where it comes from."""

    axes: tuple[int, ...]
    signs: tuple[int, ...]
    actions: tuple[int, ...]

    @classmethod
    def of(cls, observation: Space[Any], action: Space[Any]) -> "Mirror | None":
        """Read `mirror` from both spaces, and `mirror_signs` from the observation space."""
        if not (hasattr(observation, "mirror") and hasattr(action, "mirror")):
            return None
        size, actions = np.prod(observation.shape or ()), getattr(action, "n", 0)
        signs = getattr(observation, "mirror_signs", [1] * size)
        mirror = cls(
            *(tuple(map(int, each)) for each in (observation.mirror, signs, action.mirror))
        )
        for order, count in ((mirror.axes, size), (mirror.actions, actions)):
            if sorted(order) != list(range(count)) or any(
                order[j] != i for i, j in enumerate(order)
            ):
                raise ValueError(
                    "mirror must swap a space's axes or actions in pairs, or keep them"
                )
        if len(signs) != size or not set(mirror.signs) <= {-1, 1}:
            raise ValueError("mirror_signs must hold 1 or -1 for each axis")
        return mirror


@dataclass(frozen=True)
class RateLimit:
    """Actions are targets for some observed axes, which can change only so much in a step.

    All targets beyond that reach do the same. The farthest of them stands for the others, since it
    means "as fast as possible" in every state.
    """

    axes: tuple[int, ...]
    changes: tuple[float, ...]  # the most in one step, for each of those axes
    targets: tuple[float, ...]  # [action, axis], flattened

    @classmethod
    def of(cls, observation: Space[Any], action: Space[Any]) -> "RateLimit | None":
        """Read `target_axes`, `max_changes` and `targets` from the action space."""
        if not hasattr(action, "max_changes"):
            return None
        axes, changes, targets = (
            np.asarray(getattr(action, name, ()))
            for name in ("target_axes", "max_changes", "targets")
        )
        fits = axes.shape == changes.shape and targets.shape == (getattr(action, "n", 0), axes.size)
        if not (fits and np.isin(axes, np.arange(np.prod(observation.shape or ()))).all()):
            raise ValueError(
                "each of the observation's target_axes needs one of max_changes, and a column of "
                "targets with a row for each action"
            )
        return cls(*(tuple(each.ravel().tolist()) for each in (axes, changes, targets)))
