"""Playing scenes in a room, and summing up the dockings, the touches, the time and the comfort."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from statistics import median
from typing import Any

import numpy as np

from bdpi.replay.collector import Env, mask_reader
from bdpi_agent.evaluation.scenes import Scene

Choose = Callable[[Any, Any], int]  # from an observation and the allowed actions
Record = dict[str, Any]
ACCELERATIONS = "rms_acceleration", "rms_angular_acceleration"


def play(env: Env, choose: Choose, scene: Scene, seed: int) -> Record:
    """One episode, which depends on nothing played before it. A touch fails it."""
    given = {"start": scene.start, "dock": scene.dock}
    options = {key: value for key, value in given.items() if value}
    (observation, info), mask_of = env.reset(seed=seed, options=options), mask_reader(env)
    rewards: list[float] = []
    while "is_success" not in info:
        observation, reward, _, _, info = env.step(choose(observation, mask_of(info)))
        rewards.append(float(reward))
    mistaken = info["outcome"] == "docked" and not info["is_success"]
    outcome = "missed" if mistaken else info["outcome"]
    return {
        "outcome": "contact" if info["contacts"] else outcome,
        **info["ride"],
        "reference_seconds": scene.reference_seconds,
        "contacts": info["contacts"],
        "steps": len(rewards),
        "return": sum(rewards),
    }


def summarise(records: Sequence[Record]) -> Record:
    """Time and comfort are of the rides that docked, as standing stuck is smooth too."""
    docked = [each for each in records if each["outcome"] == "docked"]
    times = [each["seconds"] for each in docked]
    ratios = [r["seconds"] / r["reference_seconds"] for r in docked if r["reference_seconds"]]
    comfort: Record = {}
    for key in ACCELERATIONS:
        squares = [each[key] ** 2 for each in docked]
        comfort[key] = math.sqrt(np.average(squares, weights=times)) if docked else None
        comfort[f"highest_{key}"] = max((each[key] for each in docked), default=None)
    return {
        "episodes": len(records),
        "success_rate": len(docked) / len(records),
        "outcomes": Counter(each["outcome"] for each in records),
        "contacts": sum(each["contacts"] for each in records),
        "median_seconds": median(times) if times else None,
        "median_time_over_reference": median(ratios) if ratios else None,
        **comfort,
        "stops": sum(each["stops"] for each in docked),
        "rides_with_stops": sum(each["stops"] > 0 for each in docked),
    }


def describe(summary: Record) -> str:
    """The same in words."""
    outcomes = ", ".join(f"{count} {name}" for name, count in summary["outcomes"].most_common())
    text = f"{summary['episodes']} episodes: {outcomes}; {summary['contacts']} contacts"
    if summary["median_seconds"] is None:
        return text
    ratio = summary["median_time_over_reference"]
    return (
        f"{text}\nDocking took a median of {summary['median_seconds']:.1f} s"
        + (f", {ratio:.2f} times the reference" if ratio else "")
        + f"\nRMS acceleration was {summary['rms_acceleration']:.2f} m/s² along the path and "
        f"{summary['rms_angular_acceleration']:.2f} rad/s² in turning; "
        f"{summary['stops']} stops on the way"
    )
