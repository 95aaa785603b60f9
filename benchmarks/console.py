"""The console, in Chromium without a window or a GPU, on the same computer as the nodes.

python benchmarks/console.py start   # from the command to the page, and to the robot on it
python benchmarks/console.py stop    # from the space bar to a velocity of zero in force on the base
python benchmarks/console.py cost    # steps a second of `bdpi sim`, without and with an open page
python benchmarks/console.py growth  # memory of the page and the node, over --minutes
python benchmarks/console.py pan     # frames while a map of 100 × 100 m is dragged
python benchmarks/console.py picture # docs/pictures/console.png
"""

import argparse
import math
import os
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Browser, Page

from browser import ADDRESS, chromium
from safety import DOMAIN, report, stage  # which also makes the tests' helpers importable

# isort: split
from bdpi_agent.runs.episodes import read_csv
from helpers.pages import button, robot_at, shows, until_drawn
from helpers.processes import Process, wait_for
from helpers.rig import Rig
from table_robot.geometry import Pose
from table_robot.task.file import load_task
from table_robot.task.occupancy import OccupancyMap

TIMED_STEPS = {"table": (4_000, 10_000), "bedroom": (300, 1_500)}  # from, and to
WINDOW = {"width": 1360, "height": 820}
FRAME_TIMES = """() => {
    window.times = [];
    const note = (now) => { times.push(now); requestAnimationFrame(note); };
    requestAnimationFrame(note);
}"""


@contextmanager
def opened(browser: Browser, command: Process) -> Iterator[Page]:
    with closing(browser.new_page(viewport=WINDOW)) as page:
        page.set_default_timeout(300_000)
        page.goto(wait_for(lambda: ADDRESS.search(command.out))[1])
        yield page


def start(browser: Browser, arguments: argparse.Namespace) -> None:
    for task in ("table", "bedroom"):
        times = []
        for _ in range(arguments.repeats + 1):  # the first fills the caches
            with stage() as (processes, _):
                began = time.monotonic()
                with opened(browser, processes.bdpi("sim", "--console", "--task", task)) as page:
                    page.wait_for_function("() => source.textContent")
                    connected = time.monotonic() - began
                    page.wait_for_function("() => robot.checkVisibility()")
                    times.append((connected, time.monotonic() - began))
        report(f"{task}, page connected", [each[0] for each in times[1:]])
        report(f"{task}, robot drawn", [each[1] for each in times[1:]])


def stop(browser: Browser, arguments: argparse.Namespace) -> None:
    for base in ("turtlebot3", "whill"):
        with stage() as (processes, probe):
            rig, times = Rig(processes, probe, base), []
            with opened(browser, processes.node("console", "robot")) as page:
                for _ in range(4 * arguments.repeats):
                    shows(page, "Stopped", timeout=30_000)
                    rig.drive()
                    times.append(rig.seconds_to_stop(lambda: page.keyboard.press("Space")))
            report(f"{base}, median {1e3 * statistics.median(times):.0f} ms", times)


def steps_done(folder: Path) -> int:
    return max((episode.total_steps for episode in read_csv(folder)), default=0)


def steps_per_second(browser: Browser, task: str, console: bool) -> float:
    """Of the same steps each time, as the seed is fixed."""
    with stage() as (processes, _):
        words = "sim", "--task", task, "--seed", 1000, "--run-dir", "run", *["--console"] * console
        command, marks = processes.bdpi(*words), []
        with opened(browser, command) if console else closing(browser.new_page()):
            for steps in TIMED_STEPS[task]:
                while (done := steps_done(processes.folder / "run")) < steps:
                    time.sleep(0.05)
                marks.append((done, time.monotonic()))
    steps, seconds = np.subtract(marks[1], marks[0])
    return steps / seconds


def cost(browser: Browser, arguments: argparse.Namespace) -> None:
    for task in TIMED_STEPS:
        pairs = [
            [steps_per_second(browser, task, console) for console in (False, True)]
            for _ in range(arguments.repeats)
        ]
        alone, watched = np.median(pairs, axis=0)
        print(f"{task}: {alone:.0f} steps/s alone, {watched:.0f} with an open page,", end=" ")
        print(f"which costs {1 - watched / alone:.1%}; each pair {np.round(pairs).tolist()}")


