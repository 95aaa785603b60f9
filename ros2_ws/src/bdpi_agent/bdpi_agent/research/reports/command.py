"""`bdpi report`: a page for experiments, for runs, or for both."""

from pathlib import Path

import matplotlib
import numpy as np

from bdpi.storage import archive, state
from bdpi_agent.options import ReportOptions
from bdpi_agent.research.experiments import summary
from bdpi_agent.research.experiments.results import PLAN
from bdpi_agent.research.reports import behaviour, curves, maps
from bdpi_agent.research.reports.page import Page
from bdpi_agent.runs import layout
from bdpi_agent.runs.episodes import DOCKING, first_meeting, read_csv
from bdpi_agent.runs.folders import stored_task
from bdpi_agent.runs.log import read_log

ENTROPY = "The entropy of the actor as it acted, averaged over a run's episodes and then its seeds."


def report(options: ReportOptions) -> None:
    """Nothing in the folders is changed, and they may be in use."""
    folders = [Path(name).expanduser() for name in options.folders]
    for folder in folders:
        if not ((folder / PLAN).exists() or (folder / layout.LOG).exists()):
            raise ValueError(f"{folder} is neither a run folder nor an experiment's")
    runs = [folder for folder in folders if not (folder / PLAN).exists()]
    page = Page(Path(options.out).expanduser() if options.out else folders[0] / "report")
    with matplotlib.rc_context({"text.parse_math": False}):  # names stay text
        if len(runs) > 1:
            page.heading(f"{len(runs)} runs together")
            figure = curves.learning_curves({"all": list(map(read_csv, runs))}, curves.SMOOTHING)
            page.picture("curves", figure, curves.CAPTION.format(curves.SMOOTHING))
        for folder in folders:
            (_add_run if folder in runs else _add_experiment)(page, folder)
    print(page.save())


def _add_experiment(page: Page, folder: Path) -> None:
    for name, groups in summary.standings(folder).items():
        job = next(iter(groups.values()))[0].job
        page.heading(name)
        page.text(f"{job.env_id}. Solved: {job.goal}." if job.goal else job.env_id)
        page.table(summary.HEADINGS, [summary.row(*group) for group in groups.items()])
        episodes = {key: [run.episodes for run in runs] for key, runs in groups.items()}
        window = job.goal.episodes if job.goal else curves.SMOOTHING
        figure = curves.learning_curves(episodes, window, 3 if job.goal else 2)
        caption = curves.CAPTION.format(window)
        if job.goal:
            curves.draw_solved(figure.axes[2], groups)
            caption += " A cross marks the end of a run that was never solved."
        page.picture(name, figure, caption)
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
    solved = first_meeting(DOCKING, episodes)
    page.heading(str(folder))
    page.text(
        f"{env_id or 'A docking task'}: {len(episodes):,} episodes in "
        f"{episodes[-1].total_steps if episodes else 0:,} steps"
        + (f", solved at step {solved:,}." if solved else ".")
    )
    if episodes:
        page.picture(f"{name}_outcomes", behaviour.outcomes(episodes), "Every training episode.")
    if episodes and task:
        figure = behaviour.trajectories(task, read_log(folder), episodes)
        page.picture(f"{name}_trajectories", figure, "Paths, in the colours of their outcomes.")
    if stored.about["run"]["peer"]:
        return
    learner = state.from_model(stored, 0, 1)
    if task:
        page.picture(f"{name}_maps", maps.arena_maps(learner, task), maps.CAPTION)
    elif episodes and env_id in maps.GRIDS:
        visited = np.concatenate([np.unique(chunk["obs"]) for chunk in read_log(folder)])
        page.picture(f"{name}_maps", maps.grid_maps(learner, env_id, visited), maps.CAPTION)
    if np.isfinite(entropy := behaviour.entropy_by_place(read_log(folder))).any():
        page.picture(
            f"{name}_entropy", behaviour.entropy_along_episodes({name: [entropy]}), ENTROPY
        )
