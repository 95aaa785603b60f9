"""Telling a user whether a room's policy is worth putting on the robot."""

from pathlib import Path

import numpy as np

from bdpi.learner import Learner
from bdpi.storage import archive, state
from bdpi_agent.runs.models import find_model, shipped_model_for
from bdpi_agent.service.promotion import OTHER_MARGIN, Trial
from bdpi_agent.training.scene_pools import at_own_docks, in_other_rooms, in_turn
from bdpi_agent.training.validation import SEED, Validation
from table_robot.task.room import RoomTask
from table_sim.rooms.robots import DOCKED

ROOMS = 6


def compare(learner: Learner, task: RoomTask, began_with: str) -> str:
    """Against the model that it began with or else the shipped one, from the same starts."""
    rng = np.random.default_rng(SEED)
    own = at_own_docks(task, (), rng) if task.map else []
    validation = Validation(task, in_turn(own or in_other_rooms(task, ROOMS, rng)))
    opening = f"simulated {'at the docks of the task' if own else 'in generated rooms'}, it"
    new = validation.play(learner)
    rival = began_with if Path(began_with).is_file() else shipped_model_for(learner.spaces)
    if not rival:
        return f"{opening} docked {(new['outcome'] == DOCKED).sum()} of {len(new)}"
    path, name = Path(rival), rival
    if path.name == archive.NAME_IN_FOLDER:  # a run that has served means its policy in service
        path, name = find_model(str(path.parent)), path.parent.name
    trial = Trial(validation.play(state.from_model(archive.read(path), 0, 1)), new)
    if trial.is_no_worse(OTHER_MARGIN) and trial.is_better():
        verdict = f"it is better than {name}"
    elif began_with:
        verdict = f"it is not clearly better than {name}, so keep that on the robot"
    else:
        verdict = f"it began from nothing, and does not beat {name}: begin from that with --model"
    return f"{opening} {trial}\n{verdict}"
