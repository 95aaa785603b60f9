"""What a run is: fixed when it is made, and checked whenever it is resumed."""

from typing import Any, Literal

import yaml
from pydantic import Field

from bdpi.config import Config
from bdpi.storage.archive import Archive
from bdpi.storage.state import FIXED_BY_MACHINE
from bdpi_agent.runs.baseline_settings import Baseline
from bdpi_agent.runs.env_arguments import Arguments
from table_robot.settings.validation import Strict
from table_robot.task.content import is_room
from table_robot.task.file import AnyTask, Task
from table_robot.task.room import RoomTask

Rooms = Literal["own", "generated"]

MAY_CHANGE = {*FIXED_BY_MACHINE, "hide_dock"}  # neither alters what the stored steps mean
FIXED_IN_A_ROOM = {"robot", "outline", "velocities"}  # the rest is seen, relative to the robot


class Identity(Strict):
    """The resolved configuration. A run learns either a docking task or another environment."""

    version: Literal["1"] = "1"
    id: str
    env_id: str = ""
    env_arguments: Arguments = Field({})
    seed: int
    preset: str = ""
    model: str = ""
    bags: tuple[str, ...] = ()
    imported_steps: int = 0
    rooms: Rooms | None = None  # for a run in the fast simulator, which keeps no experience
    learner: Config | None = None
    peer: Baseline | None = None  # in place of the learner

    def to_yaml(self) -> str:
        """The text of `config.yaml`."""
        content = self.model_dump(
            mode="json", exclude={"learner": FIXED_BY_MACHINE}, exclude_none=True
        )
        return yaml.safe_dump(content, sort_keys=False, allow_unicode=True)


def stored_task(stored: Archive) -> AnyTask | None:
    """The task that a checkpoint was trained on, if it names one."""
    if not (content := stored.about.get("task")):
        return None
    return RoomTask.model_validate(content) if is_room(content) else Task.model_validate(content)


def differences(old: AnyTask | Config | Identity, new: AnyTask | Config | Identity) -> str:
    """Name the settings that differ in what stored steps mean; empty if none does."""
    if (room := isinstance(old, RoomTask)) != isinstance(new, RoomTask):
        return "the world is " + ("a room, not an arena" if room else "an arena, not a room")
    fixed = FIXED_IN_A_ROOM if room else None
    before, after = (_flatten(each.model_dump(mode="json", include=fixed)) for each in (old, new))
    changed = [key for key in before | after if before.get(key) != after.get(key)]
    changed = [key for key in changed if key.rpartition(".")[2] not in MAY_CHANGE]
    return ", ".join(f"{key} is {before.get(key)}, not {after.get(key)}" for key in changed[:3])


def _flatten(content: Any, prefix: str = "") -> dict[str, Any]:
    if isinstance(content, list):
        content = dict(enumerate(content))
    if not isinstance(content, dict):
        return {prefix.rstrip("."): content}
    return {k: v for key in content for k, v in _flatten(content[key], f"{prefix}{key}.").items()}
