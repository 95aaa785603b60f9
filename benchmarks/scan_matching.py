"""How well scans are matched against what the scanner saw at a dock.

python benchmarks/scan_matching.py bags DATA/bags    # real scans, against their odometry
python benchmarks/scan_matching.py shipped           # simulated scans, against the true pose
python benchmarks/scan_matching.py maps DATA/rooms   # the same, at the docks of other maps

Each guess is out by up to 0.3 m in x and in y, and 0.3 rad. In simulation a chair-sized box stands
near the dock while it is taught, and somewhere else near it for each scan.
"""

import argparse
import csv
import math
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from real_scans import places, read_scans
from table_robot.geometry import Pose, wrap
from table_robot.localisation.dock_finder import KEPT_SCANS, OWN
from table_robot.localisation.dock_search import DockSearch
from table_robot.localisation.scan_matching import ScanMatcher
from table_robot.localisation.teaching import dock_here
from table_robot.localisation.views import View
from table_robot.task.file import load_task
from table_robot.task.fit import gap
from table_robot.task.maps import read_map
from table_robot.task.room_parts import Box, RoomDock
from table_robot.task.shapes import corners_of, gaps, hull, placed
from table_sim.physics.room_base import SimulatedBase

BAGS = "tb3-jazzy-stamped", "tb3-odom-reset"
BANDS = {"within 0.3 m": (0, 0.3), "0.3 to 1 m": (0.3, 1), "1 to 2.5 m": (1, 2.5)}
CHAIR = 0.45
POINT = {"outline": ((0.01, 0), (0, 0.01), (0, -0.01))}
rng = np.random.default_rng(0)
errors, misled, seconds = defaultdict(list), defaultdict(list), []


def score(row: str, matcher: ScanMatcher, view: View, truth: Pose) -> None:
    began = time.process_time()
    match = matcher.acquire(view, Pose(*(truth + rng.uniform(-0.3, 0.3, 3))))
    seconds.append(time.process_time() - began)
    note(row, None if match.doubt else match.pose, truth)


def note(row: str, found: Pose | None, truth: Pose) -> None:
    x, y, yaw = found.seen_from(truth) if found else [math.nan] * 3
    errors[row].append((math.hypot(x, y) * 1e3, abs(yaw)))


def bags(folder: Path) -> None:
    for name in BAGS:
        scans = read_scans(folder / name)
        for place, used in places(scans, KEPT_SCANS):
            matcher = ScanMatcher(place.view)
            for scan in scans[: used.start] + scans[used.stop :]:
                travel = abs(scan.travel - place.travel)
                band = "at rest" if travel < 0.005 else "within 0.5 m" if travel < 0.5 else "beyond"
                score(
                    f"{name}, {band}", matcher, scan.view, scan.odometry.seen_from(place.odometry)
                )
        if len(stops := places(scans, KEPT_SCANS)) > 1:
            two_views(name, scans, stops[0][0], stops[1][0])


def two_views(name: str, scans, first, second) -> None:
    """Without odometry's drift: a scan's pose by way of one view, against that by another."""
    one, other = ScanMatcher(first.view), ScanMatcher(second.view)
    between = one.match(second.view, second.odometry.seen_from(first.odometry)).pose
    for scan in scans:
        by_first = one.match(scan.view, scan.odometry.seen_from(first.odometry)).pose
        score(f"{name}, by two views", other, scan.view, by_first.seen_from(between))


def view_from(task, base: SimulatedBase, pose: Pose) -> View:
    base.place(pose)
    view = View.of(base.take_scans()[-1].scan, base.scanner)
    return view.outside(hull(task.outline), OWN)


def draw(task, dock: Pose, near: float, far: float) -> Pose:
    """A pose at which the robot fits. Close to the dock it heads as on its way in."""
    while True:
        heading = rng.uniform(-1, 1) * (0.15 if far < 0.5 else math.pi)
        pose = dock.then(Pose(0, 0, rng.uniform(0, math.tau))).moved(rng.uniform(near, far))
        pose = pose._replace(yaw=wrap(dock.yaw + heading))
        if gap(task, pose, 0.02) >= 0.02:
            return pose
        near *= 0.99


