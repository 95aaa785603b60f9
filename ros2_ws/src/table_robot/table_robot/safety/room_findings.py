"""What the doctor concludes of a robot in a room. None means that there is no conclusion."""

import cmath
import math

from table_robot.bases.profile import Localiser
from table_robot.geometry import Pose
from table_robot.localisation.map_matching import pose_on_map
from table_robot.localisation.scan_matching import ScanMatcher
from table_robot.localisation.views import View
from table_robot.safety.collision import Obstacles
from table_robot.safety.findings import Finding
from table_robot.task.occupancy import OccupancyMap
from table_robot.task.room import RoomTask
from table_robot.task.shapes import hull

FEWEST_OWN = 5  # returns within the outline that noise does not explain
INSIDE = 0.02  # metres by which they are within it
LEAST_DRIVE, LEAST_TURN = 0.02, 0.05  # in m and rad, for a move to tell anything
NOISE, YAW_NOISE = 0.008, 0.015  # of a match, in m and rad
SCALE_ERROR = 0.05  # share by which a move may differ, past odometry's stated drift
YAW_ERROR, PLACE_ERROR = 0.03, 0.02  # of a mounting, in rad and m


def view(seen: Obstacles, task: RoomTask) -> list[Finding]:
    """Whether the scanner sees all round, as far as the profile says, and not the robot itself."""
    found = [Finding(True, f"{len(seen.points)} of {len(seen.ranges)} beams have a return")]
    outside = View(seen.points, seen.origin, 0.0).outside(hull(task.outline), -INSIDE)
    if (own := len(seen.points) - len(outside.points)) >= FEWEST_OWN:
        advice = "see `scan.min_range` and `scan.blind`"
        found.append(Finding(False, f"{own} returns lie within the robot's outline: {advice}"))
    for low, high in seen.dark_sectors:
        text = f"the scanner has no return from {low:.2f} to {high:.2f} rad"
        advice = "stand it clear of docks and walls; `scan.blind` is for what the robot hides"
        found.append(Finding(False, f"{text}: {advice}"))
    return found


def on_map(grid: OccupancyMap, scan: View, pose: Pose, localiser: Localiser) -> Finding:
    """Whether the task's map is the localiser's, and the localiser as good as the profile says."""
    if not (true := pose_on_map(grid, scan, pose)):
        return Finding(False, "the scan does not fit the task's map where the localiser says")
    x, y, yaw = pose.seen_from(true)
    return Finding(
        math.hypot(x, y) <= localiser.error + grid.resolution and abs(yaw) <= localiser.yaw_error,
        f"the scan fits the map {math.hypot(x, y):.2f} m and {abs(yaw):.2f} rad from the "
        f"localiser's pose, and the profile allows {localiser.error:g} and {localiser.yaw_error:g}",
    )


def against_odometry(name: str, before: View, after: View, move: Pose, drift: float) -> Finding:
    """Whether the scans saw the move that odometry did, which must be a drive or a turn."""
    travel = math.hypot(move.x, move.y)
    if travel < LEAST_DRIVE and abs(move.yaw) < LEAST_TURN:
        return Finding(False, f"{name}: the robot did not move; give it 0.5 m all round")
    match = ScanMatcher(before).match(after, Pose(0, 0, 0))
    if match.doubt:
        return Finding(False, f"{name}: the scans cannot be compared, as {match.doubt}")
    seen, shift = match.pose, complex(match.pose.x, match.pose.y)
    if drives := travel / LEAST_DRIVE > abs(move.yaw) / LEAST_TURN:
        size, made, unit, noise = abs(shift), travel, "m", NOISE
    else:
        size, made, unit, noise = seen.yaw, move.yaw, "rad", YAW_NOISE
    text = f"{name}: the scans show {size:.3f} {unit}, and odometry {made:.3f}"
    if size / made < -0.5:
        return Finding(False, f"{text}: the scanner is the other way up")
    if abs(size - made) > noise + (SCALE_ERROR + drift) * abs(made):
        return Finding(False, f"{text}: odometry's scale is wrong, or the scanner is frozen")
    if drives:
        angle = cmath.phase(complex(move.x, move.y) / shift)
        if abs(angle) > YAW_ERROR + NOISE / travel:
            return Finding(False, f"{text}: the scanner's yaw is out by {angle:+.2f} rad")
        return Finding(True, text)
    offset = (complex(move.x, move.y) - shift) / (1 - cmath.rect(1, seen.yaw))
    if abs(offset) > PLACE_ERROR + NOISE / abs(seen.yaw):
        where = f"x {offset.real:+.2f} m and y {offset.imag:+.2f} m"
        return Finding(False, f"{text}: the scanner's place is out by {where}")
    return Finding(True, text)
