"""`bdpi experiment`, with real processes and a real cluster."""

import json
import os
import signal
import sys

import pytest
from distributed import LocalCluster

from bdpi.storage import archive
from bdpi_agent.cli.main import main
from bdpi_agent.research.experiments import cluster
from bdpi_agent.research.experiments.spec import read_jobs
from bdpi_agent.training import environments
from helpers.processes import wait_for
from helpers.runs import episodes, logged, task_file

LAKE = """
seeds: 2
environments:
  lake:
    id: FrozenLake-v1
    arguments: {is_slippery: false}
    steps: 1000
    solved: {mean_return: 0.8, episodes: 5}
algorithms:
  default:
    set: {learning_rate: 0.002, critic_rate: 1.0}
"""
OWN = """
import os, gymnasium

class Crashes(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Discrete(2)
    def __init__(self, dies): self.dies = dies
    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}
    def step(self, action):
        if self.dies: os.abort()
        return 0, 1.0, True, False, {}

gymnasium.register("Crashes-v0", Crashes)
"""


def written(folder, text):
    (folder / "my test.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / "my test.yaml"


def test_runs_stop_once_solved_and_are_not_run_twice(processes, tmp_path):
    command = "experiment", written(tmp_path, LAKE)
    assert "| default | 2 of 2 |" in processes.run(*command).ends_with(0).out
    run = tmp_path / "runs" / "my test" / "lake" / "default" / "seed_1"
    rows = [(float(row["return"]), row["unaided"] == "true") for row in episodes(run)]
    windows = [rows[end - 5 : end] for end in range(5, len(rows) + 1)]
    met = [all(alone for _, alone in w) and sum(paid for paid, _ in w) >= 4 for w in windows]
    assert met == [False] * (len(met) - 1) + [True]
    assert len(logged(run)) == int(episodes(run)[-1]["total_steps"]) < 1000
    assert "0 to go" in processes.run(*command).ends_with(0).out
    assert main(["eval", str(run), "--episodes", "1"]) == 0

    written(tmp_path, LAKE.replace("0.002", "0.003"))
    assert "learning_rate is 0.002, not 0.003" in processes.run(*command).ends_with(1).out


def test_a_run_stops_at_its_last_episode(tmp_path):
    text = LAKE.replace("seeds: 2", "seeds: 1").replace(
        "steps: 1000", "steps: 1000\n    episodes: 3"
    )
    assert main(["experiment", str(written(tmp_path, text)), "--out", str(tmp_path / "out")]) == 0
    rows = episodes(run := tmp_path / "out" / "lake" / "default" / "seed_0")
    assert (len(rows), len(logged(run))) == (3, int(rows[-1]["total_steps"]))


def test_an_interrupted_experiment_goes_on_with_its_peers_too(processes, tmp_path, capsys):
    text = """
    seeds: 1
    environments: {pole: {id: CartPole-v1, steps: STEPS}}
    algorithms: {dqn: {set: {learning_starts: 0}}, ppo: {set: {n_steps: 64}}, default: {}}
    """
    command = "experiment", written(tmp_path, text.replace("STEPS", "1e7")), "--jobs", 3
    runs = [tmp_path / "runs/my test/pole" / name / "seed_0" for name in ("dqn", "ppo", "default")]
    first = processes.bdpi(*command)
    wait_for(lambda: all(len(logged(run)) > 200 for run in runs), 120)
    first.signal_all(signal.SIGINT)
    assert "interrupted" in first.ends_with(130).out
    before = [(logged(run), archive.read(run).about["training"]["updates"]) for run in runs]
    total = max(len(steps) for steps, _ in before) + 200
    written(tmp_path, text.replace("STEPS", str(total)))
    processes.run(*command).ends_with(0)
    for run, (steps, updates) in zip(runs, before, strict=True):
        assert len(logged(run)) == total
        assert (logged(run)[: len(steps)] == steps).all()
        assert archive.read(run).about["training"]["updates"] > updates > 0
    assert main(["eval", str(runs[0]), "--episodes", "1", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["mean_steps"] >= 8
    assert main(["report", str(runs[1])]) == 0
    assert main(["export", str(runs[1])]) == 2
    assert "of a baseline" in capsys.readouterr().err


def test_a_run_that_crashes_does_not_sink_the_rest(processes, tmp_path):
    (tmp_path / "my_envs.py").write_text(OWN)
    text = """
    seeds: 1
    environments:
      bad: {id: Crashes-v0, arguments: {dies: yes}, steps: 20}
      good: {id: Crashes-v0, arguments: {dies: no}, steps: 20}
    algorithms: [default]
    """
    command = "experiment", written(tmp_path, text), "--out", "out", "--jobs", 1
    assert "give --modules" in processes.bdpi(*command).ends_with(2).err
    out = processes.bdpi(*command, "--modules", "my_envs").ends_with(1).out
    assert "bad/default/seed_0: failed" in out
    assert len(logged(tmp_path / "out/good/default/seed_0")) == 20


def test_a_cluster_runs_it_in_stints_and_the_results_come_home(tmp_path, monkeypatch, capsys):
    task = task_file(tmp_path, max_steps=50)
    text = f"""
    seeds: 2
    environments: {{table: {{id: bdpi/Table-v0, task: {task.name}, steps: 1000}}}}
    algorithms: [default]
    """
    monkeypatch.setattr(cluster, "FIRST_STINT", 0.5)
    place = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path}
    with LocalCluster(n_workers=2, threads_per_worker=1, **place) as workers:
        options = ["--out", str(tmp_path / "out"), "--scheduler", workers.scheduler_address]
        workers.scheduler.get_task_stream()  # it records from the first call on
        assert main(["experiment", str(written(tmp_path, text)), *options]) == 0
        assert len({task["worker"] for task in workers.scheduler.get_task_stream()}) == 2
    for seed in range(2):
        run = tmp_path / f"out/table/default/seed_{seed}"
        assert len(logged(run)) == archive.read(run).about["training"]["steps"] == 1000
        assert len(os.listdir(run / "tensorboard")) > 1  # noqa: PTH208  # one file a stint
        assert max(int(row["steps"]) for row in episodes(run)) == 50


@pytest.mark.parametrize(
    "typed",
    [
        LAKE.replace("0.002", "2e-3").replace("1000", "1e3").replace("1.0", "1"),
        LAKE.replace("false", "False"),
        LAKE.replace("\n", "\r\n"),
        LAKE.encode("utf-8-sig"),
        LAKE.encode("utf-16"),
    ],
)
def test_a_file_as_people_type_it_gives_the_same_runs(tmp_path, typed):
    assert read_jobs(written(tmp_path, typed)) == read_jobs(written(tmp_path, LAKE))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.002", "0,002", "decimals with a point"),
        ("{is_slippery: false}", "\n      success_rate: 0,5", "decimals with a point"),
        ("{is_slippery: false}", "{success_rate: 0,5}", "decimals with a point"),
        ("seeds", "Seeds", "lower case"),
        ("seeds: 2", "seeds: 2\nseeds: 3", "repeated"),
        ("    steps", "\tsteps", "tabs"),
        ("default:", "defualt:", "unknown algorithm 'defualt'"),
        ("default:", "ppo:", "unknown key 'critic_rate'"),
        ("lake:", "../lake:", "should match pattern"),
        ("seeds: 2", "seeds: 1000000", "seeds"),
        ("mean_return: 0.8, ", "", "either mean_return or outcome"),
        ("FrozenLake-v1", "os:FrozenLake-v1", "--modules"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(tmp_path, capsys, monkeypatch, old, new, message):
    monkeypatch.chdir(tmp_path)
    assert main(["experiment", str(written(tmp_path, LAKE.replace(old, new)))]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize(
    ("env_id", "module", "extra"),
    [("LunarLander-v3", "Box2D", "box2d"), ("MiniWorld-Hallway-v0", "miniworld", "miniworld")],
)
def test_a_missing_extra_gets_its_install_line(monkeypatch, env_id, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ValueError, match=rf"pip install '\.\[{extra}\]'"):
        environments.make_env(env_id)


@pytest.mark.parametrize("nothing", ["", "null", "~", "{}"])
def test_an_algorithm_needs_no_keys(tmp_path, nothing):
    jobs = read_jobs(written(tmp_path, f"{LAKE}  paper: {nothing}"))
    assert {job.preset for job in jobs} == {"default", "paper"}


def test_the_committed_experiments_can_be_read(pytestconfig):
    files = list((pytestconfig.rootpath / "experiments").glob("*.yaml"))
    assert files and all(map(read_jobs, files))
