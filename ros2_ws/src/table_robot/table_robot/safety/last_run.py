"""Where the last run left a base, which decides whether `--arm` may home it where it stands."""

import contextlib
import math
import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from pydantic import ValidationError

from table_robot.bases.base import Fault
from table_robot.bases.profile import Profile
from table_robot.geometry import Pose
from table_robot.process.state import state_folder
from table_robot.settings.validation import Strict


class BaseIdentity(NamedTuple):
    """How a base is reached and, if a rehearsal plays it, which start of that rehearsal."""

    name: str
    rehearsal: str | None


class Record(Strict):
    """What is on disk. Poses and travel count from the last time that a person placed the robot."""

    rehearsal: str | None = None
    pose: tuple[float, float, float] | None = None
    travel: float = 0.0  # metres rolled by a wheel, with which odometry drifts
    unknown_because: str = "the last run on this robot did not end cleanly"


class LastRun:
    """The record says "unknown" from homing until a clean end, so a crash needs no last word."""

    def __init__(self, profile: Profile, start: Pose) -> None:
        self._profile, self._start = profile, start
        self._base: BaseIdentity | None = None  # that was homed in this run
        self._homed_at, self._travel = start, 0.0

    def take_on(self, base: BaseIdentity) -> None:
        """Begin where the last run ended, or raise a fault unless that is the start."""
        record, profile = self._read(base), self._profile
        if not record.pose:
            raise Fault("not_homed", record.unknown_because)
        off, drift = Pose(*record.pose).seen_from(self._start), profile.drift * record.travel
        if (
            math.hypot(off.x, off.y) + drift > profile.homing_error
            or abs(off.yaw) + 2 * drift / profile.limits.track > profile.homing_yaw_error
        ):
            raise Fault("not_homed", "the last run left the robot away from this task's start")
        try:
            self.begin(base)
        except OSError as error:
            raise Fault(
                "not_homed", f"where this run ends could not be recorded ({error})"
            ) from error
        self._homed_at, self._travel = Pose(*record.pose), record.travel

    def begin(self, base: BaseIdentity) -> None:
        """A person has put the robot at the start."""
        self._base, self._homed_at, self._travel = base, self._start, 0.0
        _write(base, Record())

    def on_motion(self, change: Pose) -> None:
        """Count a move that odometry has seen."""
        turned = abs(change.yaw) * self._profile.limits.track / 2
        self._travel += math.hypot(change.x, change.y) + turned

    def end(self, pose: Pose | None, unknown_because: str = "") -> None:
        """The run ends cleanly with the robot at rest at this pose, or else at an unknown one."""
        if self._base:
            left_at = pose and self._homed_at.then(pose.seen_from(self._start))
            record = Record(pose=left_at, travel=self._travel, unknown_because=unknown_because)
            with contextlib.suppress(OSError):  # it then stays unknown
                _write(self._base, record)

    def _read(self, base: BaseIdentity) -> Record:
        """A base that has never run, and a rehearsal that has just started, are at the start."""
        try:
            record = Record.model_validate_json(_path(base).read_bytes())
        except FileNotFoundError:
            return Record(pose=self._start)
        except (OSError, ValidationError):
            return Record(unknown_because=f"{_path(base)} cannot be read")
        return record if record.rehearsal == base.rehearsal else Record(pose=self._start)


def _path(base: BaseIdentity) -> Path:
    folder = "rehearsals" if base.rehearsal else "bases"
    return state_folder() / folder / f"{quote(base.name, safe='')}.json"


def _write(base: BaseIdentity, record: Record) -> None:
    """Written through to the disk, for a loss of power. A torn record reads as unknown."""
    path = _path(base)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        file.write(record.model_copy(update={"rehearsal": base.rehearsal}).model_dump_json())
        file.flush()
        os.fsync(file.fileno())
