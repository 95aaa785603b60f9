"""One run of an experiment, in a process of its own, so that its failure is its own."""

import json
import math
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from bdpi.config import configure, preset_for
from bdpi_agent.bringup.children import spawn
from bdpi_agent.options import RunOptions
from bdpi_agent.research.experiments.results import ERRORS, Result, write_result
from bdpi_agent.research.experiments.spec import Job
from bdpi_agent.runs.episodes import first_meeting, read_csv
from bdpi_agent.runs.journal import Journal
from bdpi_agent.runs.opening import open_run
from bdpi_agent.training.environments import import_modules
from bdpi_agent.training.gymnasium_runs import play, posed
from table_robot.process.exits import StopRequest, exit_status

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def start(
    job: Job, folder: Path, modules: Sequence[str], seconds: float = math.inf
) -> subprocess.Popen[bytes]:
    """Begin or resume a run, for at most so long. What it says goes to a file in its folder."""
    folder.mkdir(parents=True, exist_ok=True)
    order = json.dumps([job.model_dump(mode="json"), str(folder), list(modules), seconds])
    with (folder / ERRORS).open("wb") as said:
        return spawn(__spec__.name, [order], ONE_THREAD, said)


def _work(job: Job, folder: Path, stop: StopRequest, seconds: float) -> None:
    began = time.monotonic()
    with posed(job.env_id, job.task, job.arguments) as (env, problem):
        run: Journal
        if job.peer:
            from bdpi_agent.research.baselines.run import BaselineRun

            run = BaselineRun(str(folder), env, problem, job.peer, job.seed)
            learn = run.play
        else:
            own: dict[str, Any] = {"run_dir": str(folder), "seed": job.seed, "preset": job.preset}
            config = configure(preset_for(own["preset"], problem.spaces), **job.settings)
            run = open_run(RunOptions(**own, learner=config.model_dump(mode="json")), problem)
            learn = partial(play, run, env)
        solved = bool(job.goal and first_meeting(job.goal, read_csv(folder)))
        counted = run.episodes.count

        def finished() -> bool:
            nonlocal solved, counted
            if job.goal and counted != run.episodes.count:
                solved, counted = solved or job.goal.met_by(run.episodes.recent), run.episodes.count
            capped = run.steps >= job.steps or run.episodes.count >= (job.episodes or math.inf)
            return capped or (solved and run.steps >= job.min_steps)

        with closing(run):
            learn(lambda: not (finished() or stop or time.monotonic() - began > seconds))
    write_result(folder, Result(job=job, steps=run.steps, finished=finished()))


def main() -> int:
    """Carry out the order that `start` has written."""
    stop, (job, folder, modules, seconds) = StopRequest(), json.loads(sys.argv[1])

    def work() -> None:
        import_modules(modules)
        _work(Job.model_validate(job), Path(folder), stop, seconds)

    return exit_status("bdpi", work)


if __name__ == "__main__":
    sys.exit(main())
