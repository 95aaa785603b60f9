"""Files of scenes, as programs and spreadsheets save them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bdpi_agent.evaluation.scenes import on_map, read_scenes
from table_robot.task.file import load_task

CLEAN = """start_x,start_y,start_yaw,dock_x,dock_y,dock_yaw,reference_seconds
3.3,1.5,-0.5,3.35,3.12,1.5708,9.5
3.3,1.5,1,3.2,1.75,0,
"""
BEDROOM = load_task("bedroom")
SEMICOLONS = CLEAN.replace(",", ";")


def read(folder, content, task=BEDROOM):
    (folder / "my.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_scenes(folder / "my.csv", task)


def test_each_row_is_a_start_and_a_dock_and_other_docks_are_dropped(tmp_path):
    (first, second), task = read(tmp_path, CLEAN)
    assert first == ((3.3, 1.5, -0.5), BEDROOM.docks["desk"], 9.5)
    assert (second.dock.pose, second.reference_seconds) == ((3.2, 1.75, 0), None)
    assert list(task.docks) == ["desk"]


def test_a_dock_of_the_task_keeps_its_charger_and_its_tolerance(tmp_path):
    rows = CLEAN.splitlines()[0] + "\n2,2,0,2.0,3.218,-1.571"
    (scene,), _ = read(tmp_path, rows, load_task("charger"))
    assert scene.dock.charger and scene.dock.tolerance == 0.02


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        SEMICOLONS,
        "sep=;\n" + SEMICOLONS.replace(".", ","),
        "Küche,,\n\n".encode("cp1252") + CLEAN.encode() + b",,,,,,\n\n",
        CLEAN.replace(",", ", ").replace("start_x", "# Start X").replace("-", "−"),
        CLEAN.replace("3.3,", '"3,3",'),
        "".join(f"note,{line}\n" for line in CLEAN.splitlines()),
        "\n".join(",".join(line.split(",")[::-1]) for line in CLEAN.splitlines()),
        CLEAN.replace("_x", "_x (m)").replace("_yaw", "_yaw [rad]").replace("nds", "nds (s)"),
        CLEAN.replace("nds", "nds,note").replace("9.5", '9.5,"slow,\nat 1,5 m, or so"'),
    ],
    ids=range(12),
)
def test_another_spelling_gives_the_same_scenes(tmp_path, content):
    assert read(tmp_path, content) == read(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("-0.5", "-90", "line 2: start_yaw.*radians"),
        ("-0.5", "nan", "line 2: start_yaw"),
        ("-0.5", "", "line 2: start_yaw is missing"),
        ("3.35", "3,35", "line 2: more values than columns"),
        ("3.2,", "0,", "line 3: the robot does not fit the dock"),
        ("3.3,1.5,1,", "-9,0,0,", "line 3: the robot does not fit the start: it lies outside"),
        ("dock_x", "goal_x", "dock_x is missing"),
        ("dock_yaw", "dock_yaw (deg)", "the column dock_yaw is missing"),
        ("nds\n", 'nds,note\n3.3,1.5,1,3.2,1.75,0,,"tight\n', "line 2: a quotation mark"),
        ("start_x", "PK\3\4", "save it as CSV"),
        ("dock_y,", "dock_x,", "dock_x is there twice"),
        (CLEAN.splitlines()[0], "x,y,yaw", "expected a CSV with the columns start_x"),
        (CLEAN, CLEAN.splitlines()[0], "has no scenes"),
        (CLEAN, CLEAN * 20_000, "larger than"),
    ],
    ids=lambda text: text[:12],
)
def test_a_mistake_is_named_with_its_line(tmp_path, old, new, message):
    with pytest.raises(ValueError, match=f"my.csv.*{message}"):
        read(tmp_path, CLEAN.replace(old, new))


@settings(max_examples=100)
@given(st.integers(0, len(CLEAN)), st.text('\0\n\r",;. -e9é', max_size=4), st.integers(0, 3))
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, at, junk, lost):
    try:
        assert read(tmp_path_factory.mktemp("damaged"), CLEAN[:at] + junk + CLEAN[at + lost :])[0]
    except ValueError as error:
        assert "my.csv" in str(error)


@pytest.mark.parametrize("name", ["apartment", "building31", "room602", "small-house", "willow"])
def test_the_robot_fits_the_scenes_of_other_peoples_maps(test_data, name):
    folder = test_data / "rooms" / name
    scenes, _ = read_scenes(folder / "scenes.csv", on_map(BEDROOM, next(folder.glob("*.yaml"))))
    assert len(scenes) == 75 and len({scene.dock for scene in scenes}) == 15
