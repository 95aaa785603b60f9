"""The `bdpi` command, where it needs no nodes."""

import json
import signal
import subprocess
import sys

import pytest

from bdpi_agent.bringup.plan import AGENT, SIM, plan
from bdpi_agent.cli.main import main
from helpers.processes import wait_for
from helpers.runs import episodes, logged
from table_robot.settings.validation import validate


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("sim --step 5", "--step"),
        ("sim --steps 0", "steps is '0'"),
        ("sim --steps 1,5", "steps is '1,5'"),
        ("sim --slip nan", "slip is 'nan'"),
        ("sim --task tabel", "no task 'tabel'"),
        ("sim --namespace a-b", "namespace"),
        ("sim --params-file nowhere.yaml", "nowhere.yaml: No such file"),
        ("sim --ends-docked --dock-at 0 0 0", "give only one of"),
        ("robot --base turtlebot3 --new-run", "--new-run"),
        ("train Pendulum-v1", "unsupported action space"),
        ("train Nothing-v0", "cannot make Nothing-v0"),
        ("train CartPole-v1 --set gama=0.9", "unknown key 'gama'"),
        ("train CartPole-v1 --set gamma=2", "gamma is '2'"),
        ("train CartPole-v1 --set gamma", "KEY=VALUE"),
        ("train CartPole-v1 --set self=1", "unknown key 'self'"),
        ("train CartPole-v1 --preset best", "unknown preset"),
        ("train CartPole-v1 --task table", "takes no task"),
        ("eval nowhere", "nowhere: no such model"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(processes, tmp_path, command, message):
    err = processes.run(*command.split()).ends_with(2).err
    assert message in err
    assert err.count("\n") == 1
    assert not (tmp_path / "runs").exists()


def test_train_learns_resumes_and_is_evaluated(tmp_path, capsys, processes):
    train = ["train", "CartPole-v1", "--run-dir", tmp_path / "run", "--set", "learning_rate=1e-3"]
    first = processes.bdpi(*train)
    wait_for(lambda: len(logged(tmp_path / "run")) > 300)
    first.send_signal(signal.SIGINT)
    first.ends_with(0)
    assert not first.err
    assert f"steps {len(logged(tmp_path / 'run')):,}" in first.out
    assert "resuming" in processes.run(*train, "--steps", "4000").ends_with(0).out
    assert len(logged(tmp_path / "run")) == 4000
    assert "terminated" in {row["outcome"] for row in episodes(tmp_path / "run")}
    assert main(["eval", str(tmp_path / "run"), "--episodes", "5", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["mean_steps"] > 100


def test_help_and_the_launch_plan_import_nothing_heavy():
    program = (
        "import sys, bdpi_agent.cli.main, bdpi_agent.bringup.plan; bdpi_agent.cli.main.parser();"
        "print(sorted({'numpy', 'pydantic', 'gymnasium', 'rclpy'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def test_an_agent_on_its_own_is_handed_no_task_when_it_resumes(tmp_path, domain):
    (tmp_path / "task.yaml").touch()
    made = plan(AGENT, {"run_dir": str(tmp_path)})
    made.claim.close()
    assert validate(AGENT.options, made.values).run_dir == str(tmp_path)


def planned(tmp_path, text, **given):
    (tmp_path / "params.yaml").write_text(text)
    made = plan(SIM, {"params_file": str(tmp_path / "params.yaml"), **given})
    made.claim.close()
    return {program.name: values for program, values in made.parameters.items()}


def test_a_parameter_file_reaches_the_right_nodes(tmp_path, domain):
    text = (
        "/**:\n  ros__parameters: {seed: 3, steps: 10, slip: 0.1, use_sim_time: true}\n"
        "/sim/agent:\n  ros__parameters:\n    learner: {learning_rate: 1e-4}\n"
        "rviz:\n  ros__parameters: {frame: arena}\n"
    )
    assert planned(tmp_path, text, steps="20") == {
        "simulator": {"seed": "3", "slip": "0.1"},
        "agent": {"seed": "3", "steps": "20", "learner.learning_rate": "1e-4"},
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps: 5", "not under"),
        ("agnet: {ros__parameters: {steps: 5}}", "is 'agent' meant"),
        ("agent: {ros__parameters: {step: 5}}", "unknown option 'step'"),
        ("agent: {ros__parameters: {seed: 1}}\nsimulator: {ros__parameters: {seed: 2}}", "twice"),
    ],
)
def test_a_wrong_parameter_file_is_refused(tmp_path, domain, text, message):
    with pytest.raises(ValueError, match=message):
        planned(tmp_path, text)
