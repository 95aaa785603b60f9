"""Images within an observation: alone, stacked, or in a record beside a vector."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from bdpi.preprocessing.composite import Part

SMALLEST_IMAGE = 36  # pixels a side: what DQN's three convolutions need


def is_image(space: spaces.Space[Any]) -> bool:
    """Whether it goes through convolutions."""
    shape = space.shape or ()
    pixels = isinstance(space, spaces.Box) and space.dtype == np.uint8
    return pixels and len(shape) == 3 and sorted(shape)[1] >= SMALLEST_IMAGE


def channels_first(image: tuple[int, ...]) -> bool:
    """Whether the shape is [channels, height, width]. The shorter end holds the channels."""
    return image[0] < image[-1]


def stacked_shape(images: tuple[Part, ...]) -> tuple[int, ...]:
    """The shape of one image that has the channels of all of these."""
    axis = _channel_axis(images[0].shape)
    sides = {(_channel_axis(part.shape), *np.delete(part.shape, axis)) for part in images}
    if len(sides) > 1:
        found = ", ".join(f"{list(part.keys)} is {part.shape}" for part in images)
        raise ValueError(f"the images of an observation may differ only in their channels: {found}")
    shape = list(images[0].shape)
    shape[axis] = sum(part.shape[axis] for part in images)
    return tuple(shape)


def stacked(images: tuple[Part, ...], observations: Any) -> NDArray[Any]:
    """One such image for each observation."""
    batches = [part.values(observations).reshape(-1, *part.shape) for part in images]
    return np.concatenate(batches, _channel_axis(images[0].shape))


def record_dtype(image: tuple[int, ...], number: Any, width: int) -> np.dtype[Any]:
    """An image, which stays in bytes, beside a vector."""
    return np.dtype([("image", "u1", image), ("vector", number, (width,))])


def records(images: NDArray[Any], vectors: NDArray[Any]) -> NDArray[Any]:
    """A batch of images and one of vectors, as a batch of records."""
    both = np.empty(len(images), record_dtype(images.shape[1:], vectors.dtype, vectors.shape[1]))
    both["image"], both["vector"] = images, vectors
    return both


def vectors_of(batch: NDArray[Any]) -> NDArray[Any]:
    """A view of the vectors in a batch, whether or not images lie beside them."""
    return batch["vector"] if batch.dtype.names else batch


def _channel_axis(shape: tuple[int, ...]) -> int:
    return -3 if channels_first(shape) else -1
