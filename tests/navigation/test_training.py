"""What the policy sees in a room, and learning from that."""

import csv
import json
import signal
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import table_sim  # noqa: F401
from bdpi import BDPI
from bdpi.storage import archive
from bdpi_agent.cli.main import main
from bdpi_agent.runs.models import find_model
from bdpi_agent.training.validation import Validation
from helpers.floors import box, floor, navigator_among, state
from helpers.processes import wait_for
from table_robot.geometry import Pose
from table_robot.task.file import load_task
from table_robot.task.fit import misfit
from table_robot.task.room_parts import Charger, RoomDock
from table_robot.task.room_spaces import room_spaces
from table_sim.rooms.fleet import Fleet, generated_scenes, own_scenes
from table_sim.rooms.robots import DOCKED
from table_sim.rooms.trials import first_episodes


def progress(folder):
    with (folder / "progress.csv").open() as file:
        return list(csv.DictReader(file))


def test_a_mirrored_room_gives_the_mirrored_observation():
    def seen(side):
        boxes = (box(0.9, 1.2, *sorted((0.1 * side, 0.5 * side))),)
        navigator = navigator_among(boxes, floor(obstacles=boxes), Pose(2, -side, -0.7 * side))
        return navigator.sense(state(0.19, 0.25 * side)).observation

    space, left, right = room_spaces(floor())[0], seen(1), seen(-1)
    difference = abs(left[space.mirror] * space.mirror_signs - right)
    assert difference.mean() < 0.01 and abs(left - right).mean() > 0.2
    assert difference[:20].max() < 0.01


def test_a_lopsided_robot_has_no_mirror_image():
    lopsided = floor(outline=((0.7, 0.4), (-0.2, 0.3), (-0.2, -0.3), (0.7, -0.3)))
    assert not any(hasattr(space, "mirror") for space in room_spaces(lopsided))


def test_training_learns_resumes_after_a_signal_and_gives_a_model(processes, tmp_path, capsys):
    run = tmp_path / "run"
    training = processes.bdpi("train", "--task", "bedroom", "--run-dir", run)
    wait_for((run / "progress.csv").exists, 300)
    training.signal_all(signal.SIGINT)
    assert "docked" in training.ends_with(0).out
    first, last = progress(run)[0], progress(run)[-1]

    steps = max(int(last["steps"]) + 10_000, 100_000)
    resumed = processes.run("train", "--run-dir", run, "--steps", steps).ends_with(0)
    assert f"resuming at step {int(last['steps']):,}" in resumed.out
    rows = progress(run)
    assert rows[0] == first and int(rows[-1]["steps"]) >= steps
    assert int(rows[-1]["docked"]) > 150 and rows[-1]["contacts"] == "0"

    assert main(["eval", str(run), "--episodes", "4", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["success_rate"] >= 0.75
    for command, message in [
        (["train", "--run-dir", run, "--generated"], "rooms is own, not generated"),
        (["train", "bdpi/Bedroom-v0", "--run-dir", run], "give it as the model of a new run"),
    ]:
        assert message in processes.run(*command).ends_with(2).err


def test_a_seed_repeats_on_any_number_of_cores(processes, tmp_path):
    def weights(start, jobs):
        command = "train", "--task", "charger", "--steps", 12_000, "--set", "batch_size=16"
        start(*command, "--jobs", jobs, "--run-dir", tmp_path / str(jobs)).ends_with(0)
        stored = archive.read(tmp_path / str(jobs))
        assert stored.about["age"] > 0
        return stored.arrays["policy.w1"]

    assert (weights(processes.run, 1) == weights(processes.bdpi, 3)).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--task table", "a room as --task"),
        ("--task table --generated", "are for `bdpi train --task ROOM` alone"),
        ("--task empty.yaml", "no dock to learn"),
    ],
)
def test_nothing_to_train_on_is_refused(processes, tmp_path, arguments, message):
    (tmp_path / "empty.yaml").write_text("extends: bedroom\ndocks: {}\n")
    assert message in processes.run("train", *arguments.split()).ends_with(2).err
    assert not (tmp_path / "runs").exists()


def test_the_library_takes_a_room_with_all_that_its_spaces_say():
    with gymnasium.make("bdpi/Charger-v0") as env:
        learner = BDPI(env).learn(30).learner
    assert learner.spaces.mirror and learner.spaces.rate_limit
    assert learner.config.hidden == (128, 128) and learner.updates == 30


@pytest.mark.parametrize(
    ("model", "name"), [("wheelchair_lidar", "bedroom"), ("turtlebot3_lidar", "charger")]
)
def test_a_shipped_policy_docks_in_rooms_that_it_has_not_seen(model, name):
    task, file = load_task(name), Path(find_model(model))
    score = Validation(task, generated_scenes(task))(BDPI.load(file).learner)
    assert score.docked >= 0.95 * score.episodes and not score.contacts
    assert file.stat().st_size < 2e6 and np.isfinite(score.median_seconds)


@pytest.mark.parametrize("charger", [None, Charger(end="front"), Charger(end="rear")])
@pytest.mark.parametrize(
    ("model", "name"), [("wheelchair_lidar", "bedroom"), ("turtlebot3_lidar", "charger")]
)
def test_a_shipped_policy_takes_any_kind_of_dock(model, name, charger):
    task = floor(name, docks={"a": RoomDock(x=0, y=0, yaw=0, tolerance=0.03, charger=charger)})
    learner = BDPI.load(find_model(model)).learner
    episodes = first_episodes(
        Fleet(task, own_scenes(task), 1, 20, 0),
        lambda obs, masked: learner.choose(obs, None, masked),
    )
    assert (episodes["outcome"] == DOCKED).all()


def test_a_charger_that_no_velocity_is_slow_enough_for_is_refused():
    dock = RoomDock(x=0, y=0, yaw=0, charger=Charger(max_speed=0.05))
    assert "no velocity of 0.05 m/s or less" in misfit(floor("bedroom"), dock)
    assert misfit(floor("charger"), dock) is None
