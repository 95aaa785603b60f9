"""ACER for discrete actions (Wang and others, 2016: arXiv:1611.01224).

π is the policy, and μ is what the policy was when it took a step.
"""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np
import torch
from stable_baselines3.common import preprocessing
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.sb2_compat.rmsprop_tf_like import RMSpropTFLike
from stable_baselines3.common.torch_layers import FlattenExtractor, NatureCNN, create_mlp
from stable_baselines3.common.vec_env import VecTransposeImage
from torch import nn

from bdpi.networks.base import Array
from bdpi.preprocessing.spaces import Spaces
from bdpi.replay.collector import Env, RolloutCollector
from bdpi_agent.runs.baseline_settings import ACERSettings

EPSILON = 1e-6  # added to a probability that divides


def retrace(steps: Array, q_taken: Array, next_v: Array, rho: Array, gamma: float) -> Array:
    """The Q targets of consecutive steps. An episode that was cut short ends in `next_v`."""
    discount = gamma * ~steps["terminated"]
    targets = steps["reward"] + discount * next_v
    trace = np.minimum(rho, 1) * ~steps["first"]
    for t in reversed(range(len(steps) - 1)):
        targets[t] += discount[t] * trace[t + 1] * (targets[t + 1] - q_taken[t + 1])
    return targets


def policy_gradient(
    pi: Array, mu: Array, q: Array, actions: Array, targets: Array, c: float, ent_coef: float
) -> Array:
    """The gain's gradient with respect to π: weights truncated at `c`, correction and entropy."""
    taken, v = (np.arange(len(pi)), actions), (pi * q).sum(1)
    gradient = np.maximum(0, 1 - c * mu / (pi + EPSILON)) * (q - v[:, None])
    gradient[taken] += np.minimum(c, pi[taken] / mu[taken]) * (targets - v) / (pi[taken] + EPSILON)
    return gradient - ent_coef * (np.log(pi + EPSILON) + 1)


def trust_region(gradient: Array, pi: Array, average: Array, delta: float) -> Array:
    """The nearest gradient along which KL(average ‖ π) rises by at most `delta`."""
    k = -average / (pi + EPSILON)
    excess = np.maximum(0, (k * gradient).sum(1) - delta)
    return gradient - (excess / (k * k).sum(1))[:, None] * k


class Network(nn.Module):
    """π and Q, as two heads on the same tanh layers."""

    def __init__(self, spaces: Spaces, net_arch: tuple[int, ...]) -> None:
        super().__init__()
        space, image = spaces.encoded, spaces.kind == "image"
        if image and not preprocessing.is_image_space_channels_first(space):
            space = VecTransposeImage.transpose_space(space)
        self._space, features = space, NatureCNN(space) if image else FlattenExtractor(space)
        layers = create_mlp(features.features_dim, 0, list(net_arch), nn.Tanh)
        self.shared, width = (
            nn.Sequential(features, *layers),
            (features.features_dim, *net_arch)[-1],
        )
        self.logits, self.q = nn.Linear(width, spaces.actions), nn.Linear(width, spaces.actions)
        for part, gain in ((self.shared, 2**0.5), (self.logits, 0.01), (self.q, 1)):
            part.apply(partial(BasePolicy.init_weights, gain=gain))

    def forward(self, observations: Array) -> tuple[torch.Tensor, torch.Tensor]:
        batch = torch.from_numpy(preprocessing.maybe_transpose(observations, self._space).copy())
        hidden = self.shared(preprocessing.preprocess_obs(batch, self._space))
        return self.logits(hidden).softmax(1), self.q(hidden)


class Policy(nn.Module):
    """The network that learns, and its running average."""

    def __init__(self, network: Network, learning_rate: float) -> None:
        super().__init__()
        self.network, self.average = network, deepcopy(network).requires_grad_(False)
        self.optimizer = RMSpropTFLike(network.parameters(), learning_rate, alpha=0.99, eps=1e-5)


