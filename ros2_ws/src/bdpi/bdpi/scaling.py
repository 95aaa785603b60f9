"""From observations and rewards to numbers of a size that small networks learn well."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Space

from bdpi.config import Config
from bdpi.networks.base import Array, compiled
from bdpi.spaces import Spaces

SPAN = 4.0  # bounded inputs fill ±2
WIDEST_BOUND = 1e6  # wider bounds stand for none
OUTLIER = 10.0  # standard deviations at which an unbounded input is clipped


@compiled
def _rescale(features: Array, centre: Array, gain: Array, limit: Array) -> None:
    for row in range(len(features)):
        for i in range(len(centre)):
            scaled = (features[row, i] - centre[i]) * gain[i]
            features[row, i] = min(max(scaled, -limit[i]), limit[i])


class Scaling:
    """Input and reward scaling, derived from the bounds or, where there are none, from the data.

    `features` is fixed, so the replay buffer can store its result; `inputs` follows the data.
    """

    def __init__(self, spaces: Spaces, config: Config, state: dict[str, Array]) -> None:
        self._spaces, self._config = spaces, config
        self.state = state
        self._angles = np.flatnonzero(state["angle"])
        self._refresh()

    @classmethod
    def fresh(cls, spaces: Spaces, config: Config, observation: Space[Any]) -> "Scaling":
        """The scaling of a learner that has seen nothing. Bounds one turn apart mark an angle."""
        size = spaces.size if spaces.kind == "vector" else 0
        angle, from_data = np.zeros(size, bool), np.zeros(size, bool)
        centre, spread = np.zeros(size), np.ones(size)
        if size and config.scale_observations:
            assert isinstance(observation, Box)
            low, high = (
                np.ravel(bound).astype(float) for bound in (observation.low, observation.high)
            )
            from_data = np.maximum(abs(low), abs(high)) > WIDEST_BOUND
            low, high = np.where(from_data, -2, low), np.where(from_data, 2, high)
            angle = np.isclose(high - low, 2 * np.pi, atol=0.01)
            centre = np.where(angle, 0, (low + high) / 2)
            spread = np.where(angle | (high == low), 1, (high - low) / SPAN)
        state = {"angle": angle, "from_data": from_data, "centre": centre, "spread": spread}
        counters = {name: np.zeros(1) for name in ("seen", "running_return", "largest_return")}
        return cls(spaces, config, state | counters)

    @property
    def width(self) -> int:
        """Inputs of a network, for vector observations: an angle's sine comes after the rest."""
        return self._spaces.size * (1 + 2 * self._config.waves) + len(self._angles)

    @property
    def bounds(self) -> tuple[Array, Array, Array] | None:
        """The low and high bounds and which axes are angles, if the scaling follows from them."""
        state = self.state
        if (
            not self._config.scale_observations
            or state["from_data"].any()
            or not len(state["angle"])
        ):
            return None
        half = np.where(state["angle"], np.pi, state["spread"] * SPAN / 2)
        return state["centre"] - half, state["centre"] + half, state["angle"]

    @property
    def reward_gain(self) -> float:
        """What rewards are multiplied by."""
        return 1 / (float(self.state["largest_return"][0]) or 1.0)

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
        features[:, : spaces.size] = flat
        if not np.isfinite(features[:, : spaces.size]).all():
            raise ValueError(f"an observation is not finite: {observations}")
        if self._config.waves:
            unit = np.where(self.state["angle"], 2, np.pi / 2 / self.state["spread"])
            phase = ((flat * unit)[:, :, None] * 2.0 ** np.arange(self._config.waves)).reshape(
                len(flat), -1
            )
            features[:, spaces.size + len(self._angles) :] = self._config.wave_gain * np.hstack(
                [np.cos(phase), np.sin(phase)]
            )
        for sine, index in enumerate(self._angles, spaces.size):
            features[:, sine] = np.sin(features[:, index])
            features[:, index] = np.cos(features[:, index])
        return features

    def inputs(self, features: Array) -> Array:
        """Scale features in place, and return them."""
        if self._spaces.kind == "vector":
            _rescale(features.reshape(-1, self.width), *self._affine)
        return features

    def update(self, steps: Array) -> None:
        """Take in consecutive steps of one episode."""
        state = self.state
        if self._config.scale_rewards:
            running = 0.0 if steps["first"][0] else float(state["running_return"][0])
            largest = float(state["largest_return"][0])
            for reward in steps["reward"].tolist():
                running = self._config.gamma * running + reward
                largest = max(largest, abs(running))
            state["running_return"][0], state["largest_return"][0] = running, largest
        if (free := state["from_data"]).any():
            new = steps["obs"].reshape(len(steps), -1)[:, free].astype(float)
            state["seen"] += len(new)
            share = len(new) / (state["seen"][0] + 1)  # the first guess counts as one step
            shift = new.mean(0) - state["centre"][free]
            old = state["spread"][free] ** 2 + share * shift**2
            state["spread"][free] = np.sqrt((1 - share) * old + share * new.var(0))
            state["centre"][free] += share * shift
            self._refresh()

    def _refresh(self) -> None:
        state, sines = self.state, self.width - self._spaces.size
        limit = np.where(state["from_data"], OUTLIER, np.inf)
        columns = (state["centre"], 0), (1 / state["spread"], 1), (limit, np.inf)
        self._affine = tuple(
            np.concatenate([values, np.full(sines, fill)]).astype(np.float32)
            for values, fill in columns
        )
