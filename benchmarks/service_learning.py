"""Learning in service, through the real driver on a rehearsed wheelchair unlike the training.

python benchmarks/service_learning.py service.jsonl --seeds 0 10 --jobs 2

Its left wheel is 20% weak, no wheel turns below 0.04 m/s, and commands show in odometry after
0.3 s. The profile states the last two, as the driver's safety checks need them.
For 30 minutes of simulated time it is put at a random start, asked to
dock and asked to leave. Rounds of learning run in this process, while simulated time stands still.
Then the shipped policy, the one in service and the plain follower drive from the same new starts.
A request counts if it docks without having to back out for another try, with the true pose within
the dock's tolerance and nothing touched.
"""

import argparse
import itertools
import json
import math
import multiprocessing
import os
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

from bdpi import BDPI
from bdpi_agent.options import RunOptions
from bdpi_agent.runs.folders import Problem
from bdpi_agent.runs.models import find_model
from bdpi_agent.runs.opening import open_run
from bdpi_agent.service.improvement import Round
from bdpi_agent.service.service import Service
from bdpi_agent.training.agent import Agent
from serving_rooms import greedy
from table_robot.options import RehearsalOptions
from table_sim.rehearsal.room_bench import RoomBench

LATENCY, DEAD_BAND = 0.3, 0.04
PROFILE = f"""
limits: {{radius: 0.76, track: 0.496, max_speed: 0.45, acceleration: 0.75,
  min_speed: {DEAD_BAND}, latency: {LATENCY}}}
cmd_vel: /cmd_vel
odom: /odom
odom_rate: 25
scan: {{topic: /scan, blind: [[1.35, 1.79], [-1.79, -1.35]]}}
rehearsal: {{robot: wheelchair, timeout: 0.2}}
"""  # a WHILL's sizes and scanner, on topics
Score = float | str  # the seconds that it took, or how it failed


def worn_chair(scratch: Path, seed: int) -> RoomBench:
    """The rehearsal delays both the command and the odometry, each by half of the latency."""
    (profile := scratch / "worn.yaml").write_text(PROFILE)
    faults = {"weak_wheel": 0.2, "dead_band": DEAD_BAND, "latency": LATENCY / 2}
    return RoomBench(RehearsalOptions(base=str(profile), task="bedroom", seed=seed, **faults))


def ask_to_dock(bench: RoomBench, dock: str) -> Score:
    """Put the robot at a start and ask it to dock. If it has to back out, the request goes on."""
    bench.carry_to(bench.draw_start(dock))
    contacts, request = bench.world.contacts, bench.server.dock(dock)
    while not request.done and not (request.tries and request.phase != "docking"):
        bench.period()
    if bench.world.contacts > contacts:
        return "contact"
    if not request.succeeded:
        return bench.body.fault.reason if bench.body.fault else request.error or "timeout"
    return request.seconds if bench.task.docks[dock].holds(bench.true_pose) else "off the mark"


def score(scratch: Path, seed: int, starts: int, model: Path | None) -> list[Score]:
    """A model's requests with learning off, or else the follower's."""
    with closing(worn_chair(scratch, 1000 + seed)) as bench:
        if model:
            bench.agent = greedy(BDPI.load(model))
        docks = itertools.islice(itertools.cycle(bench.task.docks), seed, seed + starts)
        return [ask_to_dock(bench, dock) for dock in docks]


def serve(scratch: Path, seed: int, minutes: float, model: str) -> dict[str, object]:
    """The requests of each policy that came into service, and what its learning cost."""
    folder, requests, costs = scratch / f"run_{seed}", defaultdict(list), []

    def learn(episodes: int) -> None:
        began = time.process_time()
        Round(folder, episodes).run(LATENCY)
        costs.append(round(time.process_time() - began))

    with closing(worn_chair(scratch, seed)) as bench:
        options = RunOptions(run_dir=str(folder), seed=seed, model=model)
        with closing(open_run(options, Problem.of(bench.task))) as run:
            service = Service(run, LATENCY, learns=True, begin_round=learn)
            bench.agent = Agent(run, bench.task, None).on_result
            for dock in itertools.cycle(bench.task.docks):
                requests[run.offered.number].append(ask_to_dock(bench, dock))
                if bench.finish(bench.server.request).succeeded:
                    bench.finish(bench.server.undock())
                if bench.world.now() > 60 * minutes:
                    break
                run.maintain()
                service.maintain()
                assert not service.error, service.error
        return {"served": requests, "round_seconds": costs, "contacts": bench.world.contacts}


def summary(requests: list[Score]) -> str:
    """Success, and the median time of the requests that docked."""
    times = [each for each in requests if isinstance(each, float)]
    failures = Counter(each for each in requests if isinstance(each, str))
    return (
        f"{len(times)} of {len(requests)} in {median(times or [math.nan]):.1f} s {dict(failures)}"
    )


def measure(seed: int, given: argparse.Namespace) -> dict:
    """One seed's service, and then its requests from new starts."""
    with tempfile.TemporaryDirectory() as name:
        os.environ["XDG_STATE_HOME"], scratch = name, Path(name)
        figures = serve(scratch, seed, given.minutes, given.model)
        learnt = find_model(str(scratch / f"run_{seed}"))
        drivers = {"shipped": find_model(given.model), "learnt": learnt, "follower": None}
        scores = {key: score(scratch, seed, given.starts, each) for key, each in drivers.items()}
    return {"seed": seed, "in_service": learnt.stem, "scores": scores} | figures


def main() -> None:
    """Add a line of JSON to the file for each seed that it lacks, and then sum it all up."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seeds", type=int, nargs=2, default=[0, 10], metavar=("FROM", "TO"))
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--starts", type=int, default=20, help="for each seed")
    parser.add_argument("--model", default="wheelchair_lidar")
    parser.add_argument("--jobs", type=int, default=1)
    given, totals = parser.parse_args(), defaultdict(list)
    given.out.touch()
    done = {json.loads(line)["seed"] for line in given.out.read_text().splitlines()}
    with multiprocessing.Pool(given.jobs) as pool:
        seeds = [seed for seed in range(*given.seeds) if seed not in done]
        for row in pool.imap_unordered(partial(measure, given=given), seeds):
            with given.out.open("a") as file:
                print(json.dumps(row), file=file)
    for row in map(json.loads, given.out.read_text().splitlines()):
        print("seed {seed}: rounds of {round_seconds} s, {contacts} contacts".format(**row))
        served = {f"policy {number} in service": each for number, each in row["served"].items()}
        for key, requests in (row["scores"] | served).items():
            print(f"  {key}: {summary(requests)}")
            totals[key] += requests
    print(
        "all seeds:",
        *(f"{key}: {summary(requests)}" for key, requests in totals.items()),
        sep="\n  ",
    )


if __name__ == "__main__":
    main()
