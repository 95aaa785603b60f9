"""The rooms as Gymnasium environments, and `bdpi train` and `bdpi eval` on them."""

import json

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import table_sim  # noqa: F401
from bdpi import BDPI
from bdpi_agent.cli.main import main
from bdpi_agent.evaluation.room_scores import play, summarise
from bdpi_agent.evaluation.scenes import Scene
from table_robot.geometry import Pose
from table_robot.task.file import SHIPPED, load_task
from table_robot.task.room_parts import RoomDock
from table_sim.envs.room import RoomEnv

BEFORE_DESK = Pose(3.35, 2.0, 1.57)
SCENES = """start_x,start_y,start_yaw,dock_x,dock_y,dock_yaw,reference_seconds
3.35,2.0,1.57,3.35,3.12,1.5708,4
3.35,3.12,1.57,3.35,3.12,1.5708,4
3.3,1.5,0,3.2,1.75,0,5
"""


def follower(env):
    return lambda _, allowed: env.body.navigator.follow(env.body.motion.state(), ~allowed)


@pytest.fixture(scope="module")
def bedroom():
    with RoomEnv() as env:
        yield env


@pytest.mark.parametrize("env_id", ["bdpi/Bedroom-v0", "bdpi/Charger-v0"])
@pytest.mark.filterwarnings("error")
def test_gymnasium_accepts_it(env_id):
    with gymnasium.make(env_id, render_mode="rgb_array") as env:
        check_env(env.unwrapped)


def test_episodes_begin_one_to_three_metres_from_any_of_the_docks(bedroom):
    starts = [bedroom.reset(seed=seed)[1] for seed in range(12)]
    docks = bedroom.task.docks
    assert {info["dock"] for info in starts} == docks.keys()
    assert all(1 <= info["pose"].distance_to(docks[info["dock"]].pose) <= 3 for info in starts)


def test_an_episode_depends_on_its_seed_alone(bedroom):
    scene = Scene(BEFORE_DESK, bedroom.task.docks["desk"])
    first = play(bedroom, follower(bedroom), scene, 1)
    bedroom.reset(seed=5, options={"dock": "hall"})
    bedroom.step(0)
    assert first["outcome"] == "docked" and play(bedroom, follower(bedroom), scene, 1) == first


def test_the_mask_is_observed_and_a_masked_action_brakes(bedroom):
    ahead = bedroom.task.velocities.targets.index((0.3, 0.0))
    bedroom.reset(seed=0, options={"start": BEFORE_DESK, "dock": "bed"})
    assert bedroom.action_masks()[ahead]
    for _ in range(40):
        observation, *_, info = bedroom.step(ahead)
    allowed = bedroom.action_masks()
    assert not allowed[ahead] and allowed[bedroom.task.velocities.stop]
    assert (observation[-len(allowed) :] > 0).tolist() == (~allowed).tolist()
    assert info["pose"].y > 3.1 and not bedroom.world.contacts


def test_the_robot_backs_on_to_the_charger():
    with RoomEnv("charger") as env:
        dock = env.task.docks["charger"]
        assert play(env, follower(env), Scene(dock.pose.moved(0.4)), 0)["outcome"] == "docked"
        assert env.world.read().contact and env.world.read().pose.distance_to(dock.pose) < 0.02


def test_a_touch_that_the_scanner_could_not_foresee_fails_the_episode(bedroom):
    low = bedroom.world.scene.add_obstacle(Pose(3.35, 3.2, 0.0), 0.1, 0.1, height=0.1)
    record = play(bedroom, follower(bedroom), Scene(BEFORE_DESK, bedroom.task.docks["desk"]), 0)
    bedroom.world.scene.remove_obstacle(low)
    assert (record["outcome"], record["contacts"]) == ("contact", 1)
    assert summarise([record])["success_rate"] == 0


def test_a_robot_that_only_believes_itself_docked_has_missed():
    with RoomEnv(noise=0.01) as env:
        dock = RoomDock(x=BEFORE_DESK.x + 0.055, y=BEFORE_DESK.y, yaw=BEFORE_DESK.yaw)
        record = play(env, lambda *_: env.task.velocities.stop, Scene(BEFORE_DESK, dock), 0)
    assert record["outcome"] == "missed"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dock": "sofa"}, "no dock 'sofa': the task has desk, bed, hall"),
        ({"dock": {"x": 0, "y": 0, "yaw": 0}}, "does not fit the dock"),
        ({"start": (0, 0, 0)}, "does not fit the start"),
        ({"start": (np.nan, 0, 0)}, "the start: x"),
        ({"goal": "desk"}, "not 'goal'"),
    ],
)
def test_a_wrong_option_of_reset_is_named(bedroom, options, message):
    with pytest.raises(ValueError, match=message):
        bedroom.reset(options=options)


@pytest.fixture
def evaluate(bedroom, tmp_path, monkeypatch, capsys):
    """Run `bdpi eval` on an untrained model, in short episodes."""
    monkeypatch.chdir(tmp_path)
    BDPI(bedroom).save("model.safetensors")
    (tmp_path / "scenes.csv").write_text(SCENES)
    (tmp_path / "short.yaml").write_text("extends: bedroom\nmax_seconds: 2\n")

    def run(*words):
        status = main(["eval", "model.safetensors", "--task", "short.yaml", *words])
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run


def test_eval_gives_each_scene_in_order_however_many_processes_play(evaluate):
    result = json.loads(evaluate("--scenes", "scenes.csv", "--json"))
    assert [scene["reference_seconds"] for scene in result["scenes"]] == [4, 4, 5]
    assert (result["scenes"][0]["outcome"], result["scenes"][0]["seconds"]) == ("timeout", 1.92)
    assert (result["episodes"], result["contacts"]) == (3, 0)
    assert json.loads(evaluate("--scenes", "scenes.csv", "--json", "--jobs", "2")) == result


def test_eval_takes_a_bare_map_and_can_hide_it(evaluate):
    words = "--scenes", "scenes.csv", "--json"
    on_map = evaluate(*words, "--map", str(SHIPPED / "maps/bedroom.yaml"))
    assert on_map == evaluate(*words) != evaluate(*words, "--hide-map")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--episodes 2 --dock bed", "2 episodes: 2 timeout; 0 contacts"),
        ("--dock sofa", "no dock 'sofa'"),
        ("--scenes none.csv", "none.csv: No such file"),
        ("--scenes scenes.csv --dock bed", "their own starts and docks"),
        ("--map map.yaml", "give --scenes too"),
        ("--task table --hide-map", "for a room"),
        ("--task charger", "action"),
    ],
)
def test_eval_says_what_came_of_it(evaluate, words, message):
    assert message in evaluate(*words.split())


def test_a_run_of_the_environment_keeps_its_room(processes, tmp_path):
    words = "train", "bdpi/Charger-v0", "--run-dir", "run", "--steps", "30"
    processes.bdpi(*words).ends_with(0)
    assert load_task(tmp_path / "run/task.yaml") == load_task("charger")
