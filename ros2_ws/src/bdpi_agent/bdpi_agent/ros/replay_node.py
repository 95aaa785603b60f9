"""`bdpi replay`: a recording on its topics, moved into the namespace `replay`, or in PyBullet."""

import contextlib
import math
import re
import struct
import sys
import time
from itertools import chain
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rosbags.serde import SerdeError
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Float64, Float64MultiArray, Int64MultiArray, String
from visualization_msgs.msg import MarkerArray

from bdpi.storage import archive
from bdpi_agent.bags import decoding
from bdpi_agent.bags.contents import Contents, our_name, read_bag
from bdpi_agent.bags.formats.common import Topic
from bdpi_agent.bags.placement import ORIGIN, arena_frame, is_placed
from bdpi_agent.bags.playback import BURST, Playback
from bdpi_agent.bags.policy_comparison import compare_policy
from bdpi_agent.options import PlaybackOptions
from bdpi_agent.ros.markers import markers
from bdpi_agent.ros.topics import MARKERS, POSITION, SEEK, SPEED, TRAIL
from bdpi_agent.runs.identity import stored_task
from bdpi_agent.runs.models import find_model
from table_robot.geometry import Pose
from table_robot.protocol import contract
from table_robot.protocol.messages import LATCHED, RELIABLE
from table_robot.ros.process import Shell, run_node, steady_timer
from table_robot.ros.topics import type_name
from table_robot.task.file import AnyTask, Task

KINDS = {
    type_name(kind): kind
    for kind in (
        Odometry,
        DiagnosticArray,
        String,
        Int64MultiArray,
        Twist,
        TwistStamped,
        LaserScan,
        PoseStamped,
    )
}
DELIVERY = 0.3  # seconds that the last messages are given to arrive
LONGEST_TRAIL = 2_000
PLAIN_NAME = re.compile(r"[A-Za-z]\w*(/[A-Za-z_]\w*)*", re.ASCII)
DEPTH = 5 * BURST  # kept for resending: a fast replay outruns the queue of a live topic


def _task_to_show(bag: Contents, options: PlaybackOptions) -> AnyTask | None:
    """Only the window and a policy comparison need one."""
    task = bag.task_for(options.task)
    if not task and options.model and not bag.in_arena:  # one of ours had a task of its own
        task = stored_task(archive.read(find_model(options.model)))
    if not task and (options.gui or options.model):
        raise bag.unknown_task()
    return task


def _origin(bag: Contents, task: AnyTask | None, options: PlaybackOptions) -> Pose:
    """A path that is not placed in the arena is shown from the task's start."""
    if not isinstance(task, Task):
        return ORIGIN
    if is_placed(bag, options):
        return arena_frame(bag, task, options)
    return Pose(*bag.track.poses[0].tolist()).then(ORIGIN.seen_from(task.start.pose))


