"""Learning one dock of `bedroom` from nothing, with one robot, as `bdpi sim` does over ROS.

python benchmarks/room_learning.py desk [--seeds 1000 1008] [-- OPTIONS OF bdpi sim]

The run is resumed for 1,000 steps at a time, those of leaving the dock included. Each time, its
greedy policy drives alone in PyBullet, from 30 random starts that it has not trained on.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from bdpi_agent.evaluation.policies import greedy, load_policy
from bdpi_agent.evaluation.room_scores import play
from bdpi_agent.evaluation.scenes import Scene
from table_robot.task.file import load_task
from table_sim.envs.room import RoomEnv

EVERY, MOST_STEPS = 1_000, 20_000
EPISODES, MOST_FAILURES = 30, 3


def passes(env: RoomEnv, folder: Path) -> bool:
    """Whether the run's policy docks from 90% of the starts."""
    choose, failures = greedy(load_policy(folder, env)[0]), 0
    for episode in range(EPISODES):
        failures += play(env, choose, Scene(), 2**40 + episode)["outcome"] != "docked"
        if failures > MOST_FAILURES:
            return False
    return True


def steps_to_learn(env: RoomEnv, scratch: Path, options: list[str]) -> float:
    """Infinite if `MOST_STEPS` are not enough."""
    (scratch / "task.yaml").write_text(env.task.to_yaml())
    command = [sys.executable, "-m", "bdpi_agent", "sim", "--task", str(scratch / "task.yaml")]
    for steps in range(2 * EVERY, MOST_STEPS + 1, EVERY):
        more = [f"--run-dir={scratch / 'run'}", f"--steps={steps}", *options]
        subprocess.run(command + more, check=True, stdout=subprocess.DEVNULL)
        if passes(env, scratch / "run"):
            return steps
    return float("inf")


def main() -> None:
    bedroom, parser = load_task("bedroom"), argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dock", choices=bedroom.docks)
    parser.add_argument("--seeds", type=int, nargs=2, default=(1000, 1008), metavar=("FROM", "TO"))
    cut = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    given, options = parser.parse_args(sys.argv[1:cut]), sys.argv[cut + 1 :]
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    task, results = (
        bedroom.model_copy(update={"docks": {given.dock: bedroom.docks[given.dock]}}),
        [],
    )
    with RoomEnv(task) as env:
        for seed in range(*given.seeds):
            with tempfile.TemporaryDirectory() as scratch:
                results.append(steps_to_learn(env, Path(scratch), [f"--seed={seed}", *options]))
            print(f"seed {seed}: {results[-1]:,} steps", flush=True)
    print(f"median {statistics.median(results):,} steps, worst {max(results):,}")


if __name__ == "__main__":
    main()
