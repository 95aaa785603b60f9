"""How commands reach a real base, and how its odometry comes back."""

import math
import os
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nav_msgs.msg import Odometry
from rclpy.node import Node

from table_robot.bases.base import Fault
from table_robot.bases.profile import Profile
from table_robot.bases.whill import Whill
from table_robot.geometry import Pose
from table_robot.process import namespaces
from table_robot.protocol import contract
from table_robot.ros.cmd_vel import CmdVel, is_ours
from table_robot.ros.topics import ANY_PUBLISHER
from table_robot.safety.last_run import BaseIdentity

OnOdometry = Callable[[Pose, float, float, float], None]
OTHERS_QUIET = 0.5  # seconds after another node's last command, until the robot can be armed
UNNAMED = "_NODE_NAME_UNKNOWN_"  # the graph learns of an endpoint before it learns of its node


class TopicLink(CmdVel):
    """A base that takes `cmd_vel` and gives `odom`."""

    def __init__(self, node: Node, profile: Profile, on_odometry: OnOdometry) -> None:
        assert profile.cmd_vel and profile.odom
        super().__init__(
            node, profile.cmd_vel, node.get_fully_qualified_name(), contract.ROBOT_FRAME
        )
        self._odom, self._on_odometry = node.resolve_topic_name(profile.odom), on_odometry
        node.create_subscription(Odometry, self._odom, self._on_message, ANY_PUBLISHER)
        self._overhearing: Any = None
        self._sent: deque[tuple[float, float]] = deque(maxlen=4 * ANY_PUBLISHER.depth)
        self._overruled_at = -math.inf

    def poll(self) -> None:
        """Raise what is wrong with the link."""
        if not self.connect():
            raise Fault("no_base", f"nothing takes Twist or TwistStamped on {self.topic}")
        self._overhearing = self._overhearing or self._node.create_subscription(
            self.kind, self.topic, self._on_command, ANY_PUBLISHER
        )
        if self._node.count_publishers(self._odom) > 1:
            raise Fault("second_base", f"more than one node publishes {self._odom}")

    @property
    def rival(self) -> Fault | None:
        """What to say if another node has sent a command just now."""
        if time.monotonic() - self._overruled_at < OTHERS_QUIET:
            return Fault("second_controller", f"another node sends commands on {self.topic}")
        return None

    def check_reached(self) -> None:
        """Raise a fault until commands are sure to reach the base. Call this only at rest."""
        if self.kind and not self.confirm():
            raise Fault("no_base", f"a subscriber of {self.topic} has yet to find the driver")

    def identify(self) -> BaseIdentity:
        """Which base this is."""
        name = f"domain {self._node.context.get_domain_id()} {self.topic}"
        publishers = self._node.get_publishers_info_by_topic(self._odom)
        rehearsing = namespaces.is_taken("", namespaces.REHEARSAL)
        if len(publishers) != 1 or (publishers[0].node_name == UNNAMED and rehearsing):
            raise Fault("no_base", f"it is not clear yet which node publishes {self._odom}")
        rehearsed = publishers[0].node_name == namespaces.REHEARSAL
        return BaseIdentity(name, bytes(publishers[0].endpoint_gid).hex() if rehearsed else None)

    def send(self, linear: float, angular: float) -> None:
        if linear or angular:
            self._sent.append((linear, angular))
        super().send(linear, angular)

    def close(self) -> None:
        """Nothing to let go of."""

    def _on_command(self, message: Any) -> None:
        twist = getattr(message, "twist", message)
        velocity = twist.linear.x, twist.angular.z
        # A driver on another computer marks its commands as this one does.
        if not is_ours(twist) or (any(velocity) and velocity not in self._sent):
            self._overruled_at = time.monotonic()

    def _on_message(self, message: Odometry) -> None:
        stamp, twist = contract.nanoseconds(message), message.twist.twist
        self.clock_offset = stamp - time.monotonic_ns()
        pose = contract.read_pose(message.pose.pose)
        self._on_odometry(pose, twist.linear.x, twist.angular.z, stamp / 1e9)


class SerialLink(Whill):
    """A WHILL, with the same methods."""

    clock_offset = 0
    rival: Fault | None = None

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

    def check_reached(self) -> None:
        """The chair sends odometry only once a command has reached it."""

    def identify(self) -> BaseIdentity:
        """Which chair this is. An adapter's number may change, but its name under by-id stays."""
        device = Path(os.path.realpath(self._device))
        if namespaces.is_taken(str(device), namespaces.REHEARSAL) and device.exists():
            return BaseIdentity(device.name, str(device.stat().st_ctime_ns))
        names = (name for name in Path("/dev/serial/by-id").glob("*") if name.resolve() == device)
        return BaseIdentity(str(min(names, default=device)), None)
