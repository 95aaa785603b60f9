"""From an environment's rewards to those that the critics learn from."""

from bdpi.config import Config
from bdpi.networks.base import Array


class RewardScaling:
    """Scales rewards by the largest discounted return seen, and makes a failure cost in full.

    With a `return_scale` of zero it does neither.
    """

    def __init__(self, config: Config, state: dict[str, Array]) -> None:
        self._config, self._state = config, state
        self._returns = dict(enumerate(state["running_return"].tolist()))  # by stream
        self._best_step: float | None = None  # the highest reward of a step that ended nothing

    @property
    def gain(self) -> float:
        """What rewards are multiplied by."""
        largest = float(self._state["largest_return"][0])
        return self._config.return_scale / largest if largest else 1.0

    def charge_failure(self, steps: Array) -> Array:
        """Consecutive steps of one episode, where a failure also pays for the steps that it saves.

        If every step costs, ending the episode early would otherwise be a way to save that cost.
        """
        terminated, gamma = steps["terminated"][-1], self._config.gamma
        inner = steps["reward"].tolist()[: len(steps) - (terminated or steps["truncated"][-1])]
        if inner and (self._best_step is None or max(inner) > self._best_step):
            self._best_step = max(inner)
        cost = min(self._best_step or 0.0, 0.0)
        if cost and terminated and steps["failure"][-1] and self._config.return_scale:
            steps = steps.copy()
            steps["reward"][-1] += gamma * cost / (1 - gamma)
        return steps

    def update(self, steps: Array) -> None:
        """Take in consecutive steps of one episode."""
        if not self._config.return_scale:
            return
        stream, state = int(steps["stream"][0]), self._state
        running = 0.0 if steps["first"][0] else self._returns.get(stream, 0.0)
        largest = float(state["largest_return"][0])
        for reward in steps["reward"].tolist():
            running = self._config.gamma * running + reward
            largest = max(largest, abs(running))
        self._returns[stream], state["largest_return"][0] = running, largest
        state["running_return"][0] = self._returns[0]
