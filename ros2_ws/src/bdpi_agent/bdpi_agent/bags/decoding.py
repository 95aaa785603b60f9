"""From a message's bytes to its values. One fixed set of definitions serves Foxy to Lyrical."""

import struct
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

ODOMETRY = "nav_msgs/msg/Odometry"
RESULT = "diagnostic_msgs/msg/DiagnosticArray"
TEXT = "std_msgs/msg/String"
COMMAND = "std_msgs/msg/Int64MultiArray"

ODOMETRY_COLUMNS = 10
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


def odometry_row(data: bytes, ros1: bool) -> tuple[tuple[float, ...], bytes]:
    """Stamp, x, y, the quaternion, the velocity (x, y, yaw) and the frame of an Odometry.

    There are millions of these, and only ten of their 85 numbers matter.
    """
    header, length, numbers = _LAYOUTS["<" if ros1 or data[1:2] == b"\1" else ">"]
    seconds, nanos, frame_size = header.unpack_from(data, 4)  # after `seq`, or CDR's own header
    at = 16 + frame_size if ros1 else (16 + frame_size + 3) & ~3
    at += 4 + length.unpack_from(data, at)[0]
    at = at if ros1 else ((at + 3) & ~7) + 4
    return (seconds + nanos * 1e-9, *numbers.unpack_from(data, at)), data[16 : 16 + frame_size]


def decode(data: bytes, kind: str) -> Any:
    """Any message in CDR, with the fields that rclpy would give it."""
    from rosbags.serde import SerdeError

    try:
        return typestore().deserialize_cdr(data, kind)
    except (SerdeError, AssertionError, IndexError) as error:
        raise ValueError(f"not a {kind}") from error


def planar(table: NDArray[np.float64]) -> NDArray[np.float64]:
    """Rows of `odometry_row` as stamp, x, y, yaw, speed and turning rate."""
    stamp, x, y, qx, qy, qz, qw, vx, vy, turning = table.T
    with np.errstate(all="ignore"):
        yaw = np.arctan2(2 * (qw * qz + qx * qy), qw**2 + qx**2 - qy**2 - qz**2)
        return np.column_stack([stamp, x, y, yaw, np.hypot(vx, vy), abs(turning)])


def as_cdr(data: bytes, kind: str, ros1: bool) -> bytes:
    """A message as ROS 2 sends it."""
    return bytes(typestore().ros1_to_cdr(data, kind)) if ros1 else data
