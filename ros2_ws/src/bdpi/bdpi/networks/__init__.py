"""Stacks of networks with their Adam state, on the fused kernel or on PyTorch."""

from importlib.util import find_spec

from bdpi.config import Config
from bdpi.networks.base import Architecture, Networks
from bdpi.networks.fused import FusedNetworks

# PyTorch is faster only when a network is past both: see `benchmarks/update.py --crossover`.
MOST_INPUTS, MOST_WEIGHTS = 128, 50_000


def choose_backend(architecture: Architecture, config: Config) -> type[Networks]:
    """The back end that the configuration asks for, or else the faster one."""
    fusable = len(architecture.hidden) == 1 and not architecture.image and config.device == "cpu"
    has_torch = find_spec("torch") is not None
    if config.backend == "fused" and not fusable:
        raise ValueError("the fused back end runs one hidden layer on the CPU, without images")
    if config.backend != "torch" and fusable:
        small = architecture.inputs <= MOST_INPUTS or architecture.size <= MOST_WEIGHTS
        if config.backend == "fused" or small or not has_torch:
            return FusedNetworks
    if not has_torch:
        raise ValueError("these networks need PyTorch, which is an extra: pip install torch")
    from bdpi.networks.batched import TorchNetworks

    return TorchNetworks
