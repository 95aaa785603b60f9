"""Where a scanner sits on its robot, by the robot's static transforms."""

import math
from collections.abc import Sequence

from transforms3d.quaternions import quat2mat

from table_robot.bases.profile import Scan
from table_robot.geometry import wrap

LEVEL = 0.05  # radians of tilt, at which a beam from 0.2 m up meets the floor 4 m away
SAME, SAME_YAW = 0.005, 0.005  # in m and rad
FARTHEST = 2.0  # metres from the turning centre


def mounted(scan: Scan, position: Sequence[float], rotation: Sequence[float]) -> Scan:
    """The scanner at this x, y and z, turned by this quaternion of x, y, z and w."""
    if not math.isfinite(sum(position) + sum(rotation)) or not any(rotation):
        raise ValueError("the scanner's transform is not valid")
    turn = quat2mat([rotation[3], *rotation[:3]])
    if (tilt := math.acos(min(abs(turn[2, 2]), 1.0))) > LEVEL:
        raise ValueError(f"the scanner is tilted by {math.degrees(tilt):.0f}°, and must be level")
    if math.hypot(*position[:2]) > FARTHEST:
        raise ValueError(f"the scanner's transform puts it over {FARTHEST:g} m from the robot")
    yaw, upside_down = math.atan2(turn[1, 0], turn[0, 0]), bool(turn[2, 2] < 0)
    x, y, _ = map(float, position)
    return scan.model_copy(update={"x": x, "y": y, "yaw": yaw, "upside_down": upside_down})


def same_place(one: Scan, other: Scan) -> bool:
    """Whether two mountings are as good as the same."""
    apart, turned = math.hypot(one.x - other.x, one.y - other.y), wrap(one.yaw - other.yaw)
    return apart <= SAME and abs(turned) <= SAME_YAW and one.upside_down == other.upside_down


def describe(scan: Scan) -> str:
    """A mounting in words."""
    way_up = "upside down" if scan.upside_down else "upright"
    return f"x {scan.x:.3f}, y {scan.y:.3f}, yaw {scan.yaw:.3f}, {way_up}"
