"""The run folder and the model of a serving robot, where the user names none."""

import hashlib
import re
from dataclasses import replace
from pathlib import Path

from bdpi_agent.options import AgentOptions
from bdpi_agent.runs import layout
from bdpi_agent.runs.folders import Problem
from bdpi_agent.runs.identity import FIXED_IN_A_ROOM
from bdpi_agent.runs.models import find_model, shipped_model_for
from table_robot.process.state import state_folder
from table_robot.task.room import RoomTask


def for_service(options: AgentOptions, task: RoomTask, robot: str) -> AgentOptions:
    """The same command finds the same folder again, so that nothing is lost in a restart."""
    if layout.resumes(options.run_dir):
        return options
    model = options.model or shipped_model_for(Problem.of(task).spaces)
    if not model:
        raise ValueError(
            "no shipped model has this task's velocities: train one with `bdpi train --task`, and "
            "give it with --model"
        )
    if options.run_dir or not find_model(model).is_file():
        return replace(options, model=model)
    settings = task.model_dump_json(include=FIXED_IN_A_ROOM), options.seed or 0, options.preset
    digest = hashlib.sha256(repr((settings, sorted(options.learner.items()), options.bag)).encode())
    digest.update(find_model(model).read_bytes())
    name = re.sub(r"\W+", "_", f"{robot} {task.name}")[:60]
    folder = state_folder() / "runs" / f"{name}-{digest.hexdigest()[:8]}"
    return replace(options, run_dir=str(folder), model=None if layout.holds_run(folder) else model)


def only_serving_folder() -> Path:
    """The one that `for_service` has chosen, if it has chosen no other."""
    folders = sorted(path.parent for path in state_folder().glob(f"runs/*/{layout.POLICIES}"))
    if len(folders) != 1:
        known = f", such as one of {', '.join(map(str, folders))}" if folders else ""
        raise ValueError(f"name the run folder that the serving robot printed{known}")
    return folders[0]