class Replay:
    """The newest steps with their μ. Step number n is in row n modulo the size."""

    def __init__(self, spaces: Spaces, size: int) -> None:
        self.steps = np.zeros(size, spaces.step_dtype)
        self.mu = np.zeros((size, spaces.actions), np.float32)  # zeros where it is not known
        self.count = self._restored = 0

    def add(self, step: Array, mu: Array | float) -> None:
        """Keep a step in place of the oldest."""
        row = self.count % len(self.steps)
        self.steps[row], self.mu[row] = step, mu
        self.count += 1

    def restore(self, mu: Array, count: int) -> None:
        """Take the first rows of `mu`, as they were after `count` steps. `refill` must follow."""
        self.mu[: len(mu)], self._restored = mu, count

    def refill(self, records: Array) -> None:
        """Take a run's next logged steps. A crash has lost μ for those after the checkpoint."""
        for step in records[list(self.steps.dtype.names or ())]:
            self.add(step, self.mu[self.count % len(self.mu)] if self.count < self._restored else 0)

    def newest(self, length: int, skip: int = 0) -> tuple[Array, Array]:
        """Consecutive steps and their μ, before the last `skip`."""
        rows = (np.arange(-length, 0) + self.count - skip) % len(self.steps)
        return self.steps[rows], self.mu[rows]

    def sample(self, length: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Consecutive steps whose μ is known, as that of the newest must be."""
        while True:
            skip = int(rng.integers(min(self.count, len(self.steps)) - length + 1))
            steps, mu = self.newest(length, skip)
            if mu.any(1).all():
                return steps, mu


class ACER:
    """Each rollout gives one update, and `replay_ratio` more on average from older ones."""

    def __init__(self, settings: ACERSettings, env: Env, seed: int) -> None:
        self._settings, self._env, self._n_updates = settings, env, 0
        spaces = Spaces.of(env.observation_space, env.action_space)
        self.set_random_seed(seed)
        self.policy = Policy(Network(spaces, settings.net_arch), settings.learning_rate)
        self.replay = Replay(spaces, settings.buffer_size)

    def set_random_seed(self, seed: int) -> None:
        """For the weights, the actions, the replay and the environment."""
        torch.manual_seed(seed)
        self._rng, self._collector = (
            np.random.default_rng([seed, 1]),
            RolloutCollector(self._env, seed),
        )

    def predict(self, observation: Any, *, deterministic: bool) -> tuple[int, Array]:
        """The likeliest action or a drawn one, and π."""
        with torch.no_grad():
            pi = self.policy.network(np.asarray(observation)[None])[0][0].numpy()
        if deterministic:
            return int(pi.argmax()), pi
        return int(self._rng.choice(len(pi), p=pi)), pi

    def play(self, after_step: Callable[[], bool]) -> None:
        """Act and learn until `after_step` returns false."""
        settings, mu = self._settings, np.zeros(0)

        def act(observation: Array, *_: object) -> int:
            nonlocal mu
            action, mu = self.predict(observation, deterministic=False)
            return action

        while True:
            for _ in range(settings.n_steps):
                step = self._collector.step(act)
                self.replay.add(step[0], mu)
                if not after_step():
                    return
            self.update(*self.replay.newest(settings.n_steps))
            if self.replay.count >= settings.replay_start:
                for _ in range(self._rng.poisson(settings.replay_ratio)):
                    self.update(*self.replay.sample(settings.n_steps, self._rng))

    def update(self, steps: Array, mu: Array) -> None:
        """One gradient step on consecutive steps."""
        settings, policy = self._settings, self.policy
        actions = steps["action"].astype(np.int64)
        taken = np.arange(len(steps)), actions
        pi_out, q_out = policy.network(steps["obs"])
        pi, q = pi_out.detach().double().numpy(), q_out.detach().double().numpy()
        with torch.no_grad():
            next_v = torch.linalg.vecdot(*policy.network(steps["next_obs"])).numpy()
            average = policy.average(steps["obs"])[0].numpy()

        targets = retrace(steps, q[taken], next_v, pi[taken] / mu[taken], settings.gamma)
        gradient = policy_gradient(pi, mu, q, actions, targets, settings.c, settings.ent_coef)
        gradient = trust_region(gradient, pi, average, settings.delta)
        gain = (pi_out * torch.from_numpy(gradient)).sum(1)
        error = q_out[taken] - torch.from_numpy(targets)

        policy.optimizer.zero_grad()
        (settings.q_coef * error**2 / 2 - gain).mean().backward()
        nn.utils.clip_grad_norm_(policy.network.parameters(), settings.max_grad_norm)
        policy.optimizer.step()
        for slow, new in zip(policy.average.parameters(), policy.network.parameters(), strict=True):
            slow.lerp_(new.detach(), 1 - settings.alpha)
        self._n_updates += 1
