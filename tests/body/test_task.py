"""Task files, as people type and save them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from table_robot.task.file import SHIPPED, load_task, parse_task

CLEAN = (SHIPPED / "table.yaml").read_text()


def load(tmp_path, content):
    path = tmp_path / "my task.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_task(path)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("0.005", "5e-3").replace("1.0", "1"),
        CLEAN.replace("2000", "2000.0").replace("0.15", '".15"'),
        "---\n" + CLEAN.rstrip(),
        load_task().to_yaml(),
    ],
)
def test_another_spelling_gives_the_same_task(tmp_path, content):
    assert load(tmp_path, content) == load_task("table")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("margin:", "margn:", "unknown key 'arena.margn'"),
        ("margin:", "Margin:", "lower case"),
        ("0.15", "0,15", "arena.margin is '0,15'.*point"),
        ("0.005", "0,005", "decimals with a point"),
        ("0.15", "-1", "arena.margin is '-1'.*greater than 0"),
        ("0.15", "nan", "arena.margin.*finite"),
        ("0.15", ".nan", "arena.margin"),
        ("0.15", "", "arena.margin"),
        ("x: 0.5", "x: 1.5", r"the dock \(1.5, 0.5\) lies outside"),
        ("0.7853981633974483", "45", "dock.yaw"),
        ("  margin", "\tmargin", "line 6.*tabs"),
        ("max_steps: 2000", "max_steps: 1\nmax_steps: 2", "'max_steps' is repeated"),
        ("turn: 0.1}", "turn: 0.1, forward: 1}", "either"),
        ("robot: table", "robot: &a x\nb: *a", "alias"),
        ("robot: table", "robot: " + "[" * 10_000, "nest"),  # libyaml may say so first
        ("robot: table", "robot: " + "[" * 20 + "]" * 20, "nested over 16"),
        ("robot: table", "#" * 70_000, "larger than"),
        ("robot: table", "robot: !!python/object/apply:os.getpid []", "robot"),
        (CLEAN, "", "key: value"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_gets_one_line_that_names_it(tmp_path, old, new, message):
    with pytest.raises(ValueError, match=f"my task.yaml.*{message}") as error:
        load(tmp_path, CLEAN.replace(old, new))
    assert "\n" not in str(error.value)


@given(
    st.integers(0, len(CLEAN)),
    st.integers(0, 9),
    st.text("-:[]{},&*!?|>'\"#% \n\t0.e\0é", max_size=4),
)
def test_any_slip_gives_a_task_or_one_line(at, cut, typed):
    try:
        task = parse_task(CLEAN[:at] + typed + CLEAN[at + cut :], "typed")
    except ValueError as error:
        assert str(error).startswith("typed")
        assert "\n" not in str(error)
    else:
        assert parse_task(task.to_yaml(), "written") == task


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        ("yaw_tolerance: 0.3", "yaw_tolerance: 5", "write 0.0873 for 5 degrees"),
        ("yaw_tolerance: 0.3", "yaw_tolerance: 2.5", "write 0.0436 for 2.5 degrees"),
        ("yaw_tolerance: 0.3", "yaw_tolerance: 1", "or 1.0 if you do mean radians"),
        ("yaw: 0.1", "yaw: 0.1\n  yaw_spread: 3", "start.yaw_spread is 3"),
        ("turn: -0.1", "turn: -2", "write -0.0349 for -2 degrees"),
        ("yaw_tolerance: 0.3", "yaw_tolerance: 3.15", None),
        ("yaw_tolerance: 0.3", "yaw_tolerance: 1.0", None),
    ],
)
def test_degrees_do_not_pass_for_radians_but_a_run_keeps_its_task(tmp_path, old, new, advice):
    (path := tmp_path / "task.yaml").write_text(CLEAN.replace(old, new))
    if advice:
        with pytest.raises(ValueError, match=advice):
            load_task(path)
        (tmp_path / "experience.log").touch()
    assert load_task(path) == parse_task(path.read_text(), path) != load_task()
