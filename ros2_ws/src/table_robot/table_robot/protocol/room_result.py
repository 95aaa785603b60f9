"""What a result carries in a room, where the agent cannot work it out from the pose."""

import math
from base64 import b64decode, b64encode
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from table_robot.geometry import Pose

FLOAT = "<f4"


class RoomResult(NamedTuple):
    """How things stand at a result, and what the step that led there has paid."""

    observation: NDArray[np.float32]
    masked: NDArray[np.bool_]  # the actions that the guard does not allow next
    reward: float
    dock: str  # empty while the robot leaves a dock
    goal: Pose
    tolerance: tuple[float, float]  # of the goal, in m and rad
    velocity: tuple[float, float]  # by odometry
    commanded: tuple[float, float]
    braked: bool = False  # whether the step was cut short
    seconds_to_go: float = math.inf  # along the route

    def values(self) -> dict[str, object]:
        """Its named values on `motion/result`."""
        return {
            "observation": b64encode(self.observation.astype(FLOAT).tobytes()).decode(),
            "masked": (self.masked.astype(np.uint8) + ord("0")).tobytes().decode(),
            "reward": float(self.reward),
            "dock": self.dock,
            "goal": _text(self.goal),
            "tolerance": _text(self.tolerance),
            "velocity": _text(self.velocity),
            "commanded": _text(self.commanded),
            "braked": int(self.braked),
            "seconds_to_go": float(self.seconds_to_go),
        }

    @staticmethod
    def among(values: Mapping[str, str]) -> "RoomResult | None":
        """The inverse of `values`, or None for an arena. Raises `KeyError` or `ValueError`."""
        if "observation" not in values:
            return None
        observation = np.frombuffer(b64decode(values["observation"], validate=True), FLOAT)
        if set(values["masked"]) - {"0", "1"} or "0" not in values["masked"]:
            raise ValueError("the mask is not a row of 0 and 1 that allows an action")
        if not np.isfinite(observation).all():
            raise ValueError("the observation is not finite")
        (reward,), (x, y, yaw) = _numbers(values["reward"]), _numbers(values["goal"])
        return RoomResult(
            observation.astype(np.float32),
            np.frombuffer(values["masked"].encode(), np.uint8) == ord("1"),
            reward,
            values["dock"],
            Pose(x, y, yaw),
            _pair(values["tolerance"]),
            _pair(values["velocity"]),
            _pair(values["commanded"]),
            bool(int(values["braked"])),
            float(values["seconds_to_go"]),
        )


def _text(numbers: Iterable[float]) -> str:
    return " ".join(str(float(number)) for number in numbers)


def _numbers(text: str) -> list[float]:
    numbers = [float(word) for word in text.split()]
    if not all(map(math.isfinite, numbers)):
        raise ValueError(f"{text} is not finite")
    return numbers


def _pair(text: str) -> tuple[float, float]:
    first, second = _numbers(text)
    return first, second
