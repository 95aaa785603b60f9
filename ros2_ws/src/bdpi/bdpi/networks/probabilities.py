"""From networks' outputs to the probability of each action, and from those to a choice."""

import numpy as np

from bdpi.networks.base import LINEAR, Array, Networks

LEAST = 1e-30  # probability, so that an allowed action is left even where the actor favours none


def votes(critics: Networks, inputs: Array, masked: Array | None = None) -> Array:
    """[critic, sample, action]: 1 for the action that the critic prefers, and 0 for the others."""
    q = critics.predict(inputs[None].repeat(critics.config.critics, axis=0))
    q = q if masked is None else np.where(masked, -np.inf, q)
    return (q.argmax(2)[..., None] == np.arange(q.shape[2])).astype(np.float32)


def probabilities(networks: Networks, inputs: Array, masked: Array | None = None) -> Array:
    """An actor's probabilities, or the shares of critics' votes. Masked actions get none."""
    if networks.head == LINEAR:
        return votes(networks, inputs, masked).mean(0)
    policy = networks.predict(inputs[None])[0]
    if masked is None:
        return policy
    policy = np.where(masked, 0, policy + LEAST)
    return policy / policy.sum(1, keepdims=True)


def pick(policy: Array, inverse_temperature: float, rng: np.random.Generator | None) -> Array:
    """Indices of actions: drawn with `rng` at this inverse temperature, or the likeliest."""
    if rng is None:
        return policy.argmax(1)
    bounds = (policy.astype(float) ** inverse_temperature).cumsum(1)
    return (bounds[:, :-1] <= bounds[:, -1:] * rng.random((len(policy), 1))).sum(1)


def random_action(actions: int, masked: Array | None, rng: np.random.Generator) -> int:
    """The index of any allowed action, each as likely as the next."""
    return int(rng.integers(actions) if masked is None else rng.choice(np.flatnonzero(~masked)))


def entropy(policy: Array) -> Array:
    """In bits, along the last axis."""
    return abs((policy * np.log2(np.maximum(policy, LEAST))).sum(-1))
