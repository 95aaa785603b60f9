"""Docking as a Gymnasium environment, and its kinematic version."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from table_robot.geometry import Pose
from table_robot.options import Starts
from table_robot.task.file import Outcome, Task, arena_only, load_task
from table_robot.task.observations import observe, spaces_of
from table_robot.task.starts import draw_start
from table_sim.envs.drawing import draw

Observation = NDArray[np.float32]


class DockingEnv(gymnasium.Env[Observation, Any], ABC):
    """Drive a robot onto its dock. The figures are Table's; `task` names another task or a file.

    Observation: x and y in m, within the 1 × 1 arena, and the heading in rad, within ±π.
    Actions: 0 turns left by 0.1 rad, 1 turns right, 2 drives 5 mm forward.
    Reward: +100 for docking, −50 when the robot's centre leaves the arena, otherwise 0.
    Start: (0.1, 0.1, 0.1). `start="varied"` adds the task's spread; `start="random"` is any pose
        in the arena that is not docked.
    End: terminated within (0.5 ± 0.05, 0.5 ± 0.05, π/4 ± 0.3) or outside the arena, truncated
        after 2,000 steps. `info` holds the `outcome` and the `pose`, and at the end `is_success`.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 30}  # noqa: RUF012

    def __init__(
        self,
        task: Task | str | Path = "table",
        start: Starts = "fixed",
        render_mode: str | None = None,
    ) -> None:
        if start not in ("fixed", "varied", "random"):
            raise ValueError(f"start is {start!r}: should be 'fixed', 'varied' or 'random'")
        self.task = task if isinstance(task, Task) else arena_only(load_task(task))
        self.observation_space, self.action_space = spaces_of(self.task)
        self.render_mode, self._starts = render_mode, start
        self.pose = self.task.start.pose

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self.pose = self._begin(draw_start(self.task, self._starts, self.np_random))
        return np.array(observe(self.task, self.pose), np.float32), {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not 0 <= action < len(self.task.actions):
            raise ValueError(f"action {action} is not in {self.action_space}")
        self.pose, outcome = self._move(int(action))
        info: dict[str, Any] = {"outcome": outcome.value, "pose": self.pose}
        if outcome.ends_episode:
            info["is_success"] = outcome is Outcome.DOCKED
        truncated = outcome.ends_episode and not outcome.terminal
        observation = np.array(observe(self.task, self.pose), np.float32)
        return observation, self.task.reward(outcome), outcome.terminal, truncated, info

    @abstractmethod
    def _begin(self, start: Pose) -> Pose: ...

    @abstractmethod
    def _move(self, action: int) -> tuple[Pose, Outcome]: ...


class KinematicEnv(DockingEnv):
    """The papers' Table: a point that makes every step exactly."""

    def render(self) -> Any:
        return draw(self.task, self.pose) if self.render_mode else None

    def _begin(self, start: Pose) -> Pose:
        self._steps = 0
        return start

    def _move(self, action: int) -> tuple[Pose, Outcome]:
        move = self.task.actions[action]
        pose = self.pose.moved(move.forward, move.turn)
        self._steps += 1
        return pose, self.task.judge(pose, self._steps)
