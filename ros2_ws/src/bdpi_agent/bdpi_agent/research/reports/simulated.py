"""A room's policy that has no episodes of its own to show: its checks, and a trial of it now."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from bdpi.learner import Learner
from bdpi_agent.research.reports.behaviour import COLOURS, PATHS
from bdpi_agent.research.reports.rooms import Drive
from bdpi_agent.runs.room_progress import COLUMNS
from bdpi_agent.training.scene_pools import MOST_DOCKS, at_own_docks, in_turn
from table_robot.geometry import Pose
from table_robot.task.room import RoomTask
from table_sim.rooms.fleet import Fleet
from table_sim.rooms.robots import CONTACT, DOCKED, RUNNING, TIMEOUT

OUTCOMES = {DOCKED: "docked", TIMEOUT: "timeout", CONTACT: "contact"}
CHECKS = "Each check of the greedy policy, from starts that it was not trained on."
TRIAL = (
    f"The greedy policy in the fast simulator, from {PATHS} random starts at each dock. A dot "
    "marks a start, and an outline a failure: orange if it timed out, and red if it touched."
)


def checks(rows: list[list[float]]) -> Figure:
    """The rows of `progress.csv`, by step."""
    table = dict(zip(COLUMNS, np.array(rows, float).T, strict=True))
    figure = Figure((11, 3.6), layout="constrained")
    shares, times = figure.subplots(1, 2)
    for column, outcome in (("docked", "docked"), ("contacts", "contact")):
        share = table[column] / table["episodes"]
        shares.plot(table["steps"], share, ".-", color=COLOURS[outcome], label=column)
    times.plot(table["steps"], table["median_seconds"], ".-", color=COLOURS["docked"])
    shares.set(ylabel="share of the starts", ylim=(-0.04, 1.04))
    times.set(ylabel="median seconds of a docking")
    shares.yaxis.set_major_formatter(PercentFormatter(1))
    shares.legend()
    for axes in (shares, times):
        axes.set(xlabel="step", xlim=(0, None))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.grid(alpha=0.25)
    return figure


def trial(task: RoomTask, learner: Learner) -> list[Drive]:
    """From random starts at the task's docks, which take turns."""
    rng, by_dock = np.random.default_rng(0), []
    for name, dock in list(task.docks.items())[:MOST_DOCKS]:
        for scene in at_own_docks(task, [name], rng, most=1):
            fleet = Fleet(task, in_turn([scene]), 1, PATHS, rng.integers(2**32))
            by_dock.append(_play(fleet, learner, dock.pose))
    return [drive for turn in zip(*by_dock, strict=True) for drive in turn]


def _play(fleet: Fleet, learner: Learner, dock: Pose) -> list[Drive]:
    outcomes = np.full(fleet.size, RUNNING)
    paths: list[list[Pose]] = [[] for _ in outcomes]
    while (running := outcomes == RUNNING).any():
        for robot in np.flatnonzero(running):
            paths[robot].append(dock.then(Pose(*fleet.states["pose"][robot].tolist())))
        steps = fleet.step(learner.choose(fleet.obs, None, fleet.masked), running)
        outcomes[running] = steps.outcome[running]
    return [Drive(OUTCOMES[o], np.array(p), dock) for o, p in zip(outcomes, paths, strict=True)]
