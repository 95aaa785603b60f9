"""The BDPI update rule, over either network back end."""

from dataclasses import dataclass

from bdpi.config import Config
from bdpi.networks.base import Array, Networks, compiled
from bdpi.replay import Batch


@dataclass
class Ensemble:
    """The actor, and the two Q-networks of every critic."""

    qa: Networks
    qb: Networks
    actor: Networks


def update(nets: Ensemble, batch: Batch, order: Array, config: Config) -> None:
    """Train every critic on its own batch, then move the actor towards each in `order`.

    Critics do not depend on one another, nor on the actor, so they are all trained at once.
    """
    for _ in range(config.critic_iterations):
        q = nets.qa.predict(batch.obs)
        next_qa, next_qb = nets.qa.predict(batch.next_obs), nets.qb.predict(batch.next_obs)
        steps = batch.action, batch.reward, batch.discount, batch.floor
        _move_to_targets(q, next_qa, next_qb, *steps, config.critic_rate)
        nets.qa.fit(batch.obs, q)
        nets.qa, nets.qb = nets.qb, nets.qa

    for critic in order:
        obs = batch.obs[critic : critic + 1]
        pi = nets.actor.predict(obs)
        _move_to_greedy(pi[0], q[critic], config.actor_rate)
        nets.actor.fit(obs, pi)


@compiled
def _greedy(values: Array, row: int) -> int:
    best = 0
    for action in range(1, values.shape[1]):
        best = action if values[row, action] > values[row, best] else best
    return best


@compiled
def _move_to_targets(
    q: Array,
    next_qa: Array,
    next_qb: Array,
    action: Array,
    reward: Array,
    discount: Array,
    floor: Array,
    alpha: float,
) -> None:
    """Q(s, a) += α (r + γ min over A and B of Q(s′, argmax Q_A(s′, ·)) − Q(s, a))."""
    for c in range(len(q)):
        table = next_qa[c]
        for s in range(q.shape[1]):
            best, a = _greedy(table, s), action[c, s]
            value = min(next_qa[c, s, best], next_qb[c, s, best])
            target = max(reward[c, s] + discount[c, s] * value, floor[c, s])
            q[c, s, a] += alpha * (target - q[c, s, a])


@compiled
def _move_to_greedy(pi: Array, q: Array, lam: float) -> None:
    """π(s) = (1 − λ) π(s) + λ greedy(Q(s, ·))."""
    for s in range(len(pi)):
        best = _greedy(q, s)
        for a in range(pi.shape[1]):
            pi[s, a] = (1 - lam) * pi[s, a] + lam * (a == best)
