"""What Nav2's dock plugins say of a type of dock, under the names of their own parameters."""

import math
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from table_robot.geometry import Pose, wrap
from table_robot.task.room_parts import Charger, RoomDock


class Lenient(BaseModel):
    """Nav2's files hold much that is of no use here."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class DockType(Lenient):
    """Each default is Nav2's."""

    plugin: str
    dock_direction: Literal["forward", "backward"] = "forward"
    docking_threshold: float = Field(0.05, ge=0.005, le=0.5)
    staging_x_offset: float = Field(-0.7, ge=-3, le=3)
    use_external_detection_pose: bool = False
    external_detection_timeout: float = Field(1.0, gt=0)
    external_detection_translation_x: float = -0.2
    external_detection_translation_y: float = 0.0
    external_detection_rotation_roll: float = -1.57
    external_detection_rotation_pitch: float = 1.57
    external_detection_rotation_yaw: float = 0.0

    @property
    def backward(self) -> bool:
        """Whether the robot backs in."""
        return self.dock_direction == "backward"

    @property
    def model(self) -> RoomDock:
        """A dock of this type, which has yet to be placed."""
        charger = Charger(end="rear" if self.backward else "front")
        charges = "NonCharging" not in self.plugin
        return RoomDock(
            x=0, y=0, yaw=0, tolerance=self.docking_threshold, charger=charger if charges else None
        )


def placed_dock(model: RoomDock, pose: Pose, kind: DockType | None) -> RoomDock:
    """A dock at one of Nav2's poses, which points into the dock whichever way the robot faces."""
    yaw = wrap(pose.yaw + math.pi * backs_into(model, kind))
    return model.model_copy(update={"x": pose.x, "y": pose.y, "yaw": yaw})


def backs_into(dock: RoomDock, kind: DockType | None) -> bool:
    """Whether the robot backs in, by the dock's charger or else by its type."""
    return dock.charger.end == "rear" if dock.charger else bool(kind and kind.backward)
