"""From observations and rewards to numbers of a size that small networks learn well."""

from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box, Space

from bdpi.config import Config
from bdpi.networks.base import Array, compiled
from bdpi.preprocessing.spaces import MOST_AXES, WIDEST_BOUND, Spaces, reach

SPAN = 4.0  # bounded inputs fill ±2
MOST_ZOOMED = 32  # axes
USUAL_REACH = 6.0  # of an axis without bounds
OUTLIER = 10.0  # standard deviations at which an unbounded input is clipped


@compiled
def _encode(observations: Array, recipes: Array, features: Array) -> bool:
    for row in range(len(observations)):
        for i in range(len(recipes)):
            value, frequency, zoom = (
                observations[row, int(recipes[i, 0])],
                recipes[i, 1],
                recipes[i, 3],
            )
            if not np.isfinite(value):
                return False
            if frequency:
                value = np.cos(frequency * value + recipes[i, 2])
            elif zoom:
                value = np.arcsinh(zoom * value)
            features[row, i] = abs(value) if recipes[i, 4] else value
    return True


@compiled
def _rescale(features: Array, centre: Array, gain: Array, limit: Array) -> None:
    for row in range(len(features)):
        for i in range(len(centre)):  # waves come after these, and need no scaling
            scaled = (features[row, i] - centre[i]) * gain[i]
            features[row, i] = min(max(scaled, -limit[i]), limit[i])


class Recipe(NamedTuple):
    """One feature of an axis x: x itself, cos(frequency x + phase) or asinh(zoom x)."""

    axis: int
    frequency: float = 0.0
    phase: float = 0.0
    zoom: float = 0.0
    unsigned: bool = False


class Scaling:
    """Input and reward scaling, derived from the bounds or, where there are none, from the data.

    `features` is fixed, so the replay buffer can store its result; `inputs` follows the data.
    """

    def __init__(self, spaces: Spaces, config: Config, state: dict[str, Array]) -> None:
        self._spaces, self._config = spaces, config
        self.state = state
        # An angle's own slot takes its cosine. A small network tells near points apart with the
        # help of waves, in a small space, or else of a closer look at where each axis crosses zero.
        recipes = [Recipe(axis, float(angle)) for axis, angle in enumerate(state["angle"])]
        for axis, zoom in enumerate(state.get("zoom", ())):
            recipes += [
                Recipe(axis, unsigned=True),
                Recipe(axis, zoom=zoom),
                Recipe(axis, zoom=zoom, unsigned=True),
            ]
        recipes += [
            Recipe(axis, 1.0, -np.pi / 2) for axis in np.flatnonzero(state["angle"]).tolist()
        ]
        for axis, (low, high, angle) in enumerate(zip(*self.bounds or (), strict=True)):
            for frequency in 2 * np.pi / (high - low) * 2.0 ** (np.arange(config.octaves) + angle):
                recipes += [Recipe(axis, frequency), Recipe(axis, frequency, -np.pi / 2)]
        self.recipes = np.array(recipes, float).reshape(-1, len(Recipe._fields))
        self._refresh()

    @classmethod
    def fresh(cls, spaces: Spaces, config: Config, observation: Space[Any]) -> "Scaling":
        """The scaling of a learner that has seen nothing. Bounds one turn apart mark an angle."""
        size = spaces.size if spaces.kind == "vector" else 0
        angle, from_data = np.zeros(size, bool), np.zeros(size, bool)
        centre, spread, zoomed = np.zeros(size), np.ones(size), {}
        if size and config.scale_observations:
            assert isinstance(observation, Box)
            low, high = (
                np.ravel(bound).astype(float) for bound in (observation.low, observation.high)
            )
            from_data = reach(observation) > WIDEST_BOUND
            low, high = np.where(from_data, -2, low), np.where(from_data, 2, high)
            angle = np.isclose(high - low, 2 * np.pi, atol=0.01)
            centre = np.where(angle, 0, (low + high) / 2)
            spread = np.where(angle | (high == low), 1, (high - low) / SPAN)
            if config.zoom and size <= MOST_ZOOMED:
                far = np.where(from_data | (high == low), USUAL_REACH, reach(observation))
                zoomed = {"zoom": config.zoom / far}
                centre, spread = np.pad(centre, (0, 3 * size)), np.append(spread, np.ones(3 * size))
                from_data = np.ones(4 * size, bool)
        state = {"angle": angle, "from_data": from_data, "centre": centre, "spread": spread}
        counters = {name: np.zeros(1) for name in ("seen", "running_return", "largest_return")}
        return cls(spaces, config, state | zoomed | counters)

    @property
    def width(self) -> int:
        """Inputs of a network, for vector observations."""
        return max(len(self.recipes), self._spaces.size)

    @property
    def bounds(self) -> tuple[Array, Array, Array] | None:
        """For a small, bounded space: the low and high bounds, and which axes are angles."""
        state = self.state
        small = self._config.scale_observations and 0 < len(state["angle"]) <= MOST_AXES
        if not small or state["from_data"].any():
            return None
        half = np.where(state["angle"], np.pi, state["spread"] * SPAN / 2)
        return state["centre"] - half, state["centre"] + half, state["angle"]

    @property
    def reward_gain(self) -> float:
        """What rewards are multiplied by."""
        largest = float(self.state["largest_return"][0])
        return self._config.return_scale / largest if largest else 1.0

    def features(self, observations: Array) -> Array:
        """Encode a batch of observations, all but the scaling."""
        spaces = self._spaces
        if spaces.kind == "image":
            return np.asarray(observations, np.uint8)
        flat = np.asarray(observations).reshape(len(observations), spaces.size)
        if spaces.kind == "state":
            flat = flat - spaces.first_state
            if not ((flat >= 0) & (flat < spaces.states)).all():
                raise ValueError(f"a state lies outside the observation space: {observations}")
            return flat.astype(np.float32)
        features = np.empty((len(flat), self.width), np.float32)
        if not _encode(flat.astype(np.float32), self.recipes, features):
            raise ValueError(f"an observation is not finite: {observations}")
        return features

    def inputs(self, features: Array) -> Array:
        """Scale features in place, and return them."""
        if self._spaces.kind == "vector":
            _rescale(features.reshape(-1, self.width), *self.affine)
        return features

    def update(self, steps: Array, features: Array) -> None:
        """Take in consecutive steps of one episode, with the features of their `obs`."""
        state = self.state
        if self._config.return_scale:
            running = 0.0 if steps["first"][0] else float(state["running_return"][0])
            largest = float(state["largest_return"][0])
            for reward in steps["reward"].tolist():
                running = self._config.gamma * running + reward
                largest = max(largest, abs(running))
            state["running_return"][0], state["largest_return"][0] = running, largest
        if (free := state["from_data"]).any():
            new = features[:, : len(free)][:, free].astype(float)
            state["seen"] += len(new)
            share = len(new) / (state["seen"][0] + 1)  # the first guess counts as one step
            shift = new.mean(0) - state["centre"][free]
            old = state["spread"][free] ** 2 + share * shift**2
            state["spread"][free] = np.sqrt((1 - share) * old + share * new.var(0))
            state["centre"][free] += share * shift
            self._refresh()

    def _refresh(self) -> None:
        state = self.state
        limit = np.where(state["from_data"], OUTLIER, np.inf)
        self.affine = [a.astype(np.float32) for a in (state["centre"], 1 / state["spread"], limit)]
