"""Learning curves of several seeds. No curve is drawn past the end of its run."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from bdpi.networks.base import Array
from bdpi_agent.research.experiments.summary import Standing
from bdpi_agent.runs.episodes import Episode

POINTS, SMOOTHING, RESAMPLES = 300, 10, 1000
CAPTION = (
    "Mean training return over the last {} episodes. The bold line is the mean of all seeds, for "
    "as long as all of them ran, in a 95% bootstrap band; thin lines are the seeds that ran on."
)


def running_mean(values: Array, window: int) -> Array:
    """Over the last `window` values, or as many as there are."""
    sums, ends = np.concatenate([[0], np.cumsum(values)]), np.arange(1, len(values) + 1)
    starts = np.maximum(ends - window, 0)
    return (sums[ends] - sums[starts]) / (ends - starts)


def band(curves: list[tuple[Array, Array]]) -> tuple[Array, Array, Array, Array]:
    """Where all curves exist: the places, the mean, and the low and high ends of its interval."""
    first, last = max(x[0] for x, _ in curves), min(x[-1] for x, _ in curves)
    grid = np.linspace(first, last, POINTS if first <= last else 0)
    values = np.array([y[np.searchsorted(x, grid, "right") - 1] for x, y in curves])
    seeds = len(curves)
    picks = np.random.default_rng(0).multinomial(seeds, [1 / seeds] * seeds, RESAMPLES) / seeds
    low, high = np.sort(picks @ values, axis=0)[[RESAMPLES // 40, -RESAMPLES // 40]]
    return grid, values.mean(0), low, high


def learning_curves(groups: dict[str, list[list[Episode]]], window: int, panels: int = 2) -> Figure:
    """By step and by episode, and with room for a third panel if asked."""
    figure = Figure((4.4 * panels + 0.5, 4.2), layout="constrained")
    by_step, by_episode, *_ = figure.subplots(1, panels)
    lines = []
    for number, runs in enumerate(groups.values()):
        returns = [running_mean(np.array([e.total_reward for e in r]), window) for r in runs if r]
        steps = [np.array([e.total_steps for e in run]) for run in runs if run]
        lines += by_step.plot([], color=f"C{number}", linewidth=2)
        if returns:
            draw_seeds(by_step, list(zip(steps, returns, strict=True)), f"C{number}")
            draw_seeds(by_episode, [(np.arange(len(y)) + 1, y) for y in returns], f"C{number}")
    by_step.set(ylabel="return")
    _scale(by_step, "step")
    _scale(by_episode, "episode")
    figure.legend(lines, list(groups), loc="outside upper center", ncols=min(len(groups), 6))
    return figure


def draw_solved(axes: Axes, groups: dict[str, list[Standing]]) -> None:
    """The share of runs solved by each step. A cross marks the end of a run that never was."""
    for number, runs in enumerate(groups.values()):
        solved = np.sort([run.solved_at for run in runs if run.solved_at])
        unsolved = [run.steps for run in runs if not run.solved_at and run.steps]
        places = [0, *solved, max([*solved, *unsolved, 1])]
        shares = np.r_[: len(solved) + 1, len(solved)] / len(runs)
        axes.step(places, shares, where="post", color=f"C{number}", linewidth=2, alpha=0.8)
        heights = np.searchsorted(solved, unsolved) / len(runs)
        axes.plot(unsolved, heights, "x", color=f"C{number}")
    axes.set(ylabel="share of runs solved", ylim=(-0.04, 1.04))
    _scale(axes, "step")


def draw_seeds(axes: Axes, curves: list[tuple[Array, Array]], colour: str) -> None:
    """Their mean in its band and, where the shortest has ended, each of them."""
    grid, mean, low, high = band(curves)
    axes.fill_between(grid, low, high, color=colour, alpha=0.2, linewidth=0)
    axes.plot(grid, mean, color=colour, linewidth=2)
    for x, y in curves:
        rest = np.flatnonzero(x >= (grid[-1] if len(grid) else 0))
        rest = rest[:: len(rest) // (4 * POINTS) + 1]
        axes.plot(x[rest], y[rest], color=colour, linewidth=0.6, alpha=0.7)


def _scale(axes: Axes, label: str) -> None:
    """Logarithmic where some runs are far longer than others."""
    ends = [np.max(x) for line in axes.lines if np.size(x := line.get_xdata())]
    if ends and max(ends) > 8 * min(ends):
        axes.set_xscale("log")
        axes.set_xlim(left=max(min(ends) / 10, 1))
        axes.xaxis.set_minor_formatter("")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set_xlabel(label)
    axes.grid(alpha=0.25)
