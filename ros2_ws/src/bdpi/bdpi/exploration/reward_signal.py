"""Whether the rewards so far give the critics anything to work towards."""

from bdpi.networks.base import Array


class RewardSignal:
    """The first signal is a success, a positive reward, or rewards that vary within episodes.

    Before it, the critics can only learn what to avoid. Where the environment does not say whether
    an episode succeeded, an ending counts as a success if it pays more than going on for ever.
    """

    def __init__(self, gamma: float) -> None:
        self._gamma = gamma
        self.steps, self.successes, self.found = 0, 0, False
        self.step_reward: float | None = None  # of the first step that ended nothing
        self.rewards_vary = False

    def observe(self, steps: Array) -> bool:
        """Take in consecutive steps of one episode, and return whether they end in a success."""
        terminated, rewards = bool(steps["terminated"][-1]), steps["reward"].tolist()
        ended = terminated or bool(steps["truncated"][-1])
        inner = rewards[: len(steps) - ended]
        if self.step_reward is None and inner:
            self.step_reward = inner[0]
        usual = self.step_reward
        self.rewards_vary |= any(reward != usual for reward in inner)
        success = ended and bool(steps["success"][-1])
        if ended and steps["failure"][-1]:
            rewards = inner
        elif terminated and usual is not None:
            success |= rewards[-1] > usual / (1 - self._gamma)
        self.steps, self.successes = self.steps + len(steps), self.successes + success
        self.found |= success or self.rewards_vary or max(rewards, default=0) > 0
        return success
