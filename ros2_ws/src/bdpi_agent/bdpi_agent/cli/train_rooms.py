"""`bdpi train --task`: learning a room task in many simulated rooms at once."""

import math
import os
import time
from contextlib import closing

from bdpi_agent.bringup.plan import task_for
from bdpi_agent.options import TrainOptions
from bdpi_agent.runs.folders import Problem
from bdpi_agent.runs.identity import Rooms
from bdpi_agent.runs.opening import hold_learner
from bdpi_agent.runs.room_progress import RoomProgress
from bdpi_agent.training.room_trainer import RoomTrainer
from bdpi_agent.training.validation import Validation
from table_robot.process.exits import StopRequest
from table_robot.task.room import RoomTask
from table_sim.rooms.fleet import generated_scenes, own_scenes

CHECK_SHARE = 0.2  # of the time so far, between two checks; and the most time that checks may take
CHECK_GAPS = 10.0, 30.0  # seconds


def train_rooms(options: TrainOptions, task: RoomTask) -> None:
    """`steps` and `minutes` count those from before a resumption too."""
    stop, began = StopRequest(), time.monotonic()
    rooms: Rooms = "generated" if options.generated else "own"
    if not (options.generated or task.docks or task_for(options.run_dir)):
        raise ValueError("the task has no dock to learn: add one, or give --generated")
    with hold_learner(options, Problem.of(task), rooms=rooms) as (held, learner):
        progress = RoomProgress(held, task)
        print(progress.opening_line, flush=True)
        source = (generated_scenes if held.identity.rooms == "generated" else own_scenes)(task)
        validation, jobs = Validation(task, source), options.jobs or len(os.sched_getaffinity(0))
        steps, seconds, due = progress.steps, progress.seconds, progress.seconds + CHECK_GAPS[0]
        began, first_step, seed = began - seconds, steps, [held.identity.seed, steps]
        last_step, last_second = options.steps or math.inf, 60 * (options.minutes or math.inf)
        with closing(RoomTrainer(learner, task, source, seed, jobs)) as trainer:
            while True:
                done = bool(stop) or steps >= last_step or seconds >= last_second
                if steps > progress.steps and (done or seconds >= due):
                    print(progress.save(learner, steps, seconds, validation(learner)), flush=True)
                    gap = min(max(CHECK_SHARE * seconds, CHECK_GAPS[0]), CHECK_GAPS[1])
                    due = seconds + max(gap, (time.monotonic() - began - seconds) / CHECK_SHARE)
                if done:
                    break
                trainer.run_round()
                steps, seconds = first_step + trainer.steps, time.monotonic() - began
    print(f"saved in {held.folder}")
