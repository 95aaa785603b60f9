"""The docks that were taught for a task: one JSON file for each, which later runs find."""

import hashlib
import os
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote

import numpy as np
from pydantic import Field, ValidationError

from table_robot.localisation.views import FARTHEST, MOST_BEAMS, View
from table_robot.process.state import state_folder
from table_robot.settings.validation import Strict, explain
from table_robot.task.room import DockName, RoomTask
from table_robot.task.room_parts import RoomDock

Metres = Annotated[float, Field(ge=-2 * FARTHEST, le=2 * FARTHEST)]


class TaughtDock(Strict):
    """What is on disk. The scanner's place and its points are in the docked robot's frame."""

    format: Literal[1] = 1
    name: DockName
    dock: RoomDock
    uncertainty: float = Field(ge=0)  # metres by which the pose may be wrong on the map
    scanner: tuple[Metres, Metres]
    angle_increment: float = Field(ge=0.001, le=1)
    points: tuple[tuple[Metres, Metres], ...] = Field(min_length=3, max_length=2 * MOST_BEAMS)

    @classmethod
    def of(cls, name: str, dock: RoomDock, uncertainty: float, view: View) -> "TaughtDock":
        """The record of a view, to a tenth of a millimetre."""
        return cls(
            name=name,
            dock=dock,
            uncertainty=uncertainty,
            scanner=(view.origin.real, view.origin.imag),
            angle_increment=view.step,
            points=tuple((round(p.real, 4), round(p.imag, 4)) for p in view.points.tolist()),
        )

    @property
    def view(self) -> View:
        """What the scanner saw there."""
        points = np.array([complex(*point) for point in self.points])
        return View(points, complex(*self.scanner), self.angle_increment)


class TaughtDocks:
    """Those of one task on one map. A real robot never gets what a simulated one was taught."""

    def __init__(self, task: RoomTask, simulated: bool) -> None:
        # Painting on a map keeps its frame, and so its docks. Mapping the room again does not.
        frame = task.map and (task.map.resolution, task.map.origin)
        digest = hashlib.sha256(repr((task.robot, frame)).encode()).hexdigest()[:8]
        kind = "simulated" if simulated else "real"
        self.folder = state_folder() / "docks" / kind / f"{_file_name(task.name)}-{digest}"
        self.given = task.docks  # as the task's file has them
        self.by_name = {dock.name: dock for dock in map(_read, sorted(self.folder.glob("*.json")))}

    def added_to(self, task: RoomTask) -> RoomTask:
        """The task with these docks. One that it names already keeps its tolerances and charger."""
        docks = {
            name: task.docks.get(name, taught.dock).model_copy(update=taught.dock.pose._asdict())
            for name, taught in self.by_name.items()
        }
        return task.model_copy(update={"docks": task.docks | docks})

    def store(self, taught: TaughtDock) -> None:
        """A crash or a loss of power at any moment leaves the old dock or the new one."""
        path = self._path(taught.name)
        draft = path.with_suffix(f".{os.getpid()}.part")
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_text(taught.model_dump_json(exclude_none=True) + "\n", "utf-8")
            _write_through(draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        for folder in path.parents[:4]:  # as far as they may be new
            _write_through(folder)
        self.by_name[taught.name] = taught

    def delete(self, name: str) -> None:
        """Remove a dock's file."""
        self._path(name).unlink(missing_ok=True)
        del self.by_name[name]

    def _path(self, name: str) -> Path:
        return self.folder / f"{_file_name(name)}.json"


def _file_name(name: str) -> str:
    return quote(name, safe=" " + "".join(filter(str.isalnum, name)))


def _read(path: Path) -> TaughtDock:
    try:
        return TaughtDock.model_validate_json(path.read_text("utf-8-sig", "replace"))
    except ValidationError as error:
        raise ValueError(
            f"{path} is not a taught dock ({explain(error)}): delete it, and teach the dock again"
        ) from error


def _write_through(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
