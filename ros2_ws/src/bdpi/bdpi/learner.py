"""The learner without an environment: it acts, remembers and updates when told to."""

import copy
import math
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import Space

from bdpi.config import Config, configure
from bdpi.networks import choose_backend
from bdpi.networks.base import CROSS_ENTROPY, LINEAR, SOFTMAX, Architecture, Array, Networks
from bdpi.networks.probabilities import entropy, odds, pick, votes
from bdpi.preprocessing.scaling import Scaling
from bdpi.preprocessing.spaces import Spaces
from bdpi.replay.memory import Memory
from bdpi.update import Ensemble, update

MAX_WEIGHTS = 500_000_000  # in all networks together
LONGEST_TRIAL = 2_000
TALLY_RATE = 3  # times the learning rate: its targets hold no luck, and a state is seldom drawn
AVERAGED_PART = 10  # a young policy averages over about the last tenth of its updates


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
        self._memory = Memory(spaces, scaling, config)
        self.replay, self.search = self._memory.replay, self._memory.search
        if self._memory.tallies:
            config = config.model_copy(update={"learning_rate": TALLY_RATE * config.learning_rate})
        actors_head = CROSS_ENTROPY if config.actor == "mimic" else SOFTMAX
        qa, qb, actor = (
            backend(shape, shape.initial_weights(count, weights_rng), head, config, threads)
            for count, head in (*[(config.critics, LINEAR)] * 2, (1, actors_head))
        )
        self.nets = Ensemble(qa, qb, actor)
        # The newest whole copy acts. Its running average, which wavers far less, is the policy.
        self._newest, self.policy = self._acting.frozen(), self._acting.frozen()
        self.age = 0  # updates in that average, those of earlier runs included
        self.updates = 0
        self.searched = False  # whether the search chose the last action
        self._odds = np.ones(1)  # with which the last action was drawn
        self._followed: int | None = None  # without an actor: this episode's critic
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

    @property
    def entropy(self) -> float:
        """In bits, of the policy where it last acted."""
        return float(entropy(self._odds))

    def probabilities(self, observations: Array) -> Array:
        """The policy for a batch of observations: the actor's, or else the critics' votes."""
        return odds(self.policy, self._inputs(observations))

    def votes(self, observations: Array) -> Array:
        """For a batch of observations, the share of the critics that prefer each action."""
        return odds(self.nets.qa, self._inputs(observations))

    def choose(self, observations: Array, rng: np.random.Generator | None) -> Array:
        """The policy's actions for a batch: drawn with `rng`, or the likeliest without one."""
        indices = pick(self.probabilities(observations), self.config.sharpness, rng)
        return indices + self.spaces.first_action

    def act(self, observation: Any) -> int:
        """The action to take while learning."""
        observation, rng = np.asarray(observation), self.acting_rng
        index = None if self.on_trial else self.search.act(observation, rng)
        self.searched = index is not None
        if index is None:
            self._odds = self._acting_odds(observation[None])[0]
            # With the search standing by, the actor is put to its real test: its likeliest action.
            dice = None if self.search.stands_by else rng
            index = int(pick(self._odds[None], self.config.sharpness, dice)[0])
            if self.config.noise and rng.random() < self.config.noise:
                index = int(rng.integers(self.spaces.actions))
        return index + self.spaces.first_action

    def remember(self, steps: Array, rescale: bool = True) -> None:
        """Add experience, with the fields of `Spaces.step_dtype`.

        `rescale` is false for steps that the scaling has already taken in, before a checkpoint.
        """
        if not all(map(math.isfinite, steps["reward"].tolist())):
            raise ValueError(f"a reward is not finite: {steps['reward']}")
        actions = steps["action"] - np.int32(self.spaces.first_action)
        if not all(0 <= action < self.spaces.actions for action in actions.tolist()):
            raise ValueError(f"an action lies outside the action space: {steps['action']}")
        obs, next_obs = (self.scaling.features(steps[name]) for name in ("obs", "next_obs"))
        with self.lock:
            for part in within_episodes(steps):
                piece = steps[part]
                self._memory.add(piece, obs[part], actions[part], next_obs[part])
                if rescale:
                    self.scaling.update(piece, obs[part])
                ended = piece["terminated"][-1] or piece["truncated"][-1]
                if ended or self.replay.added >= LONGEST_TRIAL:
                    self.on_trial = False
                self._followed = None if ended else self._followed

    def after_steps(self, new: int) -> None:
        """Run the updates that the newest steps have made due."""
        steps, every = self.replay.added, self.config.update_every
        for _ in range(steps // every - (steps - new) // every):
            self.update()

    def update(self) -> None:
        """Run one BDPI update on the experience so far."""
        with self.lock:
            if self.on_trial or not len(self.replay):
                return
            batch = self._memory.batch(self._newest_odds, self.update_rng)
        update(self.nets, batch, self.update_rng.permutation(self.config.critics), self.config)
        kept = min(self.config.averaging, self.age / (self.age + AVERAGED_PART))
        self._newest, self.policy = self._acting.frozen(), self._acting.frozen(self.policy, kept)
        self.updates, self.age = self.updates + 1, self.age + 1

    def take_over(self, policy: Array, age: int) -> None:
        """Go on from a stored policy, once the stored weights are in `nets`."""
        fresh, means, squares, steps = self.policy.state()
        self.policy.set_state(policy.reshape(fresh.shape), means, squares, steps)
        self._newest, self.age = self._acting.frozen(), age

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

    @property
    def _acting(self) -> Networks:
        return self.nets.qa if self.config.actor == "none" else self.nets.actor

    def _inputs(self, observations: Array) -> Array:
        return self.scaling.inputs(self.scaling.features(observations))

    def _newest_odds(self, observations: Array) -> Array:
        return odds(self._newest, self._inputs(observations))

    def _acting_odds(self, observations: Array) -> Array:
        networks = self.policy if self.on_trial else self._newest
        if self.config.actor != "none":
            return odds(networks, self._inputs(observations))
        if self._followed is None:
            self._followed = int(self.acting_rng.integers(self.config.critics))
        return votes(networks, self._inputs(observations))[self._followed]


def within_episodes(steps: Array) -> Iterator[slice]:
    """Cut steps wherever an episode begins."""
    start = 0
    for end in (*steps["first"].nonzero()[0].tolist(), len(steps)):
        if end > start:
            yield slice(start, end)
        start = end
