"""The search where the space allows neither a sweep nor a chart."""

from bdpi.exploration.base import Search
from bdpi.networks.base import Array


class RandomActions(Search):
    """Where every step costs, it leaves every other episode to the actor.

    Young critics then overrate what they have not seen, which is a search too, and often a better.
    """

    _episodes = 0

    @property
    def _searching(self) -> bool:
        actors_turn = (self._usual_reward or 0.0) < 0 and self._episodes % 2 == 0
        return super()._searching and not actors_turn

    def _note(self, steps: Array, actions: Array, ended: bool, success: bool) -> None:
        self._episodes += ended
