"""The scans of a bag that somebody else recorded, each with the odometry of its moment."""

import math
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rosbags.highlevel import AnyReader

from bdpi_agent.bags.decoding import typestore
from table_robot.bases.base import LaserScan
from table_robot.geometry import Pose, wrap
from table_robot.localisation.views import View
from table_robot.task.room_parts import Scanner


class Taken(NamedTuple):
    view: View
    odometry: Pose
    travel: float  # metres since the first scan, with a radian of turning counted as 0.2 m


def read_scans(folder: Path) -> list[Taken]:
    """Those up to the first gap in the odometry."""
    track, scans, scanner = [], [], Scanner()
    with AnyReader([folder], default_typestore=typestore()) as reader:
        wanted = [c for c in reader.connections if c.topic in ("/odom", "/scan", "/tf_static")]
        for connection, _, data in reader.messages(wanted):
            message = reader.deserialize(data, connection.msgtype)
            if connection.topic == "/tf_static":
                mounts = {t.child_frame_id: t.transform.translation for t in message.transforms}
                scanner = Scanner(x=mounts["base_scan"].x)
                continue
            stamp = message.header.stamp.sec + message.header.stamp.nanosec / 1e9
            if connection.topic == "/scan":
                scan = LaserScan(*(getattr(message, name) for name in LaserScan._fields))
                scans.append((stamp + message.scan_time / 2, scan))
            elif not track or stamp - track[-1][0] < 1:
                place, turn = message.pose.pose.position, message.pose.pose.orientation
                track.append((stamp, place.x, place.y, 2 * math.atan2(turn.z, turn.w)))
    times, xs, ys, yaws = np.transpose(track)
    yaws = np.unwrap(yaws)
    travel = np.cumsum([0, *(np.hypot(np.diff(xs), np.diff(ys)) + 0.2 * abs(np.diff(yaws)))])
    taken = []
    for stamp, scan in scans:
        if times[0] <= stamp <= times[-1]:
            x, y, yaw, far = (float(np.interp(stamp, times, v)) for v in (xs, ys, yaws, travel))
            taken.append(Taken(View.of(scan, scanner), Pose(x, y, wrap(yaw)), far))
    return taken


def places(scans: list[Taken], count: int) -> list[tuple[Taken, range]]:
    """A mean of `count` scans for each time that the robot stood, and those scans' numbers."""
    found = []
    for _, group in groupby(range(len(scans)), lambda n: round(scans[n].travel / 0.005)):
        numbers = list(group)
        if len(numbers) >= count:
            used = range(numbers[0], numbers[count - 1] + 1)
            mean = View.averaged([scans[n].view for n in used])
            found.append((scans[used[count // 2]]._replace(view=mean), used))
    return found