class Replay(Shell):
    """Every topic is published below this node's namespace, where no base and no driver listens."""

    def __init__(self, node: Node, options: PlaybackOptions) -> None:
        if not node.get_namespace().startswith("/replay"):
            raise ValueError("a replay keeps to a namespace that begins with `replay`")
        self._node, self._options = node, options
        self._bag = bag = read_bag(options.bag, options.odom_topic)
        bag.require_odometry()
        self._task = task = _task_to_show(bag, options)
        self._origin = _origin(bag, task, options)
        self._disputed = compare_policy(bag, task, options) if task and options.model else []
        self._prefix = next(
            (
                t.name.removesuffix(contract.TASK)
                for t in bag.topics
                if bag.task and our_name(t.name, t.type) == contract.TASK
            ),
            "",
        )
        self._names = {MARKERS, POSITION, SEEK, SPEED, TRAIL}
        if task and task is not bag.task:  # in place of any that was recorded
            self._names.add(contract.TASK)
            told = node.create_publisher(String, contract.TASK, LATCHED)
            told.publish(String(data=task.to_yaml()))
        self._publishers = {
            (t.name, t.type): self._publisher(t) for t in bag.topics if t.count and t.type in KINDS
        }
        self._markers = node.create_publisher(MarkerArray, MARKERS, RELIABLE)
        self._position = node.create_publisher(Float64MultiArray, POSITION, RELIABLE)
        self._trail = node.create_publisher(Float64MultiArray, TRAIL, RELIABLE)
        self._valid_poses = np.r_[0, np.cumsum(bag.track.valid)]  # by odometry messages played
        self._world: Any = None
        if task and options.gui:
            from table_sim.physics.room_world import RoomWorld
            from table_sim.physics.world import World

            self._world = (
                World(task, gui=True) if isinstance(task, Task) else RoomWorld(task, gui=True)
            )
            self._world.scene.mark(self._disputed)
        self._playback = playback = Playback(
            options.bag,
            lambda *topic: self._publishers.get(topic),
            time.monotonic,
            options.speed,
            options.delay,
        )
        self._played, self._ends_at = 0, math.inf
        node.create_subscription(Float64, SEEK, lambda m: playback.seek(m.data), RELIABLE)
        node.create_subscription(Float64, SPEED, lambda m: playback.set_speed(m.data), RELIABLE)
        steady_timer(node, 0.002, self._play)
        steady_timer(node, 0.1, self._publish_position)
        steady_timer(node, 0.04, self._show)

    def close(self) -> None:
        if self._world:
            self._world.close()

    def _publisher(self, topic: Topic) -> Any:
        name = topic.name.removeprefix(self._prefix).strip("/")
        live = LATCHED if our_name(topic.name, topic.type) else RELIABLE
        qos = QoSProfile(depth=DEPTH, durability=live.durability)
        if not PLAIN_NAME.fullmatch(name) or name in self._names:  # one type to a name
            return None
        if not self._node.resolve_topic_name(name).startswith(f"{self._node.get_namespace()}/"):
            raise ValueError(f"a replay cannot be remapped out of its namespace, as {name} is")
        self._names.add(name)
        return self._node.create_publisher(KINDS[topic.type], name, qos)

    def _play(self) -> None:
        """At the end, it waits for as long as someone could seek back."""
        for topic, data in self._playback.due():
            self._publish(topic, data)
        if not self._playback.ended:
            self._ends_at = math.inf
        elif self._ends_at == math.inf:
            self._show()
            print(f"played {self._played:,} messages in {self._node.get_namespace()}", flush=True)
            self._ends_at = time.monotonic() + DELIVERY
        elif time.monotonic() > self._ends_at:
            self.done = not (self._options.console or self._node.count_publishers(SEEK))

    def _publish_position(self) -> None:
        if self._position.get_subscription_count():
            playback = self._playback
            seconds = min(playback.position, playback.duration)
            data = [seconds, playback.duration, float(playback.speed)]
            self._position.publish(Float64MultiArray(data=data))
        if self._trail.get_subscription_count():
            self._trail.publish(Float64MultiArray(data=[*chain(*self._recent_poses(every=2))]))

    def _recent_poses(self, every: int) -> list[Pose]:
        passed = self._playback.passed[self._bag.odom_topic or ""]
        recent = self._bag.track.poses[: self._valid_poses[: passed + 1][-1]][-LONGEST_TRAIL:]
        return [Pose(*pose).seen_from(self._origin) for pose in recent[::-every][::-1].tolist()]

    def _publish(self, topic: Topic, data: bytes) -> None:
        self._played += 1
        with contextlib.suppress(struct.error, SerdeError):  # a message that is damaged
            data = decoding.as_cdr(data, topic.type, topic.ros1)
            self._publishers[topic.name, topic.type].publish(data)

    def _show(self) -> None:
        trail = self._recent_poses(every=10)
        if self._markers.get_subscription_count():
            self._markers.publish(markers(self._task, trail, self._disputed))
        if self._world and trail:
            try:
                self._world.show(trail[-1])
            except self._world.bullet.error:  # the window was closed
                self.done = True


def main() -> int:
    """Run the replay node."""
    return run_node("replay", PlaybackOptions, Replay, "replay")


if __name__ == "__main__":
    sys.exit(main())
