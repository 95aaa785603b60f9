"""All that the learner keeps of its experience, and the batches that it draws from that."""

import numpy as np

from bdpi.config import Config
from bdpi.exploration import GuidePolicy, choose_search
from bdpi.exploration.dyna import Mapping
from bdpi.exploration.tabular.model import MOST_PAIRS, TabularModel
from bdpi.exploration.tabular.shared_prior import SharedPriorModel
from bdpi.networks.base import Array
from bdpi.preprocessing.scaling import Scaling
from bdpi.preprocessing.spaces import Spaces
from bdpi.replay.buffer import Batch, Replay


class Memory:
    """The replay buffer and the search and, for a few discrete states, their tally."""

    def __init__(self, spaces: Spaces, scaling: Scaling, config: Config) -> None:
        self._scaling, self._config = scaling, config
        example = np.full((1, *spaces.shape), spaces.first_state)
        self.replay = Replay(config, scaling.features(example)[0])
        self.tallies = config.tally and 0 < spaces.states * spaces.actions <= MOST_PAIRS
        self._tally: TabularModel | None = None
        if self.tallies:
            self._tally = (
                SharedPriorModel(spaces, config.pooling) if config.pooling else TabularModel(spaces)
            )
        self.search = choose_search(config, spaces.actions, scaling.bounds, self._tally)

    def add(self, steps: Array, obs: Array, actions: Array, next_obs: Array) -> None:
        """Take in consecutive steps of one episode, with their features and actions' indices."""
        self.replay.extend(steps, obs, actions, next_obs)
        if self._tally:
            self._tally.add(steps)
        self.search.observe(steps, actions)

    def batch(self, policy: Mapping, rng: np.random.Generator) -> Batch:
        """Every critic's samples, scaled. `policy` is what imagined steps follow."""
        config, scaling = self._config, self._scaling
        if self._tally and self._tally.complete and config.mask_share == 1:
            batch = self._tally.batch((config.critics, config.batch_size), config.gamma, rng)
        else:
            imagination = self.search.imagination if isinstance(self.search, GuidePolicy) else None
            size = int(config.imagined_share * config.batch_size) if imagination else 0
            extra = imagination and size and imagination.batch(size, scaling.features, policy, rng)
            batch = self.replay.batch(self.replay.draw(rng, config.batch_size - size * bool(extra)))
            if extra:
                batch = Batch(*(np.concatenate(pair, 1) for pair in zip(batch, extra, strict=True)))
        scaling.inputs(batch.obs)
        scaling.inputs(batch.next_obs)
        batch.reward[:] *= scaling.reward_gain
        return batch
