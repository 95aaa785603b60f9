"""`bdpi train`: learning a Gymnasium environment into a run folder, without ROS."""

from contextlib import closing

from bdpi.player import Player
from bdpi_agent.environments import make_env
from bdpi_agent.options import TrainOptions
from bdpi_agent.progress import Progress
from bdpi_agent.runs.opening import Problem, open_run
from bdpi_agent.starting.plan import task_for
from bdpi_agent.train_offline import train_offline
from bdpi_agent.trainers import LockStep
from table_robot.exits import StopRequest
from table_robot.task import Outcome


def train(options: TrainOptions) -> None:
    """Learn until the run has its steps, or until a signal."""
    if not options.env_id:
        return train_offline(options)
    stop = StopRequest()
    ours = options.env_id.startswith("bdpi/")
    if options.task and not ours:
        raise ValueError(f"{options.env_id} is no docking environment, so it takes no task")
    task_name = options.task or (
        task_for(options.run_dir) if options.env_id.startswith("bdpi/Table") else None
    )
    with make_env(options.env_id, **({"task": task_name} if task_name else {})) as env:
        task = getattr(env.unwrapped, "task", None) if ours else None
        spaces = env.observation_space, env.action_space
        with closing(
            open_run(options, Problem(*spaces, task, "" if task else options.env_id))
        ) as run:
            run.learner.warm_up()
            player, trainer = Player(env, run.identity.seed + run.steps), LockStep(run)
            with closing(Progress(run)) as progress:
                while not stop and (options.steps is None or run.steps < options.steps):
                    step = player.step(run.learner.act)
                    outcome = (
                        Outcome.TIMEOUT.value if step["truncated"][0] else Outcome.RUNNING.value
                    )
                    outcome = "terminated" if step["terminated"][0] else outcome
                    run.record(step, player.info["outcome"] if task else outcome, run.chooser)
                    trainer.on_steps(1)
                    progress.show()
