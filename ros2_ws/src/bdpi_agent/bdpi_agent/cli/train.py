"""`bdpi train`: learning a Gymnasium environment into a run folder, without ROS."""

from contextlib import closing
from pathlib import Path

from pydantic import TypeAdapter

from bdpi.storage import archive
from bdpi_agent.bringup.plan import task_for
from bdpi_agent.cli.train_offline import train_offline
from bdpi_agent.options import TrainOptions
from bdpi_agent.runs import layout
from bdpi_agent.runs.env_arguments import Arguments
from bdpi_agent.runs.opening import open_run
from bdpi_agent.training.environments import DOCKING, import_modules
from bdpi_agent.training.gymnasium_runs import play, posed
from bdpi_agent.training.progress import Progress
from table_robot.process.exits import StopRequest
from table_robot.task.file import load_task
from table_robot.task.room import RoomTask


def train(options: TrainOptions) -> None:
    """Learn until the run has its steps, or until a signal."""
    if task := _room_to_simulate(options):
        from bdpi_agent.cli.train_rooms import train_rooms  # slow to import

        return train_rooms(options, task)
    if options.generated or options.minutes or options.jobs:
        raise ValueError("generated, minutes and jobs are for `bdpi train --task ROOM` alone")
    if not options.env_id:
        return train_offline(options)
    stop, folder = StopRequest(), Path(options.run_dir or "").expanduser()
    import_modules(options.modules)
    arguments = TypeAdapter(Arguments).validate_python(options.env)
    if layout.resumes(options.run_dir):
        arguments = archive.read(folder).about.get("run", {}).get("env_arguments", {}) | arguments
    own = task_for(options.run_dir) if options.env_id.startswith(DOCKING) else None
    with (
        posed(options.env_id, options.task or own, arguments) as (env, problem),
        closing(open_run(options, problem)) as run,
        closing(Progress(run)) as progress,
    ):

        def goes_on() -> bool:
            progress.show()
            return not stop and (options.steps is None or run.steps < options.steps)

        play(run, env, goes_on)


def _room_to_simulate(options: TrainOptions) -> RoomTask | None:
    """A run folder with a robot's experience is learnt from that, like a bag."""
    own = task_for(options.run_dir)
    if options.env_id or options.bag or not (named := options.task or own):
        return None
    if own and not archive.read(Path(own).parent).about.get("run", {}).get("rooms"):
        return None
    return task if isinstance(task := load_task(named), RoomTask) else None
