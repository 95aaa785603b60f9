"""A map's obstacles as solid meshes, built tile by tile round the robot."""

import math
from itertools import product

import numpy as np

from table_robot.geometry import Pose
from table_robot.task.occupancy import OccupancyMap
from table_robot.task.shapes import rectangle_corners
from table_sim.physics.bullet import Bullet
from table_sim.physics.meshes import normals_of, prisms

TILE = 2.0  # metres along a side
BORDER = 0.2  # metres of wall round the map, which stand for all that lies outside it
MOST_BOXES = 2000  # in one mesh, well within PyBullet's limit on vertices
SLATE = 0.45, 0.5, 0.58, 1


class MapTiles:
    """Only the tiles near the robot stand, so a large map costs as a small one."""

    def __init__(self, bullet: Bullet, grid: OccupancyMap, height: float) -> None:
        self._bullet, self._grid, self._height = bullet, grid, height
        self._side = math.ceil(TILE / grid.resolution)
        self._border = math.ceil(BORDER / grid.resolution)
        self._shapes: dict[tuple[int, int], list[tuple[int, int]]] = {}
        self._standing: dict[tuple[int, int], list[int]] = {}

    def surround(self, pose: Pose, reach: float) -> None:
        """Put up the tiles within `reach` of this pose, and take down those far beyond."""
        bullet, grid = self._bullet, self._grid
        (cell,) = grid.in_cells(np.array([complex(pose.x, pose.y)]))
        for tile in self._standing.keys() - self._near(cell, reach / grid.resolution + self._side):
            for body in self._standing.pop(tile):
                bullet.removeBody(body)
        x, y, yaw = grid.origin
        place = (x, y, 0), bullet.getQuaternionFromEuler((0, 0, yaw))
        for tile in sorted(self._near(cell, reach / grid.resolution) - self._standing.keys()):
            if tile not in self._shapes:
                self._shapes[tile] = self._build(*tile)
            self._standing[tile] = [
                bullet.createMultiBody(0, *shapes, *place, useMaximalCoordinates=True)
                for shapes in self._shapes[tile]
            ]

    def _near(self, cell: complex, reach: float) -> set[tuple[int, int]]:
        def span(middle: float, size: int) -> range:
            low = max(middle - reach + self._border, 0)
            high = min(middle + reach + self._border, size + 2 * self._border - 1)
            return range(int(low // self._side), int(high // self._side) + 1)

        return set(product(span(cell.real, self._grid.width), span(cell.imag, self._grid.height)))

    def _build(self, column: int, row: int) -> list[tuple[int, int]]:
        """The collision shape and the visual shape of each of a tile's meshes."""
        bullet, grid, side, border = self._bullet, self._grid, self._side, self._border
        left, bottom = column * side - border, row * side - border
        right, top = min(left + side, grid.width + border), min(bottom + side, grid.height + border)
        boxes = rectangle_corners(grid.rectangles(left, bottom, right, top)) * grid.resolution
        shapes = []
        for first in range(0, len(boxes), MOST_BOXES):
            triangles = prisms(boxes[first : first + MOST_BOXES], 0.0, self._height)
            vertices = triangles.reshape(-1, 3).tolist()
            mesh = {"vertices": vertices, "indices": list(range(len(vertices)))}
            solid = bullet.createCollisionShape(bullet.GEOM_MESH, **mesh)
            look = bullet.createVisualShape(
                bullet.GEOM_MESH, **mesh, normals=normals_of(triangles).tolist(), rgbaColor=SLATE
            )
            shapes.append((solid, look))
        return shapes
