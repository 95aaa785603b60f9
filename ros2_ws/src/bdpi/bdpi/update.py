"""The BDPI update rule, over either network back end."""

from dataclasses import dataclass

import numpy as np

from bdpi.config import Config
from bdpi.networks.base import Array, Networks, compiled
from bdpi.replay.batch import Batch


@dataclass
class Ensemble:
    """The actor, and the two Q-networks of every critic."""

    qa: Networks
    qb: Networks
    actor: Networks


def update(nets: Ensemble, batch: Batch, order: Array, config: Config) -> None:
    """Train every critic on its own batch, and move the actor towards each in `order`.

    Critics depend neither on one another nor on the actor, so they are trained in groups.
    An action that is masked is never the greedy one, for the critics' targets or for the actor.
    """

    def train_critics(critics: Array) -> Array:
        qa, qb = nets.qa.only(critics), nets.qb.only(critics)
        obs, next_obs, *steps, masked, next_masked = batch.of(critics)
        for _ in range(config.critic_iterations):
            next_qa, next_qb = qa.predict(next_obs), qb.predict(next_obs)
            if next_masked is not None:
                next_qa[next_masked] = -np.inf
            q = qa.fit(obs, _move_to_targets, next_qa, next_qb, *steps, config.critic_rate)
            qa, qb = qb, qa
        return q if masked is None else np.where(masked, np.float32(-np.inf), q)

    for critics, q in nets.qa.in_groups(train_critics, order):
        tables = dict(zip(critics.tolist(), q, strict=True))
        for critic in order.tolist() if config.actor != "none" else ():
            if critic in tables:
                obs = batch.obs[critic : critic + 1]
                nets.actor.fit(obs, _move_to_greedy, tables[critic], config.greedy_share)
    if config.critic_iterations % 2:
        nets.qa, nets.qb = nets.qb, nets.qa


@compiled
def _greedy(values: Array, row: int) -> int:
    best, top = 0, values[row, 0]
    for action in range(1, values.shape[1]):
        best += (action - best) * (values[row, action] > top)  # a branch here is mispredicted
        top = max(top, values[row, action])
    return best


@compiled
def _move_to_targets(
    q: Array,
    next_qa: Array,
    next_qb: Array,
    action: Array,
    reward: Array,
    discount: Array,
    alpha: float,
) -> None:
    """Q(s, a) += α (r + γ min over A and B of Q(s′, argmax Q_A(s′, ·)) − Q(s, a))."""
    outcomes = discount.shape[2]
    for c in range(len(q)):
        table = next_qa[c]
        for s in range(q.shape[1]):
            target, a = reward[c, s], action[c, s]
            for k in range(outcomes):
                then = s * outcomes + k
                best = _greedy(table, then)
                target += discount[c, s, k] * min(next_qa[c, then, best], next_qb[c, then, best])
            q[c, s, a] += alpha * (target - q[c, s, a])


@compiled
def _move_to_greedy(pi: Array, q: Array, lam: float) -> None:
    """π(s) = (1 − λ) π(s) + λ greedy(Q(s, ·))."""
    for s in range(len(q)):
        best = _greedy(q, s)
        for a in range(q.shape[1]):
            pi[0, s, a] = (1 - lam) * pi[0, s, a] + lam * (a == best)
