"""Judging the steps of an episode in a room."""

import math

from table_robot.bases.base import Reading
from table_robot.control.common import in_contact
from table_robot.control.goals import Goal
from table_robot.geometry import Pose
from table_robot.protocol.requests import Error
from table_robot.task.file import Outcome
from table_robot.task.room import RoomTask

POSE_ERROR = 0.2  # metres from the dock, beyond which a contact cannot be its own
LINGER = 3.0  # seconds in the dock, past the contact's delay, before a try is given up
PROGRESS = 0.2  # seconds by which the route must shorten
DETOUR = 1.5  # seconds; a route that grows by more in one step is a new one


class Episode:
    """One try at a goal. `error` says why it timed out."""

    def __init__(self, goal: Goal, task: RoomTask, contact_delay: float) -> None:
        self.goal, self.error = goal, Error.TIMEOUT
        self.outcome = Outcome.START
        self.poses: list[Pose] = []  # after each step
        self._period, self._linger = task.velocities.period, contact_delay + LINGER
        self._steps_left = goal.max_steps or task.max_steps
        self._best = self._to_go = math.inf
        self._stalled = self._in_dock = 0.0
        self._was_apart = False
        self._stuck = False  # whether the contact has been on ever since the dock was far away

    def touches(self, reading: Reading) -> bool:
        """Whether the dock's own signal says that the robot is there."""
        name, place = self.goal.name, self.goal.place
        if not (name and reading.contact):
            self._was_apart, self._stuck = self._was_apart or reading.contact is False, False
            return False
        self._stuck |= reading.pose.distance_to(place.pose) > POSE_ERROR + reading.uncertainty
        came_on = self._was_apart or in_contact(reading, place.pose, place.tolerance)
        return came_on and not self._stuck

    def is_there(self, reading: Reading, confirmed: bool) -> bool:
        """Whether a robot at rest has reached the goal."""
        doubt = self._doubt(reading, confirmed)
        return self.touches(reading) or (self.goal.place.holds(reading.pose) and not doubt)

    def judge(
        self, reading: Reading, at_rest: bool, confirmed: bool, seconds_to_go: float, by: str
    ) -> Outcome:
        """The outcome of the step that has just ended."""
        self.poses.append(reading.pose)
        if at_rest and self.is_there(reading, confirmed):
            return Outcome.DOCKED if self.goal.name else Outcome.ARRIVED
        self._steps_left -= 1
        self._note_progress(seconds_to_go, by)
        doubt = self._doubt(reading, confirmed)
        if doubt and self.goal.place.holds(reading.pose):
            self._in_dock += self._period
        near = reading.pose.distance_to(self.goal.place.pose) <= 3 * self.goal.place.tolerance
        if self._in_dock > self._linger or self._stalled > self.goal.patience:
            self.error = doubt if doubt and near else Error.BLOCKED
        elif self._steps_left > 0:
            return Outcome.RUNNING
        return Outcome.TIMEOUT

    def _note_progress(self, seconds_to_go: float, by: str) -> None:
        """A detour round something new is no loss of progress."""
        self._stalled += self._period
        if seconds_to_go < math.inf:
            if seconds_to_go > self._to_go + DETOUR:
                self._best += seconds_to_go - self._to_go
            self._to_go = seconds_to_go
        if seconds_to_go < self._best - PROGRESS or by == "person":
            self._best, self._stalled = seconds_to_go, 0.0

    def _doubt(self, reading: Reading, confirmed: bool) -> Error | None:
        """Why the pose alone cannot show that the robot is docked."""
        if not self.goal.name:
            return None
        if self.goal.place.charger and reading.contact is not None:
            return Error.NO_CONTACT
        return None if confirmed else Error.NOT_DETECTED
