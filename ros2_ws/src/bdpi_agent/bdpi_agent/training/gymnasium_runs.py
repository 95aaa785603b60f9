"""Learning a Gymnasium environment into a run, for `bdpi train` and for experiments."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from bdpi.replay.collector import Env, RolloutCollector
from bdpi_agent.runs.folders import Problem
from bdpi_agent.runs.run import Run
from bdpi_agent.training.environments import DOCKING, make_env, outcome_of
from bdpi_agent.training.trainers import LockStep
from table_robot.task.file import Task


@contextmanager
def posed(
    env_id: str, task: Task | str | None, arguments: dict[str, Any]
) -> Iterator[tuple[Env, Problem]]:
    """An environment, and what it asks a run to learn."""
    if "task" in arguments and env_id.startswith(DOCKING):
        raise ValueError("the task is an option of its own, not an argument of the environment")
    if task and not env_id.startswith(DOCKING):
        raise ValueError(f"{env_id} is no docking environment, so it takes no task")
    with make_env(env_id, **arguments, **({"task": task} if task else {})) as env:
        docks = env.get_wrapper_attr("task") if env_id.startswith(DOCKING) else None
        spaces = env.observation_space, env.action_space
        yield env, Problem(*spaces, docks, "" if docks else env_id, arguments)


def play(run: Run, env: Env, goes_on: Callable[[], bool]) -> None:
    """Step, record and update, for as long as `goes_on` says so."""
    collector, trainer = RolloutCollector(env, run.identity.seed + run.steps), LockStep(run)
    while goes_on():
        step = collector.step(run.learner.act)
        outcome, pose, room = outcome_of(step, collector.info, bool(run.task))
        run.record(step, outcome, run.chooser, pose, room=room)
        trainer.on_steps(1)
