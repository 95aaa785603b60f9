"""Reading bags, and what three scripted drives are worth.

python benchmarks/bags.py reading  # odometry a second, and memory on a 2 GB bag of images
python benchmarks/bags.py drives   # steps until Table is solved online, after three drives
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from rosbags import rosbag2

from bdpi_agent.bags.contents import read_bag
from made_bags import ODOMETRY, STORE, odometry, scripted_drive, write_bag
from sim import BDPI
from table_robot.geometry import Pose
from table_robot.task.file import load_task

IMAGE = "sensor_msgs/msg/Image"


def circling(count: int) -> list:
    return [(0.02 * i, Pose(0, 0, 0).moved(0.004 * i, 0.004 * i), 0.2, 0.2) for i in range(count)]


def bag_info(path: Path) -> str:
    """The time and the peak memory of the command."""
    began = time.perf_counter()
    process = subprocess.Popen([*BDPI, "bag", "info", str(path)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert not status
    return f"bdpi bag info {time.perf_counter() - began:.1f} s, {usage.ru_maxrss / 1e3:.0f} MB"


def reading(folder: Path) -> None:
    for kind in ("mcap", "db3"):  # first, as a child starts with this process's peak memory
        plugin, path = (
            rosbag2.StoragePlugin["MCAP" if kind == "mcap" else "SQLITE3"],
            folder / f"images_{kind}",
        )
        with rosbag2.Writer(path, version=8, storage_plugin=plugin) as writer:
            images, poses = (
                writer.add_connection(*each, typestore=STORE)
                for each in (("/image", IMAGE), ("/odom", ODOMETRY))
            )
            for number, sample in enumerate(circling(720)):
                writer.write(images, number, os.urandom(1280 * 720 * 3))
                writer.write(poses, number, STORE.serialize_cdr(odometry(sample), ODOMETRY))
        print(f"2 GB of images, {kind}: {bag_info(path)}", flush=True)
        next(path.glob("images_*")).unlink()
    samples = circling(200_000)
    for kind in ("mcap", "db3", "bag"):
        path = write_bag(folder / kind, {"/odom": samples}, kind)
        began = time.perf_counter()
        rate = len(read_bag(path).odometry) / (time.perf_counter() - began)
        print(
            f"200,000 poses, {kind}: {rate:,.0f} a second; {bag_info(path).partition(',')[0]}",
            flush=True,
        )


def drives(folder: Path) -> None:
    solved = []
    for seed in range(8):
        made = {f"drive_{seed}_{n}": scripted_drive(load_task(), 3 * seed + n) for n in range(3)}
        bags = [str(write_bag(folder / name, {"/odom": drive})) for name, drive in made.items()]
        options = [
            "--ends-docked",
            "--seed",
            str(seed),
            "--steps",
            "2500",
            "--run-dir",
            str(folder / str(seed)),
        ]
        out = subprocess.check_output([*BDPI, "sim", "--bag", *bags, *options], text=True)
        found = re.search(r"solved at step ([\d,]+)", out)
        solved.append(int(found[1].replace(",", "")) if found else np.inf)
        print(
            f"seed {seed}: {solved[-1]}; {out.splitlines()[-1].partition('  saved')[0]}", flush=True
        )
    print(f"median {np.median(solved):.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["reading", "drives"])
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    with tempfile.TemporaryDirectory() as scratch:
        {"reading": reading, "drives": drives}[parser.parse_args().what](Path(scratch))
