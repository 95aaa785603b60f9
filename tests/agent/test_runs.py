"""Run folders: what they keep, and what they refuse."""

import shutil
from contextlib import closing

import gymnasium
import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import table_sim  # noqa: F401
from bdpi import BDPI
from bdpi.replay.collector import RolloutCollector
from bdpi_agent.options import RunOptions
from bdpi_agent.runs.folders import Problem
from bdpi_agent.runs.opening import open_run
from helpers.runs import changed_task, episodes, logged

TASK = changed_task(max_steps=30)
CHECKPOINT = "checkpoint.safetensors"


def opened(folder, task=TASK, **options):
    return closing(open_run(RunOptions(run_dir=str(folder), **options), Problem.of(task)))


def play(run, steps):
    collector = RolloutCollector(gymnasium.make("bdpi/Table-v0", task=TASK), 0)
    for _ in range(steps):
        run.record(
            collector.step(run.learner.act),
            collector.info["outcome"],
            run.chooser,
            collector.info["pose"],
        )
        run.learner.update()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def folder(tmp_path):
    with opened(tmp_path / "my run") as run:
        play(run, 100)
    return tmp_path / "my run"


@pytest.mark.parametrize("backend", ["fused", "torch"])
def test_a_resumed_run_goes_on_exactly_as_an_unbroken_one(tmp_path, backend):
    learner = {"backend": backend, "search_steps": 0, "critic_iterations": 1, "buffer_size": 50}
    with opened(tmp_path / "whole", learner=learner) as run:
        play(run, 90)
    for steps in (60, 30):
        with opened(tmp_path / "parts", learner=learner) as resumed:
            play(resumed, steps)
    assert (logged(tmp_path / "parts") == logged(tmp_path / "whole")).all()
    for role, networks in vars(run.learner.nets).items():
        for ours, theirs in zip(
            networks.state(), getattr(resumed.learner.nets, role).state(), strict=True
        ):
            assert np.array_equal(ours, theirs)


def test_an_episode_that_was_cut_off_is_aborted(folder):
    with opened(folder) as run:
        play(run, 30)
    rows = [list(row.values()) for row in episodes(folder)]
    assert rows[2:] == [
        ["3", "30", "90", "0", "timeout", "false"],
        ["4", "10", "100", "0", "aborted", "false"],
        ["5", "30", "130", "0", "timeout", "false"],
    ]
    events = EventAccumulator(str(folder / "tensorboard")).Reload()
    assert {event.step: event.value for event in events.Scalars("episode/steps")} == {
        30: 30,
        60: 30,
        90: 30,
        100: 10,
        130: 30,
    }


@pytest.mark.parametrize("tail", [b"", b"\x07" * 11, b"\0" * 500, b"\x07" * 11 + b"\0" * 500])
def test_what_a_crash_leaves_is_resumed_without_loss(folder, tail):
    before = contents(folder)
    with opened(folder) as run:
        play(run, 60)
    after = contents(folder)
    (folder / CHECKPOINT).write_bytes(before[CHECKPOINT])
    (folder / "episodes.csv").write_bytes(after["episodes.csv"][:-25])
    (folder / "experience.log").write_bytes(after["experience.log"] + tail)
    with opened(folder) as run:
        assert (run.steps, len(run.learner.replay)) == (160, 160)
    for name in ("episodes.csv", "experience.log"):
        assert contents(folder)[name] == after[name]


def test_a_run_that_died_while_being_made_is_made_again(tmp_path):
    (tmp_path / ".creating").touch()
    (tmp_path / "config.yaml").touch()
    with opened(tmp_path) as run:
        assert run.steps == 0


