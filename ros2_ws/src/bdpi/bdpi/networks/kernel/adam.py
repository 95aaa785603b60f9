"""PyTorch's Adam."""

from typing import Any

import numpy as np

from bdpi.networks.base import ADAM_BETAS, ADAM_EPSILON
from bdpi.networks.kernel.simd import inlined

f32 = np.float32
BETA1, BETA2 = ADAM_BETAS
TINY = f32(1e-30)  # the moments of idle weights would decay into slow denormals


@inlined
def corrections(step: int, rate: float) -> tuple[float, float]:
    """The size of a step, and the factor on the root of the second moment."""
    return rate / (1 - BETA1 ** float(step)), 1 / np.sqrt(1 - BETA2 ** float(step))


@inlined
def adam_step(w: Any, m: Any, v: Any, gradient: Any, size: float, unbias: float) -> None:
    """One step, which leaves the gradient at zero."""
    for p in range(len(w)):
        g, gradient[p] = gradient[p], f32(0)
        mean = m[p] + (g - m[p]) * f32(1 - BETA1)
        m[p] = mean if abs(mean) > TINY else f32(0)
        v[p] = max(v[p] * f32(BETA2) + g * g * f32(1 - BETA2), TINY)
        w[p] -= f32(size) * m[p] / (np.sqrt(v[p]) * f32(unbias) + f32(ADAM_EPSILON))


@inlined
def coast(w: Any, m: Any, v: Any, done: int, steps: int, rate: float) -> None:
    """Several steps with no gradient, in one pass.

    They add up to m Σ aₜ / (cₜ √v + ε). One fraction stands for that sum: it is exact where √v is
    far above or below ε, and between the two it is off by the variance of cₜ, which barely moves.
    """
    total, weighted = 0.0, 0.0
    for t in range(1, steps + 1):
        size, unbias = corrections(done + t, rate)
        total += size * BETA1**t
        weighted += size * BETA1**t / (unbias * BETA2 ** (t / 2))
    size, unbias, kept1, kept2 = total, total / weighted, f32(BETA1**steps), f32(BETA2**steps)
    least = TINY / max(kept1, TINY)
    for p in range(len(w)):
        w[p] -= f32(size) * m[p] / (np.sqrt(v[p]) * f32(unbias) + f32(ADAM_EPSILON))
        m[p] = (m[p] if abs(m[p]) > least else f32(0)) * kept1
        v[p] = max(v[p] * kept2, TINY)
