"""`bdpi experiment`: every run of a file, going on where it last stopped."""

import os
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from bdpi_agent.extras import require_extra
from bdpi_agent.options import ExperimentOptions
from bdpi_agent.research.experiments.local import run_here
from bdpi_agent.research.experiments.results import (
    ERRORS,
    PLAN,
    RESULT,
    last_words,
    read_plan,
    read_result,
    write_plan,
)
from bdpi_agent.research.experiments.spec import Job, read_jobs
from bdpi_agent.research.experiments.summary import Standing, standings, table
from bdpi_agent.runs import layout
from bdpi_agent.runs.folders import lock
from bdpi_agent.training.environments import import_modules, require_env
from table_robot.process.exits import SIGNALLED, StopRequest

LINE_EVERY = 30.0  # seconds


def experiment(options: ExperimentOptions) -> int:
    """The exit status is 1 if a run failed."""
    stop, file = StopRequest(), Path(options.file).expanduser()
    jobs, out = read_jobs(file), Path(options.out or Path("runs", file.stem)).expanduser()
    if options.scheduler:
        require_extra("distributed", "cluster", "a Dask cluster")
    else:
        _require_all(jobs, options)
    out.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        lock(out, stack)
        _require_no_foreign_files(jobs, out)
        write_plan(out, jobs)
        left = [job for job in jobs if not _finished(job, out)]
        print(f"{len(jobs)} runs in {out}, {len(left)} to go", flush=True)
        failed = _run(left, len(jobs), out, options, stop) if left else 0
    print(table(standings(out)))
    if stop.signal:
        print("interrupted: the same command goes on from here")
        return SIGNALLED + stop.signal
    print(f"{failed} failed" if failed else f"see the curves with: bdpi report {out}")
    return int(failed > 0)


def _require_all(jobs: list[Job], options: ExperimentOptions) -> None:
    import_modules(options.modules)
    for env_id in {job.env_id for job in jobs}:
        require_env(env_id)
    for name in {job.peer.name for job in jobs if job.peer}:
        require_extra("stable_baselines3", "peers", name)


def _require_no_foreign_files(jobs: list[Job], out: Path) -> None:
    """A folder with a plan is an experiment's. In any other, nothing may be replaced."""
    with suppress(OSError, ValueError):
        if read_plan(out):
            return
    names = [Path(PLAN), *(job.path / name for job in jobs for name in (RESULT, ERRORS))]
    for name in names:
        is_in_run = name.parent.name and (out / name.parent / layout.LOG).exists()
        if os.path.lexists(out / name) and not is_in_run:
            raise ValueError(f"{out / name} exists and is no experiment's: choose another --out")


def _finished(job: Job, out: Path) -> bool:
    return bool((result := read_result(out / job.path, job)) and result.finished)


def _run(
    left: list[Job], total: int, out: Path, options: ExperimentOptions, stop: StopRequest
) -> int:
    if options.scheduler:
        from bdpi_agent.research.experiments.cluster import run_on_cluster

        events = run_on_cluster(left, out, options.modules, options.scheduler, stop)
    else:
        at_once = options.jobs or len(os.sched_getaffinity(0))
        events = run_here(left, out, options.modules, at_once, stop)
    ended, failed, shown_at, left = total - len(left), 0, time.monotonic(), list(left)
    with closing(events):
        for event in events:
            if event and not stop:
                (job, status), ended = event, ended + 1
                left.remove(job)
                if _finished(job, out):
                    fate = str(Standing.of(job, out))
                else:
                    failed += 1
                    fate = f"failed with exit status {status}: {last_words(out / job.path)}"
                print(f"[{ended}/{total}] {job.path}: {fate}", flush=True)
            elif time.monotonic() - shown_at > LINE_EVERY:
                shown_at = time.monotonic()
                begun = [Standing.of(job, out) for job in left if (out / job.path).exists()]
                under_way = "; ".join(f"{each.job.path} at {each.steps:,}" for each in begun)
                print(f"[{ended}/{total}] {under_way or 'waiting for the cluster'}", flush=True)
    return failed
