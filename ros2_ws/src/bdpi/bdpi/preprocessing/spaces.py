"""What the learner knows of an environment's two spaces, and the record of one step in them."""

import math
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
from gymnasium import spaces

from bdpi.preprocessing import composite, images
from bdpi.preprocessing.composite import Part
from bdpi.preprocessing.meaning import Goal, Meaning, Mirror, RateLimit

MAX_STATES = 1_000_000
MAX_ACTIONS = 10_000
MOST_PAIRS = 20_000  # of a state and an action, in a tabular model
MOST_AXES = 4  # of a small space
WIDEST_RANGE = 2e6  # bounds that lie further apart stand for none
ENCODERS = {"state": composite.as_states, "vector": composite.as_vectors, "image": images.stacked}


def bounded_axes(box: spaces.Box) -> np.ndarray[Any, Any]:
    """For each axis, whether its bounds say anything about its scale."""
    return (box.high.astype(float) / 2 - box.low.astype(float) / 2).ravel() <= WIDEST_RANGE / 2


def _parts_of(space: spaces.Space[Any], most_states: int) -> tuple[dict[str, Any], Any]:
    """The fields of `Spaces` that list the parts, and the space that `parts` are encoded in."""
    found = list(composite.leaves(space))
    pictures = tuple(Part(keys, leaf.shape or ()) for keys, leaf in found if images.is_image(leaf))
    others = [(keys, leaf) for keys, leaf in found if not images.is_image(leaf)]
    if not pictures:
        parts, encoded = composite.simplify(others, most_states)
        return {"parts": parts}, encoded
    image = spaces.Box(0, 255, images.stacked_shape(pictures), np.uint8)
    if not others:
        return {"parts": pictures}, image
    parts, encoded = composite.simplify(others, most_states=0)
    assert isinstance(encoded, spaces.Box)
    vector = spaces.Box(encoded.low.ravel(), encoded.high.ravel(), dtype=encoded.low.dtype.type)
    if hasattr(encoded, "angles"):
        vector.angles = encoded.angles  # type: ignore[union-attr]
    return {"parts": parts, "image_parts": pictures}, vector


