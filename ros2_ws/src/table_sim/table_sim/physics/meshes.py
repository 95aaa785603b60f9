"""Upright prisms as triangles."""

import numpy as np
from numpy.typing import NDArray

from table_robot.task.shapes import Points


def prisms(shapes: Points, bottom: float, top: float) -> NDArray[np.float64]:
    """[triangle, vertex, xyz] of the sides and tops over [shape, corner], all anticlockwise."""
    low, high = (
        np.stack([shapes.real, shapes.imag, np.full(shapes.shape, z)], axis=-1)
        for z in (bottom, top)
    )
    next_low, next_high = np.roll(low, -1, axis=1), np.roll(high, -1, axis=1)
    fan = np.broadcast_to(high[:, :1], high[:, 2:].shape), high[:, 1:-1], high[:, 2:]
    faces = (low, next_low, next_high), (low, next_high, high), fan
    return np.concatenate([np.stack(face, axis=2).reshape(-1, 3, 3) for face in faces])


def normals_of(triangles: NDArray[np.float64]) -> NDArray[np.float64]:
    """The outward normal at each vertex, which shades each face flat."""
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    return np.repeat(normals / np.linalg.norm(normals, axis=1, keepdims=True), 3, axis=0)


def as_obj(triangles: NDArray[np.float64]) -> str:
    """A Wavefront file, for a URDF to name."""
    lines = [f"v {x} {y} {z}" for x, y, z in triangles.reshape(-1, 3).tolist()]
    lines += [f"vn {x} {y} {z}" for x, y, z in normals_of(triangles).tolist()]
    for first in range(1, 3 * len(triangles), 3):
        lines.append("f " + " ".join(f"{n}//{n}" for n in range(first, first + 3)))
    return "\n".join(lines) + "\n"
