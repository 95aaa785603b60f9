"""Making a run folder, holding it, and checking that it is the run that is asked for."""

import fcntl
import itertools
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from gymnasium import Space

from bdpi.networks.base import Array
from bdpi.preprocessing.spaces import Spaces
from bdpi.storage import archive, state
from bdpi_agent.runs import layout
from bdpi_agent.runs.identity import Identity, differences, stored_task
from bdpi_agent.runs.journal import write_checkpoint, write_task
from bdpi_agent.runs.log import open_log
from table_robot.settings import yaml_files
from table_robot.settings.validation import validate
from table_robot.task.file import AnyTask, load_task
from table_robot.task.observations import spaces_of


class Problem(NamedTuple):
    """What is to be learnt: a docking task, or else a Gymnasium environment."""

    observation: Space[Any]
    action: Space[Any]
    task: AnyTask | None = None
    env_id: str = ""
    env_arguments: dict[str, Any] | None = None

    @classmethod
    def of(cls, task: AnyTask) -> "Problem":
        """A docking task, on whichever body."""
        return cls(*spaces_of(task), task)

    @property
    def spaces(self) -> Spaces:
        """As the learner describes them."""
        return Spaces.of(self.observation, self.action)


class Beginning(NamedTuple):
    """What a new run starts with."""

    identity: Identity
    snapshot: archive.Archive
    imported: Array | None = None


class Held(NamedTuple):
    """A run folder that no other process can open until `lock` is closed."""

    folder: Path
    identity: Identity
    stored: archive.Archive
    lock: ExitStack


@contextmanager
def hold(run_dir: str | None, problem: Problem, begin: Callable[[], Beginning]) -> Iterator[Held]:
    """Make the folder if it holds no run. To keep it past this block, pop all of its `lock`."""
    folder = Path(run_dir).expanduser() if run_dir else None
    new = None if folder and layout.holds_run(folder) else begin()
    folder = folder or _unused_folder()
    with ExitStack() as stack:
        folder.mkdir(parents=True, exist_ok=True)
        lock(folder, stack)
        if new and not layout.holds_run(folder):
            _create(folder, problem, *new)
        stored = archive.read(folder)
        identity = _check(folder, stored, problem)
        yield Held(folder, identity, state.for_spaces(stored, problem.spaces, folder), stack)


def lock(folder: Path, stack: ExitStack) -> None:
    """Keep other processes out of a folder until `stack` closes."""
    handle = os.open(folder, os.O_RDONLY)
    stack.callback(os.close, handle)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise ValueError(f"the folder {folder} is in use by another process") from None


def require_settings(held: Held, **asked: Any) -> None:
    """Refuse a run whose identity differs in a setting that is given, that is, not None."""
    given = {key: value for key, value in asked.items() if value is not None}
    if changes := differences(held.identity, held.identity.model_copy(update=given)):
        raise ValueError(f"{held.folder} is a run with other settings, where {changes}")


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


def _create(
    folder: Path,
    problem: Problem,
    identity: Identity,
    snapshot: archive.Archive,
    imported: Array | None,
) -> None:
    (folder / layout.UNFINISHED).touch()
    archive.write_atomically(folder / layout.CONFIG, identity.to_yaml().encode())
    if problem.task:
        write_task(folder, problem.task)
    open_log(folder / layout.LOG, identity.id, problem.spaces, problem.task).create()
    if imported is not None:
        open_log(folder / layout.IMPORTED, identity.id, problem.spaces, problem.task).create(
            imported
        )
    write_checkpoint(folder, snapshot, identity, problem.task)
    (folder / layout.UNFINISHED).unlink()


def _check(folder: Path, stored: archive.Archive, problem: Problem) -> Identity:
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
    return identity
