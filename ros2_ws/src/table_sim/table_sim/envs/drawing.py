"""A task and a pose from above, drawn without PyBullet."""

import numpy as np
from numpy.typing import NDArray

from table_robot.geometry import Pose
from table_robot.task.file import Task
from table_sim.physics.robots import ROBOTS
from table_sim.physics.scene import DARK_GREEN, GREEN, IMAGE_SIZE, PALE, WOOD

BLUE, YELLOW = (0.16, 0.38, 0.75), (1.0, 0.8, 0.1)


def draw(task: Task, pose: Pose) -> NDArray[np.uint8]:
    """The picture, as [height, width, RGB], with y upwards."""
    arena, dock = task.arena, task.dock
    axis = np.linspace(-arena.margin, max(arena.width, arena.height) + arena.margin, IMAGE_SIZE)
    points = axis[None, :] + 1j * axis[::-1, None]

    def around(centre: Pose) -> NDArray[np.complex128]:
        return np.asarray((points - complex(centre.x, centre.y)) * np.exp(-1j * centre.yaw))

    def box(centre: Pose, length: float, width: float) -> NDArray[np.bool_]:
        local = around(centre)
        return np.asarray((abs(local.real) <= length / 2) & (abs(local.imag) <= width / 2))

    side, radius = 2 * dock.tolerance, ROBOTS[task.robot].limits.track / 2
    image = np.full((IMAGE_SIZE, IMAGE_SIZE, 3), WOOD)
    image[box(Pose(arena.width / 2, arena.height / 2, 0), arena.width, arena.height)] = PALE
    image[box(dock.pose._replace(yaw=0), side, side)] = GREEN
    image[box(dock.pose.moved(side / 2), side, side / 6)] = DARK_GREEN
    image[abs(around(pose)) <= radius] = BLUE
    image[box(pose.moved(radius / 2), radius, radius / 4)] = YELLOW
    return (image * 255).astype(np.uint8)
