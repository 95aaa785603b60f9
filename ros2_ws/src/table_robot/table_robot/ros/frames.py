"""How a real base in a room is wired to its robot's transforms."""

import math
from collections.abc import Iterator

from rclpy.node import Node

from table_robot.bases.profile import TF
from table_robot.bases.room import RealRoomBase
from table_robot.geometry import Pose
from table_robot.localisation.mounting import describe, same_place
from table_robot.protocol import contract
from table_robot.ros import transforms
from table_robot.ros.process import steady_timer
from table_robot.safety.findings import Finding

LOOK_EVERY = 0.1  # seconds
NO_TF = "tf2_ros is not installed: name a localiser's poses with --localiser, such as /amcl_pose"


class RobotFrames:
    """Takes the pose and the scanner's mounting from them, and gives them a WHILL's odometry."""

    def __init__(self, node: Node, base: RealRoomBase) -> None:
        self._node, self._base, self._frames = node, base, base.profile.frames
        self.listener = transforms.Listener(node)
        self._broadcaster = transforms.Broadcaster(node) if base.profile.port else None
        self._scan_frame, self._mounted = "", False
        self._stamp = math.nan
        if base.profile.localiser and base.profile.localiser.topic == TF:
            steady_timer(node, LOOK_EVERY, self._look_for_pose)
            if not transforms.INSTALLED:
                node.get_logger().warning(NO_TF)

    def on_odometry(self, pose: Pose) -> None:
        """A chair has no node of its own to tell a localiser how it moves."""
        if self._broadcaster:
            frames, age = self._frames, round(1e9 * self._base.limits.latency / 2)
            then = self._node.get_clock().now().nanoseconds - age
            self._broadcaster.send(transforms.planar(frames.odom, frames.base, then, pose))

    def before_scan(self, frame: str) -> None:
        """Look where the scanner is whose scan is about to be handed on."""
        self._scan_frame = frame
        if found := self.listener.find(self._frames.base, frame):
            at, q, self._mounted = found.transform.translation, found.transform.rotation, True
            self._base.mount((at.x, at.y, at.z), (q.x, q.y, q.z, q.w))

    def findings(self) -> Iterator[Finding]:
        """What the doctor says of the transforms."""
        frames, profile, mounting = self._frames, self._base.profile, self._base.scans.mounting
        assert profile.scan
        by_tf = profile.localiser and profile.localiser.topic == TF
        if not transforms.INSTALLED:
            yield Finding(not by_tf, NO_TF if by_tf else "tf2_ros is not installed, nor needed")
        elif by_tf:
            for parent, child in ((frames.map, frames.odom), (frames.odom, frames.base)):
                if self.listener.find(parent, child):
                    yield Finding(True, f"TF places {child} in {parent}")
                else:
                    yield Finding(False, f"TF does not place {child} in {parent}: see `frames`")
        source = "TF" if self._mounted else "the profile"
        yield Finding(True, f"by {source}, the scanner is at {describe(mounting)}")
        if not same_place(mounting, profile.scan):
            yield Finding(True, f"that overrules the profile's {describe(profile.scan)}")
        if transforms.INSTALLED and self._scan_frame and not self._mounted:
            missing = f"TF does not place the scans' frame {self._scan_frame} in {frames.base}"
            yield Finding(not by_tf, f"{missing}, as a localiser needs it to")

    def _look_for_pose(self) -> None:
        """As with Nav2, the newest correction counts, although it is dated ahead."""
        frames, find = self._frames, self.listener.find
        correction, robot = find(frames.map, frames.odom), find(frames.odom, frames.base)
        if not (correction and robot):
            return
        stamp = contract.nanoseconds(correction) / 1e9
        if stamp != self._stamp or not stamp:  # a static transform has no stamp, and never ages
            self._stamp = stamp
            robot_stamp = contract.nanoseconds(robot) / 1e9
            poses = transforms.pose_of(correction), transforms.pose_of(robot)
            self._base.on_transform(poses[0], stamp, poses[1], robot_stamp)
