"""Which explorer a learner gets, unless it is given one."""

from bdpi.config import Config
from bdpi.exploration.base import Explorer
from bdpi.exploration.guide_policy import GuidePolicy
from bdpi.exploration.random_actions import RandomActions
from bdpi.exploration.tabular.rmax import RMax
from bdpi.preprocessing.scaling import Scaling
from bdpi.preprocessing.spaces import MOST_PAIRS, Spaces


def default_explorer(spaces: Spaces, scaling: Scaling, config: Config) -> Explorer:
    """The best that the observation space allows."""
    if config.tally and 0 < spaces.states * spaces.actions <= MOST_PAIRS:
        return RMax(spaces, scaling, config)
    if scaling.bounds and config.search_steps:
        return GuidePolicy(spaces, scaling, config)
    return RandomActions(spaces, scaling, config)
