"""A task among furniture: the robot sees by its scanner, and is driven by target velocities."""

import math
from typing import Annotated, Literal

import numpy as np
import yaml
from pydantic import Field, model_validator

from table_robot.settings.validation import Strict
from table_robot.task.occupancy import OccupancyMap
from table_robot.task.room_parts import Box, RoomDock, Scanner, Velocities
from table_robot.task.shapes import hull

DOCK_NAME = r"^[\w][\w .-]{0,63}$"
DockName = Annotated[str, Field(pattern=DOCK_NAME)]
Corner = tuple[Annotated[float, Field(ge=-1.5, le=1.5)], Annotated[float, Field(ge=-1.5, le=1.5)]]

LEAST_REACH = 0.01
START_RANGE = 1.0, 3.0  # metres from the dock at which an episode begins


class RoomTask(Strict):
    """Docking at any of a room's docks. All poses are in the map's frame."""

    name: str = Field(
        "room",
        pattern=r"^[^./\\\x00][^/\\\x00]{0,249}$",
        description="The name under which taught docks are kept. It is the file's own by default.",
    )
    robot: Literal["turtlebot3", "round", "wheelchair"] = Field(
        description="The robot that the simulator builds: `turtlebot3`, `round` or `wheelchair`."
    )
    outline: tuple[Corner, ...] = Field(
        min_length=3,
        max_length=64,
        description="The corners of the robot seen from above, as x ahead of the axle's middle "
        "and y to its left, in m. Their convex hull counts.",
    )
    map: OccupancyMap | None = Field(
        None, description="The map server's YAML file, relative to the task file."
    )
    hide_map: bool = Field(
        False, description="Whether the robot finds its route from its scans alone."
    )
    obstacles: tuple[Box, ...] = Field(
        (), max_length=1000, description="Solid boxes, which count even where no scan shows them."
    )
    keep_out: tuple[Box, ...] = Field(
        (), max_length=1000, description="Boxes of floor that no part of the robot may enter."
    )
    docks: dict[DockName, RoomDock] = Field({}, max_length=1000, description="The docks, by name.")
    scanner: Scanner = Scanner()
    velocities: Velocities
    clearance: float = Field(
        0.025, ge=0.015, le=0.3, description="The gap that the guard keeps round the outline, in m."
    )
    latency: float = Field(
        0.1, ge=0, le=1, description="How late the simulated base follows a command, in s."
    )
    max_seconds: float = Field(
        80.0, ge=1, le=3600, description="The time after which an episode is cut short, in s."
    )

    @model_validator(mode="after")
    def _has_a_shape(self) -> "RoomTask":
        corners = hull(self.outline)
        if len(corners) < 3:
            raise ValueError("the outline's corners lie on one line")
        edges = np.roll(corners, -1) - corners
        if (-corners * edges.conj() / abs(edges)).imag.min() < LEAST_REACH:
            raise ValueError(
                f"the outline must reach at least {LEAST_REACH} m past the axle's middle, "
                "which is (0, 0), on every side"
            )
        return self

    @property
    def max_steps(self) -> int:
        """The number of steps after which an episode times out."""
        return math.floor(self.max_seconds / self.velocities.period + 1e-9)

    def charger_of(self, dock: RoomDock) -> Box | None:
        """The solid box that the outline touches at this dock, if it has a charger."""
        if not (charger := dock.charger):
            return None
        ahead = [x for x, _ in self.outline]
        half = charger.length / 2
        x, y, yaw = dock.pose.moved(
            max(ahead) + half if charger.end == "front" else min(ahead) - half
        )
        return Box(x=x, y=y, yaw=yaw, length=charger.length, width=charger.width)

    @property
    def solid_boxes(self) -> list[Box]:
        """The obstacles, and every dock's charger."""
        return [*self.obstacles, *filter(None, map(self.charger_of, self.docks.values()))]

    def to_yaml(self) -> str:
        """A task file with every default written out, and the map within it."""
        return yaml.safe_dump(self.model_dump(mode="json", exclude_none=True), sort_keys=False)
