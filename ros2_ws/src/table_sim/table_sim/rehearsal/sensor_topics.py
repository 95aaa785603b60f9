"""A rehearsed base's scanner, contact and localiser, on the topics of its profile."""

import numpy as np
from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool

from table_robot.bases.profile import TF, Profile
from table_robot.geometry import Pose
from table_robot.protocol import messages
from table_robot.ros import transforms
from table_robot.ros.topics import ANY_PUBLISHER
from table_robot.task.file import AnyTask
from table_robot.task.room import RoomTask
from table_sim.physics.robots import Robot
from table_sim.rehearsal.arena import SCAN_PERIOD
from table_sim.rehearsal.base import Report
from table_sim.scene_topics import SceneTopics

POSES = "localiser"  # their topic, unless the profile names another
DATED_AHEAD = 1.0  # seconds, as AMCL dates its transform
RESTARTED = 0.1  # metres or radians by which a chair's odometry differs once its driver restarts


class SensorTopics:
    """In a room it publishes transforms too, as a robot's own nodes and AMCL do."""

    def __init__(self, node: Node, profile: Profile, task: AnyTask, robot: Robot) -> None:
        self._profile, localiser = profile, profile.localiser
        topic = localiser.topic if localiser and localiser.topic != TF else POSES
        self._scans = profile.scan and node.create_publisher(
            LaserScan, profile.scan.topic, ANY_PUBLISHER
        )
        self._contact = profile.contact and messages.publisher(node, Bool, profile.contact.topic)
        self._scene: SceneTopics | None = None
        self._scan_period, qos = SCAN_PERIOD, messages.RELIABLE
        if isinstance(task, RoomTask) and profile.scan:
            self._scene = SceneTopics(node, task, robot, profile.scan, profile.frames, "/")
            self._scan_period, qos = 1 / task.scanner.rate, messages.NEWEST
        self._poses = messages.publisher(node, PoseStamped, topic, qos)
        self.poses_topic: str = self._poses.topic_name
        self._chairs_frames = transforms.Listener(node) if self._scene and profile.port else None
        self._correction: Pose | None = None

    def publish(self, report: Report) -> None:
        """All but odometry."""
        if report.fix:
            fix = PoseStamped()
            fix.header.stamp = messages.stamp(round((report.stamp - report.fix_age) * 1e9))
            fix.header.frame_id = self._profile.frames.map
            messages.write_pose(fix.pose, report.fix)
            self._poses.publish(fix)
        if self._scans and report.scan:
            scan = messages.scan_message(round((report.stamp - report.sweep) * 1e9), report.scan)
            scan.scan_time = self._scan_period
            scan.time_increment = report.sweep / (len(scan.ranges) - 1)
            self._scans.publish(scan)
        if self._contact:
            self._contact.publish(Bool(data=report.contact))
        if self._scene:
            self._publish_transforms(self._scene.broadcaster, report)

    def _publish_transforms(self, broadcaster: transforms.Broadcaster, report: Report) -> None:
        frames, stamp = self._profile.frames, round(report.stamp * 1e9)
        if self._chairs_frames:
            self._follow_chair(self._chairs_frames, report)
        else:
            self._correction = report.correction
            broadcaster.send(transforms.planar(frames.odom, frames.base, stamp, report.odometry))
        if self._profile.localiser and self._correction and report.scan:
            stamp += round(DATED_AHEAD * 1e9)
            broadcaster.send(transforms.planar(frames.map, frames.odom, stamp, self._correction))

    def _follow_chair(self, listener: transforms.Listener, report: Report) -> None:
        """A chair's odometry is the driver's, in a frame that the driver chooses."""
        frames = self._profile.frames
        if report.correction and (found := listener.find(frames.odom, frames.base)):
            pose, odometry = report.correction.then(report.odometry), transforms.pose_of(found)
            off = self._correction and self._correction.then(odometry).seen_from(pose)
            if report.fix or not off or np.abs(off).max() > RESTARTED:
                self._correction = pose.then(Pose(0, 0, 0).seen_from(odometry))
