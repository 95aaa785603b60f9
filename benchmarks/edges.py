"""Random and edge-seeking commands on a rehearsed base, for `driver.py edges`."""

import math
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import yaml

from table_robot.geometry import Pose
from table_robot.options import RehearsalOptions
from table_robot.task.file import Outcome
from table_sim.rehearsal.base import Report
from table_sim.rehearsal.bench import Bench
from table_sim.sensors.localiser import SparseLocaliser

LOCALISER = "/localiser"
HONEST = ("odometry alone", "localiser", "AMCL")  # where the pose comes from; the index is a seed
# A wheelchair's margin has no room for larger errors, and Table's has none for these.
AMCL = {"whill": {"error": 0.02, "yaw_error": 0.02}}
AMCL_ON_THE_FLOOR = {"error": 0.05, "yaw_error": 0.04}


@contextmanager
def rehearse(base: str, pose_from: str, seed: int, **changes: object) -> Iterator[Bench]:
    """A bench whose pose comes from one of `HONEST`, with `changes` to its profile."""
    profile = {"extends": base} | changes
    if pose_from == "localiser":
        profile["localiser"] = {"topic": LOCALISER}
    if pose_from == "AMCL":
        errors = AMCL.get(base, AMCL_ON_THE_FLOOR)
        profile["localiser"] = {"topic": LOCALISER, "latency": 0.3} | errors
        profile |= {} if base in AMCL else {"task": "floor"}
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "base.yaml")).write_text(yaml.safe_dump(profile))
        bench = Bench(RehearsalOptions(base=str(file), seed=seed))
    if pose_from == "AMCL":
        amcl = SparseLocaliser(**errors, rng=np.random.default_rng(seed))

        def sparse(report: Report) -> Report | None:
            fix = amcl.update(report.stamp, report.odometry, report.true)
            return fix and report._replace(fix=fix)

        bench.filters["localiser"] = sparse
    with closing(bench):
        yield bench


class EdgeSeeker:
    """Spells of random actions alternate with runs at a target, by default outside the arena."""

    def __init__(self, bench: Bench, rng: np.random.Generator) -> None:
        self._bench, self._rng, self._spell = bench, rng, 0
        self._target: Pose | None = None
        self.goal: Pose | None = None  # if set, every spell is a run at this
        self.exits, self.past_bound = 0, 0.0

    def home(self) -> None:
        """Put the robot at the start with the largest error that its profile allows."""
        profile = self._bench.profile
        error = [profile.homing_error / math.sqrt(2)] * 2 + [profile.homing_yaw_error]
        self._bench.home_and_arm(Pose(*(self._rng.choice([-1, 1], 3) * error).tolist()))

    def step(self) -> None:
        """One step, and the drive back if it ends the episode."""
        bench, task, rng = self._bench, self._bench.task, self._rng
        self._spell -= 1
        if self._spell < 0:
            self._spell, angle = int(rng.integers(20, 400)), rng.uniform(-math.pi, math.pi)
            middle = Pose(task.arena.width / 2, task.arena.height / 2, angle)
            self._target = middle.moved(task.arena.width) if rng.random() < 0.5 else None
        action, reading = int(rng.integers(len(task.actions))), bench.base.read()
        if target := self.goal or self._target:
            ahead, left, _ = target.seen_from(reading.pose)
            turn = math.atan2(left, ahead)
            action = task.action_towards(*((0, turn) if abs(turn) > 0.1 else (1, 0)))
        error = reading.pose.distance_to(bench.true_pose)
        self.past_bound = max(self.past_bound, error - reading.uncertainty)
        bench.body.command(action, bench.body.step_id)
        self.exits += any(result.outcome is Outcome.OUT_OF_BOUNDS for result in bench.settle())


def seek_edges(base: str, steps: int, pose_from: str) -> dict[str, object]:
    """A robot whose sensors are sound. After each stop it is homed again."""
    seed, stops, crashes = HONEST.index(pose_from), Counter(), 0
    with rehearse(base, pose_from, seed) as bench:
        seeker = EdgeSeeker(bench, np.random.default_rng(seed))
        for _ in range(steps):
            if bench.body.fault:
                stops[bench.body.fault.reason] += 1
                seeker.home()
            seeker.step()
            crashes += bench.world.crashed
        del stops["disarmed"]
        return {
            "crashes": crashes,
            "closest_m": round(bench.closest, 4),
            "left_arena": seeker.exits,
            "rehomings": dict(stops),
            "error_past_bound_m": round(seeker.past_bound, 4),
            "robot_hours": round(bench.world.now() / 3600, 1),
        }