@dataclass(frozen=True)
class Spaces:
    """A plain description of an observation space and a discrete action space.

    Two are equal if the same networks fit both. An observation of several `parts` is encoded as
    one state, one vector or one image, and the other fields describe that encoding. If there are
    `image_parts` too, that vector and their image make up a record.
    """

    kind: Literal["vector", "state", "image"]
    shape: tuple[int, ...]
    actions: int
    first_action: int = 0
    states: int = 0
    first_state: int = 0
    parts: tuple[Part, ...] = ()
    image_parts: tuple[Part, ...] = ()
    precise: bool = field(default=False, compare=False)  # float32 cannot hold its numbers
    meaning: Meaning = field(default=Meaning(), compare=False)
    goal: Goal | None = field(default=None, compare=False)
    mirror: Mirror | None = field(default=None, compare=False)
    rate_limit: RateLimit | None = field(default=None, compare=False)
    dense_reward: bool = field(default=False, compare=False)  # each step is paid for its progress
    encoded: Any = field(default=None, compare=False)  # as a Box or a Discrete; it is not stored

    @classmethod
    def of(cls, observation: spaces.Space[Any], action: spaces.Space[Any]) -> "Spaces":
        """Describe a pair of Gymnasium spaces, or refuse them."""
        if not isinstance(action, spaces.Discrete) or action.n > MAX_ACTIONS:
            raise ValueError(
                f"unsupported action space {action}: BDPI needs Discrete, up to {MAX_ACTIONS:,}; "
                "a gymnasium.ActionWrapper can map such choices to your actions"
            )
        known: dict[str, Any] = {"actions": int(action.n), "first_action": int(action.start)}
        known |= {"meaning": Meaning.of(observation, action), "goal": Goal.of(observation)}
        if isinstance(observation, composite.COMPOSITE):
            parts, observation = _parts_of(observation, MOST_PAIRS // known["actions"])
            known |= parts
        known["encoded"] = observation
        if isinstance(observation, spaces.Discrete):
            if observation.n > MAX_STATES:
                raise ValueError(f"unsupported observation space: over {MAX_STATES:,} states")
            states, first = int(observation.n), int(observation.start)
            return cls("state", (), states=states, first_state=first, **known)
        if not isinstance(observation, spaces.Box):
            raise ValueError(f"unsupported observation space {observation}: {composite.SUPPORTED}")
        shape = tuple(map(int, observation.shape))
        precise = not np.can_cast(observation.low.dtype, np.float32)
        if images.is_image(observation):
            return cls("image", shape, **known)
        known["dense_reward"] = bool(getattr(observation, "dense_reward", False))
        known["mirror"] = Mirror.of(observation, action)
        known["rate_limit"] = RateLimit.of(observation, action)
        return cls("vector", shape, precise=precise, **known)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Spaces":
        """Undo `to_json`."""

        def tuples(content: dict[str, Any]) -> dict[str, Any]:
            return {k: tuple(v) if isinstance(v, list) else v for k, v in content.items()}

        members: dict[str, Any] = {"meaning": Meaning(**tuples(stored["meaning"]))}
        for name in ("parts", "image_parts"):
            members[name] = tuple(Part(**tuples(part)) for part in stored.get(name, ()))
        for name, kind in (("goal", Goal), ("mirror", Mirror), ("rate_limit", RateLimit)):
            members[name] = kind(**tuples(stored[name])) if stored.get(name) else None
        return cls(**tuples(stored) | members)

    def to_json(self) -> dict[str, Any]:
        """As a model stores it."""
        return {name: value for name, value in asdict(self).items() if name != "encoded"}

    @property
    def size(self) -> int:
        """Numbers in one observation, without those of `image_parts`."""
        return math.prod(self.shape)

    @cached_property
    def image(self) -> tuple[int, ...]:
        """The shape of what goes through convolutions; empty if nothing does."""
        if self.image_parts:
            return images.stacked_shape(self.image_parts)
        return self.shape if self.kind == "image" else ()

    @property
    def continuous(self) -> bool:
        """Whether an observation is a vector in which no axis stands for a discrete choice."""
        discrete = any(part.counts for part in self.parts)
        return self.kind == "vector" and not discrete and not self.image

    @cached_property
    def step_dtype(self) -> np.dtype[Any]:
        """One step of experience.

        `stream` numbers the copy of the environment that it comes from, and `first` marks a step
        that does not follow the one before it in that stream. `success` or `failure` is set on an
        episode's last step if the environment says which it was. `masked` and `next_masked` mark
        the actions that are not allowed before and after the step.
        """
        vector = "<f8" if self.precise else "<f4"
        number = {"vector": vector, "state": "<i4", "image": "u1"}[self.kind]
        obs: Any = (number, self.shape)
        if self.image_parts:
            obs = images.record_dtype(self.image, number, self.size)
        return np.dtype(
            [
                ("obs", obs),
                ("action", "<i4"),
                ("reward", "<f8"),
                ("next_obs", obs),
                ("terminated", "?"),
                ("truncated", "?"),
                ("first", "?"),
                ("success", "?"),
                ("failure", "?"),
                ("stream", "<u4"),
                ("masked", "?", (self.actions,)),
                ("next_masked", "?", (self.actions,)),
            ]
        )

    def encode(self, observations: Any) -> np.ndarray[Any, Any]:
        """One observation or a batch, as the environment gives it, in the shape of `obs`."""
        if not self.parts:
            return np.asarray(observations)
        many = composite.batch_shape(self.parts + self.image_parts, observations)
        batch = ENCODERS[self.kind](self.parts, observations).reshape(-1, *self.shape)
        if self.image_parts:
            batch = images.records(images.stacked(self.image_parts, observations), batch)
        return batch if many else batch[0]

    def __str__(self) -> str:
        seen = f"{self.states} states" if self.states else f"observations of shape {self.shape}"
        parts = [
            (list(part.keys), part.counts or part.shape) for part in self.parts + self.image_parts
        ]
        made = f" made of {parts}" if parts else ""
        offset = self.first_state or self.first_action
        numbered = f", numbered from {self.first_state} and {self.first_action}" if offset else ""
        return f"{seen}{made} and {self.actions} actions{numbered}"
