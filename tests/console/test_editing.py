"""Saving the page's edits as a task file."""

import pytest

from bdpi_agent.console import editing, scene
from table_robot.task.file import load_task


def edit(name, change):
    task = load_task(name)
    shown = scene.describe(task)
    shapes = {key: shown.get(key, []) for key in ("docks", "obstacles", "keep_out")}
    change(shapes)
    return editing.edited(task, editing.Draft(**shapes))


@pytest.mark.parametrize("name", ["table", "wheelchair", "bedroom", "charger"])
def test_a_saved_task_opens_as_it_was_edited(name, tmp_path):
    task = edit(name, lambda shapes: shapes["docks"][0].update(tolerance=0.04))
    assert task != load_task(name)
    assert load_task(editing.save(task, tmp_path, name)) == task
    assert [file.name for file in tmp_path.iterdir()] == [f"{name}.yaml"]


@pytest.mark.parametrize("name", ["mine.yaml", "mine", "link.yaml", "../mine.yaml", "a/b", ".", ""])
def test_saving_never_replaces_a_file_or_leaves_the_folder(name, tmp_path):
    (folder := tmp_path / "work").mkdir()
    (folder / "mine.yaml").write_text("mine")
    (folder / "link.yaml").symlink_to(tmp_path / "elsewhere.yaml")
    before = set(tmp_path.rglob("*"))
    with pytest.raises(ValueError, match=r"exists already|name may hold"):
        editing.save(load_task("table"), folder, name)
    assert set(tmp_path.rglob("*")) == before and (folder / "mine.yaml").read_text() == "mine"


def test_a_box_on_a_dock_is_told_at_that_dock_and_cannot_be_saved(tmp_path):
    def cover(shapes):
        dock = shapes["docks"][1]
        shapes["keep_out"].append({"x": dock["x"], "y": dock["y"], "length": 0.1, "width": 0.1})

    task = edit("bedroom", cover)
    assert [bool(why) for why in editing.misfits(task)] == [False, True, False]
    with pytest.raises(ValueError, match="does not fit at bed"):
        editing.save(task, tmp_path, "lab")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("bedroom", {"name": "bed"}, "two docks are called 'bed'"),
        ("bedroom", {"name": "<b>"}, "a dock's name"),
        ("table", {"x": 7}, "outside the 1 × 1 m arena"),
    ],
)
def test_an_edit_that_makes_no_task_is_refused(name, change, message):
    with pytest.raises(ValueError, match=message):
        edit(name, lambda shapes: shapes["docks"][0].update(change))
