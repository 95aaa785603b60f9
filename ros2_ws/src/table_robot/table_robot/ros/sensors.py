"""How a real base's sensors are wired to `RealBase`."""

from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import BatteryState, LaserScan
from std_msgs.msg import Bool

from table_robot.bases.base import LaserScan as ScanValues
from table_robot.bases.profile import TF
from table_robot.bases.real import RealBase
from table_robot.protocol import contract
from table_robot.ros.topics import LateSubscription

try:
    from irobot_create_msgs.msg import DockStatus, HazardDetectionVector
except ImportError:
    DockStatus = HazardDetectionVector = None

FULL = 0.95  # share of the battery's capacity
TRICKLE = 0.05  # amperes that are no sign of charging or of discharging
# The types of irobot_create_msgs/HazardDetection. Type 0, BACKUP_LIMIT, is no hazard.
HAZARDS = {1: "a bump", 2: "a cliff", 3: "a stalled wheel", 4: "a wheel drop", 5: "a near object"}
BACKUP_LIMIT, WHEEL_DROP = 0, 4

Callbacks = dict[Any, Callable[[Any], None]]


def on_charger(battery: BatteryState) -> bool | None:
    """Whether the battery is on its charger, or None if the message does not tell.

    A Create 3 sets no status, but its current is positive while it charges. A TurtleBot3 sets
    neither. NOT_CHARGING is said both of a full battery on its charger and of one in use.
    """
    status, current = battery.power_supply_status, battery.current
    if status == BatteryState.POWER_SUPPLY_STATUS_UNKNOWN:
        return bool(current > 0) if abs(current) > TRICKLE else None
    if status == BatteryState.POWER_SUPPLY_STATUS_NOT_CHARGING:
        in_use = current < -TRICKLE or battery.percentage < FULL
        return not in_use
    return status in (
        BatteryState.POWER_SUPPLY_STATUS_CHARGING,
        BatteryState.POWER_SUPPLY_STATUS_FULL,
    )


def report_hazards(base: RealBase, message: Any) -> None:
    """Hand on a Create 3's HazardDetectionVector. A type that is not known counts as a hazard."""
    kinds = sorted({detection.type for detection in message.detections} - {BACKUP_LIMIT})
    names = [HAZARDS.get(kind, f"hazard {kind}") for kind in kinds]
    base.on_hazards(names, lifted=WHEEL_DROP in kinds)


def connect_sensors(
    node: Node, base: RealBase, before_scan: Callable[[str], None] | None = None
) -> dict[str, LateSubscription]:
    """A subscription for each sensor that the profile names, by topic.

    `before_scan` is told the frame of each scan.
    """

    def on_scan(message: LaserScan) -> None:
        if before_scan:
            before_scan(message.header.frame_id)
        sweep = message.time_increment * (len(message.ranges) - 1)
        base.on_scan(_scan(message), _stamp(message), sweep)

    profile = base.profile
    wanted: dict[str, Callbacks] = {}
    if profile.localiser and profile.localiser.topic != TF:
        wanted[profile.localiser.topic] = _localiser(base)
    if profile.scan:
        wanted[profile.scan.topic] = {LaserScan: on_scan}
    if profile.contact:
        wanted[profile.contact.topic] = _contact(node, base)
    if profile.hazards:
        known = {HazardDetectionVector: lambda message: report_hazards(base, message)}
        wanted[profile.hazards] = known if HazardDetectionVector else {}
    on_change = profile.hazards, profile.contact and profile.contact.topic
    return {
        topic: LateSubscription(node, topic, kinds, lossless=topic in on_change)
        for topic, kinds in wanted.items()
    }


def _stamp(message: Any) -> float:
    return contract.nanoseconds(message) / 1e9


def _scan(message: LaserScan) -> ScanValues:
    return ScanValues(*(getattr(message, name) for name in ScanValues._fields))


def _localiser(base: RealBase) -> Callbacks:
    def on_pose(message: Any) -> None:
        pose = message.pose if isinstance(message, PoseStamped) else message.pose.pose
        base.on_fix(contract.read_pose(pose), _stamp(message))

    return dict.fromkeys((PoseStamped, PoseWithCovarianceStamped, Odometry), on_pose)


def _contact(node: Node, base: RealBase) -> Callbacks:
    def on_battery(message: BatteryState) -> None:
        base.on_contact(on_charger(message), _stamp(message))
        if base.read().contact is None:
            text = "the battery does not say whether it charges, so the pose decides what is docked"
            node.get_logger().warning(text, once=True)

    callbacks: Callbacks = {Bool: lambda m: base.on_contact(m.data), BatteryState: on_battery}
    if DockStatus:
        callbacks[DockStatus] = lambda m: base.on_contact(m.is_docked, _stamp(m))
    return callbacks
