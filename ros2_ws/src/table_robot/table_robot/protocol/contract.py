"""The contract between the agent and the body, for messages from rclpy or from a bag alike.

The body owns `step_id`. It publishes each result as two messages that share a stamp, and repeats
the last two results until the newest is answered. Two results with consecutive ids are one step.
"""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from table_robot.geometry import Pose
from table_robot.protocol.room_result import RoomResult
from table_robot.task.file import Outcome

ODOM, TASK = "odom", "task"
COMMAND, MOTION_ODOM, MOTION_RESULT = "motion/command", "motion/odom", "motion/result"
HEARTBEAT = "agent/heartbeat"
REHEARSED_DEADMAN = "/rehearsal/deadman"
STATE, SCAN, SCAN_POINTS, ROUTE = "state", "scan", "scan/points", "route"
MOTION_SCAN, MOTION_SCANNER = "motion/scan", "motion/scanner"
REQUESTS, REQUEST_STATUS = "requests", "requests/status"
ARENA_FRAME, MAP_FRAME, ROBOT_FRAME, SCAN_FRAME = "arena", "map", "base_link", "laser"
UNPAIRED = 64  # halves of results that may wait for their other half
REMEMBERED = 256  # results, to recognise those that come again
NO_ACTION = -1
NO_HEADING = 1e-6  # length of the robot's x axis in the plane, below which it points nowhere


class Result(NamedTuple):
    """Where a step ended or an episode begins. Consecutive ids are one step apart."""

    step_id: int
    action: int
    by: str  # agent, person, safety or return; none at a start
    outcome: Outcome
    pose: Pose
    room: RoomResult | None = None


def nanoseconds(message: Any) -> int:
    """A message's stamp."""
    return int(message.header.stamp.sec * 10**9 + message.header.stamp.nanosec)


def planar_pose(x: float, y: float, qx: float, qy: float, qz: float, qw: float) -> Pose:
    """A position and a quaternion of any length, as a pose in the plane.

    The yaw is NaN if the quaternion gives no heading, as one of zeros does not.
    """
    sin, cos = 2 * (qw * qz + qx * qy), qw * qw + qx * qx - qy * qy - qz * qz
    return Pose(x, y, math.atan2(sin, cos) if math.hypot(sin, cos) > NO_HEADING else math.nan)


def read_pose(pose: Any) -> Pose:
    """The planar part of a `geometry_msgs/Pose`."""
    q = pose.orientation
    return planar_pose(pose.position.x, pose.position.y, q.x, q.y, q.z, q.w)


def result_values(result: Result) -> dict[str, object]:
    """The named values on `motion/result`."""
    step_id, action, by, outcome, _, room = result
    values = {"step_id": step_id, "action": action, "by": by, "outcome": outcome.value}
    return values | room.values() if room else values


class ResultPairing:
    """Joins the two messages of a result by their stamp, in whichever order they come."""

    def __init__(self) -> None:
        self._poses: dict[int, Any] = {}
        self._values: dict[int, Any] = {}

    def add_pose(self, time: int, pose: Pose) -> Result | None:
        """Take the stamp and the pose of a message from `motion/odom`."""
        return self._add(self._poses, time, pose)

    def add_result(self, message: Any) -> Result | None:
        """Take a message from `motion/result`."""
        values = {pair.key: pair.value for status in message.status for pair in status.values}
        return self._add(self._values, nanoseconds(message), values)

    def _add(self, halves: dict[int, Any], time: int, half: Any) -> Result | None:
        halves[time] = half
        if time not in self._poses or time not in self._values:
            if len(halves) > UNPAIRED:
                del halves[next(iter(halves))]
            return None
        pose, values = self._poses.pop(time), self._values.pop(time)
        try:
            step_id, action = int(values["step_id"]), int(values["action"])
            outcome, room = Outcome(values["outcome"]), RoomResult.among(values)
            if outcome is Outcome.ARRIVED and not room:
                raise ValueError("only an episode in a room can end so")
            result = Result(step_id, action, values["by"], outcome, pose, room)
        except (KeyError, ValueError) as error:
            values.pop("observation", None)
            raise ValueError(f"malformed {MOTION_RESULT}: {values}") from error
        if not all(map(math.isfinite, pose)):
            raise ValueError(f"malformed {MOTION_ODOM}: {pose}")
        return result


class StepFinder:
    """Two results with consecutive ids are a step. `known` holds ids of steps already kept."""

    def __init__(self, known: Iterable[int] = ()) -> None:
        self._known = dict.fromkeys(known)
        self._last = next(reversed(self._known), None)
        self.seen: dict[int, Result] = {}

    def add(self, result: Result) -> tuple[Result, bool] | None:
        """The result that this one's step began at, and whether it follows no kept step."""
        step_id, new = result.step_id, result.step_id not in self.seen
        self.seen[step_id] = result
        if len(self.seen) > REMEMBERED:
            del self.seen[next(iter(self.seen))]
        is_step = result.outcome not in (Outcome.START, Outcome.ABORTED)
        if not (new and is_step and step_id - 1 in self.seen) or step_id in self._known:
            return None
        first, self._last = self._last != step_id - 1, step_id
        return self.seen[step_id - 1], first
