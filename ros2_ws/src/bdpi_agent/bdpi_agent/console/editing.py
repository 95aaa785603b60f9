"""The page's edits of docks and boxes: whether the robot fits, and saving them as a task file."""

import os
import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from table_robot.settings.validation import Strict, validate
from table_robot.task.file import AnyTask, Task, load_task
from table_robot.task.fit import misfit
from table_robot.task.room import DOCK_NAME, RoomTask

FILE_NAME = re.compile(r"\w[\w .-]{0,99}")
MAY_HOLD = "may hold only letters, digits, spaces, dots, hyphens and underscores"


class Draft(Strict):
    """Docks and boxes as the page has them. Each dock has its name within it."""

    docks: list[dict[str, Any]]
    obstacles: list[dict[str, Any]]
    keep_out: list[dict[str, Any]]

    def content(self) -> dict[str, Any]:
        """The same, as keys of a room task."""
        names = [str(dock.get("name")) for dock in self.docks]
        for name, times in Counter(names).items():
            if not re.fullmatch(DOCK_NAME, name):
                raise ValueError(f"{name[:70]!r} cannot be a dock's name, which {MAY_HOLD}")
            if times > 1:
                raise ValueError(f"two docks are called {name!r}")
        docks = [{k: v for k, v in dock.items() if k != "name"} for dock in self.docks]
        return self.model_dump() | {"docks": dict(zip(names, docks, strict=True))}


def edited(task: AnyTask, draft: Draft) -> AnyTask:
    """The task with these docks and boxes. The robot may not fit at a room's docks."""
    content = draft.content()
    if isinstance(task, Task):
        if len(content["docks"]) != 1 or draft.obstacles or draft.keep_out:
            raise ValueError("an arena has one dock and no boxes")
        return validate(Task, dict(task) | {"dock": content["docks"].popitem()[1]})
    return validate(RoomTask, dict(task) | content)


def misfits(task: AnyTask) -> list[str]:
    """For each of a room's docks, why the robot does not fit there, or nothing."""
    if isinstance(task, Task):
        return []
    reasons = {name: misfit(task, dock) for name, dock in task.docks.items()}
    return [
        f"The robot does not fit at {name}: {_plain(why)}." if why else ""
        for name, why in reasons.items()
    ]


def _plain(why: str) -> str:
    """On the map, a box has no number."""
    return re.sub(r"keep_out\.\d+", "a keep-out", re.sub(r"obstacles\.\d+", "a box", why))


def save(task: AnyTask, folder: Path, name: str) -> Path:
    """Write a new file that is known to load. It appears whole, and never replaces another."""
    if not FILE_NAME.fullmatch(name):
        raise ValueError(f"a file's name {MAY_HOLD}")
    if problem := next(filter(None, misfits(task)), None):
        raise ValueError(problem)
    path = folder / (name if name.endswith((".yaml", ".yml")) else f"{name}.yaml")
    with tempfile.TemporaryDirectory(dir=folder, prefix=".bdpi_") as scratch:
        written = Path(scratch, path.name)
        with written.open("w", encoding="utf-8") as file:
            file.write(task.to_yaml())
            file.flush()
            os.fsync(file.fileno())
        load_task(written)
        try:
            os.link(written, path)
        except FileExistsError:
            raise ValueError(f"{path.name} exists already: choose another name") from None
    return path