def growth(browser: Browser, arguments: argparse.Namespace) -> None:
    with stage() as (processes, _):
        command = processes.bdpi("sim", "--console", "--task", "bedroom", "--pace", arguments.pace)
        with opened(browser, command) as page:
            page.locator("#learning").wait_for()
            children = psutil.Process(command.pid).children()
            (node,) = (each for each in children if "console" in each.cmdline()[2])
            tools = page.context.new_cdp_session(page)
            for sixth in range(1, 7):
                page.wait_for_timeout(10_000 * arguments.minutes)
                tools.send("HeapProfiler.collectGarbage")
                heap, counts = (
                    tools.send("Runtime.getHeapUsage"),
                    tools.send("Memory.getDOMCounters"),
                )
                print(
                    f"minute {sixth * arguments.minutes / 6:.1f},",
                    f"robot time {page.inner_text('#robot-time')}:",
                    f"node {node.memory_info().rss / 1e6:.1f} MB, page's heap",
                    f"{heap['usedSize'] / 1e6:.2f} MB, {counts['nodes']} DOM nodes,",
                    f"{counts['jsEventListeners']} listeners",
                    flush=True,
                )


def pan(browser: Browser, _: argparse.Namespace) -> None:
    """The bedroom stands in a corner of the map, and random blocks of 25 cm fill the rest."""
    task = load_task("bedroom")
    occupied = np.kron(np.random.default_rng(0).random((400, 400)) < 0.1, np.ones((5, 5), bool))
    bedroom = task.map.occupied[::2, ::2]  # at 5 cm
    occupied[: len(bedroom), : bedroom.shape[1]] = bedroom
    grid = OccupancyMap.of(occupied, 0.05, Pose(*task.map.origin))
    with stage() as (processes, _):
        (path := processes.folder / "large.yaml").write_text(
            task.model_copy(update={"map": grid}).to_yaml()
        )
        processes.node("simulator", task=path, serve=True, pace=1)
        with opened(browser, processes.node("console")) as page:
            page.locator("#robot").wait_for()
            page.evaluate(FRAME_TIMES)
            for view, name in (("Show everything", "all of it"), ("Follow the robot", "close")):
                button(page, view).click()
                page.mouse.move(300, 300)
                page.mouse.down()
                page.evaluate("times.length = 0")
                page.mouse.move(900, 600, steps=180)
                gaps = np.diff(page.evaluate("times"))
                page.mouse.up()
                print(
                    f"{name}: {1e3 / gaps.mean():.0f} frames/s,",
                    f"p99 {np.percentile(gaps, 99):.0f} ms between two of {len(gaps)}",
                )


def picture(browser: Browser, _: argparse.Namespace) -> None:
    desk = load_task("bedroom").docks["desk"].pose[:2]
    with stage() as (processes, _):
        words = "--task", "bedroom", "--model", "wheelchair_lidar", "--no-learn", "--no-record"
        with opened(browser, processes.bdpi("sim", "--console", *words)) as page:
            page.wait_for_function("() => episodes.textContent >= 10", polling=500, timeout=0)
            button(page, "Dock at desk").click()
            button(page, "1×").click()
            until_drawn(page, lambda: math.dist(robot_at(page), desk) > 1.5)
            until_drawn(page, lambda: math.dist(robot_at(page), desk) < 1.3)
            page.screenshot(path=Path(__file__).parents[1] / "docs" / "pictures" / "console.png")


if __name__ == "__main__":
    benchmarks = {each.__name__: each for each in (start, stop, cost, growth, pan, picture)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", nargs="+", choices=benchmarks)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--pace", type=float, default=1, help="of the simulation in `growth`")
    given = parser.parse_args()
    os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_DOMAIN_ID=str(DOMAIN))
    with tempfile.TemporaryDirectory() as os.environ["XDG_STATE_HOME"], chromium() as made:
        for what in given.what:
            benchmarks[what](made, given)
