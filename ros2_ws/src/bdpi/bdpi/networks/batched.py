"""The back end for deep, wide or convolutional networks and for CUDA: PyTorch, batched."""

import math
from functools import cached_property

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
            return self._outputs(self._prepare(inputs)).cpu().contiguous().numpy()

    def fit(self, inputs: Array, targets: Array) -> None:
        x, y = self._prepare(inputs), self._tensor(targets)
        with torch.enable_grad():
            for _ in range(self.config.fit_steps):
                self._adam.zero_grad()
                (self._loss(x, y) * len(y)).backward()
                self._adam.step()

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

    def _prepare(self, inputs: Array) -> torch.Tensor:
        torch.set_num_threads(self.threads)
        x, shape = self._tensor(inputs), self.architecture
        if shape.image:  # as [sample, network * channel, height, width], for grouped convolutions
            x = x.transpose(0, 1) if shape.channels_first else x.permute(1, 0, 4, 2, 3)
            return x.flatten(1, 2) / 255
        return x.long().expand(-1, -1, shape.hidden[0]) if shape.states else x

    def _outputs(self, x: torch.Tensor) -> torch.Tensor:
        return self._forward(x) if self.head == LINEAR else self._forward(x).softmax(-1)

    def _loss(self, x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
        if self.head == CROSS_ENTROPY:
            return functional.cross_entropy(self._forward(x).flatten(0, 1), y.flatten(0, 1))
        return functional.mse_loss(self._outputs(x), y)

    def _forward(self, x: torch.Tensor) -> torch.Tensor:
        shape, count = self.architecture, len(self._weights)
        flat = self._weights.split([math.prod(part) for part in shape.shapes.values()], dim=1)
        layers = list(zip(flat[::2], flat[1::2], shape.layers, strict=True))
        if shape.image:
            for _, _, stride in CONVOLUTIONS:
                w, b, size = layers.pop(0)
                filters = w.reshape(-1, *size[1:])
                x = functional.conv2d(x, filters, b.flatten(), stride, groups=count).relu()
            x = x.reshape(len(x), count, -1).transpose(0, 1)
        for number, (w, b, size) in enumerate(layers):
            w, b = w.view(count, *size).transpose(1, 2), b.unsqueeze(1)
            if number:
                x = torch.baddbmm(b, x.tanh(), w)
            else:
                x = w.gather(1, x) + b if shape.states else torch.baddbmm(b, x, w)
        return x
