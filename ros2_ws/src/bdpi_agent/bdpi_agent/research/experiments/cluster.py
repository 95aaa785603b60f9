"""Running jobs on a Dask cluster that shares no disk with this computer.

A run goes out with its folder and comes home with it, in stints that double in length. So an
interruption loses one stint at most, and the bytes that travel stay in proportion to the run.
"""

import io
import tempfile
import time
import zipfile
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any

from distributed import Client, Future

from bdpi_agent.research.experiments import worker
from bdpi_agent.research.experiments.results import ERRORS, RESULT, read_result
from bdpi_agent.research.experiments.spec import Job
from bdpi_agent.runs import layout
from table_robot.process.exits import StopRequest

FIRST_STINT = 60.0  # seconds
PATIENCE = 10  # seconds for the scheduler to answer


def run_on_cluster(
    jobs: list[Job], out: Path, modules: Sequence[str], address: str, stop: StopRequest
) -> Generator[tuple[Job, int] | None, None, None]:
    """Yield each job as it ends, with its exit status, and None now and then."""
    with Client(address, timeout=PATIENCE) as client:
        waiting = [(job, FIRST_STINT) for job in jobs]
        running: dict[Future[Any], tuple[Job, float]] = {}
        while (waiting or running) and not stop:
            while waiting and len(running) < max(sum(client.nthreads().values()), 1):
                job, seconds = waiting.pop(0)
                packed = _pack(out / job.path)
                future = client.submit(_stint, job, packed, modules, seconds, pure=False)
                running[future] = job, seconds
            time.sleep(0.2)
            yield None
            for future in [each for each in running if each.done()]:
                job, seconds = running.pop(future)
                status = _bring_home(future, out / job.path)
                result = read_result(out / job.path, job)
                if not status and result and not result.finished:
                    waiting.insert(0, (job, 2 * seconds))
                else:
                    yield job, status


def _stint(job: Job, packed: bytes, modules: Sequence[str], seconds: float) -> tuple[int, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(packed)).extractall(folder)
        return worker.start(job, Path(folder), modules, seconds).wait(), _pack(Path(folder))


def _pack(folder: Path) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for file in folder.rglob("*"):
            archive.write(file, file.relative_to(folder))
    return packed.getvalue()


def _bring_home(future: "Future[Any]", folder: Path) -> int:
    """Files are replaced in an order that leaves a whole run at every moment."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        status, packed = future.result()
    except Exception as error:  # whatever became of the worker, the other runs go on
        (folder / ERRORS).write_text(f"the cluster could not run it: {error!r}")
        return 1
    is_new = not layout.holds_run(folder)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as incoming:
        zipfile.ZipFile(io.BytesIO(packed)).extractall(incoming)
        whole = not (Path(incoming) / layout.UNFINISHED).exists()
        if is_new:
            (folder / layout.UNFINISHED).touch()
        files = [file for file in Path(incoming).rglob("*") if file.is_file()]
        for file in sorted(files, key=lambda f: (f.name != layout.LOG, f.name == RESULT)):
            target = folder / file.relative_to(incoming)
            target.parent.mkdir(exist_ok=True)
            file.replace(target)
    if whole:
        (folder / layout.UNFINISHED).unlink(missing_ok=True)
    return int(status)
