"""What both back ends share: the layout of a network's weights, and the interface."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numba import njit
from numpy.typing import NDArray

from bdpi.config import Config
from bdpi.preprocessing.images import channels_first

Array = NDArray[Any]
compiled: Any = njit(nogil=True, cache=True, error_model="numpy")

T = TypeVar("T")

# A network's head: its outputs, and the loss that it is fitted on.
LINEAR, SOFTMAX, CROSS_ENTROPY = range(3)  # the first two on the mean squared error
ADAM_BETAS = (0.9, 0.999)
ADAM_EPSILON = 1e-8
CONVOLUTIONS = ((32, 8, 4), (64, 4, 2), (64, 3, 1))  # DQN's: channels, kernel, stride


@dataclass(frozen=True)
class Architecture:
    """One network: ReLU convolutions if it sees images, tanh layers, then a linear one."""

    inputs: int  # beside an image, they follow the outputs of the convolutions
    hidden: tuple[int, ...]
    outputs: int
    states: int = 0  # above zero, the one input is a state's number and stands for a one-hot code
    image: tuple[int, ...] = ()

    @property
    def channels_first(self) -> bool:
        """Whether images are [channels, height, width]."""
        return channels_first(self.image)

    @cached_property
    def layers(self) -> list[tuple[int, ...]]:
        """Each layer's weight shape, as in `torch.nn.Conv2d` and `torch.nn.Linear`."""
        shapes: list[tuple[int, ...]] = []
        width = self.states or self.inputs
        if self.image:
            depth, *sides = self.image if self.channels_first else (self.image[2], *self.image[:2])
            for channels, kernel, stride in CONVOLUTIONS:
                shapes.append((channels, depth, kernel, kernel))
                depth, sides = channels, [(side - kernel) // stride + 1 for side in sides]
            width += depth * math.prod(sides)
        for units in (*self.hidden, self.outputs):
            shapes.append((units, width))
            width = units
        return shapes

    @cached_property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The parts of a flat row of weights, in order: w1, b1, w2, b2 and so on."""
        parts = {}
        for number, layer in enumerate(self.layers, 1):
            parts[f"w{number}"], parts[f"b{number}"] = layer, layer[:1]
        return parts

    @property
    def size(self) -> int:
        """Weights in one network."""
        return sum(map(math.prod, self.shapes.values()))

    def initial_weights(self, count: int, rng: np.random.Generator) -> Array:
        """PyTorch's default: uniform within ±1/√fan-in, for weights and biases alike."""
        parts = []
        for layer in self.layers:
            fan_in = math.prod(layer[1:])
            parts.append(rng.uniform(-1, 1, (count, layer[0] * (fan_in + 1))) / math.sqrt(fan_in))
        return np.concatenate(parts, axis=1, dtype=np.float32)

    def split(self, weights: Array) -> dict[str, Array]:
        """Name the parts of [networks, size] weights."""
        ends = np.cumsum([math.prod(shape) for shape in self.shapes.values()])
        parts = zip(self.shapes.items(), np.split(weights, ends[:-1], axis=1), strict=True)
        return {name: part.reshape(-1, *shape) for (name, shape), part in parts}

    def join(self, parts: dict[str, Array]) -> Array:
        """Undo `split`."""
        flat = [parts[name].reshape(-1, math.prod(shape)) for name, shape in self.shapes.items()]
        return np.concatenate(flat, axis=1, dtype=np.float32)


class Networks(ABC):
    """Networks of one architecture, each with its own weights, Adam state and batch.

    Inputs and outputs are NumPy arrays that start with the axes [network, sample].
    """

    _weights: Any

    def __init__(
        self,
        architecture: Architecture,
        weights: Array,
        head: int,
        config: Config,
        threads: int,
    ) -> None:
        self.architecture, self.head = architecture, head
        self.config, self.threads, self.learning_rate = config, threads, config.learning_rate
        self.set_state(weights, np.zeros_like(weights), np.zeros_like(weights), 0)

    @abstractmethod
    def predict(self, inputs: Array) -> Array:
        """Each network's outputs for its samples."""

    @abstractmethod
    def fit(self, inputs: Array, move: Callable[..., None], *arguments: Any) -> Array:
        """Take `fit_steps` full-batch Adam steps towards targets, and return those.

        `move(outputs, *arguments)` turns the networks' present outputs into the targets, in place.
        """

    def only(self, members: Array) -> "Networks":
        """The networks of one group of `in_groups`, with their weights shared."""
        return self

    def in_groups(self, job: Callable[[Array], T], order: Array) -> Iterator[tuple[Array, T]]:
        """Run a job on groups of networks, perhaps at once; yield groups and results in order."""
        members = np.arange(len(order))
        yield members, job(members)

    @abstractmethod
    def state(self) -> tuple[Array, Array, Array, int]:
        """Copies of the weights and of Adam's two moments, and Adam's count of steps."""

    @abstractmethod
    def set_state(self, weights: Array, means: Array, squares: Array, steps: int) -> None:
        """Take over the arrays of `state`."""

    def frozen(self, earlier: "Networks | None" = None, kept: float = 0.0) -> "Networks":
        """A copy to predict with, which later fits leave alone; a share is `kept` of `earlier`."""
        twin, weights = copy.copy(self), self._plain_weights()
        twin._weights = weights + (kept * (earlier._plain_weights() - weights) if earlier else 0)
        return twin

    def widened(self, states: int) -> "Networks":
        """A copy with this many one-hot inputs, where the new ones have weights of zero."""
        old, new = self.architecture, replace(self.architecture, states=states)
        state = self.state()
        padding = (0, 0), (0, 0), (0, states - old.states)
        weights, means, squares = (
            new.join(parts | {"w1": np.pad(parts["w1"], padding)})
            for parts in map(old.split, state[:3])
        )
        twin = type(self)(new, weights, self.head, self.config, self.threads)
        twin.set_state(weights, means, squares, state[3])
        return twin

    @abstractmethod
    def _plain_weights(self) -> Any:
        """The weights, for arithmetic."""
