"""A run's result in a few words, which a page leads with."""

from statistics import fmean, median
from typing import Any

from bdpi_agent.runs.episodes import DOCKING, Episode, first_meeting

LAST = 20  # episodes that success is counted over
SOLVED_SHARE = DOCKING.count / DOCKING.episodes
HEADINGS = "Result", "Success", "Steps", "Robot time"
DOCK_HEADINGS = "Dock", "Episodes", "Docked", "Median time"

Figures = list[tuple[str, str, str]]  # each a name, a value and a remark


def duration(seconds: float) -> str:
    """In the unit that suits it."""
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def of_run(episodes: list[Episode], steps: int, seconds: float | None, docking: bool) -> Figures:
    """One for each of `HEADINGS`. Outside docking tasks, a mean return stands for success."""
    last = episodes[-LAST:]
    if not docking:
        result = "No goal", "only an experiment sets one"
        mean = f"{fmean(e.total_reward for e in last):.4g}" if last else "None"
        success = mean, f"mean return of the last {len(last)} episodes"
    else:
        at = first_meeting(DOCKING, episodes)
        result = ("Solved", f"at step {at:,}") if at else ("Not solved", f"it takes {DOCKING}")
        alone = sum(e.unaided and e.outcome == "docked" for e in last)
        success = f"{alone} of {len(last)}", "of the last episodes docked unaided"
    taken = f"{steps:,}", f"in {len(episodes):,} episodes"
    time = (duration(seconds), "by the robot's clock") if seconds else ("Not timed", "")
    return _named((result, success, taken, time))


def of_bags(steps: int, updates: int) -> Figures:
    """For a run that has only learnt from recordings."""
    figures = (
        ("Not tried", "it has not driven yet"),
        ("Unknown", "`bdpi eval` measures it"),
        (f"{steps:,}", f"from bags, for {updates:,} updates"),
        ("None", ""),
    )
    return _named(figures)


def of_checks(rows: list[list[Any]], period: float) -> Figures:
    """For a run in simulated rooms, from the rows of `progress.csv`."""
    solved = next((row for row in rows if row[4] >= SOLVED_SHARE * row[3]), None)
    seconds, steps, _, episodes, docked, contacts, _ = rows[-1]
    figures = (
        ("Solved", f"{SOLVED_SHARE:.0%} docked after {duration(solved[0])} of training")
        if solved
        else ("Not solved", f"{SOLVED_SHARE:.0%} of a check's starts must dock"),
        (f"{docked} of {episodes}", f"docked at the last check, and {contacts} touched"),
        (f"{steps:,}", f"in {duration(seconds)} of training"),
        (duration(steps * period), "of all simulated robots together"),
    )
    return _named(figures)


def by_dock(episodes: list[Episode]) -> list[tuple[str, ...]]:
    """The rows under `DOCK_HEADINGS`."""
    rows: list[tuple[str, ...]] = []
    for dock in sorted({episode.dock for episode in episodes}):
        own = [episode for episode in episodes if episode.dock == dock]
        times = [episode.seconds for episode in own if episode.outcome == "docked"]
        typical = f"{median(times):.1f} s" if times else ""
        rows.append((dock, f"{len(own):,}", f"{len(times):,}", typical))
    return rows


def _named(figures: tuple[tuple[str, str], ...]) -> Figures:
    return [(name, *figure) for name, figure in zip(HEADINGS, figures, strict=True)]
