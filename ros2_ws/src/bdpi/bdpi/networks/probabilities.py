"""From networks' outputs to the odds of each action, and from those to a choice."""

import numpy as np

from bdpi.networks.base import LINEAR, Array, Networks


def votes(critics: Networks, inputs: Array) -> Array:
    """[critic, sample, action]: 1 for the action that the critic prefers, and 0 for the others."""
    q = critics.predict(inputs[None].repeat(critics.config.critics, axis=0))
    return (q.argmax(2)[..., None] == np.arange(q.shape[2])).astype(np.float32)


def odds(networks: Networks, inputs: Array) -> Array:
    """An actor's probabilities, or the shares of critics' votes."""
    if networks.head == LINEAR:
        return votes(networks, inputs).mean(0)
    return networks.predict(inputs[None])[0]


def pick(policy: Array, sharpness: float, rng: np.random.Generator | None) -> Array:
    """Indices of actions: drawn with `rng` and the odds raised to a power, or the likeliest."""
    if rng is None:
        return policy.argmax(1)
    bounds = (policy.astype(float) ** sharpness).cumsum(1)
    return (bounds[:, :-1] <= bounds[:, -1:] * rng.random((len(policy), 1))).sum(1)


def entropy(policy: Array) -> Array:
    """In bits, along the last axis."""
    return abs((policy * np.log2(np.maximum(policy, 1e-30))).sum(-1))
