"""Fixed features of a vector observation, which help a small network tell near points apart."""

from typing import NamedTuple

import numpy as np

from bdpi.networks.base import Array, compiled


class Feature(NamedTuple):
    """A function of one axis x: x itself, cos(frequency x + phase), or the symlog asinh(gain x)."""

    axis: int
    frequency: float = 0.0
    phase: float = 0.0
    gain: float = 0.0
    unsigned: bool = False


def feature_table(angle: Array, symlog_gains: Array, periods: Array, octaves: int) -> Array:
    """One row for each feature. Those that need scaling come first, each axis's own at the top.

    An angle's own row is its cosine. Axes with a symlog gain get a closer look at where they cross
    zero, and axes with a period get Fourier features.
    """
    rows = [Feature(axis, float(is_angle)) for axis, is_angle in enumerate(angle)]
    for axis, gain in enumerate(symlog_gains):
        rows += [
            Feature(axis, unsigned=True),
            Feature(axis, gain=gain),
            Feature(axis, gain=gain, unsigned=True),
        ]
    rows += [Feature(axis, 1.0, -np.pi / 2) for axis in np.flatnonzero(angle).tolist()]
    for axis, period in enumerate(periods):
        for frequency in 2 * np.pi / period * 2.0 ** (np.arange(octaves) + angle[axis]):
            rows += [Feature(axis, frequency), Feature(axis, frequency, -np.pi / 2)]
    return np.array(rows, float).reshape(-1, len(Feature._fields))


@compiled
def encode(observations: Array, table: Array, features: Array) -> bool:
    """Fill in the features of a batch, and return whether all its numbers were finite."""
    for row in range(len(observations)):
        for i in range(len(table)):
            value, frequency, gain = observations[row, int(table[i, 0])], table[i, 1], table[i, 3]
            if not np.isfinite(value):
                return False
            if frequency:
                value = np.cos(frequency * value + table[i, 2])
            elif gain:
                value = np.arcsinh(gain * value)
            features[row, i] = abs(value) if table[i, 4] else value
    return True
