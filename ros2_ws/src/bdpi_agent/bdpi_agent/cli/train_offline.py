"""`bdpi train --bag`: learning from recordings alone, with no simulator and no ROS."""

import time
from contextlib import ExitStack, closing

from bdpi_agent.bags.importing import task_in_bags
from bdpi_agent.bringup.plan import task_for
from bdpi_agent.options import TrainOptions
from bdpi_agent.runs.folders import Problem
from bdpi_agent.runs.opening import open_run
from bdpi_agent.training.assembly import simulated_experience
from bdpi_agent.training.progress import LINE_EVERY
from table_robot.process.exits import StopRequest
from table_robot.task.file import load_task
from table_robot.task.room import RoomTask

FEWEST_UPDATES, MOST_UPDATES = 5_000, 100_000  # by default; between them, one for every two steps


def train_offline(options: TrainOptions) -> None:
    """`steps` counts the run's updates."""
    stop, own = StopRequest(), task_for(options.run_dir)
    if not (options.bag or own):
        raise ValueError("give an environment, --bag, or a room as --task")
    named = options.task or own
    task = load_task(named) if named else task_in_bags(options)
    with ExitStack() as stack:
        run = stack.enter_context(closing(open_run(options, Problem.of(task))))
        learner, shown_at = run.learner, time.monotonic()
        learner.on_trial = False
        if not len(learner.replay):
            raise ValueError(f"{run.folder} holds no experience")
        total = options.steps or min(max(len(learner.replay) // 2, FEWEST_UPDATES), MOST_UPDATES)
        print(
            f"run folder {run.folder}: {len(learner.replay):,} steps, {total:,} updates", flush=True
        )
        if companion := simulated_experience(run):
            stack.callback(companion.close)
        while not stop and learner.updates < total:
            learner.update()
            run.maintain()
            if companion:
                companion.maintain()
            if time.monotonic() - shown_at > LINE_EVERY:
                shown_at = time.monotonic()
                print(f"updates {learner.updates:,} of {total:,}", flush=True)
    print(f"updates {learner.updates:,}  saved in {run.folder}", flush=True)
    if isinstance(task, RoomTask) and not stop:
        from bdpi_agent.training.comparison import compare  # slow to import

        print(compare(learner, task, run.identity.model))
