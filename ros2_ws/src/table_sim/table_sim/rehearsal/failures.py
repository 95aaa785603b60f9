"""Sensors that keep talking while they are wrong, as filters for `Bench.filters`.

Each begins to fail with the first report that it is given.
"""

import math
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from table_robot.bases.base import LaserScan
from table_robot.geometry import Pose, wrap
from table_sim.rehearsal.base import Report

Filter = Callable[[Report], Report]


def freeze(*fields: str) -> Filter:
    """These fields of the report keep their value; with `stamp`, the whole message repeats."""
    held: dict[str, object] = {}

    def frozen(report: Report) -> Report:
        values = {name: held.setdefault(name, getattr(report, name)) for name in fields}
        return report._replace(**values)  # type: ignore[arg-type]

    return frozen


def slide(field: str, x: float = 0.0, y: float = 0.0, yaw: float = 0.0) -> Filter:
    """The pose in this field slides away, at these rates in m/s and rad/s, in its own frame."""
    began: list[float] = []

    def sliding(report: Report) -> Report:
        began[:] = began or [report.stamp]
        seconds, pose = report.stamp - began[0], getattr(report, field)
        wrong = Pose(pose.x + x * seconds, pose.y + y * seconds, wrap(pose.yaw + yaw * seconds))
        return report._replace(**{field: wrong})  # type: ignore[arg-type]

    return sliding


def blind(value: float = math.nan, towards: float = 0.0, width: float = math.tau) -> Filter:
    """The beams in a sector of the scan, all of it by default, give this range."""

    def blinded(report: Report) -> Report:
        scan = report.scan
        assert scan
        ranges = np.array(scan.ranges)
        ranges[_in_sector(scan, towards, width)] = value
        return report._replace(scan=scan._replace(ranges=ranges))

    return blinded


def late_scans(delay: int, loop: bool = False) -> Filter:
    """Each scan is so many scans old or, with `loop`, the first so many come again and again."""
    scans: deque[Any] = deque(maxlen=delay)

    def delayed(report: Report) -> Report:
        scans.append(scans[0] if loop and len(scans) == delay else report.scan)
        return report._replace(scan=scans[0])

    return delayed


def mounted_wrongly(yaw: float = 0.0, upside_down: bool = False) -> Filter:
    """The scanner is turned by this angle from where it is said to be, or hangs upside down."""

    def turned(report: Report) -> Report:
        scan = report.scan
        assert scan
        beams = np.arange(np.size(scan.ranges))
        beams = (-beams if upside_down else beams) + round(yaw / scan.angle_increment)
        return report._replace(scan=scan._replace(ranges=np.take(scan.ranges, beams, mode="wrap")))

    return turned


def held_up(delay: int) -> Filter:
    """Each scan comes so many scans late, with its own stamp."""
    reports: deque[Report] = deque(maxlen=delay + 1)

    def delayed(report: Report) -> Report:
        reports.append(report)
        return reports[0]

    return delayed


def freeze_sector(width: float) -> Filter:
    """The beams in this angle about the scanner's own zero keep their ranges."""
    first: list[Any] = []

    def frozen(report: Report) -> Report:
        scan = report.scan
        assert scan
        first[:] = first or [scan.ranges]
        ranges = np.where(_in_sector(scan, 0.0, width), first[0], scan.ranges)
        return report._replace(scan=scan._replace(ranges=ranges))

    return frozen


def _in_sector(scan: LaserScan, towards: float, width: float) -> Any:
    angles = scan.angle_min + scan.angle_increment * np.arange(np.size(scan.ranges))
    return np.cos(angles - towards) >= math.cos(width / 2)
