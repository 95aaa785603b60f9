"""How commands reach a real base, and how its odometry comes back."""

import time
from collections.abc import Callable

from nav_msgs.msg import Odometry
from rclpy.node import Node

from table_robot.bases.base import Fault
from table_robot.bases.profile import Profile
from table_robot.bases.whill import Whill
from table_robot.geometry import Pose
from table_robot.protocol import contract
from table_robot.ros.cmd_vel import CmdVel
from table_robot.ros.topics import ANY_PUBLISHER

OnOdometry = Callable[[Pose, float, float, float], None]


class TopicLink(CmdVel):
    """A base that takes `cmd_vel` and gives `odom`."""

    def __init__(self, node: Node, profile: Profile, on_odometry: OnOdometry) -> None:
        assert profile.cmd_vel and profile.odom
        super().__init__(node, profile.cmd_vel)
        self._odom, self._on_odometry = node.resolve_topic_name(profile.odom), on_odometry
        node.create_subscription(Odometry, self._odom, self._on_message, ANY_PUBLISHER)

    def poll(self) -> None:
        """Raise what is wrong with the link."""
        if not self.connect():
            raise Fault("no_base", f"nothing takes Twist or TwistStamped on {self.topic}")
        if self._node.count_publishers(self._odom) > 1:
            raise Fault("second_base", f"more than one node publishes {self._odom}")

    def close(self) -> None:
        """Nothing to let go of."""

    def _on_message(self, message: Odometry) -> None:
        stamp, twist = contract.nanoseconds(message), message.twist.twist
        self.clock_offset = stamp - time.monotonic_ns()
        pose = contract.read_pose(message.pose.pose)
        self._on_odometry(pose, twist.linear.x, twist.angular.z, stamp / 1e9)


class SerialLink(Whill):
    """A WHILL, with the same methods."""

    clock_offset = 0

    def __init__(self, profile: Profile, on_odometry: OnOdometry) -> None:
        assert profile.port
        super().__init__(profile.port, profile.limits.track, profile.odom_rate)
        self._on_odometry = on_odometry

    def poll(self) -> None:
        """Read the port, and raise what is wrong with the chair."""
        for sample in self.read(time.monotonic()):
            self._on_odometry(*sample)
        if self.fault:
            raise self.fault
