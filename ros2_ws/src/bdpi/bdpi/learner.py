"""The learner without an environment: it acts, remembers and updates when told to."""

import math
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np

from bdpi.config import Config, configure
from bdpi.exploration.base import ExplorerFactory
from bdpi.networks import choose_backend
from bdpi.networks.base import CROSS_ENTROPY, LINEAR, SOFTMAX, Architecture, Array, Networks
from bdpi.networks.probabilities import entropy, pick, probabilities, random_action, votes
from bdpi.preprocessing.scaling import Scaling
from bdpi.preprocessing.spaces import Spaces
from bdpi.preprocessing.symmetry import merge_actions, reflect_half
from bdpi.replay.batch import Batch
from bdpi.replay.buffer import Replay
from bdpi.update import Ensemble, update

MAX_WEIGHTS = 500_000_000  # in all networks together
LONGEST_TRIAL = 2_000
AVERAGED_PART = 10  # a young policy averages over about the last tenth of its updates


class Learner:
    """One thread may `act` and `remember` while another runs `update`.

    Observations are as `Spaces.encode` gives them. `masked` marks actions that are not allowed.
    """

    def __init__(
        self,
        spaces: Spaces,
        scaling: Scaling,
        config: Config,
        make_explorer: ExplorerFactory,
        seed: int | None,
        threads: int = 1,
    ) -> None:
        if threads < 1:
            raise ValueError(f"threads must be at least 1, not {threads}")
        self.spaces, self.scaling, self.config = spaces, scaling, config
        self._make_explorer, self.explorer = make_explorer, make_explorer(spaces, scaling, config)
        weights_rng, self.acting_rng, self.update_rng = map(
            np.random.default_rng, np.random.SeedSequence(seed).spawn(3)
        )
        inputs, states = 0 if spaces.kind == "image" else scaling.width, scaling.one_hot_width
        shape = Architecture(inputs, config.hidden, spaces.actions, states, spaces.image)
        if (total := shape.size * (2 * config.critics + 1)) > MAX_WEIGHTS:
            raise ValueError(f"the networks would hold {total:,} weights, over {MAX_WEIGHTS:,}")
        backend = choose_backend(shape, config)
        example = scaling.features(_blank_step(spaces)["obs"])[0]
        self.replay = Replay(config, example, spaces.actions)
        self._rate = self.explorer.learning_rate_factor * config.learning_rate
        config = config.model_copy(update={"learning_rate": self._rate})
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
        self.explored = False  # whether the explorer chose the last action
        self._drawn_from = np.ones(1)  # the action probabilities where the actor last chose
        self._followed: dict[int, int] = {}  # without an actor: each stream's critic
        # Trained networks would forget all they know on a buffer of a few steps, and need no
        # search if they already do the job. So they first play one episode, unchanged.
        self.on_trial = False
        self.lock = threading.RLock()  # held while experience is added or read

    @property
    def entropy(self) -> float:
        """In bits, of the policy where it last acted."""
        return float(entropy(self._drawn_from))

    def probabilities(self, observations: Array, masked: Array | None = None) -> Array:
        """The policy for a batch of observations: the actor's, or else the critics' votes."""
        return self.probabilities_of(self.policy, observations, masked)

    def probabilities_of(
        self, policy: Networks, observations: Array, masked: Array | None = None
    ) -> Array:
        """The same for an earlier `policy`, which updates have left as it was."""
        return probabilities(policy, self._inputs(observations), masked)

    def votes(self, observations: Array, masked: Array | None = None) -> Array:
        """For a batch, the share of the critics that prefer each action; of one, its two halves."""
        voters = [self.nets.qa, self.nets.qb][: 1 + (self.config.critics == 1)]
        return np.mean([self.probabilities_of(each, observations, masked) for each in voters], 0)

    def choose(
        self, observations: Array, rng: np.random.Generator | None, masked: Array | None = None
    ) -> Array:
        """The policy's actions for a batch: drawn with `rng`, or the likeliest without one."""
        indices = pick(self.probabilities(observations, masked), self.config.sharpness, rng)
        return indices + self.spaces.first_action

    def act(self, observation: Any, masked: Array | None = None, stream: int = 0) -> int:
        """The action to take while learning."""
        observation, rng, explorer = np.asarray(observation), self.acting_rng, self.explorer
        index = None if self.on_trial else explorer.act(observation, masked, stream, rng)
        if index is not None and masked is not None and masked[index]:
            index = None
        self.explored = index is not None
        if index is None:
            self._drawn_from = self._acting_probabilities(observation[None], masked, stream)[0]
            epsilon, noise = (0, 0) if self.on_trial else (explorer.epsilon(), self.config.noise)
            if not (epsilon and rng.random() < epsilon):
                dice = None if explorer.stands_by(stream) else rng
                index = int(pick(self._drawn_from[None], self.config.sharpness, dice)[0])
            if index is None or (noise and rng.random() < noise):
                index = random_action(self.spaces.actions, masked, rng)
        return index + self.spaces.first_action

    def remember(self, steps: Array, rescale: bool = True) -> None:
        """Add experience, with the fields of `Spaces.step_dtype`. Streams may take turns.

        `rescale` is false for steps that the scaling has already taken in, before a checkpoint.
        """
        if not all(map(math.isfinite, steps["reward"].tolist())):
            raise ValueError(f"a reward is not finite: {steps['reward']}")
        actions = steps["action"] - np.int32(self.spaces.first_action)
        if not all(0 <= action < self.spaces.actions for action in actions.tolist()):
            raise ValueError(f"an action lies outside the action space: {steps['action']}")
        if self.spaces.rate_limit and len(steps):
            steps, actions = merge_actions(self.spaces.rate_limit, steps, actions)
        with self.lock:
            self.scaling.meet(steps)
            if self.scaling.one_hot_width > self.policy.architecture.states:
                self._widen(self.scaling.one_hot_width)
            obs, next_obs = (self.scaling.features(steps[name]) for name in ("obs", "next_obs"))
            for part in within_episodes(steps):
                piece = self.scaling.rewards.charge_failure(steps[part])
                self.replay.extend(piece, obs[part], actions[part], next_obs[part])
                self.explorer.observe(piece, actions[part])
                if rescale:
                    self.scaling.update(piece, obs[part])
                if ended := piece["terminated"][-1] or piece["truncated"][-1]:
                    self._followed.pop(int(piece["stream"][0]), None)
                if ended or self.replay.added >= LONGEST_TRIAL:
                    self.on_trial = False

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
            batch = self._batch()
        if self.config.rate_decay:
            for networks in vars(self.nets).values():
                networks.learning_rate = self._rate / math.sqrt(
                    1 + self.age / self.config.rate_decay
                )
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
        scaling = Scaling(self.spaces, self.config, self.scaling.state)
        config = configure(self.config, critics=1, fit_steps=1, batch_size=2, buffer_size=1)
        twin = Learner(self.spaces, scaling, config, self._make_explorer, 0)
        twin.remember(_blank_step(self.spaces))
        twin.update()
        twin.explorer.warm_up()

    @property
    def _acting(self) -> Networks:
        return self.nets.qa if self.config.actor == "none" else self.nets.actor

    def _batch(self) -> Batch:
        """Every critic's samples, scaled: what the explorer simulates, and the rest from replay."""
        rng, size = self.update_rng, self.config.batch_size
        batch = self.explorer.simulate(self._newest_probabilities, rng)
        if batch is None or batch.size < size:
            real = self.replay.batch(self.replay.draw(rng, size - (batch.size if batch else 0)))
            batch = real.joined(batch) if batch else real
        if self.spaces.mirror and self.config.mirror and self.scaling.keeps_axes:
            reflect_half(self.spaces.mirror, batch)
        self.scaling.inputs(batch.obs)
        self.scaling.inputs(batch.next_obs)
        batch.reward[:] *= self.scaling.rewards.gain
        return batch

    def _widen(self, states: int) -> None:
        self.nets = Ensemble(*(networks.widened(states) for networks in vars(self.nets).values()))
        self._newest, self.policy = self._newest.widened(states), self.policy.widened(states)

    def _inputs(self, observations: Array) -> Array:
        return self.scaling.inputs(self.scaling.features(observations))

    def _newest_probabilities(self, observations: Array) -> Array:
        return probabilities(self._newest, self._inputs(observations))

    def _acting_probabilities(self, batch: Array, masked: Array | None, stream: int) -> Array:
        networks = self.policy if self.on_trial else self._newest
        if self.config.actor != "none":
            return probabilities(networks, self._inputs(batch), masked)
        if stream not in self._followed:
            self._followed[stream] = int(self.acting_rng.integers(self.config.critics))
        return votes(networks, self._inputs(batch), masked)[self._followed[stream]]


def _blank_step(spaces: Spaces) -> Array:
    step = np.zeros(1, spaces.step_dtype)
    step["obs"] = step["next_obs"] = spaces.first_state
    step["action"], step["terminated"] = spaces.first_action, True
    return step


def within_episodes(steps: Array) -> Iterator[slice]:
    """Cut steps wherever an episode begins, or another stream takes its turn."""
    cuts, start = [len(steps)], 0
    if len(steps) > 1:
        begins = steps["first"][1:] | (steps["stream"][1:] != steps["stream"][:-1])
        cuts = [*(begins.nonzero()[0] + 1).tolist(), len(steps)]
    for end in cuts:
        if end > start:
            yield slice(start, end)
        start = end
