"""What stands round the robot in a room: the map, the boxes, the chargers and the docks."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from table_robot.geometry import Pose, wrap
from table_robot.task.room import RoomTask
from table_robot.task.room_parts import Box
from table_robot.task.shapes import Points, corners_of, hull
from table_sim.physics import rays
from table_sim.physics.bullet import Bullet
from table_sim.physics.map_tiles import MapTiles
from table_sim.physics.scene import DARK_GREEN, GREEN, PALE, PITCH, WOOD, Colour, Scene

FLOOR = 4  # its collision group
STRIDE = 0.5  # metres that the robot moves before the scene follows it
VIEW = 8.0  # metres across a picture, at most
PAINT = 0.002  # its thickness, in m
RED: Colour = (0.93, 0.6, 0.56)
BLACK: Colour = (0.15, 0.15, 0.17)


class Piece(NamedTuple):
    """A box, a charger or a patch of paint."""

    box: Box
    top: float
    thickness: float
    colour: Colour
    solid: bool = False
    touch_speed: float | None = None  # of a charger


class RoomScene(Scene):
    """Everything solid is taller than the scanner. The floor has no end."""

    def __init__(self, bullet: Bullet, task: RoomTask, gui: bool) -> None:
        super().__init__(bullet)
        self._height, self._map = task.scanner.height + 0.15, task.map
        self._reach = VIEW if gui else float(abs(hull(task.outline)).max()) + 2 * STRIDE
        self._added: dict[int, tuple[Points, float]] = {}  # each obstacle's corners and height
        self._tiles = task.map and MapTiles(bullet, task.map, self._height)
        look = bullet.createVisualShape(
            bullet.GEOM_BOX, halfExtents=(2 * VIEW, 2 * VIEW, PAINT / 2), rgbaColor=(*PALE, 1)
        )
        plane = bullet.createCollisionShape(bullet.GEOM_PLANE)
        self.floor: int = bullet.createMultiBody(0, plane, look, useMaximalCoordinates=True)
        bullet.changeDynamics(self.floor, -1, lateralFriction=1.0)
        bullet.setCollisionFilterGroupMask(self.floor, -1, FLOOR, -1)
        self._centre = Pose(math.inf, math.inf, 0.0)
        self._standing: dict[int, int] = {}  # the body of each piece that is near the robot
        self.chargers: dict[int, float] = {}  # the speed at which each of those may be touched
        self.furnish(task)

    def furnish(self, task: RoomTask) -> None:
        """Put up a task's boxes, chargers and docks, in place of the last one's."""
        self._take_down(set(self._standing))
        self._pieces = pieces = list(_pieces_of(task, self._height))
        self._corners = corners_of([piece.box for piece in pieces])
        self._middles = self._corners.mean(axis=1)
        self._radii = abs(self._corners[:, 0] - self._middles)
        self._solid_tops = np.array([piece.top if piece.solid else -math.inf for piece in pieces])
        self._surround(self._centre, self._reach)

    def follow(self, pose: Pose) -> None:
        """See to it that all which the robot could touch from this pose is there."""
        if pose.distance_to(self._centre) < STRIDE:
            return
        self._centre = pose
        self._bullet.resetBasePositionAndOrientation(self.floor, (*pose[:2], 0), (0, 0, 0, 1))
        if self._tiles:
            self._tiles.surround(pose, self._reach)
        self._surround(pose, self._reach)
        across, grid = VIEW, self._map
        if grid and (size := max(grid.width, grid.height) * grid.resolution) <= VIEW:
            half = Pose(grid.width * grid.resolution / 2, grid.height * grid.resolution / 2, 0)
            across, pose = size, Pose(*grid.origin).then(half)
        target, self._distance = (pose.x, pose.y, 0.0), 1.15 * across
        if target != getattr(self, "_target", None):
            self._bullet.resetDebugVisualizerCamera(0.55 * self._distance, 0, PITCH, target)
        self._target = target

    def add_obstacle(self, at: Pose, length: float, width: float, height: float = 1.0) -> int:
        body = super().add_obstacle(at, length, width, height)
        self._added[body] = corners_of([_box_at(at, length, width)])[0], height
        return body

    def remove_obstacle(self, obstacle: int) -> None:
        super().remove_obstacle(obstacle)
        del self._added[obstacle]

    def cast(
        self, starts: Points, directions: Points, height: float, most: float
    ) -> NDArray[np.float64]:
        in_range = self._distances(starts[0]) <= most + abs(starts - starts[0]).max()
        added = [corners for corners, top in self._added.values() if top >= height]
        boxes = np.vstack([self._corners[in_range & (self._solid_tops >= height)], *added])
        ranges = np.minimum(most, rays.to_shapes(boxes, starts, directions))
        if grid := self._map:
            turned, size = directions * np.exp(-1j * grid.origin[2]), grid.resolution
            cells = rays.to_cells(grid.occupied, grid.in_cells(starts), turned, most / size)
            ranges = np.minimum(ranges, cells * size)
        return ranges

    def show_all(self) -> None:
        """Put up as much of the room as a picture takes in."""
        if self._tiles:
            self._tiles.surround(Pose(*self._target), VIEW)
        self._surround(Pose(*self._target), VIEW)

    def picture(self) -> NDArray[np.uint8]:
        self.show_all()
        return super().picture()

    def _distances(self, point: complex) -> NDArray[np.float64]:
        """From a point to the circle round each piece."""
        return abs(self._middles - point) - self._radii

    def _surround(self, pose: Pose, reach: float) -> None:
        """Put up the pieces within `reach` and take down those beyond, as each slows every step."""
        distances = self._distances(complex(pose.x, pose.y))
        self._take_down({number for number in self._standing if distances[number] > reach + STRIDE})
        for number in np.flatnonzero(distances <= reach).tolist():
            if number not in self._standing:
                box, top, thickness, colour, solid, touch_speed = self._pieces[number]
                body = self._box(box.pose, (box.length, box.width, thickness), top, colour, solid)
                self._standing[number] = body
                if touch_speed is not None:
                    self.chargers[body] = touch_speed

    def _take_down(self, numbers: set[int]) -> None:
        for number in sorted(numbers):
            self._bullet.removeBody(body := self._standing.pop(number))
            self.chargers.pop(body, None)


def _pieces_of(task: RoomTask, height: float) -> Iterator[Piece]:
    yield from (Piece(box, height, height, WOOD, solid=True) for box in task.obstacles)
    yield from (Piece(box, PAINT, PAINT, RED) for box in task.keep_out)
    corners = hull(task.outline)
    rear, front, width = corners.real.min(), corners.real.max(), np.ptp(corners.imag)
    for dock in task.docks.values():
        for ahead, length, layer, colour in (
            ((front + rear) / 2, front - rear, 2, GREEN),
            (front - width / 12, width / 6, 3, DARK_GREEN),
        ):
            yield Piece(
                _box_at(dock.pose.moved(ahead), length, width), layer * PAINT, PAINT, colour
            )
        if dock.charger and (box := task.charger_of(dock)):
            speed = task.velocities.touch_speed(dock.charger)
            yield Piece(box, height, height, BLACK, solid=True, touch_speed=speed)


def _box_at(at: Pose, length: float, width: float) -> Box:
    return Box(x=at.x, y=at.y, yaw=wrap(at.yaw), length=length, width=width)
