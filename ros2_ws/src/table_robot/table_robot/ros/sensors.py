"""How a real base's sensors are wired to `RealBase`."""

from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import BatteryState, LaserScan
from std_msgs.msg import Bool

from table_robot.bases.real import RealBase
from table_robot.protocol import contract
from table_robot.ros.topics import LateSubscription
from table_robot.safety.collision import Obstacles

CHARGED = (BatteryState.POWER_SUPPLY_STATUS_CHARGING, BatteryState.POWER_SUPPLY_STATUS_FULL)


def connect_sensors(node: Node, base: RealBase) -> dict[str, LateSubscription]:
    """A subscription for each sensor that the profile names, by topic."""
    profile = base.profile
    wanted: dict[str, dict[Any, Callable[[Any], None]]] = {}
    if profile.localiser:
        wanted[profile.localiser.topic] = {
            PoseStamped: lambda message: base.on_fix(contract.read_pose(message.pose)),
            **dict.fromkeys(
                (PoseWithCovarianceStamped, Odometry),
                lambda message: base.on_fix(contract.read_pose(message.pose.pose)),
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
