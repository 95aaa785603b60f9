"""Table as the authors' code has it, where that differs from the text of their papers."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box

from table_sim.envs.docking import KinematicEnv, Observation


class AuthorsTable(KinematicEnv):
    """The time limit is terminal, and the heading lies in [0, 2π). Each can be turned off."""

    def __init__(self, terminal_limit: bool = True, positive_heading: bool = True) -> None:
        super().__init__()
        self._terminal_limit, self._positive_heading = terminal_limit, positive_heading
        if positive_heading:
            self.observation_space = Box(np.zeros(3, np.float32), np.float32([1, 1, 2 * np.pi]))

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = super().step(action)
        if self._positive_heading:
            observation[2] %= 2 * np.pi
        if self._terminal_limit:
            terminated, truncated = terminated or truncated, False
        return observation, reward, terminated, truncated, info


gymnasium.register("AuthorsTable-v0", AuthorsTable)
