"""The policies that ship with the project."""

import json

import gymnasium
import pytest

import table_sim  # noqa: F401
from bdpi import BDPI
from bdpi_agent.cli.main import main
from bdpi_agent.evaluation.policies import measure
from bdpi_agent.runs.models import find_model
from robot_learning import run_on_robot

NAMES = ["table", "wheelchair"]


@pytest.mark.parametrize("name", NAMES)
def test_it_docks_from_anywhere(name, capsys):
    assert find_model(name).stat().st_size < 1e6
    assert main(["eval", f"models/{name}", "--random-start", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["success_rate"] >= 0.97  # 100 tries at 99%


@pytest.mark.parametrize(("name", "base"), [("table", "turtlebot3"), ("wheelchair", "whill")])
def test_it_docks_through_the_real_driver(name, base):
    result = run_on_robot(base, 0, name, episodes=3)
    assert (result["docked"], result["fault"]) == (3, None)


@pytest.mark.parametrize("name", NAMES)
def test_it_can_be_trained_further(name):
    env = gymnasium.make("bdpi/Table-v0", task=name, start="varied")
    agent = BDPI.load(find_model(name), env).learn(1500)
    assert agent.learner.updates > 1000
    assert measure(agent, env, 10, 0)["success_rate"] >= 0.9
