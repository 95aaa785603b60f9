"""A map as a task holds it: in full, so that runs, bags and the `task` topic need no other file."""

import base64
import zlib
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from table_robot.geometry import Pose
from table_robot.settings.validation import Strict

MOST_CELLS = 64_000_000


class OccupancyMap(Strict):
    """Which cells are obstacles. Row 0 and column 0 meet at the origin, and rows go up its y."""

    resolution: float = Field(ge=0.001, le=1, description="The side of a cell, in m.")
    origin: tuple[float, float, float] = Field(description="The pose of the first cell's corner.")
    width: int = Field(ge=1, description="The number of columns.")
    height: int = Field(ge=1, description="The number of rows.")
    cells: str = Field(repr=False, description="One bit for each cell, deflated, in Base64.")

    @classmethod
    def of(cls, occupied: NDArray[np.bool_], resolution: float, origin: Pose) -> "OccupancyMap":
        """The map of a [row, column] array."""
        cells = base64.b64encode(zlib.compress(np.packbits(occupied).tobytes())).decode()
        height, width = occupied.shape
        return cls(resolution=resolution, origin=origin, width=width, height=height, cells=cells)

    @property
    def occupied(self) -> NDArray[np.bool_]:
        """[row, column], and not to be written to."""
        return _unpack(self.cells, self.width, self.height)

    def in_cells(self, points: NDArray[np.complex128]) -> NDArray[np.complex128]:
        """Points x + iy of the map's frame, as column + i·row."""
        x, y, yaw = self.origin
        return (points - complex(x, y)) * np.exp(-1j * yaw) / self.resolution

    def covers(self, pose: Pose) -> bool:
        """Whether this position lies on the map."""
        (cell,) = self.in_cells(np.array([complex(pose.x, pose.y)]))
        return bool(0 <= cell.real < self.width and 0 <= cell.imag < self.height)

    def rectangles(self, left: int, bottom: int, right: int, top: int) -> NDArray[np.int64]:
        """The obstacles in a window, merged, each as its left, bottom, right and top, in cells.

        All that lies outside the map is an obstacle.
        """
        rows, columns = np.arange(bottom, top)[:, None], np.arange(left, right)
        on_map = rows.clip(0, self.height - 1), columns.clip(0, self.width - 1)
        window = self.occupied[on_map] | (rows != on_map[0]) | (columns != on_map[1])
        row, edge = np.nonzero(np.diff(window, axis=1, prepend=False, append=False))
        row, begin, end = row[::2], edge[::2], edge[1::2]  # the runs of cells along each row
        order = np.lexsort((row, end, begin))
        row, begin, end = row[order], begin[order], end[order]
        first = np.ones(len(row), bool)  # of a stack of equal runs
        first[1:] = (np.diff(row) != 1) | (np.diff(begin) != 0) | (np.diff(end) != 0)
        found = np.stack([begin[first], row[first], end[first], row[np.roll(first, -1)] + 1], 1)
        return found + np.array([left, bottom, left, bottom])

    @model_validator(mode="after")
    def _is_whole(self) -> "OccupancyMap":
        if self.width * self.height > MOST_CELLS:
            raise ValueError(f"the map has more than {MOST_CELLS:,} cells")
        _unpack(self.cells, self.width, self.height)
        return self


@lru_cache(maxsize=4)
def _unpack(cells: str, width: int, height: int) -> NDArray[np.bool_]:
    size = -(-width * height // 8)
    try:
        packed = zlib.decompressobj().decompress(base64.b64decode(cells), size + 1)
    except zlib.error as error:
        raise ValueError("the map's cells are damaged") from error
    if len(packed) != size:
        raise ValueError(f"the map's cells are not {width} × {height}")
    occupied = np.unpackbits(np.frombuffer(packed, np.uint8), count=width * height).view(bool)
    occupied.flags.writeable = False
    return occupied.reshape(height, width)
