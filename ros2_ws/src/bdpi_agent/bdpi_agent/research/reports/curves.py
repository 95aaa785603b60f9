"""Learning curves of several seeds. No curve is drawn past the end of its run."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator

from bdpi.networks.base import Array
from bdpi_agent.research.experiments.summary import Standing
from bdpi_agent.runs.episodes import Episode

POINTS, SMOOTHING, RESAMPLES = 300, 10, 1000
COLUMNS = 4
CAPTION = (
    "Mean training return over the last {} episodes. The bold line is the mean of all seeds, for "
    "as long as all of them ran, in a 95% bootstrap band. Thin lines are the seeds themselves."
)
SOLVED = "A dot is a run that was solved at that step, and an arrow one that ended there unsolved."

Curve = tuple[Array, Array]  # places and values


def running_mean(values: Array, window: int) -> Array:
    """Over the last `window` values, or as many as there are."""
    sums, ends = np.concatenate([[0], np.cumsum(values)]), np.arange(1, len(values) + 1)
    starts = np.maximum(ends - window, 0)
    return (sums[ends] - sums[starts]) / (ends - starts)


def band(curves: list[Curve]) -> tuple[Array, Array, Array, Array]:
    """Where all curves exist: the places, the mean, and the low and high ends of its interval."""
    first, last = max(x[0] for x, _ in curves), min(x[-1] for x, _ in curves)
    grid = np.linspace(first, last, POINTS if first <= last else 0)
    values = np.array([y[np.searchsorted(x, grid, "right") - 1] for x, y in curves])
    seeds = len(curves)
    picks = np.random.default_rng(0).multinomial(seeds, [1 / seeds] * seeds, RESAMPLES) / seeds
    low, high = np.sort(picks @ values, axis=0)[[RESAMPLES // 40, -RESAMPLES // 40]]
    return grid, values.mean(0), low, high


def learning_curves(groups: dict[str, list[list[Episode]]], window: int, by: str) -> Figure:
    """Returns by `step` or by `episode`."""

    def curve(run: list[Episode]) -> Curve:
        places = [e.total_steps if by == "step" else e.episode for e in run]
        return np.array(places), running_mean(np.array([e.total_reward for e in run]), window)

    curves = {name: [curve(run) for run in runs if run] for name, runs in groups.items()}
    return side_by_side(curves, by, "return")


def side_by_side(groups: dict[str, list[Curve]], across: str, up: str) -> Figure:
    """A panel for each group of seeds, all on the same scales, so that no band hides another."""
    columns, rows = min(len(groups), COLUMNS), math.ceil(len(groups) / COLUMNS)
    size = (2.9 * columns + 0.5, 2.3 * rows + 0.5) if columns > 2 else (9, 3.4)
    figure = Figure(size, layout="constrained")
    panels = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
    for number, (name, curves) in enumerate(groups.items()):
        if curves:
            _draw_seeds(panels[number], curves, f"C{number}")
        panels[number].set_title(name, fontsize="medium")
        panels[number].grid(alpha=0.25)
    for axes in panels[len(groups) :]:
        axes.remove()
    ends = [float(x[-1]) for curves in groups.values() for x, _ in curves]
    _scale(panels[0], ends)
    figure.supxlabel(across, fontsize="medium")
    figure.supylabel(up, fontsize="medium")
    return figure


def steps_until_solved(groups: dict[str, list[Standing]]) -> Figure:
    """A row for each group, and a mark for each run."""
    figure = Figure((9, 0.36 * len(groups) + 1), layout="constrained")
    axes, ends = figure.subplots(), []
    for row, runs in enumerate(groups.values()):
        heights = row + (np.linspace(-0.2, 0.2, len(runs)) if len(runs) > 1 else np.zeros(1))
        for run, height in zip(runs, heights, strict=True):
            if steps := run.solved_at or run.steps:
                mark, fill = ("o", "full") if run.solved_at else (">", "none")
                axes.plot(steps, height, marker=mark, fillstyle=fill, color=f"C{row}")
                ends.append(float(steps))
    axes.set_yticks(range(len(groups)), list(groups))
    axes.set(ylim=(len(groups) - 0.5, -0.5), xlabel="steps until solved")
    axes.set_xlim(0, 1.1 * max(ends, default=1))
    axes.grid(alpha=0.25, axis="x")
    _scale(axes, ends, margin=2)
    if axes.get_xscale() == "log":
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    return figure


def _draw_seeds(axes: Axes, curves: list[Curve], colour: str) -> None:
    grid, mean, low, high = band(curves)
    axes.fill_between(grid, low, high, color=colour, alpha=0.15, linewidth=0)
    for x, y in curves if len(curves) > 1 else ():
        stride = len(x) // (4 * POINTS) + 1
        axes.plot(x[::stride], y[::stride], color=colour, linewidth=0.5, alpha=0.6)
    axes.plot(grid, mean, color=colour, linewidth=2)


def _scale(axes: Axes, ends: list[float], margin: float = 10) -> None:
    """Logarithmic where some runs are far longer than others."""
    if ends and max(ends) > 8 * min(ends):
        axes.set_xlim(max(min(ends) / margin, 1), 1.3 * max(ends))
        axes.set_xscale("log")
        axes.xaxis.set_minor_formatter("")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
