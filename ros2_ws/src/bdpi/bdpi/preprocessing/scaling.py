"""From observations to inputs of a size that small networks learn well."""

import numpy as np

from bdpi.config import Config
from bdpi.networks.base import Array, compiled
from bdpi.preprocessing import images, relative_pose
from bdpi.preprocessing.features import encode, feature_table
from bdpi.preprocessing.meaning import angles_of
from bdpi.preprocessing.rewards import RewardScaling
from bdpi.preprocessing.spaces import MOST_AXES, Spaces, bounded_axes
from bdpi.preprocessing.states import FIRST_WIDTH, StateInputs

SPAN = 4.0  # bounded inputs fill ±2
MOST_SYMLOG_AXES = 32
USUAL_REACH = 6.0  # of an axis without bounds
OUTLIER = 10.0  # standard deviations at which an unbounded input is clipped
FAR = 1000.0  # an axis that lies so many times its range from zero is counted from an origin
ENOUGH_DATA, MISLED = 100, 30.0  # steps after which a spread so many times too wide is replaced


@compiled
def _rescale(features: Array, centre: Array, gain: Array, limit: Array) -> None:
    for row in range(len(features)):
        for i in range(len(centre)):  # the features after these need no scaling
            scaled = (features[row, i] - centre[i]) * gain[i]
            features[row, i] = min(max(scaled, -limit[i]), limit[i])


def _pooled(mean: Array, spread: Array, new: Array, share: float) -> tuple[Array, Array]:
    """The mean and the standard deviation once `new` makes up this share of all rows."""
    shift, variance = (new[0] - mean, 0.0) if len(new) == 1 else (new.mean(0) - mean, new.var(0))
    old = spread**2 + share * shift**2
    return mean + share * shift, np.sqrt((1 - share) * old + share * variance)


