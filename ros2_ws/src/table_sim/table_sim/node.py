"""The simulator node: the body over PyBullet."""

import sys
import time
from functools import partial

import numpy as np
from rclpy.node import Node
from rosgraph_msgs.msg import Clock

from table_robot.bases.base import CONTROL_PERIOD, Reading
from table_robot.control.body import TAKEOVER, Body, BodySettings
from table_robot.options import SimulatorOptions
from table_robot.protocol import messages
from table_robot.ros.body_node import BodyNode
from table_robot.ros.process import run_node, steady_timer
from table_robot.task.file import arena_only, load_task
from table_robot.task.starts import draw_start
from table_sim.physics.world import World


class Simulator(BodyNode):
    """In lock step, time moves only while a step does. In real time it follows the wall clock."""

    def __init__(self, node: Node, options: SimulatorOptions) -> None:
        task, self._realtime = arena_only(load_task(options.task)), options.realtime
        self.world = World(task, options.seed or 0, options.slip, options.noise, options.gui)
        self._epoch = time.time_ns()  # so that no two starts share a stamp
        settings = BodySettings(TAKEOVER if self._realtime else 0.0)
        super().__init__(node, Body(task, self.world, self.world.now, settings), self._stamp)
        self._time = Clock()
        self._clock = node.create_publisher(Clock, "/clock", messages.RELIABLE)
        steady_timer(node, CONTROL_PERIOD if self._realtime else 0.2, self._on_timer)
        rng = np.random.default_rng([options.seed or 0, 1])  # apart from the world's
        self.body.next_start = partial(draw_start, task, options.start, rng)
        self.body.arm()
        self.changed()

    def changed(self) -> None:
        if not self._realtime and self.body.busy:
            readings = []
            while self.body.busy:
                self._period()
                readings.append(self.world.read())
            # One sample stands for the whole step, so it carries the step's mean velocity.
            linear = sum(reading.linear for reading in readings) / len(readings)
            angular = sum(reading.angular for reading in readings) / len(readings)
            self._publish_state(readings[-1]._replace(linear=linear, angular=angular))

    def close(self) -> None:
        self.world.close()

    def _stamp(self) -> int:
        return self._epoch + self.world.periods * round(CONTROL_PERIOD * 1e9)

    def _period(self) -> None:
        try:
            self.tick()
            if self._realtime or self.body.busy:
                self.world.advance()
        except self.world.bullet.error as error:
            raise ValueError("the PyBullet window was closed") from error

    def _on_timer(self) -> None:
        self._period()
        self._publish_state(self.world.read())

    def _publish_state(self, reading: Reading) -> None:
        self._time.clock = messages.stamp(self._stamp())
        self._clock.publish(self._time)
        self.publish_odometry(reading)


def main() -> int:
    """Run the simulator node."""
    return run_node("simulator", SimulatorOptions, Simulator, "sim")


if __name__ == "__main__":
    sys.exit(main())
