"""Observations of several parts: `Dict`, `Tuple`, `MultiDiscrete` and `MultiBinary`."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

COMPOSITE = (spaces.Dict, spaces.Tuple, spaces.MultiDiscrete, spaces.MultiBinary)
MAX_DEPTH = 16
MAX_WIDTH = 1_000_000  # inputs, with the one-hot codes
MOST_COUNTED = 16  # numbers of an integer Box that may count as discrete
SUPPORTED = "BDPI takes Box, Discrete, MultiDiscrete and MultiBinary, alone or in a Dict or a Tuple"

Keys = tuple[str | int, ...]


@dataclass(frozen=True)
class Part:
    """One array within an observation. A discrete one has the range of each of its numbers."""

    keys: Keys  # that lead to it
    shape: tuple[int, ...]
    starts: tuple[int, ...] = ()
    counts: tuple[int, ...] = ()

    def values(self, observations: Any) -> np.ndarray[Any, Any]:
        """This part of one observation or of a batch, as it is."""
        try:
            for key in self.keys:
                observations = observations[key]
        except (KeyError, IndexError, TypeError):
            raise ValueError(
                f"the observation has no part {list(self.keys)}: give it as the environment does, "
                "and a batch as a vector environment does, with one array for each part"
            ) from None
        values = np.asarray(observations)
        if self.shape not in (values.shape, values.shape[1:]):
            raise ValueError(
                f"the observation's part {list(self.keys)} should have the shape {self.shape}, "
                f"or be a batch, not {values.shape}"
            )
        return values

    def rows(self, observations: Any) -> np.ndarray[Any, Any]:
        """The same with one row for each observation, and discrete numbers counted from zero."""
        rows = self.values(observations).reshape(-1, math.prod(self.shape))
        if not self.counts:
            return rows
        digits = rows.astype(int) - self.starts
        if not ((digits >= 0) & (digits < self.counts)).all():
            raise ValueError(f"the observation's part {list(self.keys)} lies outside its space")
        return digits


def leaves(space: spaces.Space[Any], keys: Keys = ()) -> Iterator[tuple[Keys, spaces.Space[Any]]]:
    """The spaces within that have no further parts, each with the keys that lead to it."""
    if len(keys) > MAX_DEPTH:
        raise ValueError(f"the observation space is nested over {MAX_DEPTH} deep")
    if isinstance(space, spaces.Dict | spaces.Tuple):
        members = space.items() if isinstance(space, spaces.Dict) else enumerate(space.spaces)
        for key, member in members:
            yield from leaves(member, (*keys, key))
    else:
        yield keys, space


def batch_shape(parts: tuple[Part, ...], observations: Any) -> tuple[int, ...]:
    """Empty for one observation, or else the length of the batch, on which all parts must agree."""
    shapes = [part.values(observations).shape for part in parts]
    batches = {s[: len(s) - len(part.shape)] for s, part in zip(shapes, parts, strict=True)}
    if len(batches) > 1:
        found = ", ".join(f"{list(p.keys)} is {s}" for p, s in zip(parts, shapes, strict=True))
        raise ValueError(f"the parts hold different numbers of observations: {found}")
    return batches.pop()


def simplify(
    found: list[tuple[Keys, spaces.Space[Any]]], most_states: int
) -> tuple[tuple[Part, ...], spaces.Box | spaces.Discrete]:
    """These leaves as parts, and the space that they are encoded in.

    Few enough combinations of whole numbers become the states of one `Discrete`. Otherwise the
    parts stand side by side in a `Box`, with a one-hot code for each choice of three or more.
    """
    if not found:
        raise ValueError("the observation space has no parts")
    whole = tuple(_part(keys, leaf, count_boxes=True) for keys, leaf in found)
    states = math.prod(count for part in whole for count in part.counts)
    if all(part.counts for part in whole) and states <= most_states:
        return whole, spaces.Discrete(states)
    if len(found) == 1 and isinstance(box := found[0][1], spaces.Box):
        return (_part(found[0][0], box),), box
    parts, bounds = tuple(_part(keys, leaf) for keys, leaf in found), []
    for part, (_, leaf) in zip(parts, found, strict=True):
        if isinstance(leaf, spaces.Box):
            bounds.append(np.array([leaf.low.ravel(), leaf.high.ravel()], float))
        elif (width := sum(count if count > 2 else 1 for count in part.counts)) > MAX_WIDTH:
            raise ValueError(f"the part {list(part.keys)} has over {MAX_WIDTH:,} choices")
        else:  # scaling maps these bounds to themselves, so a code's many zeros stay zero
            bounds.append(np.array([[-2.0], [2.0]]).repeat(width, 1))
    return parts, spaces.Box(*np.hstack(bounds), dtype=np.float64)


def as_states(parts: tuple[Part, ...], observations: Any) -> np.ndarray[Any, Any]:
    """The number of each observation's state, with the last part counting fastest."""
    states = np.zeros(1, int)
    for part in parts:
        for digits, count in zip(part.rows(observations).T, part.counts, strict=True):
            states = states * count + digits
    return states


def as_vectors(parts: tuple[Part, ...], observations: Any) -> np.ndarray[Any, Any]:
    """One row for each observation."""
    columns = []
    for part in parts:
        rows = part.rows(observations)
        if max(part.counts, default=0) <= 2:
            columns.append(rows)
            continue
        for digits, count in zip(rows.T, part.counts, strict=True):
            columns.append(digits[:, None] == (np.arange(count) if count > 2 else 1))
    return np.hstack(columns)


def _part(keys: Keys, leaf: spaces.Space[Any], count_boxes: bool = False) -> Part:
    shape = tuple(map(int, leaf.shape or ()))
    ranges: Any
    if isinstance(leaf, spaces.Discrete):
        ranges = leaf.start, leaf.n
    elif isinstance(leaf, spaces.MultiDiscrete):
        ranges = leaf.start, leaf.nvec
    elif isinstance(leaf, spaces.MultiBinary):
        ranges = 0, 2
    elif not isinstance(leaf, spaces.Box):
        raise ValueError(f"unsupported observation space {leaf}: {SUPPORTED}")
    elif count_boxes and leaf.low.dtype.kind in "iub" and leaf.low.size <= MOST_COUNTED:
        ranges = leaf.low, leaf.high.astype(float) - leaf.low + 1
    else:
        return Part(keys, shape)
    starts, counts = (tuple(map(int, np.broadcast_to(each, shape).flat)) for each in ranges)
    return Part(keys, shape, starts, counts)
