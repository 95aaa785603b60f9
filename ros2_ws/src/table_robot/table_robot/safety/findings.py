"""What the doctor concludes from its measurements. None means that they allow no conclusion."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from table_robot.bases.base import Limits
from table_robot.bases.profile import Localiser
from table_robot.bases.real import RealBase
from table_robot.geometry import Pose
from table_robot.localisation.estimator import Fix
from table_robot.safety.collision import Obstacles, in_the_way
from table_robot.task.file import Action
from table_robot.task.shapes import Points

FEWEST_SAMPLES = 8
SURE = 6  # standard errors, by which a slide must stand out from noise
SCALE_ERROR = 0.05  # share by which odometry and the localiser may differ, past the latter's error
FEWEST_POINTS = 10


class Finding(NamedTuple):
    """One line of the doctor's report."""

    good: bool
    text: str


class Snapshot(NamedTuple):
    """What each source says of a robot at rest."""

    odometry: Pose
    commanded: tuple[float, float]  # distance and angle so far, whatever their direction
    moved: tuple[float, float]  # the same, by odometry
    fix: Fix | None
    fixed_at: float
    points: Points | None

    @classmethod
    def of(cls, base: RealBase) -> "Snapshot":
        """As things are now."""
        tracker, seen = base.tracker, base.scans and base.scans.obstacles
        commanded, moved = ((h.travel, h.turn) for h in (tracker.commands, tracker.moves))
        points = seen.points if seen else None
        return cls(base.read().odometry, commanded, moved, tracker.fix, tracker.fixed_at, points)


def extent(action: Action, change: Pose) -> tuple[float, str]:
    """How much of a change is of the action's kind, and its unit."""
    return (change.yaw, "rad") if action.turn else (change.x, "m")


def _offsets(poses: dict[float, Pose]) -> np.ndarray:
    first = next(iter(poses.values()))
    return np.array([pose.seen_from(first) for pose in poses.values()])


def stands_still(name: str, poses: dict[float, Pose], speed: float, spin: float) -> Finding | None:
    """Whether poses, by their time, show no trend faster than `speed` and `spin`."""
    if len(poses) < FEWEST_SAMPLES:
        return None
    times, offsets = np.array(list(poses)), _offsets(poses)
    times, offsets = times - times.mean(), offsets - offsets.mean(axis=0)
    rates = times @ offsets / (times @ times)
    noise = (offsets - np.outer(times, rates)).std(axis=0) / math.sqrt(times @ times)
    x, y, yaw = np.where(abs(rates) > SURE * noise, rates, 0.0)
    if math.hypot(x, y) <= speed and abs(yaw) <= spin:
        return Finding(True, f"{name} stands still")
    rate = f"{1000 * math.hypot(x, y):.1f} mm/s and {abs(yaw):.3f} rad/s"
    return Finding(False, f"{name} slides at {rate}, while the robot should stand")


def scatter(poses: dict[float, Pose], localiser: Localiser) -> Finding | None:
    """Whether the poses of a standing robot keep within the stated errors."""
    if len(poses) < FEWEST_SAMPLES:
        return None
    x, y, yaw = np.ptp(_offsets(poses), axis=0) / 2
    return Finding(
        bool(max(x, y) <= localiser.error and yaw <= localiser.yaw_error),
        f"the localiser scatters by {max(x, y):.4f} m and {yaw:.4f} rad, "
        f"and the profile allows {localiser.error:g} and {localiser.yaw_error:g}",
    )


def view(seen: Obstacles, limits: Limits) -> Finding:
    """Whether the scanner would let the robot move."""
    if gap := seen.blind_sector(forwards=True):
        return Finding(False, f"the scanner has no return in the {math.degrees(gap):.0f}° ahead")
    if in_the_way(seen.points, limits, 0.0):
        return Finding(
            False, "the scanner sees something within the robot's radius: see `scan.min_range`"
        )
    return Finding(True, f"{len(seen.points)} of {len(seen.ranges)} beams have a return")


def contact(docked: bool | None) -> Finding:
    """A robot that is examined stands clear of its dock."""
    if docked is None:
        return Finding(False, "the battery does not say whether it charges: it is no `contact`")
    if docked:
        return Finding(False, "the contact signal says docked: take the robot off, or it is stuck")
    return Finding(True, "the contact signal says not docked")


def against_commands(
    action: Action, before: Snapshot, after: Snapshot, gains: tuple[float, float]
) -> Finding | None:
    """Trimming makes a step look right even if odometry's scale, or the base's, is wrong."""
    kind = bool(action.turn)
    asked, made = (
        after.commanded[kind] - before.commanded[kind],
        after.moved[kind] - before.moved[kind],
    )
    if not asked or gains[0] * made <= asked <= gains[1] * made:
        return None
    return Finding(False, f"{action.name}: odometry shows {made / asked:.0%} of what was commanded")


def against_localiser(action: Action, before: Snapshot, after: Snapshot) -> Finding | None:
    """Whether the localiser saw the same move as odometry."""
    if not (before.fix and after.fix) or after.fixed_at == before.fixed_at:
        return None
    change, seen = (
        after.odometry.seen_from(before.odometry),
        after.fix.pose.seen_from(before.fix.pose),
    )
    (made, unit), (size, _) = extent(action, change), extent(action, seen)
    text = f"{action.name}: the localiser saw {size:+.3f} {unit}, and odometry {made:+.3f}"
    if action.turn:
        off, allowed = abs(size - made), before.fix.yaw_error + after.fix.yaw_error
    else:
        off = seen.distance_to(change)
        allowed = before.fix.error + after.fix.error + before.fix.yaw_error * abs(made)
    if off <= allowed + SCALE_ERROR * abs(made):
        return Finding(True, text)
    if not action.turn and abs(seen.y - change.y) > abs(size - made):
        return Finding(False, f"{text}: its heading is not the robot's")
    share = size / made if made else math.inf
    if abs(share) < 0.2:
        return Finding(False, f"{text}: the localiser is frozen")
    return Finding(False, f"{text}: the {'sign' if share < 0 else 'scale'} of one is wrong")


def against_scanner(action: Action, before: Snapshot, after: Snapshot) -> Finding | None:
    """Finds a scanner that saw the opposite move: it is upside down, or faces backwards."""
    old, new = before.points, after.points
    if old is None or new is None or min(len(old), len(new)) < FEWEST_POINTS:
        return None

    def misfit(move: Pose) -> float:
        moved = complex(move.x, move.y) + cmath.rect(1, move.yaw) * new
        return float(np.median(abs(moved[:, None] - old).min(axis=1)))

    opposite = before.odometry.seen_from(after.odometry)
    if 2 * misfit(opposite) >= misfit(after.odometry.seen_from(before.odometry)):
        return None
    return Finding(False, f"{action.name}: the scanner saw the opposite move; check its mounting")
