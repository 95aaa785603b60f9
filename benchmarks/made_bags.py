"""Bags as other people's tools write them, made with rosbags, for benchmarks and tests."""

import math
from pathlib import Path

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from table_robot.geometry import Pose, wrap
from table_robot.task.file import Task

ODOMETRY, TWIST = "nav_msgs/msg/Odometry", "geometry_msgs/msg/Twist"
STORE, STORE1 = get_typestore(Stores.ROS2_JAZZY), get_typestore(Stores.ROS1_NOETIC)
EPOCH, PERIOD = 1_700_000_000, 0.05
Sample = tuple[float, Pose, float, float]  # time, pose, linear and angular velocity


def twist(linear: float, angular: float, store=STORE):
    vector = store.types["geometry_msgs/msg/Vector3"]
    return store.types[TWIST](vector(linear, 0, 0), vector(0, 0, angular))


def odometry(sample: Sample, frame: str = "odom", child: str = "base_link", store=STORE):
    """A yaw of None gives a quaternion of zeros."""
    (time, pose, linear, angular), types = sample, store.types
    stamp = types["builtin_interfaces/msg/Time"](*divmod(EPOCH * 10**9 + round(time * 1e9), 10**9))
    header = types["std_msgs/msg/Header"](*[7] * (store is STORE1), stamp, frame)
    heading = (0, 0) if pose.yaw is None else (math.sin(pose.yaw / 2), math.cos(pose.yaw / 2))
    place = types["geometry_msgs/msg/Pose"](
        types["geometry_msgs/msg/Point"](pose.x, pose.y, 0),
        types["geometry_msgs/msg/Quaternion"](0, 0, *heading),
    )
    return types[ODOMETRY](
        header,
        child,
        types["geometry_msgs/msg/PoseWithCovariance"](place, np.ones(36)),
        types["geometry_msgs/msg/TwistWithCovariance"](twist(linear, angular, store), np.ones(36)),
    )


def write_bag(
    path: Path, topics: dict[str, list[Sample]], kind: str = "mcap", compress=None
) -> Path:
    """Odometry topics and a `/cmd_vel`. `kind` is mcap, db3 or bag."""
    if kind == "bag":
        path, store, serialize = path.with_suffix(".bag"), STORE1, STORE1.serialize_ros1
        writer = rosbag1.Writer(path)
        writer.chunk_threshold = 20_000
        if compress:
            writer.set_compression(writer.CompressionFormat[compress])
    else:
        store, serialize = STORE, STORE.serialize_cdr
        plugin = rosbag2.StoragePlugin["MCAP" if kind == "mcap" else "SQLITE3"]
        writer = rosbag2.Writer(path, version=8, storage_plugin=plugin)
        if compress:
            writer.set_compression(
                rosbag2.CompressionMode[compress], rosbag2.CompressionFormat.ZSTD
            )
    with writer:
        commands = writer.add_connection("/cmd_vel", TWIST, typestore=store)
        for topic, samples in topics.items():
            connection = writer.add_connection(topic, ODOMETRY, typestore=store)
            for sample in samples:
                logged = EPOCH * 10**9 + round(sample[0] * 1e9)
                writer.write(commands, logged, serialize(twist(*sample[2:], store), TWIST))
                writer.write(connection, logged, serialize(odometry(sample, store=store), ODOMETRY))
    return path


def scripted_drive(task: Task, seed: int) -> list[Sample]:
    """A smooth, wavering drive from about the start into the dock, in a frame of its own."""
    rng, dock, samples = np.random.default_rng(seed), task.dock.pose, []
    frame = Pose(*rng.uniform(-3, 3, 3).tolist())
    pose = task.start.pose.then(Pose(*rng.uniform(-0.02, 0.02, 3).tolist()))
    bend, phase, linear, angular = rng.uniform(-0.3, 0.3), rng.uniform(0, 6), 0.0, 0.0
    while (distance := pose.distance_to(dock)) > 0.01 and len(samples) < 4000:
        time = len(samples) * PERIOD
        samples.append((time, frame.then(pose), linear, angular))
        ahead, left, _ = dock.moved(-0.5 * distance).seen_from(pose)
        sway = (bend + 0.15 * math.sin(1.5 * time + phase)) * min(3 * distance**2, 1)
        aim = wrap(math.atan2(left, ahead) + sway)
        linear += 0.2 * (min(0.1, 0.02 + distance / 2) * max(math.cos(aim), 0) ** 2 - linear)
        angular += 0.3 * (min(max(2.5 * aim, -1), 1) - angular)
        pose = pose.moved(linear * PERIOD, angular * PERIOD)
    return samples
