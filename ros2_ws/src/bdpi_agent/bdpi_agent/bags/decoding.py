"""From a message's bytes to its values. One fixed set of definitions serves Foxy to Lyrical."""

import struct
from functools import cache
from typing import Any

ODOMETRY = "nav_msgs/msg/Odometry"
RESULT = "diagnostic_msgs/msg/DiagnosticArray"
TEXT = "std_msgs/msg/String"
COMMAND = "std_msgs/msg/Int64MultiArray"
SCAN = "sensor_msgs/msg/LaserScan"
POSE = "geometry_msgs/msg/PoseStamped"

_LAYOUTS = {
    order: (
        struct.Struct(f"{order}iII"),
        struct.Struct(f"{order}I"),
        struct.Struct(f"{order}2d8x4d288x2d24xd"),
    )
    for order in "<>"
}


@cache
def typestore() -> Any:
    """The definitions, from rosbags."""
    from rosbags.typesys import Stores, get_typestore

    return get_typestore(Stores.ROS2_HUMBLE)


def odometry_row(data: bytes, ros1: bool) -> tuple[int, tuple[float, ...], bytes]:
    """An Odometry's stamp in ns; its x, y, quaternion and velocity (x, y, yaw); and its frame.

    A bag may hold millions of these, and only nine of their 85 numbers matter. `rosbags` decodes
    the same values, but takes about 15 times as long over each message.
    """
    header, length, numbers = _LAYOUTS["<" if ros1 or data[1:2] == b"\1" else ">"]
    seconds, nanos, frame_size = header.unpack_from(data, 4)  # after `seq`, or CDR's own header
    at = 16 + frame_size if ros1 else (16 + frame_size + 3) & ~3
    at += 4 + length.unpack_from(data, at)[0]
    at = at if ros1 else ((at + 3) & ~7) + 4
    return seconds * 10**9 + nanos, numbers.unpack_from(data, at), data[16 : 16 + frame_size]


def decode(data: bytes, kind: str) -> Any:
    """Any message in CDR, with the fields that rclpy would give it."""
    from rosbags.serde import SerdeError

    try:
        return typestore().deserialize_cdr(data, kind)
    except (SerdeError, AssertionError, IndexError) as error:
        raise ValueError(f"not a {kind}") from error


def as_cdr(data: bytes, kind: str, ros1: bool) -> bytes:
    """A message as ROS 2 sends it."""
    return bytes(typestore().ros1_to_cdr(data, kind)) if ros1 else data
