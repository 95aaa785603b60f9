"""Following a dock that a detector of the user's sees, as Nav2 does with `detected_dock_pose`."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from transforms3d.euler import euler2mat

from table_robot.control.serving import DockServer
from table_robot.geometry import Pose, wrap
from table_robot.localisation.dock_track import DockTrack
from table_robot.nav2.dock_types import DockType, placed_dock
from table_robot.protocol.requests import Request
from table_robot.task.room_parts import RoomDock

STALE_AFTER = 1.0  # seconds, for a dock that has no type
NEAR, NEAR_YAW = 1.0, 0.8  # in m and rad from where it is expected, or it is another dock
KEPT = 256  # poses of odometry


class Detection(NamedTuple):
    """What the detector saw, in the robot's frame at that time."""

    position: NDArray[np.float64]
    rotation: NDArray[np.float64]
    stamp: float

    def as_dock(self, kind: DockType | None) -> Pose:
        """Nav2's dock pose, by that type's offsets from the marker."""
        rotation, shift = self.rotation, Pose(0, 0, 0)
        if kind:
            rotation = rotation @ euler2mat(
                kind.external_detection_rotation_roll,
                kind.external_detection_rotation_pitch,
                kind.external_detection_rotation_yaw,
            )
            x, y = kind.external_detection_translation_x, kind.external_detection_translation_y
            shift = Pose(x, y, 0)
        level = math.hypot(rotation[0, 0], rotation[1, 0]) > 0.5
        yaw = math.atan2(rotation[1, 0], rotation[0, 0]) if level else math.nan
        return Pose(float(self.position[0]), float(self.position[1]), yaw).then(shift)


class DockFollower:
    """The dock is kept in odometry's frame, so neither a localiser nor a lost marker moves it."""

    def __init__(self, server: DockServer) -> None:
        self._server, self._body = server, server.body
        self._odometry: deque[tuple[float, Pose]] = deque(maxlen=KEPT)
        self.request: Request | None = None  # the one that it follows a dock for
        self._track: DockTrack | None = None

    @property
    def has_seen(self) -> bool:
        """Whether a detection was believed during that request."""
        return self._track is not None

    def follow(self, request: Request, dock: RoomDock, kind: DockType | None) -> None:
        """Move this request's dock from now on."""
        self.request, self._dock, self._kind, self._track = request, dock, kind, None

    def on_detection(self, seen: Detection, now: float) -> str:
        """Take a detection, or say why it is ignored."""
        if not self.request or self.request.done or not self._odometry:
            return ""
        kind, reading = self._kind, self._body.read()
        if kind and not kind.use_external_detection_pose:
            return ""
        age = now - seen.stamp
        if abs(age) > (kind.external_detection_timeout if kind else STALE_AFTER):
            return f"it is {age:.1f} s old"
        _, then = min(self._odometry, key=lambda sample: abs(sample[0] - seen.stamp))
        if not math.isfinite(sum(pose := seen.as_dock(kind))):
            return "it has no position, or no heading along the floor"
        place = placed_dock(self._dock, then.then(pose), kind).pose
        on_map = reading.pose.then(place.seen_from(reading.odometry))
        off, turned = on_map.distance_to(self._dock.pose), wrap(on_map.yaw - self._dock.yaw)
        others = (dock.pose for dock in self._body.task.docks.values() if self._is_other(dock))
        if off > NEAR or abs(turned) > NEAR_YAW or any(on_map.distance_to(o) < off for o in others):
            return f"it lies {off:.2f} m and {turned:.2f} rad from the dock, and may be another"
        if self._track:
            self._track.on_sighting(place, reading.odometry)
        self._track = self._track or DockTrack(place, reading.odometry)
        return ""

    def update(self, now: float) -> None:
        """Call this many times a second, with the time as detections are stamped."""
        reading = self._body.read()
        self._odometry.append((now, reading.odometry))
        if self._track and self.request and not self.request.done:
            pose = reading.pose.then(self._track.place.seen_from(reading.odometry))
            self._server.move_dock(self._dock.model_copy(update=pose._asdict()))

    def _is_other(self, dock: RoomDock) -> bool:
        return dock.pose.distance_to(self._dock.pose) > self._dock.tolerance + dock.tolerance
