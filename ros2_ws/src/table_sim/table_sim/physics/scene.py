"""What stands round the robot: the table or the walls, the arena and the dock."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from table_robot.geometry import Pose
from table_robot.task.file import Task
from table_robot.task.shapes import Points
from table_sim.physics.bullet import Bullet

TABLE_HEIGHT, TOP_THICKNESS, WALL_HEIGHT, WALL_THICKNESS = 0.7, 0.04, 0.5, 0.1
FIXED_THINGS = 2  # Bullet's collision group of bodies without mass
IMAGE_SIZE = 480
PITCH = -62  # of the camera, in degrees

Colour = tuple[float, float, float]
WOOD: Colour = (0.72, 0.56, 0.38)
GREY: Colour = (0.6, 0.62, 0.65)
PALE: Colour = (0.93, 0.91, 0.86)
GREEN: Colour = (0.2, 0.7, 0.35)
DARK_GREEN: Colour = (0.05, 0.35, 0.15)


class Scene:
    """The fixed things. The surface that the robot drives on is at height zero."""

    _target: tuple[float, float, float]  # what the camera looks at
    _distance: float

    def __init__(self, bullet: Bullet) -> None:
        self._bullet = bullet
        self.walls: list[int] = []
        self._shapes: dict[object, tuple[int, int]] = {}  # reused, as they outlive their bodies

    def add_obstacle(self, at: Pose, length: float, width: float, height: float = 1.0) -> int:
        """Stand a box on the surface. Touching it counts as a crash, like touching a wall."""
        self.walls.append(self._box(at, (length, width, height), height, GREY))
        return self.walls[-1]

    def remove_obstacle(self, obstacle: int) -> None:
        """Take away what `add_obstacle` stood there."""
        self.walls.remove(obstacle)
        self._bullet.removeBody(obstacle)

    def cast(
        self, starts: Points, directions: Points, height: float, most: float
    ) -> NDArray[np.float64]:
        """How far a level ray goes in each direction, up to `most`. None meets the robot."""
        ends = np.stack([starts, starts + most * directions])
        points = np.stack([ends.real, ends.imag, np.full(ends.shape, height)], axis=-1)
        hits = self._bullet.rayTestBatch(*points.tolist(), collisionFilterMask=FIXED_THINGS)
        return most * np.array([hit[2] for hit in hits])

    def mark(self, poses: list[Pose]) -> None:
        """Put a red dot at each of these poses, in the window."""
        if dots := [(pose.x, pose.y, 0.005 * self._distance) for pose in poses]:
            self._bullet.addUserDebugPoints(dots, [(0.9, 0.1, 0.1)] * len(dots), pointSize=4)

    def picture(self) -> NDArray[np.uint8]:
        """The whole scene from above, as [height, width, RGB]."""
        bullet = self._bullet
        view = bullet.computeViewMatrixFromYawPitchRoll(
            self._target, self._distance, 0, PITCH, 0, 2
        )
        lens = bullet.computeProjectionMatrixFOV(50, 1, self._distance / 4, self._distance * 4)
        pixels = bullet.getCameraImage(IMAGE_SIZE, IMAGE_SIZE, view, lens)[2]
        return np.array(pixels, np.uint8).reshape(IMAGE_SIZE, IMAGE_SIZE, 4)[..., :3].copy()

    def _box(
        self, at: Pose, size: tuple[float, ...], top: float, colour: Colour, solid: bool = True
    ) -> int:
        bullet, half = self._bullet, [length / 2 for length in size]
        if (kind := (size, colour, solid)) not in self._shapes:
            self._shapes[kind] = (
                bullet.createCollisionShape(bullet.GEOM_BOX, halfExtents=half) if solid else -1,
                bullet.createVisualShape(bullet.GEOM_BOX, halfExtents=half, rgbaColor=(*colour, 1)),
            )
        shape, look = self._shapes[kind]
        position, heading = (
            (at.x, at.y, top - half[2]),
            bullet.getQuaternionFromEuler((0, 0, at.yaw)),
        )
        box: int = bullet.createMultiBody(
            0, shape, look, position, heading, useMaximalCoordinates=True
        )
        bullet.changeDynamics(box, -1, lateralFriction=1.0)
        return box


class ArenaScene(Scene):
    """A table or a walled floor, with the arena and the dock painted on it."""

    def __init__(self, bullet: Bullet, task: Task) -> None:
        super().__init__(bullet)
        arena, dock = task.arena, task.dock
        middle = Pose(arena.width / 2, arena.height / 2, 0)
        width, height = arena.width + 2 * arena.margin, arena.height + 2 * arena.margin
        self._target, self._distance = (middle.x, 0.9 * middle.y, 0.0), 1.35 * max(width, height)

        self._box(middle, (width, height, TOP_THICKNESS), 0, WOOD)
        if arena.edge == "drop":
            self._box(middle, (6 * width, 6 * height, 0.1), -TABLE_HEIGHT, GREY)
            for x, y in product((0.0, arena.width), (0.0, arena.height)):
                self._box(Pose(x, y, 0), (0.06, 0.06, TABLE_HEIGHT), -0.01, WOOD, solid=False)
        else:
            for yaw, reach, length in ((0.0, width, height), (np.pi / 2, height, width)):
                for sign in (-1, 1):
                    at = middle._replace(yaw=yaw).moved(sign * (reach + WALL_THICKNESS) / 2)
                    size = (WALL_THICKNESS, length + 2 * WALL_THICKNESS, WALL_HEIGHT)
                    self.walls.append(self._box(at, size, WALL_HEIGHT, GREY))

        paint, side = 0.001 * max(width, height), 2 * dock.tolerance
        self._box(middle, (arena.width, arena.height, paint), paint, PALE, solid=False)
        self._box(dock.pose._replace(yaw=0), (side, side, paint), 2 * paint, GREEN, solid=False)
        pointer = dock.pose.moved(side / 2)
        self._box(pointer, (side, side / 6, paint), 3 * paint, DARK_GREEN, solid=False)
        bullet.resetDebugVisualizerCamera(0.65 * self._distance, 0, PITCH, self._target)
