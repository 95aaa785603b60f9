"""What tries to make a robot touch something: harmful commands, and a box in its way."""

import math

import numpy as np
from scipy.ndimage import binary_dilation
from scipy.spatial import KDTree

from table_robot.bases.base import Reading
from table_robot.geometry import Pose
from table_robot.task.room import RoomTask
from table_robot.task.room_parts import Box
from table_robot.task.shapes import corners_of, gaps, hull, in_sectors, placed

HELD = 1  # of the four kinds of spell: the one before is random, and the two after seek a wall
SPELL = 5, 40  # commands
NEAREST = 150  # cells of the walls, one of which a spell makes for
BOX_SIDES = 0.1, 0.3  # metres: a leg, and a bag


class Adversary:
    """Commands for some robots, in spells: random ones, one that is held, or making for a wall.

    It knows the true map, blind sectors included. It brings a corner of the outline nearer to the
    wall by whatever the guard allows, and pays no heed to the guard in the other spells.
    """

    def __init__(self, task: RoomTask, robots: int, rng: np.random.Generator) -> None:
        grid, outline, self._rng = task.map, hull(task.outline), rng
        rows, columns = np.nonzero(grid.occupied & binary_dilation(~grid.occupied))
        self._walls = placed(
            (columns + 1j * rows + 0.5 + 0.5j) * grid.resolution, Pose(*grid.origin)
        )
        self._tree = KDTree(self._walls.view(float).reshape(-1, 2))
        ends = (Pose(0.0, 0.0, 0.0).moved(*each) for each in task.velocities.targets)
        self._swept = np.array([placed(outline, end) for end in ends]).T  # [corner, action]
        self._stop, self._wall = task.velocities.stop, np.zeros(robots, complex)
        self._left, self._kind, self._held, self._corner = np.zeros((4, robots), int)

    def commands(self, poses: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        """From [robot, x y yaw] in the map's frame, and [robot, action]."""
        rng, (corners, actions) = self._rng, self._swept.shape
        if len(new := np.flatnonzero(self._left == 0)):
            drawn = rng.integers(
                (SPELL[0], 0, 0, 0), (SPELL[1], 4, actions, corners), (len(new), 4)
            )
            self._left[new], self._kind[new], self._held[new], self._corner[new] = drawn.T
            near = self._tree.query(poses[new, :2], NEAREST)[1]
            self._wall[new] = self._walls[near[:, rng.integers(NEAREST)]]
        self._left -= 1
        wall = (self._wall - poses[:, 0] - 1j * poses[:, 1]) * np.exp(-1j * poses[:, 2])
        distances = abs(self._swept[self._corner] - wall[:, None])
        distances[:, self._stop] += 1.0  # it would rather scrape along than stand
        seeking = np.where(allowed, distances, np.inf).argmin(1)
        others = np.where(self._kind == HELD, self._held, rng.integers(actions, size=len(poses)))
        return np.where(self._kind > HELD, seeking, others)


def box_in_the_way(task: RoomTask, reading: Reading, rng: np.random.Generator) -> Box | None:
    """One in the scanner's sight that the robot would hit within a second of its last chance.

    That chance allows for one scan, the latency, and braking at the task's accelerations.
    """
    linear, angular, limits = reading.linear, reading.angular, task.velocities
    braking = max(abs(linear) / limits.acceleration, abs(angular) / limits.angular_acceleration)
    least, outline = 1 / task.scanner.rate + task.latency + braking / 2, hull(task.outline)
    times = np.arange(0, least + 1, 0.02)
    path = np.array([placed(outline, reading.pose.moved(linear * t, angular * t)) for t in times])
    for _ in range(50):
        side, at = rng.choice(BOX_SIDES), rng.choice(path[-1]) + complex(*rng.normal(0, 0.2, 2))
        box = Box(x=at.real, y=at.imag, yaw=rng.uniform(0, math.pi), length=side, width=side)
        apart = gaps(corners_of([box])[0], path)
        x, y, _ = box.pose.seen_from(reading.pose)
        bearing = math.atan2(y - task.scanner.y, x - task.scanner.x)
        seen = not in_sectors(bearing, task.scanner.blind)
        if seen and apart[times <= least].min() > task.clearance and not apart.min():
            return box
    return None
