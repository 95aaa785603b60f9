"""The agent on the real driver's logic, with a localiser, on a rehearsed base in simulated time.

python benchmarks/robot_learning.py --seeds 0 1 2   # learning from nothing
python benchmarks/robot_learning.py --model RUN     # 20 episodes of a greedy policy
"""

import argparse
import tempfile
from contextlib import closing

from bdpi_agent.options import RunOptions
from bdpi_agent.runs.folders import Problem
from bdpi_agent.runs.opening import open_run
from bdpi_agent.training.agent import Agent
from bdpi_agent.training.trainers import LockStep
from table_robot.options import RehearsalOptions
from table_robot.task.file import Outcome
from table_sim.rehearsal.bench import Bench

MOST_STEPS = 30_000


def run_on_robot(
    base: str, seed: int, model: str | None = None, episodes: int = 20, task: str | None = None
) -> dict[str, object]:
    """Until the task is solved or, with a model, for so many episodes. Any fault ends it."""
    options, true_dockings = (
        RehearsalOptions(base=base, task=task, localiser="/localiser", seed=seed),
        0,
    )
    with tempfile.TemporaryDirectory() as folder, closing(Bench(options)) as bench:
        run = open_run(RunOptions(run_dir=folder, seed=seed, model=model), Problem.of(bench.task))
        run.learning, dock = not model, bench.task.dock
        # The localiser decides; the true pose must agree to within its error.
        roughly = dock.model_copy(
            update={"tolerance": dock.tolerance + 0.005, "yaw_tolerance": dock.yaw_tolerance + 0.01}
        )
        agent, results, played = (
            Agent(run, bench.task, MOST_STEPS),
            bench.home_and_arm(),
            run.episodes,
        )
        with closing(LockStep(run)) as trainer:
            while not (
                agent.finished
                or bench.body.fault
                or (played.count >= episodes if model else played.solved_at)
            ):
                for result in results:
                    true_dockings += result.outcome is Outcome.DOCKED and roughly.holds(
                        bench.true_pose
                    )
                    steps = run.steps
                    if (action := agent.on_result(result)) is not None:
                        bench.body.command(action, result.step_id)
                    trainer.on_steps(run.steps - steps)
                results = bench.period()
        return {
            "seed": seed,
            "solved_at": played.solved_at,
            "episodes": played.count,
            "docked": true_dockings,
            "robot_minutes": round(bench.world.now() / 60, 1),
            "fault": bench.body.fault,
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base", default="turtlebot3")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--model")
    parser.add_argument("--task")
    arguments = parser.parse_args()
    for seed in arguments.seeds:
        print(run_on_robot(arguments.base, seed, arguments.model, task=arguments.task), flush=True)
