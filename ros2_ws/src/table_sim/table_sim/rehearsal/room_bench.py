"""The real driver's logic on a base that is rehearsed in a room, in simulated time."""

from collections.abc import Callable

import numpy as np

from table_robot.bases.base import Fault
from table_robot.bases.profile import TF, load_base
from table_robot.bases.room import RealRoomBase
from table_robot.control.navigator import Navigator
from table_robot.control.practice import Practice
from table_robot.control.room_body import RoomBody
from table_robot.control.serving import DockServer
from table_robot.geometry import Pose
from table_robot.localisation.teaching import teach
from table_robot.options import DriverOptions, RehearsalOptions
from table_robot.protocol.contract import Result
from table_robot.protocol.requests import Request
from table_robot.task.room import RoomTask
from table_sim.physics.room_world import RoomWorld
from table_sim.rehearsal.base import Report
from table_sim.rehearsal.bench import EPOCH, AnyBench
from table_sim.rehearsal.room import RehearsedRoom

SETTLING = 1.0  # seconds in which the localiser and the scanner notice where the robot was put


class RoomBench(AnyBench):
    """`agent` is given every result, and returns an action or None. The path follower stands in.

    The robot begins in the task's first dock. It serves, or else it practises.
    """

    base: RealRoomBase
    body: RoomBody
    world: RoomWorld

    def __init__(self, options: RehearsalOptions, serve: bool = True) -> None:
        profile, task = load_base(options)
        if not isinstance(task, RoomTask):
            raise ValueError(f"{options.task} is not a task in a room")
        self.task = task  # as the room truly is; teaching moves the body's docks a little
        rehearsed = RehearsedRoom(profile, task, options, EPOCH + options.clock_offset)
        super().__init__(profile, task, rehearsed, DriverOptions(serve=serve))
        self.agent: Callable[[Result], int | None] = self.follow
        self._rng = np.random.default_rng([rehearsed.seed, 4])
        self._surveys: dict[str, Navigator] = {}

    @property
    def server(self) -> DockServer:
        """Of a robot that serves."""
        assert isinstance(self.body.director, DockServer)
        return self.body.director

    def follow(self, result: Result) -> int:
        """The plain path follower's answer to the newest result."""
        assert result.room
        return self.body.navigator.follow(self.body.motion.state(), result.room.masked)

    def period(self) -> list[Result]:
        results = super().period()
        for result in results:
            if (action := self.agent(result)) is not None:
                self.body.command(action, result.step_id)
        return results

    def arm(self) -> None:
        """Once the sensors have been heard. With no localiser, the robot is homed first."""
        self.wait(SETTLING)
        if not self.base.located:
            self.base.home()
        self.monitor.reset()
        self.body.arm()

    def carry_to(self, pose: Pose) -> None:
        """As a person would: disarm the robot, put it down there, and arm it."""
        self.body.halt(Fault("disarmed", "to be carried"))
        while not self.body.motion.at_rest:
            self.period()
        self.rehearsed.carry_to(pose)
        self.arm()

    def teach(self, dock: str) -> None:
        """Put the robot in a dock and teach that, which stores it under `XDG_STATE_HOME`."""
        self.carry_to(pose := self.task.docks[dock].pose)
        self.base.anchor(pose)  # with no localiser, a person would have driven it there
        self.wait(SETTLING)
        while not (task := teach(self.body, dock)):
            self.period()
        self.body.set_task(task)

    def practise(self) -> None:
        """Stop serving, and dock again and again."""
        Practice(self.body, self._rng)

    def draw_start(self, dock: str) -> Pose:
        """A pose 1 to 3 m from a dock, from which the true room has a way in."""
        if dock not in self._surveys:
            self._surveys[dock] = Navigator(self.task, self.task.scanner)
            self._surveys[dock].set_goal(self.task.docks[dock])
        return self._surveys[dock].draw_start(self._rng)

    def furnish(self, task: RoomTask) -> None:
        """Change the true room's boxes. The driver is not told."""
        self.task = task
        self.world.set_task(task)
        self._surveys.clear()

    def finish(self, request: Request) -> Request:
        """Let time pass until a request has ended."""
        while not request.done:
            self.period()
        return request

    def _deliver_others(self, report: Report) -> None:
        super()._deliver_others(report)
        if self.profile.contact and (told := self._told_by("contact", report)):
            self.base.on_contact(told.contact)

    def _deliver_pose(self, report: Report) -> None:
        assert self.profile.localiser
        if self.profile.localiser.topic != TF:
            super()._deliver_pose(report)
        elif report.correction and report.scan:
            self.base.on_transform(report.correction, report.stamp, report.odometry, report.stamp)
