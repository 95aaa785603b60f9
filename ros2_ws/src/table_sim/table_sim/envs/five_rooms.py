"""Five Rooms, the grid world of the 2018 paper."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

COLUMNS, ROWS = 27, 29
START, GOAL = (0, 0), (26, 28)
MOVES = ((0, -1), (0, 1), (-1, 0), (1, 0))
STEP_REWARD, GOAL_REWARD, TIMEOUT_REWARD = -1.0, 100.0, -50.0
MAX_STEPS = 500
PIXELS = 12  # a side of a cell

WALLS = np.zeros((COLUMNS, ROWS), bool)
WALLS[:, [9, 19]] = WALLS[[8, 18], 9:19] = True
WALLS[13, [9, 19]] = WALLS[[8, 18], 14] = False


class FiveRooms(gymnasium.Env[Any, Any]):
    """Walk from the top left to the bottom right of 27 × 29 cells, through two narrow doors.

    Observation: the cell, as row × 27 + column.
    Actions: 0 up, 1 down, 2 left, 3 right. A move into a wall changes nothing.
    Reward: −1 a move, and +100 on top at the goal, so that the 54 moves of the best path give 46.
    End: terminated at the goal. Step 500 pays −50 and truncates. Then `info` holds `is_success`.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 30}  # noqa: RUF012

    def __init__(self, render_mode: str | None = None) -> None:
        self.observation_space, self.action_space = Discrete(COLUMNS * ROWS), Discrete(len(MOVES))
        self.render_mode, self._cell, self._steps = render_mode, START, 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self._cell, self._steps = START, 0
        return self._observe(), {}

    def step(self, action: Any) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if not 0 <= action < len(MOVES):
            raise ValueError(f"action {action} is not in {self.action_space}")
        column, row = self._cell[0] + MOVES[action][0], self._cell[1] + MOVES[action][1]
        if 0 <= column < COLUMNS and 0 <= row < ROWS and not WALLS[column, row]:
            self._cell = column, row
        self._steps += 1
        if self._cell == GOAL:
            return self._observe(), STEP_REWARD + GOAL_REWARD, True, False, {"is_success": True}
        if self._steps >= MAX_STEPS:
            return self._observe(), TIMEOUT_REWARD, False, True, {"is_success": False}
        return self._observe(), STEP_REWARD, False, False, {}

    def render(self) -> Any:
        if not self.render_mode:
            return None
        cells = np.where(WALLS[..., None], (40, 40, 40), (240, 240, 240)).astype(np.uint8)
        cells[GOAL], cells[self._cell] = (40, 160, 70), (30, 90, 200)
        return cells.swapaxes(0, 1).repeat(PIXELS, 0).repeat(PIXELS, 1)

    def _observe(self) -> int:
        return self._cell[1] * COLUMNS + self._cell[0]
