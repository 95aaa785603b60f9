"""When the agent does not follow its actor: to find a first reward, and to get back to it."""

from bdpi.config import Config
from bdpi.exploration.base import Search
from bdpi.exploration.dynamics import DynamicsModel
from bdpi.exploration.guide_policy import GuidePolicy
from bdpi.exploration.random_actions import RandomActions
from bdpi.exploration.tabular.model import TabularModel
from bdpi.exploration.tabular.rmax import RMax
from bdpi.networks.base import Array

__all__ = ["GuidePolicy", "Search", "choose_search"]


def choose_search(
    config: Config,
    actions: int,
    bounds: tuple[Array, Array, Array] | None,
    tally: TabularModel | None,
) -> Search:
    """The best that the observation space allows."""
    if tally:
        return RMax(config, actions, tally)
    if bounds and config.search_steps:
        return GuidePolicy(config, actions, DynamicsModel(*bounds, actions))
    return RandomActions(config, actions)
