"""What an experiment's folder holds beside its runs: the plan, and how far each run has come."""

from pathlib import Path

from pydantic import TypeAdapter

from bdpi.storage.archive import write_atomically
from bdpi_agent.research.experiments.spec import Job
from table_robot.settings.validation import Strict, explain

PLAN, RESULT, ERRORS = "experiment.json", "result.json", "output.txt"
_JOBS = TypeAdapter(list[Job])


class Result(Strict):
    """Written whenever a run's process ends in good order."""

    job: Job
    steps: int
    finished: bool


def write_plan(folder: Path, jobs: list[Job]) -> None:
    """Note the runs that are asked for, so that a report knows which are missing."""
    write_atomically(folder / PLAN, _JOBS.dump_json(jobs))


def read_plan(folder: Path) -> list[Job]:
    """Undo `write_plan`."""
    try:
        return _JOBS.validate_json((folder / PLAN).read_bytes())
    except ValueError as error:
        raise ValueError(f"{folder / PLAN} is damaged: {explain(error)}") from error


def write_result(folder: Path, result: Result) -> None:
    """Into a run folder."""
    write_atomically(folder / RESULT, result.model_dump_json().encode())


def read_result(folder: Path, job: Job) -> Result | None:
    """A run's result, if it has one for this very job."""
    try:
        result = Result.model_validate_json((folder / RESULT).read_bytes())
    except (FileNotFoundError, ValueError):
        return None  # running the job again writes it anew
    return result if result.job == job else None


def last_words(folder: Path) -> str:
    """The last line that a run's process wrote."""
    lines = (folder / ERRORS).read_text(errors="replace").strip().splitlines()
    return lines[-1].removeprefix("bdpi: ") if lines else "it said nothing"
