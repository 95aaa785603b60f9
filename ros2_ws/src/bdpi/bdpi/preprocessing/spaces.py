"""What the learner knows of an environment: the shapes and bounds of its two spaces."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from gymnasium import spaces

MAX_STATES = 1_000_000
MAX_ACTIONS = 10_000
MOST_AXES = 4  # of a small space
WIDEST_BOUND = 1e6  # wider bounds stand for none
SMALLEST_IMAGE = 36  # pixels a side: what DQN's three convolutions need


def is_image(box: spaces.Box) -> bool:
    """Whether it goes through convolutions."""
    return box.dtype == np.uint8 and len(box.shape) == 3 and sorted(box.shape)[1] >= SMALLEST_IMAGE


def is_small(box: spaces.Box) -> bool:
    """Whether it has so few axes, all bounded, that a search can sweep it."""
    return box.low.size <= MOST_AXES and bool((reach(box) <= WIDEST_BOUND).all())


def reach(box: spaces.Box) -> np.ndarray[Any, Any]:
    """How far each axis goes from zero."""
    return np.abs(np.array([box.low, box.high], float)).max(0).ravel()


@dataclass(frozen=True)
class Spaces:
    """A plain description of an observation space and a discrete action space."""

    kind: Literal["vector", "state", "image"]
    shape: tuple[int, ...]
    actions: int
    first_action: int = 0
    states: int = 0
    first_state: int = 0

    @classmethod
    def of(cls, observation: spaces.Space[Any], action: spaces.Space[Any]) -> "Spaces":
        """Describe a pair of Gymnasium spaces, or refuse them."""
        if not isinstance(action, spaces.Discrete) or action.n > MAX_ACTIONS:
            raise ValueError(
                f"unsupported action space {action}: BDPI needs Discrete, up to {MAX_ACTIONS:,}"
            )
        actions = int(action.n), int(action.start)
        if isinstance(observation, spaces.Discrete) and observation.n <= MAX_STATES:
            return cls("state", (), *actions, int(observation.n), int(observation.start))
        if isinstance(observation, spaces.Box):
            shape = tuple(map(int, observation.shape))
            return cls("image" if is_image(observation) else "vector", shape, *actions)
        raise ValueError(
            f"unsupported observation space {observation}: BDPI needs Box, or Discrete up to "
            f"{MAX_STATES:,}; gymnasium.wrappers.FlattenObservation turns most spaces into a Box"
        )

    @property
    def size(self) -> int:
        """Numbers in one observation."""
        return math.prod(self.shape)

    @property
    def step_dtype(self) -> np.dtype[Any]:
        """One step of experience. `first` marks a step that does not follow the one before."""
        number = {"vector": "<f4", "state": "<i4", "image": "u1"}[self.kind]
        return np.dtype(
            [
                ("obs", number, self.shape),
                ("action", "<i4"),
                ("reward", "<f8"),
                ("next_obs", number, self.shape),
                ("terminated", "?"),
                ("truncated", "?"),
                ("first", "?"),
            ]
        )

    def __str__(self) -> str:
        seen = f"{self.states} states" if self.states else f"observations of shape {self.shape}"
        offset = self.first_state or self.first_action
        numbered = f", numbered from {self.first_state} and {self.first_action}" if offset else ""
        return f"{seen} and {self.actions} actions{numbered}"
