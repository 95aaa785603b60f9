"""How the runs of an experiment stand, and steps until solved, counting runs that never were."""

import math
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from bdpi_agent.research.experiments.results import read_plan, read_result
from bdpi_agent.research.experiments.spec import Job
from bdpi_agent.runs.episodes import Episode, first_meeting, read_csv

HEADINGS = ("Algorithm", "Solved", "Median steps", "Last return", "Steps, seed by seed")
LAST = 10  # episodes whose mean is the last return


class Standing(NamedTuple):
    """One run, as far as it has come."""

    job: Job
    episodes: list[Episode]
    steps: int
    solved_at: int | None

    @classmethod
    def of(cls, job: Job, out: Path) -> "Standing":
        """Read it from the experiment's folder."""
        episodes, result = read_csv(out / job.path), read_result(out / job.path, job)
        steps = max(result.steps if result else 0, episodes[-1].total_steps if episodes else 0)
        return cls(job, episodes, steps, first_meeting(job.goal, episodes) if job.goal else None)

    def __str__(self) -> str:
        if self.solved_at:
            return f"solved at step {self.solved_at:,}"
        return f"{'not solved in ' if self.job.goal else ''}{self.steps:,} steps"


Standings = dict[str, dict[str, list[Standing]]]  # by environment and algorithm


def standings(out: Path) -> Standings:
    """Every run of the plan, begun or not."""
    found: Standings = {}
    for job in read_plan(out):
        runs = found.setdefault(job.environment, {}).setdefault(job.algorithm, [])
        runs.append(Standing.of(job, out))
    return found


def median_steps(runs: list[Standing]) -> str:
    """An unsolved run needs more steps than it was given, so the median may be only a bound."""
    least = median(run.solved_at or run.steps for run in runs)
    most = median(run.solved_at or math.inf for run in runs)
    return f"{least:,.0f}" if least == most else f">{least:,.0f}"


def row(name: str, runs: list[Standing]) -> tuple[str, ...]:
    """The cells under `HEADINGS`."""
    lasts = [fmean(e.total_reward for e in run.episodes[-LAST:]) for run in runs if run.episodes]
    last = f"{fmean(lasts):.3g}" if lasts else ""
    if not runs[0].job.goal:
        return name, "", "", last, ", ".join(f"{run.steps:,}" for run in runs)
    seeds = (f"{run.solved_at:,}" if run.solved_at else f">{run.steps:,}" for run in runs)
    solved = f"{sum(bool(run.solved_at) for run in runs)} of {len(runs)}"
    return name, solved, median_steps(runs), last, "; ".join(seeds)


def table(found: Standings) -> str:
    """As Markdown."""
    lines = []
    for environment, algorithms in found.items():
        rows = [(environment, *HEADINGS[1:]), ("---",) * len(HEADINGS)]
        rows += [row(name, runs) for name, runs in algorithms.items()]
        lines += ["", *(f"| {' | '.join(cells)} |" for cells in rows)]
    return "\n".join([*lines, ""])
