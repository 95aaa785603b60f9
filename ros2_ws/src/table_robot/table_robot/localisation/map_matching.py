"""Where on the map a view was seen, more exactly than a localiser says."""

import math

import numpy as np
from scipy.ndimage import binary_erosion

from table_robot.geometry import Pose
from table_robot.localisation.correlation import LikelihoodField
from table_robot.localisation.scan_matching import FEWEST_POINTS, NEARBY, ScanMatcher
from table_robot.localisation.views import FARTHEST, View
from table_robot.task.occupancy import OccupancyMap
from table_robot.task.shapes import placed

BEAMS = 360


def pose_on_map(grid: OccupancyMap, view: View, guess: Pose) -> Pose | None:
    """None unless the view matches what the map would show from near the guess."""
    corner = Pose(*grid.origin)
    start = guess.seen_from(corner)
    reach = FARTHEST / grid.resolution
    left, bottom = (max(0, int(at / grid.resolution - reach)) for at in start[:2])
    near = grid.occupied[bottom : bottom + int(2 * reach), left : left + int(2 * reach)]
    rows, columns = np.nonzero(near & ~binary_erosion(near, border_value=True))
    if not len(rows) or len(view.points) < FEWEST_POINTS:
        return None
    edges = (columns + left + 0.5 + 1j * (rows + bottom + 0.5)) * grid.resolution
    for peak in LikelihoodField(edges).peaks(view.points, start, NEARBY)[:1]:
        expected = _seen_from(grid, peak, view.origin)
        if len(expected.points) >= 3:
            match = ScanMatcher(expected).match(view, Pose(0, 0, 0))
            return None if match.doubt else corner.then(peak).then(match.pose)
    return None


def _seen_from(grid: OccupancyMap, pose: Pose, scanner: complex) -> View:
    """What a scanner would see of the map, from a pose in the frame of the map's corner."""
    step = max(0.005, grid.resolution / 4)
    directions = np.exp(1j * math.tau / BEAMS * np.arange(BEAMS))
    ranges = np.arange(step / 2, FARTHEST, step)
    cells = placed(scanner + directions[:, None] * ranges, pose) / grid.resolution
    rows = cells.imag.astype(int).clip(0, grid.height - 1)
    hits = grid.occupied[rows, cells.real.astype(int).clip(0, grid.width - 1)]
    points = scanner + directions * (ranges[hits.argmax(axis=1)] - step / 2)
    return View(points[hits.any(axis=1)], scanner, math.tau / BEAMS)
