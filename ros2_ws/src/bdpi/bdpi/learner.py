"""The learner without an environment: it acts, remembers and updates when told to."""

import copy
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import Space

from bdpi.config import Config, configure
from bdpi.networks import choose_backend
from bdpi.networks.base import Architecture, Array
from bdpi.replay import Replay
from bdpi.scaling import Scaling
from bdpi.search import Search
from bdpi.spaces import Spaces
from bdpi.update import Ensemble, update

MAX_WEIGHTS = 500_000_000  # in all networks together
LONGEST_TRIAL = 2_000


class Learner:
    """One thread may `act` and `remember` while another runs `update`."""

    def __init__(
        self, spaces: Spaces, scaling: Scaling, config: Config, seed: int | None, threads: int = 1
    ) -> None:
        if threads < 1:
            raise ValueError(f"threads must be at least 1, not {threads}")
        self.spaces, self.scaling, self.config = spaces, scaling, config
        weights_rng, self.acting_rng, self.update_rng = map(
            np.random.default_rng, np.random.SeedSequence(seed).spawn(3)
        )
        image = spaces.shape if spaces.kind == "image" else ()
        shape = Architecture(scaling.width, config.hidden, spaces.actions, spaces.states, image)
        if (total := shape.size * (2 * config.critics + 1)) > MAX_WEIGHTS:
            raise ValueError(f"the networks would hold {total:,} weights, over {MAX_WEIGHTS:,}")
        backend = choose_backend(shape, config)
        qa, qb, actor = (
            backend(shape, shape.initial_weights(count, weights_rng), softmax, config, threads)
            for count, softmax in ((config.critics, False), (config.critics, False), (1, True))
        )
        self.nets = Ensemble(qa, qb, actor)
        self.policy = actor.frozen()  # the newest whole actor, averaged over updates
        example = np.full((1, *spaces.shape), spaces.first_state)
        self.replay = Replay(config, scaling.features(example)[0])
        self.search = Search(config, spaces.actions, scaling.bounds)
        self.updates = 0
        self.searched = False  # whether the search chose the last action
        # Trained networks would forget all they know on a buffer of a few steps, and need no
        # search if they already do the job. So they first play one episode, unchanged.
        self.on_trial = False
        self.lock = threading.RLock()  # held while experience is added or read

    @classmethod
    def fresh(
        cls,
        observation: Space[Any],
        action: Space[Any],
        config: Config,
        seed: int | None,
        threads: int = 1,
    ) -> "Learner":
        """A learner with random weights, for a pair of Gymnasium spaces."""
        spaces = Spaces.of(observation, action)
        return cls(spaces, Scaling.fresh(spaces, config, observation), config, seed, threads)

    def probabilities(self, observations: Array) -> Array:
        """The actor's policy for a batch of observations."""
        inputs = self.scaling.inputs(self.scaling.features(observations))
        return self.policy.predict(inputs[None])[0]

    def choose(self, observations: Array, rng: np.random.Generator | None) -> Array:
        """The actor's actions for a batch: drawn with `rng`, or the likeliest without one."""
        policy = self.probabilities(observations)
        if rng is None:
            return policy.argmax(1) + self.spaces.first_action
        passed = policy[:, :-1].cumsum(1) <= rng.random((len(policy), 1))
        return passed.sum(1) + self.spaces.first_action

    def act(self, observation: Any) -> int:
        """The action to take while learning."""
        observation = np.asarray(observation)
        index = None if self.on_trial else self.search.act(observation, self.acting_rng)
        self.searched = index is not None
        if index is not None:
            return index + self.spaces.first_action
        # With the search standing by, the actor is put to its real test: its likeliest action.
        rng = None if self.search.stands_by else self.acting_rng
        return int(self.choose(observation[None], rng)[0])

    def remember(self, steps: Array, rescale: bool = True) -> None:
        """Add experience, with the fields of `Spaces.step_dtype`.

        `rescale` is false for steps that the scaling has already taken in, before a checkpoint.
        """
        if not np.isfinite(steps["reward"]).all():
            raise ValueError(f"a reward is not finite: {steps['reward']}")
        actions = steps["action"] - self.spaces.first_action
        if not ((actions >= 0) & (actions < self.spaces.actions)).all():
            raise ValueError(f"an action lies outside the action space: {steps['action']}")
        obs, next_obs = (self.scaling.features(steps[name]) for name in ("obs", "next_obs"))
        with self.lock:
            for part in within_episodes(steps):
                piece = steps[part]
                self.replay.extend(piece, obs[part], actions[part], next_obs[part])
                self.search.observe(piece, actions[part])
                if rescale:
                    self.scaling.update(piece)
                ended = piece["terminated"][-1] or piece["truncated"][-1]
                if ended or self.replay.added >= LONGEST_TRIAL:
                    self.on_trial = False

    def update(self) -> None:
        """Run one BDPI update on the experience so far."""
        with self.lock:
            if self.on_trial or not len(self.replay):
                return
            batch = self.replay.batch(self.replay.draw(self.update_rng), self.search.knows_the_way)
            self.scaling.inputs(batch.obs)
            self.scaling.inputs(batch.next_obs)
            batch.reward[:] *= self.scaling.reward_gain
            batch.floor[:] *= self.scaling.reward_gain
        update(self.nets, batch, self.update_rng.permutation(self.config.critics), self.config)
        self.policy = self.nets.actor.frozen(self.policy, self.config.averaging)
        self.updates += 1

    def warm_up(self) -> None:
        """Compile the kernels, or load them from the cache, so that no real step waits for that."""
        scaling = Scaling(self.spaces, self.config, copy.deepcopy(self.scaling.state))
        config = configure(self.config, critics=1, fit_steps=1, batch_size=2, buffer_size=1)
        twin, step = Learner(self.spaces, scaling, config, 0), np.zeros(1, self.spaces.step_dtype)
        step["obs"] = step["next_obs"] = self.spaces.first_state
        step["action"], step["terminated"] = self.spaces.first_action, True
        twin.remember(step)
        twin.update()
        twin.search.warm_up()


def within_episodes(steps: Array) -> Iterator[slice]:
    """Cut steps wherever an episode begins."""
    start = 0
    for end in (*np.flatnonzero(steps["first"]).tolist(), len(steps)):
        if end > start:
            yield slice(start, end)
        start = end
