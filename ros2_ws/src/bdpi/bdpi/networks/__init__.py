"""Stacks of networks with their Adam state, on the fused kernel or on PyTorch."""

import math
from importlib.util import find_spec

from bdpi.config import Config
from bdpi.networks.base import Architecture, Networks
from bdpi.networks.fused import FusedNetworks

# PyTorch can be faster only for larger networks: see `benchmarks/update.py --crossover`.
MOST_WEIGHTS = 2_000_000


def choose_backend(architecture: Architecture, config: Config) -> type[Networks]:
    """The back end that the configuration asks for, or else the faster one."""
    fusable = not architecture.image and config.device == "cpu"
    has_torch = find_spec("torch") is not None
    if config.backend == "fused" and not fusable:
        raise ValueError("the fused back end runs on the CPU, and takes no images")
    if config.backend != "torch" and fusable:
        multiplied = architecture.layers[1:] if architecture.states else architecture.layers
        small = sum(map(math.prod, multiplied)) <= MOST_WEIGHTS
        if config.backend == "fused" or small or not has_torch:
            return FusedNetworks
    if not has_torch:
        raise ValueError("these networks need PyTorch, which is an extra: pip install torch")
    from bdpi.networks.batched import TorchNetworks

    return TorchNetworks
