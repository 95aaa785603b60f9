"""`bdpi report`: a page for experiments, for runs, or for both."""

from pathlib import Path

import matplotlib
import numpy as np

from bdpi.storage import archive, state
from bdpi_agent.options import ReportOptions
from bdpi_agent.research.experiments import summary
from bdpi_agent.research.experiments.results import PLAN
from bdpi_agent.research.reports import behaviour, curves, maps, results, rooms
from bdpi_agent.research.reports.page import Page
from bdpi_agent.runs import layout
from bdpi_agent.runs.episodes import read_csv
from bdpi_agent.runs.identity import stored_task
from bdpi_agent.runs.log import read_log
from bdpi_agent.runs.policies import Policies
from bdpi_agent.service import probation
from table_robot.task.file import Task
from table_robot.task.room import RoomTask

ENTROPY = "The entropy of the actor as it acted, averaged over a run's episodes and then its seeds."


def report(options: ReportOptions) -> None:
    """Nothing in the folders is changed, and they may be in use."""
    given = (Path(name).expanduser() for name in options.folders)
    folders = list({folder.resolve(): folder for folder in given}.values())
    for folder in folders:
        if not ((folder / PLAN).exists() or (folder / layout.LOG).exists()):
            raise ValueError(f"{folder} is neither a run folder nor an experiment's")
    runs = [folder for folder in folders if not (folder / PLAN).exists()]
    page = Page(Path(options.out).expanduser() if options.out else folders[0] / "report")
    with matplotlib.rc_context({"text.parse_math": False}):  # names stay text
        if len(runs) > 1:
            _add_together(page, runs)
        for folder in folders:
            (_add_run if folder in runs else _add_experiment)(page, folder)
    print(page.save())


def _result(folder: Path) -> results.Figures:
    stored, steps = archive.read(folder), sum(map(len, read_log(folder)))
    if (checks := stored.about.get("progress")) and isinstance(
        task := stored_task(stored), RoomTask
    ):
        return results.of_checks(checks, task.velocities.period)
    if not steps and (imported := stored.about["run"].get("imported_steps")):
        return results.of_bags(imported, stored.about["training"]["updates"])
    seconds, docking = stored.about.get("robot_seconds"), bool(stored.about["task"])
    return results.of_run(read_csv(folder), steps, seconds, docking)


def _add_together(page: Page, runs: list[Path]) -> None:
    page.heading(f"{len(runs)} runs together")
    rows = [(str(run), *(value for _, value, _ in _result(run))) for run in runs]
    page.table(("Run", *results.HEADINGS), rows)
    if len(played := [episodes for episodes in map(read_csv, runs) if episodes]) > 1:
        figure = curves.learning_curves({"": played}, curves.SMOOTHING, "step")
        page.picture("curves", figure, curves.CAPTION.format(curves.SMOOTHING))


def _add_experiment(page: Page, folder: Path) -> None:
    for name, groups in summary.standings(folder).items():
        job = next(iter(groups.values()))[0].job
        page.heading(name)
        page.text(f"{job.env_id}. Solved: {job.goal}." if job.goal else job.env_id)
        page.table(summary.HEADINGS, [summary.row(*group) for group in groups.items()])
        episodes = {key: [run.episodes for run in runs] for key, runs in groups.items()}
        window = job.goal.episodes if job.goal else curves.SMOOTHING
        if job.goal:
            page.picture(name, curves.steps_until_solved(groups), curves.SOLVED)
        lengths = {e.steps for runs in episodes.values() for run in runs for e in run}
        for by in ("step", "episode") if len(lengths) > 1 else ("step",):  # or both look the same
            figure = curves.learning_curves(episodes, window, by)
            page.picture(f"{name}_by_{by}", figure, curves.CAPTION.format(window))
        entropies = {
            key: [
                behaviour.entropy_by_place(read_log(folder / r.job.path))
                for r in runs
                if r.episodes
            ]
            for key, runs in groups.items()
            if runs[0].job.has_actor
        }
        if any(entropies.values()):
            page.picture(f"{name}_entropy", behaviour.entropy_along_episodes(entropies), ENTROPY)


def _add_run(page: Page, folder: Path) -> None:
    stored, episodes, name = archive.read(folder), read_csv(folder), folder.resolve().name
    task, env_id = stored_task(stored), stored.about["run"]["env_id"]
    page.heading(f"{folder}, on {env_id}" if env_id else str(folder))
    page.figures(_result(folder))
    if (policies := Policies(folder)).exist():
        page.table(probation.HEADINGS, probation.service_record(policies.read(), episodes))
    if episodes and isinstance(task, RoomTask):
        page.table(results.DOCK_HEADINGS, results.by_dock(episodes))
        figure = rooms.paths(task, rooms.logged_drives(read_log(folder), episodes))
        page.picture(f"{name}_paths", figure, rooms.CAPTION)
    elif isinstance(task, RoomTask):
        _add_simulated(page, name, task, stored)
    if episodes:
        figure = behaviour.outcomes(episodes, bool(task))
        page.picture(f"{name}_outcomes", figure, "Every episode of the run.")
    if episodes and isinstance(task, Task):
        figure = behaviour.trajectories(task, read_log(folder), episodes)
        page.picture(f"{name}_trajectories", figure, "Paths, in the colours of their outcomes.")
    if stored.about["run"]["peer"]:
        return
    learner = state.from_model(stored, 0, 1)
    if isinstance(task, Task):
        page.picture(f"{name}_maps", maps.arena_maps(learner, task), maps.CAPTION)
    elif episodes and env_id in maps.GRIDS:
        visited = np.concatenate([np.unique(chunk["obs"]) for chunk in read_log(folder)])
        page.picture(f"{name}_maps", maps.grid_maps(learner, env_id, visited), maps.CAPTION)
    if np.isfinite(entropy := behaviour.entropy_by_place(read_log(folder))).any():
        page.picture(
            f"{name}_entropy", behaviour.entropy_along_episodes({name: [entropy]}), ENTROPY
        )


def _add_simulated(page: Page, name: str, task: RoomTask, stored: archive.Archive) -> None:
    from bdpi_agent.research.reports import simulated  # slow to import

    if checks := stored.about.get("progress"):
        page.picture(f"{name}_checks", simulated.checks(checks), simulated.CHECKS)
    if stored.about.get("age") and (
        drives := simulated.trial(task, state.from_model(stored, 0, 1))
    ):
        page.picture(f"{name}_paths", rooms.paths(task, drives), simulated.TRIAL)
