"""The checks of `bdpi doctor` for a task in a room."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from table_robot.bases.base import Fault
from table_robot.bases.room import RealRoomBase
from table_robot.control.room_body import RoomBody
from table_robot.localisation.views import View
from table_robot.safety import room_findings
from table_robot.safety.examination import DEADMAN_TIME, AnyExamination
from table_robot.safety.scan_odometry import SPAN

SPEED, TURN_SPEED = 0.08, 0.25  # in m/s and rad/s, or the task's nearest
DRIVE, TURN, LONGEST = 0.2, 0.35, 8.0  # in m, rad and s
MOVES = {"forward": (1, 0), "left": (0, 1), "right": (0, -1), "back": (-1, 0)}


class RoomExamination(AnyExamination):
    """The robot moves under the guard, as it would for a person."""

    _base: RealRoomBase
    _body: RoomBody

    def moving(self) -> Iterator[None]:
        """Drive and turn both ways, and compare the scans with odometry."""
        base, body = self._base, self._body
        yield from self._until(lambda: not body.held, DEADMAN_TIME)
        targets = np.array(body.task.velocities.targets)
        for name, (ahead, left) in MOVES.items():
            wish = ahead * SPEED, left * TURN_SPEED
            ways = (np.sign(targets) == (ahead, left)).all(axis=1)
            if not ways.any():  # a task need not reverse
                continue
            action = int(np.where(ways, abs(targets - wish).sum(axis=1), math.inf).argmin())
            before, began = self._view(), base.read().odometry
            for _ in self._wait(LONGEST):
                x, _y, yaw = base.read().odometry.seen_from(began)
                if body.fault or abs(x) > DRIVE or abs(yaw) > TURN:
                    break
                body.take_over(action)
                yield
            body.take_over(None)
            yield from self._wait(SPAN + 1.5)
            move, drift = base.read().odometry.seen_from(began), base.profile.drift
            self._tell(room_findings.against_odometry(name, before, self._view(), move, drift))
            if body.fault:
                self._say(False, f"{name}: {body.fault}")
                return

    def _examine_surroundings(self) -> None:
        base, task, localiser = self._base, self._body.task, self._base.profile.localiser
        if not base.scans.obstacles:
            return
        for finding in room_findings.view(base.scans.obstacles, task):
            self._tell(finding)
        try:
            base.tracker.check(self._clock())
        except Fault as fault:  # one that is to have no localiser can still be homed
            self._say(not localiser, str(fault))
            return
        if localiser and task.map and base.tracker.fix:
            self._tell(room_findings.on_map(task.map, self._view(), base.read().pose, localiser))

    def _view(self) -> View:
        seen = self._base.scans.obstacles
        assert seen
        return View(seen.points, seen.origin, seen.step)

    def _until(self, condition: Callable[[], bool], seconds: float) -> Iterator[None]:
        for _ in self._wait(seconds):
            yield
            if condition():
                return
