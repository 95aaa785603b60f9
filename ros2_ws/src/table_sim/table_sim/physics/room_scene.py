"""What stands round the robot in a room: the map, the boxes, the chargers and the docks."""

import math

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


class RoomScene(Scene):
    """Everything solid is taller than the scanner. The floor has no end."""

    def __init__(self, bullet: Bullet, task: RoomTask, gui: bool) -> None:
        super().__init__(bullet)
        self._height, self._map = task.scanner.height + 0.15, task.map
        self._reach = VIEW if gui else float(abs(hull(task.outline)).max()) + 2 * STRIDE
        self._solids: dict[int, tuple[Points, float]] = {}  # each box's corners and height
        self._tiles = task.map and MapTiles(bullet, task.map, self._height)
        look = bullet.createVisualShape(
            bullet.GEOM_BOX, halfExtents=(2 * VIEW, 2 * VIEW, PAINT / 2), rgbaColor=(*PALE, 1)
        )
        plane = bullet.createCollisionShape(bullet.GEOM_PLANE)
        self.floor: int = bullet.createMultiBody(0, plane, look, useMaximalCoordinates=True)
        bullet.changeDynamics(self.floor, -1, lateralFriction=1.0)
        bullet.setCollisionFilterGroupMask(self.floor, -1, FLOOR, -1)
        self._centre = Pose(math.inf, math.inf, 0.0)
        self._furniture: list[int] = []
        self.furnish(task)

    def furnish(self, task: RoomTask) -> None:
        """Put up a task's boxes, chargers and docks, in place of the last one's."""
        for body in self._furniture:
            self._solids.pop(body, None)
            self._bullet.removeBody(body)
        self._furniture = [self._stand(box, self._height, WOOD) for box in task.obstacles]
        self._furniture += [self._stand(box, PAINT, RED, solid=False) for box in task.keep_out]
        self.chargers: dict[int, float] = {}  # the speed at which each may be touched
        corners = hull(task.outline)
        rear, front, width = corners.real.min(), corners.real.max(), np.ptp(corners.imag)
        for dock in task.docks.values():
            for ahead, length, layer, colour in (
                ((front + rear) / 2, front - rear, 2, GREEN),
                (front - width / 12, width / 6, 3, DARK_GREEN),
            ):
                at, size = dock.pose.moved(ahead), (length, width, PAINT)
                self._furniture.append(self._box(at, size, layer * PAINT, colour, solid=False))
            if dock.charger and (box := task.charger_of(dock)):
                self._furniture.append(self._stand(box, self._height, BLACK))
                self.chargers[self._furniture[-1]] = task.velocities.touch_speed(dock.charger)

    def follow(self, pose: Pose) -> None:
        """See to it that all which the robot could touch from this pose is there."""
        if pose.distance_to(self._centre) < STRIDE:
            return
        self._centre = pose
        self._bullet.resetBasePositionAndOrientation(self.floor, (*pose[:2], 0), (0, 0, 0, 1))
        if self._tiles:
            self._tiles.surround(pose, self._reach)
        across, grid = VIEW, self._map
        if grid and (size := max(grid.width, grid.height) * grid.resolution) <= VIEW:
            half = Pose(grid.width * grid.resolution / 2, grid.height * grid.resolution / 2, 0)
            across, pose = size, Pose(*grid.origin).then(half)
        target, self._distance = (pose.x, pose.y, 0.0), 1.15 * across
        if target != getattr(self, "_target", None):
            self._bullet.resetDebugVisualizerCamera(0.55 * self._distance, 0, PITCH, target)
        self._target = target

    def remove_obstacle(self, obstacle: int) -> None:
        super().remove_obstacle(obstacle)
        del self._solids[obstacle]

    def cast(
        self, starts: Points, directions: Points, height: float, most: float
    ) -> NDArray[np.float64]:
        boxes = [corners for corners, top in self._solids.values() if top >= height]
        ranges = np.full(len(starts), most)
        if boxes:
            ranges = np.minimum(ranges, rays.to_shapes(np.array(boxes), starts, directions))
        if grid := self._map:
            turned, size = directions * np.exp(-1j * grid.origin[2]), grid.resolution
            cells = rays.to_cells(grid.occupied, grid.in_cells(starts), turned, most / size)
            ranges = np.minimum(ranges, cells * size)
        return ranges

    def show_all(self) -> None:
        """Put up as much of the map as a picture takes in."""
        if self._tiles:
            self._tiles.surround(Pose(*self._target), VIEW)

    def picture(self) -> NDArray[np.uint8]:
        self.show_all()
        return super().picture()

    def _box(
        self, at: Pose, size: tuple[float, ...], top: float, colour: Colour, solid: bool = True
    ) -> int:
        body = super()._box(at, size, top, colour, solid)
        if solid:
            box = Box(x=at.x, y=at.y, yaw=wrap(at.yaw), length=size[0], width=size[1])
            self._solids[body] = corners_of([box])[0], top
        return body

    def _stand(self, box: Box, height: float, colour: Colour, solid: bool = True) -> int:
        return self._box(box.pose, (box.length, box.width, height), height, colour, solid)
