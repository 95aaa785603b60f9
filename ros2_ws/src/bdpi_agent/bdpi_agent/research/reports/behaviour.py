"""What a run did, from its episodes and its log."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from bdpi.networks.base import Array
from bdpi_agent.research.reports.curves import SMOOTHING, draw_seeds, running_mean
from bdpi_agent.runs.episodes import Episode
from table_robot.task.file import Task

COLOURS = {"docked": "tab:green", "out_of_bounds": "tab:red", "timeout": "tab:orange"}
COLOURS |= {"terminated": "tab:blue"}
PATHS = 20  # of the last episodes
MOST_POINTS = 50_000
LONGEST_EPISODE = 2_000  # steps of one that the entropy is shown for


def outcomes(episodes: list[Episode]) -> Figure:
    """Each episode's return and length, coloured by its outcome."""
    figure = Figure((11, 3.6), layout="constrained")
    returns, lengths = figure.subplots(1, 2)
    for outcome in sorted({episode.outcome for episode in episodes}):
        _, steps, total, reward = np.array([e[:4] for e in episodes if e.outcome == outcome]).T
        colour = COLOURS.get(outcome, "grey")
        returns.plot(total, reward, ".", color=colour, label=f"{outcome}: {len(total):,}")
        lengths.plot(total, steps, ".", color=colour)
    mean = running_mean(np.array([e.total_reward for e in episodes]), SMOOTHING)
    returns.plot([e.total_steps for e in episodes], mean, "k", linewidth=1)
    returns.set(xlabel="step", ylabel="return")
    lengths.set(xlabel="step", ylabel="steps of the episode", yscale="log")
    lengths.yaxis.set_major_formatter("{x:g}")  # the usual labels are mathematics, which is off
    lengths.yaxis.set_minor_formatter("")
    returns.legend()
    return figure


def draw_arena(axes: Axes, task: Task) -> None:
    """The arena, with the dock and the start."""
    arena, dock, side = task.arena, task.dock, 2 * task.dock.tolerance
    corner = dock.x - dock.tolerance, dock.y - dock.tolerance
    axes.add_patch(Rectangle(corner, side, side, fill=False, linewidth=1.5, zorder=3))
    axes.arrow(dock.x, dock.y, side * np.cos(dock.yaw), side * np.sin(dock.yaw), zorder=3)
    axes.plot(task.start.x, task.start.y, "ko", markersize=4, zorder=3)
    axes.set(xlim=(0, arena.width), ylim=(0, arena.height), aspect="equal")


def trajectories(task: Task, chunks: Iterable[Array], episodes: list[Episode]) -> Figure:
    """The way to the first docking, and the last episodes."""
    poses = np.concatenate([chunk["pose"][:, :2].copy() for chunk in chunks])
    figure = Figure((9, 4.6), layout="constrained")
    found = next((n for n, e in enumerate(episodes, 1) if e.outcome == "docked"), len(episodes))
    parts = {"until the first docking": episodes[:found], "the last episodes": episodes[-PATHS:]}
    for axes, (title, part) in zip(figure.subplots(1, 2), parts.items(), strict=True):
        stride = sum(episode.steps for episode in part) // MOST_POINTS + 1
        for episode in part:
            path = poses[episode.total_steps - episode.steps : episode.total_steps : stride]
            axes.plot(*path.T, color=COLOURS.get(episode.outcome, "grey"), linewidth=0.8, alpha=0.7)
        draw_arena(axes, task)
        axes.set(title=title, xlabel="x in m", ylabel="y in m")
    return figure


def entropy_by_place(chunks: Iterable[Array]) -> Array:
    """The actor's mean entropy at each step of an episode; NaN where it never acted."""
    sums, counts, before = np.zeros(LONGEST_EPISODE), np.zeros(LONGEST_EPISODE), 0
    for chunk in chunks:
        rows = np.arange(len(chunk))
        places = rows - np.maximum.accumulate(np.where(chunk["first"], rows, -before))
        known, before = (chunk["entropy"] >= 0) & (places < LONGEST_EPISODE), places[-1] + 1
        sums += np.bincount(places[known], chunk["entropy"][known], LONGEST_EPISODE)
        counts += np.bincount(places[known], minlength=LONGEST_EPISODE)
    return sums / np.where(counts, counts, np.nan)


def entropy_along_episodes(groups: dict[str, list[Array]]) -> Figure:
    """Each group's runs, from their `entropy_by_place`."""
    figure = Figure((9, 3.6), layout="constrained")
    axes, lines = figure.subplots(), []
    for number, runs in enumerate(groups.values()):
        lines += axes.plot([], color=f"C{number}")
        acted = [(np.flatnonzero(np.isfinite(entropy)), entropy) for entropy in runs]
        if seeds := [(x, running_mean(entropy[x], 5)) for x, entropy in acted if len(x)]:
            draw_seeds(axes, seeds, f"C{number}")
    axes.set(xlabel="step within the episode", ylabel="entropy in bits")
    figure.legend(lines, list(groups), loc="outside right upper")
    return figure
