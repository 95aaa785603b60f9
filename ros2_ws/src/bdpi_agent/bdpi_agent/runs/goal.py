"""When a run counts as solved."""

from collections.abc import Sequence
from typing import Literal, Protocol

from pydantic import Field, model_validator

from table_robot.settings.validation import Strict

LONGEST_WINDOW = 100


class Ended(Protocol):
    """What a goal looks at in an episode."""

    @property
    def total_reward(self) -> float: ...

    @property
    def outcome(self) -> str: ...


class Goal(Strict):
    """Either a mean return, or a count of one outcome, over the last episodes."""

    episodes: int = Field(10, ge=1, le=LONGEST_WINDOW, description="Last episodes that count")
    mean_return: float | None = Field(None, description="Their mean return is at least this")
    outcome: Literal["docked", "terminated", "timeout"] | None = Field(
        None, description="Or: an outcome, such as `docked` or `terminated`"
    )
    count: int = Field(9, ge=1, description="How many of them end with that outcome")

    @classmethod
    def docking(cls) -> "Goal":
        """9 of the last 10 episodes dock."""
        return cls(outcome="docked")

    @model_validator(mode="after")
    def _one_kind(self) -> "Goal":
        if (self.mean_return is None) == (self.outcome is None):
            raise ValueError("give either mean_return or outcome")
        if self.outcome and self.count > self.episodes:
            raise ValueError(f"count is {self.count}, of only {self.episodes} episodes")
        return self

    def met_by(self, episodes: Sequence[Ended]) -> bool:
        """Whether the last of these episodes reach it."""
        last = [episodes[i] for i in range(-min(self.episodes, len(episodes)), 0)]
        if self.mean_return is None:
            return sum(episode.outcome == self.outcome for episode in last) >= self.count
        total = sum(episode.total_reward for episode in last)
        return len(last) == self.episodes and total / self.episodes >= self.mean_return

    def __str__(self) -> str:
        if self.outcome:
            return f"{self.count} of the last {self.episodes} episodes {self.outcome}"
        return f"a mean return of {self.mean_return:g} over {self.episodes} episodes"
