"""How a real base and its sensors are wired to `RealBase`."""

import time
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import BatteryState, LaserScan
from std_msgs.msg import Bool

from table_robot import wire
from table_robot.base import Fault
from table_robot.driver.obstacles import Obstacles
from table_robot.driver.profile import Profile
from table_robot.driver.real_base import RealBase
from table_robot.driver.whill import Whill
from table_robot.geometry import Pose
from table_robot.ros.cmd_vel import CmdVel
from table_robot.ros.topics import ANY_PUBLISHER, LateSubscription

OnOdometry = Callable[[Pose, float, float, float], None]
CHARGED = (BatteryState.POWER_SUPPLY_STATUS_CHARGING, BatteryState.POWER_SUPPLY_STATUS_FULL)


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
        stamp, twist = wire.nanoseconds(message), message.twist.twist
        self.clock_offset = stamp - time.monotonic_ns()
        pose = wire.read_pose(message.pose.pose)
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


def connect_sensors(node: Node, base: RealBase) -> dict[str, LateSubscription]:
    """A subscription for each sensor that the profile names, by topic."""
    profile = base.profile
    wanted: dict[str, dict[Any, Callable[[Any], None]]] = {}
    if profile.localiser:
        wanted[profile.localiser.topic] = {
            PoseStamped: lambda message: base.on_fix(wire.read_pose(message.pose)),
            **dict.fromkeys(
                (PoseWithCovarianceStamped, Odometry),
                lambda message: base.on_fix(wire.read_pose(message.pose.pose)),
            ),
        }
    if scan := profile.scan:
        wanted[scan.topic] = {
            LaserScan: lambda m: base.on_scan(
                Obstacles(scan, m.ranges, m.angle_min, m.angle_increment, m.range_min)
            )
        }
    if profile.contact:
        wanted[profile.contact.topic] = {
            Bool: lambda message: base.on_contact(message.data),
            BatteryState: lambda message: base.on_contact(message.power_supply_status in CHARGED),
        }
    return {topic: LateSubscription(node, topic, kinds) for topic, kinds in wanted.items()}
