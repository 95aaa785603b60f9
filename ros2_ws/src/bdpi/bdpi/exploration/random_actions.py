"""The search where the observation space allows no model to plan with."""

from collections import Counter

from bdpi.config import Config
from bdpi.exploration.search import Search
from bdpi.networks.base import Array
from bdpi.preprocessing.scaling import Scaling
from bdpi.preprocessing.spaces import Spaces


class RandomActions(Search):
    """Where every step costs, it leaves every other episode to the actor.

    Young critics then overrate what they have not seen, which explores too, and often better.
    """

    def __init__(self, spaces: Spaces, scaling: Scaling, config: Config) -> None:
        super().__init__(spaces, scaling, config)
        self._episodes: Counter[int] = Counter()  # by stream

    def _searching(self, stream: int) -> bool:
        actors_turn = (self.signal.step_reward or 0.0) < 0 and self._episodes[stream] % 2 == 0
        return super()._searching(stream) and not actors_turn

    def _note(self, steps: Array, actions: Array, ended: bool, success: bool) -> None:
        self._episodes[int(steps["stream"][0])] += ended
