"""Finding a model, shipped or a user's own, and checking that it may drive a task."""

from pathlib import Path

from bdpi.preprocessing.spaces import Spaces
from bdpi.storage import archive, state
from bdpi_agent.runs.policies import Policies
from table_robot.task import file
from table_robot.task.observations import spaces_of

SHIPPED = Path(__file__).parents[1] / "shipped"


def locate_model(name: str) -> Path:
    """The file that a user names: their own, or else a shipped one."""
    own = archive.locate(name)
    return own if own.is_file() else _shipped().get(name.removeprefix("models/"), own)


def find_model(name: str) -> Path:
    """Likewise, but the folder of a run that has served means its policy in service."""
    policies = Policies(Path(name).expanduser())
    return policies.path(policies.read().in_service) if policies.exist() else locate_model(name)


def shipped_model_for(spaces: Spaces) -> str:
    """The shipped model that has these inputs and actions, or nothing."""
    for path in _shipped().values():
        own = state.stored_spaces(archive.read(path))
        if own == spaces and not own.meaning.conflict(spaces.meaning):
            return str(path)
    return ""


def read_model(name: str, spaces: Spaces) -> archive.Archive:
    """A model for these spaces. Where they say what their actions mean, it must be known to agree.

    A file that `BDPI.save` wrote in format 1 knows only its bounds. It is taken to have the actions
    of the shipped task with those bounds.
    """
    stored = archive.read(path := find_model(name))
    fitted, own = state.for_spaces(stored, spaces, path), state.stored_spaces(stored).meaning
    if spaces.meaning.actions and not own.actions:
        tasks = map(file.load_task, file.SHIPPED.glob("*.yaml"))
        shipped = [
            Spaces.of(*spaces_of(task)).meaning for task in tasks if isinstance(task, file.Task)
        ]
        if "run" in stored.about or not own.low or spaces.meaning not in shipped:
            raise ValueError(
                f"{path} does not say what its actions mean. If it learnt this very task, store "
                "that with BDPI.load(OLD, gymnasium.make('bdpi/Table-v0', task=TASK)).save(NEW)"
            )
    return fitted


def _shipped() -> dict[str, Path]:
    files = sorted(SHIPPED.glob(f"*/{archive.NAME_IN_FOLDER}"))
    return {each.parent.name: each for each in files}
