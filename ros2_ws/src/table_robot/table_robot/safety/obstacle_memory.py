"""What the scanner has seen and sees no longer.

A beam without a return proves nothing, so a point is kept until a scan shows it again or sees
through it. A scanner that goes blind, wholly or in a sector, then hides nothing that it once saw.
"""

import math

import numpy as np

from table_robot.task.shapes import Points

SECTORS = 72  # in each of which the nearest return is kept
NEIGHBOURS = np.arange(-2, 3)  # sectors that must all see past a point
FARTHEST = 6.0  # metres
SAME_POINT, SAME_BEARING = 0.04, math.tau / SECTORS  # in m, and in rad
FORGOTTEN_AFTER = 10.0  # metres of driving, by when odometry no longer knows where a point was

_ENTRY = np.dtype([("point", complex), ("travel", float), ("time", float), ("confirmed", bool)])


class ObstacleMemory:
    """Points are in odometry's frame. One that a single scan showed is taken for noise."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        """Forget everything."""
        self._entries = np.zeros(0, _ENTRY)

    def unseen_since(self, time: float) -> Points:
        """The points that no scan has shown since then."""
        entries = self._entries
        points: Points = entries["point"][entries["confirmed"] & (entries["time"] < time)]
        return points

    def update(
        self, points: Points, origin: complex, now: float, travel: float, turn: float, keep: bool
    ) -> None:
        """Take a scan's points, seen from `origin` during a `turn`; store them only if `keep`."""
        rays = points - origin
        nearest = np.full(SECTORS, np.nan, complex)
        order = np.argsort(-abs(rays))
        nearest[_sector(rays)[order]] = rays[order]  # the last one written stays
        seen = origin + nearest[abs(nearest) < FARTHEST]

        old = self._entries
        rays = old["point"] - origin
        tolerance = SAME_POINT + abs(rays) * (SAME_BEARING + turn)
        same = abs(old["point"][:, None] - seen) < tolerance[:, None]
        again = same.any(axis=1)
        # At the rim of a blind sector, one beam that passes a point does not show it gone.
        around = abs(nearest)[(_sector(rays)[:, None] + NEIGHBOURS) % SECTORS]
        seen_through = ~again & (around > abs(rays)[:, None]).all(axis=1)
        old["time"][again] = now
        stays = ~seen_through & (old["travel"] > travel - FORGOTTEN_AFTER)
        if not keep:
            self._entries = old[stays]
            return
        new = np.zeros(len(seen), _ENTRY)
        new["point"], new["travel"], new["time"] = seen, travel, now
        new["confirmed"] = same.any(axis=0)
        self._entries = np.concatenate([old[stays & ~again & old["confirmed"]], new])


def _sector(rays: Points) -> np.ndarray:
    return np.floor(np.angle(rays) * (SECTORS / math.tau)).astype(int) % SECTORS
