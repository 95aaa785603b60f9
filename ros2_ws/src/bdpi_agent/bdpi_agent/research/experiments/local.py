"""Running jobs on this computer's cores."""

import subprocess
import time
from collections import deque
from collections.abc import Generator, Sequence
from pathlib import Path

from bdpi_agent.bringup.children import end_all
from bdpi_agent.research.experiments import worker
from bdpi_agent.research.experiments.spec import Job
from table_robot.process.exits import StopRequest


def run_here(
    jobs: list[Job], out: Path, modules: Sequence[str], at_once: int, stop: StopRequest
) -> Generator[tuple[Job, int] | None, None, None]:
    """Yield each job as it ends, with its exit status, and None now and then."""
    waiting, running = deque(jobs), dict[subprocess.Popen[bytes], Job]()
    try:
        while (waiting or running) and not stop:
            while waiting and len(running) < at_once:
                job = waiting.popleft()
                running[worker.start(job, out / job.path, modules)] = job
            time.sleep(0.05)
            yield None
            for process in [each for each in running if each.poll() is not None]:
                yield running.pop(process), process.returncode
    finally:
        end_all(list(running))