def view_with_box(task, base: SimulatedBase, pose: Pose, box: Pose) -> View:
    chair = base.scene.add_obstacle(box, CHAIR, CHAIR)
    view = view_from(task, base, pose)
    base.scene.remove_obstacle(chair)
    return view


def draw_box(task, dock: Pose, robot: Pose) -> Pose:
    while True:
        box = dock.then(Pose(*rng.uniform(-1.5, 1.5, 3)))
        corners = corners_of([Box(**box._asdict(), length=CHAIR, width=CHAIR)])
        clear = all(gaps(placed(hull(task.outline), p), corners)[0] > 0.1 for p in (dock, robot))
        if clear and gap(task.model_copy(update=POINT), box, 0.2) >= 0.2:
            return box


def simulated(label: str, task, trials: int) -> None:
    base = SimulatedBase(task)
    for name, dock in task.docks.items():
        box = draw_box(task, dock.pose, dock.pose)
        views = [view_with_box(task, base, dock.pose, box) for _ in range(KEPT_SCANS)]
        believed = dock.pose.then(Pose(*rng.choice([-1, 1], 3) * [0.07, 0.07, 0.1]))
        reading = base.read()._replace(pose=believed, uncertainty=0.15)
        try:
            taught = dock_here(name, task, reading, views)
        except ValueError as error:
            print(f"{task.name}, {name}: {str(error).partition('. ')[0]}")
            note(f"{label}, taught pose", None, dock.pose)
            continue
        note(f"{label}, taught pose", taught.dock.pose, dock.pose)
        matcher = ScanMatcher(taught.view)
        search = DockSearch(taught)
        for band, (near, far) in list(BANDS.items()) * trials:
            pose = draw(task, dock.pose, near, far)
            view = view_with_box(task, base, pose, draw_box(task, dock.pose, pose))
            score(f"{label}, {band}", matcher, view, truth := pose.seen_from(dock.pose))
            found, where = search.recognise(view), band if far < 0.5 else "further"
            note(f"{label}, no guess, {where}", found and found.seen_from(search.pose), truth)
            if pose.distance_to(dock.pose) > 1:  # and is wrongly taken to stand in the dock
                match = matcher.acquire(view, Pose(0, 0, 0))
                misled[label].append(not match.doubt)
    base.close()


def shipped(_: Path) -> None:
    for name in ("bedroom", "charger"):
        simulated(name, load_task(name), trials=100)


def maps(folder: Path) -> None:
    for scenes in sorted(folder.glob("*/scenes.csv")):
        rows = csv.DictReader(scenes.read_text().splitlines())
        poses = dict.fromkeys(tuple(row[f"dock_{key}"] for key in Pose._fields) for row in rows)
        docks = {str(n): RoomDock(x=x, y=y, yaw=yaw) for n, (x, y, yaw) in enumerate(poses)}
        grid = read_map(next(scenes.parent.glob("*.yaml")))
        room = {"name": scenes.parent.name, "map": grid, "docks": docks}
        simulated("maps", load_task("bedroom").model_copy(update=room), trials=6)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["bags", "shipped", "maps"])
    parser.add_argument("folder", type=Path, nargs="?")
    arguments = parser.parse_args()
    globals()[arguments.part](arguments.folder)
    print("| Scans | Trusted | mm: median, 95%, worst | rad: median, 95%, worst | Out by 0.3 m |")
    for row, values in sorted(errors.items()):
        trusted = np.array([value for value in values if not math.isnan(value[0])])
        mm, rad = np.percentile(trusted, [50, 95, 100], axis=0).T
        figures = ", ".join(f"{v:.1f}" for v in mm), ", ".join(f"{v:.3f}" for v in rad)
        wrong = (trusted[:, 0] > 300).sum()
        print(f"| {row} | {len(trusted)} of {len(values)} | {' | '.join(figures)} | {wrong} |")
    for label, trusted in misled.items():
        print(f"{label}: {sum(trusted)} of {len(trusted)} scans from elsewhere pass for the dock")
    median, most = np.percentile(seconds, [50, 99]) * 1e3
    print(f"A first match takes {median:.1f} ms of CPU, and {most:.1f} ms at the 99th percentile.")
