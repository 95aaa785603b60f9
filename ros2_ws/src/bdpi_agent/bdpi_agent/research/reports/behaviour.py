"""What a run did, from its episodes and its log."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from bdpi.networks.base import Array
from bdpi_agent.research.reports.curves import SMOOTHING, running_mean, side_by_side
from bdpi_agent.runs.episodes import Episode
from table_robot.task.file import Task

COLOURS = {"docked": "tab:green", "out_of_bounds": "tab:red", "timeout": "tab:orange"}
COLOURS |= {"terminated": "tab:blue", "contact": "tab:red"}
PATHS = 20  # of the last episodes
MOST_POINTS = 50_000
LONGEST_EPISODE = 2_000  # steps of one that the entropy is shown for


def outcomes(episodes: list[Episode], docking: bool) -> Figure:
    """Success or the return, and each episode's length unless that only repeats the return."""
    figure = Figure((11, 3.6), layout="constrained")
    _, steps, total, rewards = np.array([episode[:4] for episode in episodes]).T
    endings = np.array([episode.outcome for episode in episodes])
    repeats = not docking and (np.ptp(rewards / steps) < 1e-9 and rewards.all())
    first, *others = figure.subplots(1, 1 if repeats else 2, squeeze=False)[0]
    dots = [] if docking else [(first, rewards, "return")]
    if episodes[0].dock:
        dots += [(others[0], np.array([e.seconds for e in episodes]), "seconds of the episode")]
    else:
        dots += [(axes, steps, "steps of the episode") for axes in others]
    for axes, values, label in dots:
        for ending in np.unique(endings):
            own, colour = endings == ending, COLOURS.get(ending, "grey")
            axes.plot(total[own], values[own], ".", color=colour, label=f"{ending}: {own.sum():,}")
        axes.set(xlabel="step", ylabel=label)
    dots[0][0].legend()
    if docking:
        _draw_success(first, total, endings == "docked", np.array([e.unaided for e in episodes]))
    else:
        first.plot(total, running_mean(rewards, SMOOTHING), "k", linewidth=1)
    for axes in others if steps.max() > 20 * steps.min() else ():
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:g}")  # the usual labels are mathematics, which is off
        axes.yaxis.set_minor_formatter("")
    return figure


def _draw_success(axes: Axes, total: Array, docked: Array, unaided: Array) -> None:
    if (docked & ~unaided).any():
        share = running_mean(docked, SMOOTHING)
        axes.plot(total, share, "--", color="grey", label="docked, with help or without")
    share = running_mean(docked & unaided, SMOOTHING)
    axes.plot(total, share, color=COLOURS["docked"], linewidth=2, label="docked unaided")
    axes.set(xlabel="step", ylabel=f"share of the last {SMOOTHING} episodes", ylim=(-0.04, 1.04))
    axes.grid(alpha=0.25)
    axes.legend()


def draw_arena(axes: Axes, task: Task) -> None:
    """The arena, with the dock and the start."""
    arena, dock, side = task.arena, task.dock, 2 * task.dock.tolerance
    corner = dock.x - dock.tolerance, dock.y - dock.tolerance
    axes.add_patch(Rectangle(corner, side, side, fill=False, linewidth=1.5, zorder=3))
    axes.arrow(dock.x, dock.y, side * np.cos(dock.yaw), side * np.sin(dock.yaw), zorder=3)
    axes.plot(task.start.x, task.start.y, "ko", markersize=4, zorder=3)
    axes.set(xlim=(0, arena.width), ylim=(0, arena.height), aspect="equal")


def trajectories(task: Task, chunks: Iterable[Array], episodes: list[Episode]) -> Figure:
    """The way to the first docking, and the last episodes after it, if there are any."""
    poses = np.concatenate([chunk["pose"][:, :2].copy() for chunk in chunks])
    figure = Figure((9, 4.6), layout="constrained")
    found = next((n for n, e in enumerate(episodes, 1) if e.outcome == "docked"), len(episodes))
    parts = {"until the first docking": episodes[:found]}
    if later := episodes[found:][-PATHS:]:
        parts["the last episodes"] = later
    panels = figure.subplots(1, len(parts), squeeze=False)[0]
    for axes, (title, part) in zip(panels, parts.items(), strict=True):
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
    curves = {}
    for name, runs in groups.items():
        acted = [(np.flatnonzero(np.isfinite(entropy)), entropy) for entropy in runs]
        curves[name] = [(x, running_mean(entropy[x], 5)) for x, entropy in acted if len(x)]
    return side_by_side(curves, "step within the episode", "entropy in bits")
