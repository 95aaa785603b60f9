"""`bdpi report`, and the sums behind it."""

import re
from contextlib import closing

import numpy as np
import pytest

from bdpi_agent.cli.main import main
from bdpi_agent.options import RunOptions
from bdpi_agent.research.experiments.results import write_plan
from bdpi_agent.research.experiments.spec import read_jobs
from bdpi_agent.research.experiments.summary import Standing, median_steps
from bdpi_agent.research.reports.behaviour import entropy_by_place, outcomes, trajectories
from bdpi_agent.research.reports.curves import band
from bdpi_agent.runs.episodes import read_csv
from bdpi_agent.runs.log import read_log
from bdpi_agent.runs.opening import open_run
from bdpi_agent.training.gymnasium_runs import play, posed
from helpers.runs import changed_task


def trained(folder, env_id, task=None, **options):
    with (
        posed(env_id, task, {}) as (env, problem),
        closing(open_run(RunOptions(run_dir=str(folder), **options), problem)) as run,
    ):
        play(run, env, lambda: run.steps < 150)
    return str(folder)


def test_the_page_of_runs_holds_its_pictures_and_escapes_their_names(tmp_path):
    task = changed_task(max_steps=40)
    table = trained(tmp_path / "<b>$\\x$", "bdpi/Table-v0", task, learner={"search_steps": 0})
    lake = trained(tmp_path / "lake", "FrozenLake8x8-v1")
    assert main(["report", table, lake, "--out", str(tmp_path / "out")]) == 0
    page, pictures = (tmp_path / "out/index.html").read_text(), list(tmp_path.glob("out/*.png"))
    kinds = {picture.stem.rpartition("_")[2] for picture in pictures}
    assert kinds == {"curves", "outcomes", "trajectories", "maps", "entropy"}
    assert re.findall(r'(?:src|href)="(.{10})', page) == ["data:image"] * len(pictures)
    assert "<b>" not in page and "&lt;b&gt;" in page


def test_the_page_of_an_experiment_counts_runs_that_never_began(tmp_path):
    text = "environments: {t: {id: bdpi/Table-v0, steps: 999}}\nalgorithms: [default, paper]"
    (tmp_path / "e.yaml").write_text(text)
    write_plan(tmp_path, jobs := read_jobs(tmp_path / "e.yaml"))
    trained(tmp_path / jobs[0].path, "bdpi/Table-v0", changed_task(max_steps=50))
    assert main(["report", str(tmp_path)]) == 0
    assert "<td>0 of 3</td><td>&gt;0</td>" in (tmp_path / "report/index.html").read_text()
    pictures = {picture.stem for picture in tmp_path.glob("report/*.png")}
    assert pictures == {"t", "t_by_step", "t_entropy"}  # all episodes have one length


def test_a_page_leads_with_the_result_and_repeats_no_panel(tmp_path):
    task = changed_task(max_steps=40)
    table = trained(tmp_path / "table", "bdpi/Table-v0", task, learner={"search_steps": 0})
    assert main(["report", table, f"{table}/"]) == 0
    page = (tmp_path / "table/report/index.html").read_text()
    figures = re.findall("<strong>(.*?)</strong>", page.partition("<img")[0])
    assert figures == ["Not solved", "0 of 3", "150", "Not timed"]
    assert page.count("<h2>") == 1
    played = read_csv(tmp_path / "table")
    assert len(trajectories(task, read_log(tmp_path / "table"), played).axes) == 1
    paid_by_the_step = [each._replace(total_reward=each.steps) for each in played]
    assert [len(outcomes(each, False).axes) for each in (played, paid_by_the_step)] == [2, 1]


@pytest.mark.parametrize(
    ("solved", "median"), [([10, 20, None], "20"), ([10, None, None], ">50"), ([10, None], ">30")]
)
def test_the_median_counts_the_runs_that_were_never_solved(solved, median):
    assert median_steps([Standing(None, [], 50, at) for at in solved]) == median


def test_a_band_ends_with_the_shortest_run():
    curves = [(np.arange(1, n), np.full(n - 1, value)) for n, value in ((11, 0), (99, 3), (50, 6))]
    grid, mean, low, high = band(curves)
    assert (grid[0], grid[-1]) == (1, 10)
    assert (mean == 3).all() and (low <= 1).all() and (high >= 5).all()


def test_entropy_is_placed_within_its_episode_across_chunks():
    steps = np.array(
        [(True, 1), (False, 2), (False, -1), (True, 3), (False, 4), (False, 5)],
        [("first", "?"), ("entropy", "f4")],
    )
    for cut in range(1, 6):
        entropy = entropy_by_place([steps[:cut], steps[cut:]])
        assert entropy[:3].tolist() == [2, 3, 5] and np.isnan(entropy[3:]).all()
