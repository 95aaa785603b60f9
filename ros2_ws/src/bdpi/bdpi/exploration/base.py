"""The interface between the learner and its exploration."""

from collections.abc import Callable

import numpy as np

from bdpi.config import Config
from bdpi.networks.base import Array
from bdpi.preprocessing.scaling import Scaling
from bdpi.preprocessing.spaces import Spaces
from bdpi.replay.batch import Batch

Policy = Callable[[Array], Array]  # from a batch of observations to action probabilities


class Explorer:
    """Decides when the agent does not follow its actor. This one always lets it act.

    Actions are counted from zero here. `masked` marks those that are not allowed, or is None.
    An explorer stores nothing on the disk: a resumed run shows it all its steps again.
    """

    learning_rate_factor = 1.0  # above 1 where the samples of `simulate` hold no noise

    def __init__(self, spaces: Spaces, scaling: Scaling, config: Config) -> None:
        self.spaces, self.scaling, self.config = spaces, scaling, config

    def act(
        self, observation: Array, masked: Array | None, stream: int, rng: np.random.Generator
    ) -> int | None:
        """An action, or None to leave the choice to the actor, as a masked action also does."""
        return None

    def observe(self, steps: Array, actions: Array) -> None:
        """Take in consecutive steps of one episode, whoever chose their actions."""

    def epsilon(self) -> float:
        """The probability with which the actor's choice is replaced by a random action."""
        return 0.0

    def stands_by(self, stream: int) -> bool:
        """Whether it would take over from an actor that is stuck, which may then act greedily."""
        return False

    def simulate(self, policy: Policy, rng: np.random.Generator) -> Batch | None:
        """Samples from a model of the environment, as features. Replay fills the batch up."""
        return None

    def warm_up(self) -> None:
        """Compile what planning needs, at the cost of this explorer's state."""


ExplorerFactory = Callable[[Spaces, Scaling, Config], Explorer]
