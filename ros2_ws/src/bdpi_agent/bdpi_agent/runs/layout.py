"""The files in a run folder, beside its checkpoint."""

from pathlib import Path

CONFIG = "config.yaml"
TASK = "task.yaml"
LOG = "experience.log"
IMPORTED = "imported.log"  # the steps from bags that the run began with
BAG = "bag"
EPISODES = "episodes.csv"
PROGRESS = "progress.csv"  # in place of the episodes, for a run in simulated rooms
POLICIES = "policies"  # those of a robot that serves
TENSORBOARD = "tensorboard"
UNFINISHED = ".creating"  # present until a new run's files are all in place


def holds_run(folder: Path) -> bool:
    """Whether there is anything here that a new run would overwrite."""
    present = any((folder / name).exists() for name in (CONFIG, TASK, LOG, IMPORTED, BAG, EPISODES))
    return (present or any(folder.glob("checkpoint.*"))) and not (folder / UNFINISHED).exists()


def resumes(run_dir: str | None) -> bool:
    """Whether that option names a run that exists."""
    return bool(run_dir and holds_run(Path(run_dir).expanduser()))