class Scaling:
    """Input scaling, derived from the bounds or, where there are none, from the data.

    `features` is fixed, so the replay buffer can store its result; `inputs` follows the data.
    """

    def __init__(self, spaces: Spaces, config: Config, state: dict[str, Array]) -> None:
        self._spaces, self._config, self._state = spaces, config, state
        self.rewards = RewardScaling(config, state)
        visited = state.pop("visited", None)
        self.states = None if visited is None else StateInputs(spaces.states, visited)
        periods = self.bounds[1] - self.bounds[0] if self.bounds else np.zeros(0)
        gains = state.get("zoom", np.zeros(0))
        self.table = feature_table(state["angle"], gains, periods, config.octaves)
        if "goal_frame" in state and spaces.goal:  # a stored model's goal may have moved since
            state["goal_frame"] = relative_pose.goal_frame(spaces.goal, state["goal_frame"][-1])
        self.goal_frame = state.get("goal_frame")
        self._follows_data = bool(state["from_data"].any())
        self._refresh()

    @classmethod
    def fresh(cls, spaces: Spaces, config: Config) -> "Scaling":
        """The scaling of a learner that has seen nothing."""
        size = spaces.size if spaces.kind == "vector" else 0
        angle, from_data = np.zeros(size, bool), np.zeros(size, bool)
        origin, centre, spread, state = np.zeros(size), np.zeros(size), np.ones(size), {}
        if size and config.scale_observations:
            box = spaces.encoded
            angle, from_data = angles_of(box), ~bounded_axes(box)
            low = np.where(from_data, -2, box.low.ravel().astype(float))
            high = np.where(from_data, 2, box.high.ravel().astype(float))
            far = abs(low) > FAR * np.where(high == low, 1, high - low)
            origin = np.where(from_data, np.nan, np.where(far, (low + high) / 2, 0))
            low, high = (bound - np.nan_to_num(origin) for bound in (low, high))
            centre = np.where(angle, 0, (low + high) / 2)
            spread = np.where(angle | (high == low), 1, (high - low) / SPAN)
            if spaces.goal and angle.tolist() == relative_pose.PLANAR_POSE and not from_data.any():
                diagonal = np.hypot(*(high - low)[:2])
                state["goal_frame"] = relative_pose.goal_frame(spaces.goal, diagonal)
            if config.zoom and size <= MOST_SYMLOG_AXES:
                reach = np.where(from_data | (high == low), USUAL_REACH, np.maximum(-low, high))
                state["zoom"] = config.zoom / reach
                centre, spread = np.pad(centre, (0, 3 * size)), np.append(spread, np.ones(3 * size))
                from_data = np.ones(4 * size, bool)
        if spaces.states > FIRST_WIDTH:
            state["visited"] = np.zeros(0, int)
        state |= {"angle": angle, "from_data": from_data, "origin": origin}
        state |= {"centre": centre, "spread": spread, "data": np.zeros((2, len(centre)))}
        state |= {name: np.zeros(1) for name in ("seen", "running_return", "largest_return")}
        return cls(spaces, config, state)

    @property
    def state(self) -> dict[str, Array]:
        """A copy of all that a model stores of it."""
        visited = {"visited": self.states.visited} if self.states else {}
        return {name: array.copy() for name, array in self._state.items()} | visited

    @property
    def width(self) -> int:
        """Inputs of a network, for vector observations."""
        relative = 0 if self.goal_frame is None else relative_pose.FEATURES
        return max(len(self.table), self._spaces.size) + relative

    @property
    def keeps_axes(self) -> bool:
        """Whether `features` leaves an observation as it is."""
        return self.width == self._spaces.size and self.origin is None

    @property
    def one_hot_width(self) -> int:
        """Inputs of a network, for discrete states; zero for other observations."""
        return self.states.width if self.states else self._spaces.states

    @property
    def bounds(self) -> tuple[Array, Array, Array] | None:
        """For a small, bounded space: the low and high bounds, and which axes are angles."""
        state, spaces = self._state, self._spaces
        small = self._config.scale_observations and spaces.continuous and spaces.size <= MOST_AXES
        if not small or state["from_data"].any():
            return None
        half = np.where(state["angle"], np.pi, state["spread"] * SPAN / 2)
        middle = state["origin"] + state["centre"]
        return middle - half, middle + half, state["angle"]

    def meet(self, steps: Array) -> None:
        """Settle what the features of these steps depend on, before they are first worked out."""
        if self.states:
            self.states.visit(self._state_numbers(np.c_[steps["obs"], steps["next_obs"]].ravel()))
        elif self._lacks_origin and len(steps):
            first, origin = images.vectors_of(steps["obs"])[0].ravel(), self._state["origin"]
            far = np.isfinite(first) & (abs(first) > FAR)
            np.copyto(origin, np.where(far, first, 0), where=np.isnan(origin))
            self._refresh()

    def features(self, observations: Array) -> Array:
        """Encode a batch of observations, all but the scaling."""
        if self._spaces.kind == "image":
            return np.asarray(observations, np.uint8)
        if self._spaces.image_parts:
            return images.records(observations["image"], self._features(observations["vector"]))
        return self._features(observations)

    def _features(self, observations: Array) -> Array:
        spaces = self._spaces
        flat = np.asarray(observations).reshape(len(observations), spaces.size)
        if spaces.kind == "state":
            flat = self._state_numbers(flat)
            return (self.states.of(flat) if self.states else flat).astype(np.float32)
        features = np.empty((len(flat), self.width), np.float32)
        raw, flat = flat, flat if self.origin is None else flat - self.origin
        if not encode(flat.astype(np.float32), self.table, features):
            raise ValueError(f"an observation is not finite: {observations}")
        if self.goal_frame is not None:
            relative_pose.encode_relative(raw.astype(float), self.goal_frame, features)
        return features

    def inputs(self, features: Array) -> Array:
        """Scale features in place, and return them."""
        if self._spaces.image_parts:  # within its records, a vector is not aligned
            vectors = features["vector"].copy()
            _rescale(vectors.reshape(-1, self.width), *self.affine)
            features["vector"] = vectors
        elif self._spaces.kind == "vector":
            _rescale(features.reshape(-1, self.width), *self.affine)
        return features

    def update(self, steps: Array, features: Array) -> None:
        """Take in consecutive steps of one episode, with the features of their `obs`."""
        self.rewards.update(steps)
        if not self._follows_data:
            return
        state, free = self._state, self._state["from_data"]
        new = images.vectors_of(features)[:, : len(free)][:, free].astype(float)
        seen = state["seen"][0] = state["seen"][0] + len(new)
        # A first guess of 0 ± 1 counts as one step, unless the data alone say far otherwise.
        guess = state["centre"][free], state["spread"][free]
        centre, spread = _pooled(*guess, new, len(new) / (seen + 1))
        data = _pooled(state["data"][0, free], state["data"][1, free], new, len(new) / seen)
        misled = (seen >= ENOUGH_DATA) & (data[1] > 0) & (spread > MISLED * data[1])
        state["centre"][free], state["spread"][free] = np.where(misled, data, (centre, spread))
        state["data"][:, free] = data
        self._refresh()

    def _state_numbers(self, states: Array) -> Array:
        numbers = states - self._spaces.first_state
        if not ((numbers >= 0) & (numbers < self._spaces.states)).all():
            raise ValueError(f"a state lies outside the observation space: {states.ravel()}")
        return numbers.astype(int)

    def _refresh(self) -> None:
        state = self._state
        limit = np.where(state["from_data"], OUTLIER, np.inf)
        self.affine = [a.astype(np.float32) for a in (state["centre"], 1 / state["spread"], limit)]
        unknown = np.isnan(state["origin"])
        origin, self._lacks_origin = np.where(unknown, 0, state["origin"]), bool(unknown.any())
        self.origin = origin if origin.any() else None
