"""The back end for very large or convolutional networks and for CUDA: PyTorch, batched."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import torch
from torch.nn import functional

from bdpi.networks.base import (
    ADAM_BETAS,
    ADAM_EPSILON,
    CONVOLUTIONS,
    CROSS_ENTROPY,
    LINEAR,
    Array,
    Networks,
)


class TorchNetworks(Networks):
    """All networks are rows of one tensor. Adam works weight by weight, so they stay apart."""

    def predict(self, inputs: Array) -> Array:
        with torch.no_grad():
            return self._array(self._forward(*self._prepare(inputs)))

    def fit(self, inputs: Array, move: Callable[..., None], *arguments: Any) -> Array:
        x = self._prepare(inputs)
        self._adam.param_groups[0]["lr"] = self.learning_rate
        with torch.enable_grad():
            for step in range(self.config.fit_steps):
                last_layer = self._forward(*x)
                if not step:
                    move(targets := self._array(last_layer.detach()), *arguments)
                    y = self._tensor(targets)
                self._adam.zero_grad()
                (self._loss(last_layer, y) * len(y)).backward()
                self._adam.step()
        return targets

    def state(self) -> tuple[Array, Array, Array, int]:
        (adam,) = self._adam.state.values()
        tensors = self._weights, adam["exp_avg"], adam["exp_avg_sq"]
        weights, means, squares = (tensor.detach().cpu().numpy().copy() for tensor in tensors)
        return weights, means, squares, int(adam["step"])

    def set_state(self, weights: Array, means: Array, squares: Array, steps: int) -> None:
        self._weights = self._tensor(weights).requires_grad_()
        self._adam = torch.optim.Adam(
            [self._weights], self.config.learning_rate, ADAM_BETAS, ADAM_EPSILON, fused=True
        )
        self._adam.state[self._weights] = {
            "step": torch.tensor(float(steps), device=self._device),
            "exp_avg": self._tensor(means),
            "exp_avg_sq": self._tensor(squares),
        }

    def _plain_weights(self) -> torch.Tensor:
        return self._weights.detach()

    @cached_property
    def _device(self) -> torch.device:
        device = torch.device(self.config.device)
        if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
            raise ValueError(f"device {self.config.device}: PyTorch finds no such GPU")
        return device

    def _tensor(self, array: Array) -> torch.Tensor:
        return torch.tensor(array, device=self._device)

    def _prepare(self, inputs: Array) -> tuple[torch.Tensor, ...]:
        torch.set_num_threads(self.threads)
        if inputs.dtype.names:
            return *self._prepare(inputs["image"]), self._tensor(inputs["vector"].copy())
        x, shape = self._tensor(inputs), self.architecture
        if shape.image:  # convolutions are fastest with the channels last in memory
            x = x.movedim(2, -1).contiguous() if shape.channels_first else x
            return (x.float().div_(255).movedim(-1, 2),)
        return (x.long().expand(-1, -1, shape.hidden[0]) if shape.states else x,)

    def _outputs(self, last_layer: torch.Tensor) -> torch.Tensor:
        return last_layer if self.head == LINEAR else last_layer.softmax(-1)

    def _array(self, last_layer: torch.Tensor) -> Array:
        return self._outputs(last_layer).cpu().numpy().copy()

    def _loss(self, last_layer: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
        if self.head == CROSS_ENTROPY:
            return functional.cross_entropy(last_layer.flatten(0, 1), y.flatten(0, 1))
        return functional.mse_loss(self._outputs(last_layer), y)

    def _forward(self, x: torch.Tensor, beside: torch.Tensor | None = None) -> torch.Tensor:
        shape, count = self.architecture, len(self._weights)
        flat = self._weights.split([math.prod(part) for part in shape.shapes.values()], dim=1)
        layers = list(zip(flat[::2], flat[1::2], shape.layers, strict=True))
        if shape.image:
            maps = list(x)  # network by network: on a CPU, one grouped convolution is slower
            for _, _, stride in CONVOLUTIONS:
                w, b, size = layers.pop(0)
                each = zip(maps, w.view(count, *size), b, strict=True)
                maps = [functional.conv2d(*operands, stride).relu_() for operands in each]
            x = torch.stack([features.flatten(1) for features in maps])
            x = x if beside is None else torch.cat([x, beside], 2)
        for number, (w, b, size) in enumerate(layers):
            w, b = w.view(count, *size).transpose(1, 2), b.unsqueeze(1)
            if number:
                x = torch.baddbmm(b, x.tanh(), w)
            else:
                x = w.gather(1, x) + b if shape.states else torch.baddbmm(b, x, w)
        return x
