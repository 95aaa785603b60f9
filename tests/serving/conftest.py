import pytest

from helpers.teaching import Pupil
from table_robot.task.file import load_task


@pytest.fixture(autouse=True)
def state_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture
def pupil():
    made = []

    def make(task):
        made.append(Pupil(load_task(task) if isinstance(task, str) else task))
        return made[-1]

    yield make
    for each in made:
        each.base.close()
