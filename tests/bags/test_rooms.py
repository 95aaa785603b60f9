"""A run in a room, made by the real nodes, and everything that reads its folder."""

import json
import re
import shutil
from contextlib import closing

import numpy as np
import pytest
from rosbags.highlevel import AnyReader

from bdpi import BDPI
from bdpi_agent.cli.main import main
from bdpi_agent.options import RunOptions
from bdpi_agent.research.reports import rooms, simulated
from bdpi_agent.runs.episodes import read_csv
from bdpi_agent.runs.folders import Problem
from bdpi_agent.runs.log import read_log
from bdpi_agent.runs.models import find_model
from bdpi_agent.runs.opening import hold_learner, open_run
from bdpi_agent.runs.room_progress import RoomProgress, Score
from helpers.agent_rig import AgentRig
from helpers.runs import changed_task, logged, task_file
from made_bags import scripted_drive, write_bag
from table_robot.task.file import load_task

STEPS = 120


def test_a_run_records_its_scans_docks_and_masks_and_is_learnt_from(processes, tmp_path, capsys):
    pytest.importorskip("rclpy")
    run, task = tmp_path / "run", task_file(tmp_path, "bedroom", max_seconds=10)
    processes.bdpi("sim", "--task", task, "--run-dir", run, "--steps", STEPS).ends_with(0)
    steps = logged(run)
    assert set(steps["by"]) >= {b"agent", b"return"} and steps["masked"].any()
    assert not steps["masked"][np.arange(STEPS), steps["action"]].any()
    with AnyReader([run / "bag"]) as reader:
        stamps = {"/sim/motion/scan": set(), "/sim/motion/result": set()}
        for connection, _, data in reader.messages():
            if connection.topic in stamps:
                stamp = reader.deserialize(data, connection.msgtype).header.stamp
                stamps[connection.topic].add((stamp.sec, stamp.nanosec))
    assert len(set.intersection(*stamps.values())) > 0.9 * STEPS

    assert main(["bag", "info", str(run), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["transitions"] == STEPS
    offline = tmp_path / "offline"
    words = "--bag", run, "--task", "bedroom", "--run-dir", offline, "--steps", 20
    processes.run("train", *words).ends_with(0)
    (offline / "imported.log").replace(offline / "experience.log")
    fields = ["obs", "action", "reward", "next_obs", "terminated", "masked", "next_masked"]
    assert (logged(offline)[fields] == steps[fields]).all()

    replay = processes.bdpi("replay", run, "--speed=1000", "--delay=0", "--model", offline)
    assert re.search(rf"acted otherwise at \d+ of {STEPS} steps", replay.ends_with(0).out)
    assert main(["bag", "info", str(run), "--task", "charger"]) == 0
    assert "recorded with another robot" in capsys.readouterr().out


def test_odometry_alone_is_no_experience_of_a_room(tmp_path):
    write_bag(tmp_path / "drive", {"/odom": scripted_drive(load_task(), 1)})
    options = RunOptions(run_dir=str(tmp_path / "run"), bag=(str(tmp_path / "drive"),))
    with pytest.raises(ValueError, match="observations and masks"):
        open_run(options, Problem.of(load_task("charger")))
    assert not (tmp_path / "run").exists()


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """The shipped model docks once, and then has too little time."""
    folder = tmp_path_factory.mktemp("played") / "run"
    for seconds, model in ((40, "wheelchair_lidar"), (2, None)):
        task = changed_task("bedroom", max_seconds=seconds)
        with closing(
            open_run(RunOptions(run_dir=str(folder), model=model), Problem.of(task))
        ) as run:
            run.learning = False
            AgentRig(run).dock()
    return folder, task


def test_a_run_resumes_in_a_changed_room_but_not_with_other_velocities(played, tmp_path):
    folder = shutil.copytree(played[0], tmp_path / "run")
    assert [(e.dock, e.outcome) for e in read_csv(folder)] == [
        ("desk", "docked"),
        ("desk", "timeout"),
    ]
    assert load_task(folder / "task.yaml").max_seconds == 2
    other = changed_task("bedroom", velocities={"acceleration": 0.3})
    with pytest.raises(ValueError, match=r"velocities\.acceleration is 0\.45, not 0\.3"):
        open_run(RunOptions(run_dir=str(folder)), Problem.of(other))


def test_a_report_draws_the_dockings_and_the_failures_where_they_were(played, tmp_path):
    folder, task = played
    assert main(["report", str(folder), "--out", str(tmp_path)]) == 0
    assert "<td>desk</td><td>2</td><td>1</td>" in (tmp_path / "index.html").read_text()
    dockings, failures = rooms.paths(
        task, rooms.logged_drives(read_log(folder), read_csv(folder))
    ).axes
    assert (dockings.get_title(), failures.get_title()) == ("dockings: 1", "failures: 1")
    assert dockings.lines[0].get_xydata()[-1] == pytest.approx(
        task.docks["desk"].pose[:2], abs=0.05
    )
    assert failures.lines[0].get_xydata()[-1] == pytest.approx(logged(folder)["pose"][-1, :2])


def test_a_report_shows_a_run_in_simulated_rooms_by_its_checks(tmp_path):
    task, folder = load_task("charger"), tmp_path / "run"
    options = RunOptions(run_dir=str(folder), model="turtlebot3_lidar")
    with hold_learner(options, Problem.of(task), rooms="own") as (held, learner):
        progress = RoomProgress(held, task)
        for number, score in enumerate((Score(50, 0, 2, None), Score(50, 48, 0, 9.5)), 1):
            progress.save(learner, 15_000 * number, 10.0 * number, score)
    assert main(["report", str(folder)]) == 0
    figures = re.findall("<strong>(.*?)</strong>", (folder / "report/index.html").read_text())
    assert figures == ["Solved", "48 of 50", "30,000", "2.0 h"]
    assert {each.stem for each in folder.glob("report/*.png")} == {"run_checks", "run_paths"}
    ends = [d.path[-1, :2] for d in simulated.trial(task, learner) if d.outcome == "docked"]
    assert len(ends) > 15 and abs(np.array(ends) - task.docks["charger"].pose[:2]).max() < 0.05


def test_a_run_in_simulated_rooms_keeps_the_room_that_it_was_last_given(tmp_path):
    options = RunOptions(run_dir=str(tmp_path))
    for number, seconds in enumerate((40, 25), 1):
        task = changed_task("charger", max_seconds=seconds)
        with hold_learner(options, Problem.of(task), rooms="own") as (held, learner):
            RoomProgress(held, task).save(learner, number, number, Score(1, 0, 0, None))
        assert load_task(tmp_path / "task.yaml").max_seconds == seconds


def test_an_exported_policy_takes_the_same_actions_under_the_mask(played, tmp_path):
    onnxruntime = pytest.importorskip("onnxruntime")
    assert main(["export", "wheelchair_lidar", "--out", str(tmp_path / "chair.onnx")]) == 0
    session, steps = onnxruntime.InferenceSession(tmp_path / "chair.onnx"), logged(played[0])
    allowed = ~steps["masked"]
    allowed[np.arange(len(steps)), steps["action"]] = np.arange(len(steps)) % 2
    (actions,) = session.run(["action"], {"observation": steps["obs"].copy(), "masked": ~allowed})
    agent = BDPI.load(find_model("wheelchair_lidar"))
    assert (actions == agent.predict(steps["obs"], None, None, True, allowed)[0]).all()
