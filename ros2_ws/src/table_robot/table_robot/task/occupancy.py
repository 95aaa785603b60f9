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
