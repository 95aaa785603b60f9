"""When the agent does not follow its actor: to find a first reward, and to get back to it."""

from bdpi.config import Config
from bdpi.networks.base import Array
from bdpi.search.base import Search
from bdpi.search.blind import Blind
from bdpi.search.chart import Chart
from bdpi.search.guide import Guide
from bdpi.search.moves import Moves
from bdpi.tally import Tally

__all__ = ["Guide", "Search", "choose_search"]


def choose_search(
    config: Config, actions: int, bounds: tuple[Array, Array, Array] | None, tally: Tally | None
) -> Search:
    """The best that the observation space allows."""
    if tally:
        return Chart(config, actions, tally)
    if bounds and config.search_steps:
        return Guide(config, actions, Moves(*bounds, actions))
    return Blind(config, actions)
