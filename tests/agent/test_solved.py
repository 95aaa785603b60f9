"""A run is solved by its policy, and never by its explorer."""

from contextlib import closing

import gymnasium
import pytest

import table_sim  # noqa: F401
from bdpi_agent.options import RunOptions
from bdpi_agent.runs.episodes import Episode, read_csv
from bdpi_agent.runs.folders import Problem
from bdpi_agent.runs.goal import Goal
from bdpi_agent.runs.opening import open_run
from bdpi_agent.training.gymnasium_runs import play
from bdpi_agent.training.progress import Progress
from helpers.runs import episodes, logged
from table_robot.task.file import load_task


@pytest.mark.parametrize(("update_every", "solved"), [(1, True), (10**9, False)])
def test_with_learning_off_the_planner_docks_and_nothing_is_solved(tmp_path, update_every, solved):
    learner = {"update_every": update_every, "led_episodes": 12}
    options = RunOptions(run_dir=str(tmp_path), learner=learner)
    task = load_task("floor")
    with closing(open_run(options, Problem.of(task))) as run:
        env, progress = gymnasium.make("bdpi/Table-v0", task=task), Progress(run)
        play(run, env, lambda: run.steps < 30)
        assert progress.line().endswith("exploring")
        play(run, env, lambda: run.steps < 2000)
        assert 0.05 < progress.values()["arena_covered"] < 0.5
        assert progress.line().endswith("following its policy") or not solved
    assert sum(row["outcome"] == "docked" for row in episodes(tmp_path)) >= 10
    assert bool(run.episodes.solved_at) == solved
    by = logged(tmp_path)["by"]
    for episode in read_csv(tmp_path):
        steps = by[episode.total_steps - episode.steps : episode.total_steps]
        assert episode.unaided == (set(steps) == {b"agent"})


@pytest.mark.parametrize(
    ("returns", "aided", "met"),
    [
        ([1] * 10, 0, True),
        ([0] + [1] * 9, 1, True),
        ([9] + [0.5] * 9, 1, False),
        ([1] * 10, 2, False),
    ],
)
def test_a_mean_return_is_of_unaided_episodes_and_most_must_be(returns, aided, met):
    played = [Episode(n, 1, n, each, "timeout", n >= aided) for n, each in enumerate(returns)]
    assert Goal(mean_return=1).met_by(played) == met
