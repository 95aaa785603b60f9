"""When a run counts as solved."""

from collections.abc import Sequence
from statistics import fmean
from typing import Literal, Protocol

from pydantic import Field, model_validator

from table_robot.settings.validation import Strict

LONGEST_WINDOW = 100
MOST_AIDED = 0.1  # share of the episodes that a mean return may leave out


class Ended(Protocol):
    """What a goal looks at in an episode."""

    @property
    def total_reward(self) -> float: ...

    @property
    def outcome(self) -> str: ...

    @property
    def unaided(self) -> bool: ...


class Goal(Strict):
    """Either a mean return, or a count of one outcome, over the last episodes.

    Only episodes that the policy drove alone count. The explorer steps in where the policy does
    badly, so leaving out many aided episodes would flatter a mean.
    """

    episodes: int = Field(
        10, ge=1, le=LONGEST_WINDOW, description="The number of latest episodes that are judged."
    )
    mean_return: float | None = Field(
        None, description="The mean return that the unaided ones must reach."
    )
    outcome: Literal["docked", "terminated", "timeout"] | None = Field(
        None, description="In place of a return: `docked`, `terminated` or `timeout`."
    )
    count: int = Field(9, ge=1, description="How many of them must end with that outcome, unaided.")

    @classmethod
    def docking(cls) -> "Goal":
        """The policy docks alone in 9 of the last 10 episodes."""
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
        alone = [episode for episode in last if episode.unaided]
        if self.mean_return is None:
            return sum(episode.outcome == self.outcome for episode in alone) >= self.count
        if len(last) < self.episodes or len(last) - len(alone) > MOST_AIDED * len(last):
            return False
        return fmean(episode.total_reward for episode in alone) >= self.mean_return

    def __str__(self) -> str:
        if self.outcome:
            return f"{self.count} of the last {self.episodes} episodes {self.outcome}, unaided"
        return f"a mean return of {self.mean_return:g} over {self.episodes} episodes, unaided"