def flip(data):
    return data[: len(data) // 2] + b"\xff" + data[len(data) // 2 + 1 :]


@pytest.mark.parametrize("name", [CHECKPOINT, "experience.log", "config.yaml", "task.yaml"])
@pytest.mark.parametrize("damage", [flip, lambda data: data[: len(data) // 2], lambda _: b"", None])
def test_a_damaged_or_missing_file_is_refused_by_name(folder, name, damage):
    if damage:
        (folder / name).write_bytes(damage((folder / name).read_bytes()))
    else:
        (folder / name).unlink()
    before = contents(folder)
    try:
        with opened(folder) as run:
            assert (name, run.steps) == (
                "config.yaml",
                100,
            )  # only lines that held defaults are gone
    except (ValueError, OSError) as error:
        assert name in str(error)
        assert contents(folder) == before


def test_rows_of_episodes_are_never_withdrawn(folder):
    with (folder / "episodes.csv").open("a") as file:
        file.write("4,5,105,100,docked,true\n")
    with pytest.raises(ValueError, match=r"episodes\.csv does not match"):
        opened(folder)


@pytest.mark.parametrize("name", [CHECKPOINT, "experience.log"])
def test_a_file_from_another_run_is_refused(folder, tmp_path, name):
    with opened(tmp_path / "other") as run:
        play(run, 100)
    shutil.copy(tmp_path / "other" / name, folder)
    with pytest.raises(ValueError, match=r"another run|does not match"):
        opened(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"task": changed_task(max_steps=30, dock={"x": 0.6})}, "dock.x is 0.5, not 0.6"),
        ({"seed": 1}, "seed is 0, not 1"),
        ({"preset": "paper"}, "preset is default, not paper"),
        ({"learner": {"gamma": "0.9"}}, "gamma is .*, not 0.9"),
        ({"model": "other"}, "model"),
    ],
)
def test_a_run_resumes_only_as_what_it_is(folder, change, message):
    with pytest.raises(ValueError, match=message):
        opened(folder, **change)


def test_a_folder_is_open_only_once(folder):
    with opened(folder), pytest.raises(ValueError, match="in use"):
        opened(folder)


def test_a_users_own_files_are_never_overwritten(tmp_path):
    (tmp_path / "task.yaml").write_text("mine")
    with pytest.raises((ValueError, OSError), match=CHECKPOINT):
        opened(tmp_path)
    assert contents(tmp_path) == {"task.yaml": b"mine"}


def test_a_model_starts_a_run_on_a_moved_dock(folder, tmp_path):
    with opened(tmp_path / "new", changed_task(dock={"x": 0.7}), model=str(folder)) as run:
        assert run.steps == 0
        assert (
            run.learner.nets.actor.state()[0] == BDPI.load(folder).learner.nets.actor.state()[0]
        ).all()


def test_a_model_that_is_missing_or_does_not_fit_leaves_no_run(folder, tmp_path):
    with pytest.raises(OSError, match="nowhere"):
        opened(tmp_path / "new", model="nowhere")
    with pytest.raises(ValueError, match="does not fit"):
        opened(tmp_path / "new", changed_task(actions=TASK.actions[1:]), model=str(folder))
    assert not (tmp_path / "new").exists()


def test_images_are_stored_once_and_come_back_whole(tmp_path):
    space, rng = gymnasium.spaces.Box(0, 255, (36, 36, 3), np.uint8), np.random.default_rng(0)
    problem = Problem(space, gymnasium.spaces.Discrete(2), env_id="Pictures-v0")
    options = RunOptions(run_dir=str(tmp_path))
    frames = rng.integers(256, size=(63, *space.shape), dtype=np.uint8)
    steps, number = np.zeros(60, problem.spaces.step_dtype), np.arange(60)
    steps["obs"], steps["next_obs"] = (
        frames[number + number // 20],
        frames[number + number // 20 + 1],
    )
    steps["first"][::20] = steps["truncated"][19::20] = True
    for part in np.split(steps, 3):
        with closing(open_run(options, problem)) as run:
            for step in part:
                run.record(step[None], "running", "search")
    assert (tmp_path / "experience.log").stat().st_size < 1.05 * frames.nbytes
    with closing(open_run(options, problem)) as run:
        replay = run.learner.replay
        batch = replay.batch(number[None])
    assert (batch.obs[0] == steps["obs"]).all()
    assert (
        batch.next_obs[0] == steps["next_obs"][np.minimum(number + 4, number // 20 * 20 + 19)]
    ).all()
    assert len(replay._last_obs) == 3
