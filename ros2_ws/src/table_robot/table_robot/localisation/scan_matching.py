"""Where a scan was taken, relative to a stored view, and whether that can be trusted.

A correlative search finds the candidates, and point-to-line ICP refines each. A match is trusted
if few points contradict it, its surfaces hold it in every direction, and it has no rival.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from table_robot.geometry import Pose, wrap
from table_robot.localisation.correlation import LikelihoodField, Window
from table_robot.localisation.views import View, thinned
from table_robot.task.shapes import Points, placed

NEARBY, TURNED = Window(0.45, 0.44), Window(2.8, 0.08)
SPACING = 0.02  # metres between the stored view's points, at least
NEIGHBOURS, PATCH = 7, 0.07  # that give a point's normal; metres within which they lie
FLAT = 0.22  # a patch's thickness over its length
SCALES = 0.12, 0.08, 0.05, 0.035, 0.035, 0.035  # metres at which a residual's weight is zero
CLOSE, EMPTY = 0.04, 0.08  # metres: a point lies on a surface, or in empty space before it
FEWEST_POINTS = 40
LEAST_AGREEMENT, FLAWLESS = 0.7, 0.97
FEWEST_HOLDING = 4.0  # beams' worth of surface, in the direction that is held least
BETTER, RIVAL, HALF_RIVAL = 1.1, 0.85, 0.5  # shares of the best score
STRAYS = 5  # contradicting beams that noise explains
SAME = 0.05  # metres or radians within which two candidates are one


class Match(NamedTuple):
    """A scan's pose in the view's frame, and the evidence for it."""

    pose: Pose
    agreeing: int = 0  # points that lie on the view's surfaces
    contradicting: int = 0  # beams that pass through them, or end in its empty space
    holding: float = 0.0
    doubt: str = ""  # why it is not to be trusted

    @property
    def agreement(self) -> float:
        """The share that agrees, of the points that tell anything."""
        return self.agreeing / max(1, self.agreeing + self.contradicting)

    @property
    def score(self) -> int:
        """What candidates are ranked by."""
        return self.agreeing - self.contradicting

    def judged(self) -> "Match":
        """The same, with any doubt that its own evidence leaves."""
        if self.agreeing < FEWEST_POINTS:
            return self._replace(doubt="too little of it is in sight")
        if self.agreement < LEAST_AGREEMENT:
            return self._replace(doubt="the scan shows other surroundings")
        if self.holding < FEWEST_HOLDING:
            return self._replace(doubt="the scan could slide along the surfaces in sight")
        return self

    def rivals(self, best: "Match") -> bool:
        """A pose far from the view's own shares less with it, and may be true all the same."""
        as_consistent = self.contradicting <= best.contradicting + STRAYS
        needed = (HALF_RIVAL if as_consistent else RIVAL) * best.score
        return self.score > needed and not alike(self.pose, best.pose, SAME)


class ScanMatcher:
    """Matches scans against one view."""

    def __init__(self, view: View) -> None:
        self._view, self._field = view, LikelihoodField(view.points)
        self._points = points = thinned(view.points, SPACING)
        self._tree = KDTree(_rows(points))
        rays = points - view.origin
        self._reach = np.maximum(PATCH, 3.5 * view.step * abs(rays))
        distances, others = self._tree.query(_rows(points), min(NEIGHBOURS, len(points)))
        near = np.reshape(distances, (len(points), -1)) < self._reach[:, None]
        patches = points[np.reshape(others, near.shape)]
        spread = patches - patches.mean(axis=1, where=near, keepdims=True)
        # The mean square of complex offsets points along twice the patch's direction.
        moment, size = (spread**2).sum(axis=1, where=near), (abs(spread) ** 2).sum(1, where=near)
        flat = (near.sum(axis=1) >= 3) & (size - abs(moment) < FLAT**2 * (size + abs(moment)))
        normals = 1j * np.exp(0.5j * np.angle(moment))
        self._normals = -normals * np.sign(_dot(normals, rays)) * flat

    def match(self, scan: View, guess: Pose, window: Window = NEARBY) -> Match:
        """The best pose within a window about the guess."""
        peaks = []
        if len(scan.points) >= FEWEST_POINTS:
            peaks = self._field.peaks(scan.points, guess, window)
        matches = [self._align(scan, peak, SCALES) for peak in peaks] or [Match(guess)]
        best = max(matches, key=lambda match: match.score).judged()
        if not best.doubt and any(other.rivals(best) for other in matches):
            return best._replace(doubt="the scan fits in more than one place")
        return best

    def acquire(self, scan: View, guess: Pose, window: Window = NEARBY) -> Match:
        """The same for a first sighting. A room may look much alike when it is turned round."""
        match = self.match(scan, guess, window)
        if match.doubt or match.agreement > FLAWLESS:
            return match
        for quarters in range(4):
            turned = Pose(0.0, 0.0, match.pose.yaw + quarters * math.pi / 2)
            for peak in self._field.peaks(scan.points, turned, TURNED)[:1]:
                other = self._align(scan, peak, SCALES)
                better = other.score > BETTER * match.score and other.agreement > match.agreement
                if better and not alike(other.pose, match.pose, SAME):
                    return match._replace(doubt="the scan fits better in another place")
        return match

    def refine(self, scan: View, guess: Pose) -> Match:
        """The same without the search, for a guess that is right to a few centimetres."""
        if len(scan.points) < FEWEST_POINTS:
            return Match(guess).judged()
        return self._align(scan, guess, SCALES[1:4]).judged()

    def _align(self, scan: View, pose: Pose, scales: tuple[float, ...]) -> Match:
        for scale in scales:
            points = placed(scan.points, pose)
            distances, nearest = self._tree.query(_rows(points), distance_upper_bound=0.5)
            nearest = np.minimum(nearest, len(self._points) - 1)
            normals = self._normals[nearest]
            residuals = _dot(normals, points - self._points[nearest])
            facing = _dot(normals, points - placed(np.array(scan.origin), pose)) < 0
            paired = facing & (distances < scale + self._reach[nearest] / 2)
            weights = paired * np.maximum(0, 1 - (residuals / scale) ** 2) ** 2  # Tukey's
            jacobian = np.stack([normals.real, normals.imag, _dot(normals, 1j * points)])
            information = (jacobian * weights) @ jacobian.T + 1e-2 * np.eye(3)
            step = np.linalg.solve(information, -jacobian @ (weights * residuals))
            pose = Pose(*step.tolist()).then(pose)
        agreeing = int(((distances < CLOSE) | (paired & (abs(residuals) < CLOSE))).sum())
        taught = placed(self._view.points, Pose(0, 0, 0).seen_from(pose))
        appeared = int(self._view.sees_past(points, EMPTY).sum())
        vanished = scan.sees_past(taught, EMPTY)
        # Each beam counts once, however many of the view's points it passes through.
        missing = len(np.unique(np.rint(np.angle(taught[vanished] - scan.origin) / scan.step)))
        holding = float(np.linalg.eigvalsh(information)[0])
        return Match(pose, agreeing, max(appeared, missing), holding)


def alike(one: Pose, other: Pose, within: float) -> bool:
    """Whether two poses differ by less than this many metres, and radians."""
    return math.hypot(one.distance_to(other), wrap(one.yaw - other.yaw)) < within


def _rows(points: Points) -> NDArray[np.float64]:
    return np.stack([points.real, points.imag], axis=1)


def _dot(one: Points, other: Points) -> NDArray[np.float64]:
    return (one.conj() * other).real
