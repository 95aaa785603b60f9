"""A run's learning curve, which stays small however long the run goes on."""

import numpy as np

MOST_POINTS = 200


class Curve:
    """Each point is the mean of a stretch of episodes. When they run out, stretches double."""

    def __init__(self) -> None:
        self._sums = np.zeros((MOST_POINTS, 4))  # episodes, return, dockings, unaided dockings
        self._steps = np.zeros(MOST_POINTS, int)
        self._episodes, self._stretch = 0, 1

    def add(self, total_steps: int, reward: float, docked: bool, unaided: bool) -> None:
        """Take in an episode."""
        if self._episodes == self._stretch * MOST_POINTS:
            half, self._stretch = MOST_POINTS // 2, 2 * self._stretch
            self._sums[:half], self._sums[half:] = self._sums[::2] + self._sums[1::2], 0
            self._steps[:half] = self._steps[1::2]
        point, self._episodes = self._episodes // self._stretch, self._episodes + 1
        self._sums[point] += 1, reward, docked, docked and unaided
        self._steps[point] = total_steps

    def points(self) -> dict[str, list[float]]:
        """Each point's last step, and its means."""
        sums = self._sums[self._sums[:, 0] > 0]
        means = (sums[:, 1:] / sums[:, :1]).round(4).T.tolist()
        named = zip(("returns", "docking_rate", "unaided_rate"), means, strict=True)
        return {"steps": self._steps[: len(sums)].tolist(), **dict(named)}
