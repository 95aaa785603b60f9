"""Making a run folder, or checking that an existing one may be resumed."""

import fcntl
import itertools
import os
import time
import uuid
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from gymnasium import Space

from bdpi import archive, state
from bdpi.config import configure
from bdpi.learner import Learner
from bdpi.networks.base import Array
from bdpi.spaces import Spaces
from bdpi_agent.options import RunOptions
from bdpi_agent.runs import layout
from bdpi_agent.runs.identity import Identity, differences
from bdpi_agent.runs.log import ExperienceLog
from bdpi_agent.runs.run import Run, write_checkpoint
from table_robot import yaml_files
from table_robot.spaces import spaces_of
from table_robot.task import Task, load_task
from table_robot.validation import validate


class Problem(NamedTuple):
    """What is to be learnt: a docking task, or else a Gymnasium environment."""

    observation: Space[Any]
    action: Space[Any]
    task: Task | None = None
    env_id: str = ""

    @classmethod
    def of(cls, task: Task) -> "Problem":
        """A docking task, on whichever body."""
        return cls(*spaces_of(task), task)


def open_run(options: RunOptions, problem: Problem, needs_policy: bool = False) -> Run:
    """Resume the run folder, or make it. Nothing is changed if anything is refused."""
    folder = Path(options.run_dir).expanduser() if options.run_dir else None
    new = None if folder and layout.holds_run(folder) else _plan(options, problem, needs_policy)
    folder = folder or _unused_folder()
    with ExitStack() as lock:
        folder.mkdir(parents=True, exist_ok=True)
        _lock(folder, lock)
        if new and not layout.holds_run(folder):
            _create(folder, problem, *new)
        stored = archive.read(folder)
        identity = _check(folder, stored, options, problem)
        learner = state.from_checkpoint(stored, options.threads, **options.learner)
        if needs_policy and not (identity.model or learner.updates):
            raise ValueError(f"{folder} has learnt nothing yet, so there is no policy to follow")
        run = Run(folder, identity, problem.task, learner, stored.about["training"]["steps"])
        run.cleanup.push(lock.pop_all())
        return run


def _unused_folder() -> Path:
    stem = time.strftime("%Y-%m-%d_%H-%M-%S")
    Path("runs").mkdir(exist_ok=True)
    for attempt in itertools.count(1):
        folder = Path("runs", stem if attempt == 1 else f"{stem}_{attempt}")
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        break
    return folder


def _lock(folder: Path, stack: ExitStack) -> None:
    handle = os.open(folder, os.O_RDONLY)
    stack.callback(os.close, handle)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise ValueError(f"the run folder {folder} is in use by another process") from None


def _plan(
    options: RunOptions, problem: Problem, needs_policy: bool
) -> tuple[Identity, Learner, Array | None]:
    seed, model = options.seed or 0, _model_path(options)
    preset = options.preset or ("" if model else "default")
    if model:
        stored = archive.read(model)
        state.require_spaces(stored, Spaces.of(problem.observation, problem.action), model)
        settings = configure(preset, **options.learner).model_dump() if preset else options.learner
        learner = state.from_model(stored, seed, 1, **settings)
    elif needs_policy:
        raise ValueError("there is no policy to follow: give a model, or a run folder that exists")
    else:
        config = configure(preset, **options.learner)
        learner = Learner.fresh(problem.observation, problem.action, config, seed)
    origin: dict[str, Any] = {"env_id": problem.env_id, "preset": preset, "model": model}
    steps = None
    if options.bag:
        if not problem.task:
            raise ValueError(f"{problem.env_id} is no docking environment, so it takes no bag")
        from bdpi_agent.bags.importing import import_bags

        steps = import_bags(options, problem.task)
        origin |= {"bags": _bag_paths(options), "imported_steps": len(steps)}
    return (
        Identity(id=uuid.uuid4().hex, seed=seed, learner=learner.config, **origin),
        learner,
        steps,
    )


def _bag_paths(options: RunOptions) -> tuple[str, ...]:
    return tuple(str(Path(path).expanduser().resolve()) for path in options.bag)


def _model_path(options: RunOptions) -> str:
    return str(archive.locate(options.model).resolve()) if options.model else ""


def _create(
    folder: Path, problem: Problem, identity: Identity, learner: Learner, steps: Array | None
) -> None:
    (folder / layout.UNFINISHED).touch()
    archive.write_atomically(folder / layout.CONFIG, identity.to_yaml().encode())
    if problem.task:
        archive.write_atomically(folder / layout.TASK, problem.task.to_yaml().encode())
    ExperienceLog(folder / layout.LOG, identity.id, learner.spaces).create()
    if steps is not None:
        ExperienceLog(folder / layout.IMPORTED, identity.id, learner.spaces).create(steps)
    write_checkpoint(folder, state.capture(learner, training=True), identity, problem.task)
    (folder / layout.UNFINISHED).unlink()


def _check(
    folder: Path, stored: archive.Archive, options: RunOptions, problem: Problem
) -> Identity:
    if "training" not in stored.about:
        raise ValueError(f"{folder} holds a model, not a run: give it as the model of a new run")
    identity, path = Identity.model_validate(stored.about["run"]), folder / layout.CONFIG
    if changes := differences(identity, validate(Identity, yaml_files.read(path), path)):
        raise ValueError(f"{path} does not match the checkpoint, where {changes}")

    task = stored_task(stored)
    if (identity.env_id, bool(task)) != (problem.env_id, bool(problem.task)):
        raise ValueError(f"{folder} is a run on {identity.env_id or 'a docking task'}")
    if task and problem.task:
        if changes := differences(task, load_task(folder / layout.TASK)):
            raise ValueError(
                f"{folder / layout.TASK} does not match the checkpoint, where {changes}"
            )
        if changes := differences(task, problem.task):
            raise ValueError(
                f"{folder} is a run on another task, where {changes}; to go on with a changed "
                "task, give it as the model of a new run"
            )
    state.require_spaces(stored, Spaces.of(problem.observation, problem.action), folder)

    asked = {
        "seed": options.seed,
        "preset": options.preset,
        "model": _model_path(options) or None,
        "bags": _bag_paths(options) or None,
        "learner": configure(identity.learner, **options.learner),
    }
    given = {key: value for key, value in asked.items() if value is not None}
    if changes := differences(identity, identity.model_copy(update=given)):
        raise ValueError(f"{folder} is a run with other settings, where {changes}")
    return identity


def stored_task(stored: archive.Archive) -> Task | None:
    """The task that a checkpoint was trained on, if it names one."""
    return Task.model_validate(stored.about["task"]) if stored.about.get("task") else None
