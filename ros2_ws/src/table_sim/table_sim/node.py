"""The simulator node: the body over PyBullet."""

import sys
import time

from pydantic import Field
from rclpy.node import Node
from rosgraph_msgs.msg import Clock

from table_robot.bases.base import CONTROL_PERIOD, Reading
from table_robot.bases.profile import Frames
from table_robot.control.common import TAKEOVER, BodySettings
from table_robot.nav2.database import DockDatabase
from table_robot.options import SimulatorOptions
from table_robot.protocol import messages
from table_robot.protocol.contract import ROBOT_FRAME
from table_robot.protocol.requests import Ask
from table_robot.ros.body_node import BodyNode
from table_robot.ros.process import run_node, steady_timer
from table_robot.ros.transforms import Listener
from table_robot.settings.validation import Strict, validate
from table_robot.task.file import Task, load_task
from table_robot.task.room import RoomTask
from table_robot.task.world import Place
from table_sim.physics.robots import ROBOTS
from table_sim.scene_topics import SceneTopics
from table_sim.simulations import ArenaSimulation, RoomSimulation

IDLE_PERIOD = 0.2  # seconds between two messages on `/clock` while time stands still
MOST_PERIODS = 5_000  # in one go, so that the node answers even if the body never rests
FASTEST, FASTEST_IN_REAL_TIME = 10.0, 4.0  # beyond which the agent would always be late


class _Pace(Strict):
    pace: float | None = Field(ge=0)


class Simulator(BodyNode):
    """In lock step, time moves only while a step does. In real time it follows the wall clock."""

    simulated = True

    def __init__(self, node: Node, options: SimulatorOptions) -> None:
        self.realtime, self._serves = options.realtime, options.serve
        database = DockDatabase(options)
        task = database.added_to(load_task(options.task))
        self._simulation = (
            ArenaSimulation(task, options)
            if isinstance(task, Task)
            else RoomSimulation(task, options)
        )
        self.world = self._simulation.world
        self._epoch = time.time_ns()  # so that no two starts share a stamp
        super().__init__(node, self._simulation.body, self._stamp)
        self._time, self._scene = Clock(), None
        if isinstance(task, RoomTask):  # its transforms keep to the namespace, apart from a robot's
            self._scene = SceneTopics(node, task, ROBOTS[task.robot], task.scanner, Frames(), "")
        self._clock = messages.publisher(node, Clock, "/clock")
        self._timer = steady_timer(node, IDLE_PERIOD, self._on_timer)
        self._set_pace(options.pace)
        self.requests.verbs |= {"place": self._on_place, "pace": self._on_pace}
        if options.serve:
            from table_robot.ros.nav2_server import Nav2Server  # an arena needs no Numba

            namespace = options.nav2_namespace or node.get_namespace()
            Nav2Server(self, database, namespace, ROBOT_FRAME, Listener(node).find)
        self.body.arm()
        self.changed()

    def changed(self) -> None:
        if self.pace is None and self._has_work:
            readings: list[Reading] = []
            while self._has_work and len(readings) < MOST_PERIODS:
                self._period()
                readings.append(self.body.read())
            # One sample stands for the whole step, so it carries the step's mean velocity.
            linear = sum(reading.linear for reading in readings) / len(readings)
            angular = sum(reading.angular for reading in readings) / len(readings)
            self._publish_state(readings[-1]._replace(linear=linear, angular=angular))

    def set_task(self, task: RoomTask) -> None:
        assert isinstance(self._simulation, RoomSimulation)
        self._simulation.furnish(task)
        super().set_task(task)

    def close(self) -> None:
        self.world.close()

    @property
    def _has_work(self) -> bool:
        return self.body.busy or self.body.taken_over

    def _stamp(self) -> int:
        return self._epoch + self.world.periods * round(CONTROL_PERIOD * 1e9)

    def _set_pace(self, pace: float | None) -> None:
        fastest = FASTEST_IN_REAL_TIME if self.realtime else FASTEST
        if pace and not 0.01 <= pace <= fastest:
            raise ValueError(f"pace is {pace:g}: should be from 0.01 to {fastest:g}")
        self.pace = 1.0 if pace is None and self.realtime else pace
        self.body.settings = BodySettings(0.0 if self.pace is None else TAKEOVER * self.pace)
        period = CONTROL_PERIOD if self._serves else IDLE_PERIOD
        self._timer.timer_period_ns = round(
            1e9 * (CONTROL_PERIOD / self.pace if self.pace else period)
        )
        self._timer.reset()

    def _on_pace(self, ask: Ask) -> str:
        self._set_pace(validate(_Pace, ask.args).pace)
        return "the pace has changed"

    def _on_place(self, ask: Ask) -> str:
        self._simulation.place(validate(Place, ask.args).pose)
        self._publish_state(self.body.read())
        return "the robot has been placed"

    def _period(self) -> None:
        try:
            self.tick()
            # A serving robot's scanner goes on while it waits to be asked.
            if self.realtime or self._has_work or (self._serves and not self.body.in_episode):
                self.world.advance()
        except self.world.bullet.error as error:
            raise ValueError("the PyBullet window was closed") from error

    def _on_timer(self) -> None:
        if self.pace != 0:
            self._period()
        self._publish_state(self.body.read())
        self.changed()

    def _publish_state(self, reading: Reading) -> None:
        self._time.clock = messages.stamp(self._stamp())
        self._clock.publish(self._time)
        self.publish_odometry(reading)
        if self._scene:
            self._scene.place(self._stamp(), reading.odometry)


def main() -> int:
    """Run the simulator node."""
    return run_node("simulator", SimulatorOptions, Simulator, "sim")


if __name__ == "__main__":
    sys.exit(main())
