"""Other people's bags: real ones, and a small made one for each way in which they are odd."""

import json
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcap.writer import CompressionType, Writer

from bdpi_agent.bags import decoding
from bdpi_agent.bags.contents import read_bag
from bdpi_agent.cli.main import main
from made_bags import ODOMETRY, STORE, STORE1, odometry, write_bag
from table_robot.geometry import Pose
from table_robot.protocol import contract

LINE = [(0.05 * i, Pose(0.005 * i, 1, 0), 0.1, 0.0) for i in range(201)]


@pytest.fixture
def info(capsys):
    def run(path, *options):
        files = sorted(path.rglob("*")) if path.is_dir() else [path]
        before = [(file, file.read_bytes()) for file in files]
        assert main(["bag", "info", str(path), "--json", *options]) == 0, capsys.readouterr().err
        assert before == [
            (f, f.read_bytes()) for f in (sorted(path.rglob("*")) if path.is_dir() else files)
        ]
        return json.loads(capsys.readouterr().out)

    return run


def assert_is_the_line(found):
    assert (found["odom_messages"], found["transitions"]) == (201, 200)
    assert [*found["first_pose"], *found["last_pose"], found["distance_m"]] == pytest.approx(
        [0, 1, 0, 1, 1, 0, 1]
    )


def mcap(path, channels, **options):
    """One file, from (topic, type, [(log time, bytes)]) for each channel."""
    with path.open("wb") as file:
        writer = Writer(file, **{"chunk_size": 10_000} | options)
        writer.start("ros2")
        for topic, kind, entries in channels:
            channel = writer.register_channel(
                topic, "cdr", writer.register_schema(kind, "ros2msg", b"?")
            )
            for time, data in entries:
                writer.add_message(channel, time, data, time)
        writer.finish()
    return path


def cdr(samples):
    return [(0, bytes(STORE.serialize_cdr(odometry(sample), ODOMETRY))) for sample in samples]


@pytest.mark.parametrize(
    ("name", "topic", "count", "distance", "ends"),
    [
        ("tb3-jazzy-stamped", "/odom", 1254, 4.46, [-0.643, -0.570, -1.842, -0.494, -0.255, 1.769]),
        ("tb3-odom-reset", "/odom", 459, 1.56, None),
        ("walker-humble", "/odom", 590, 1.70, [-2, -0.5, 0, -1.731, 0.891, 2.192]),
        ("renamed-db3", "/odom", 1288, 10.77, None),
        ("husky-ros1-bz2", "/husky_velocity_controller/odom", 3952, 358.8, None),
    ],
)
def test_a_public_bag_gives_its_right_answer(test_data, info, name, topic, count, distance, ends):
    found = info(test_data / "bags" / name)
    assert (found["odom_topic"], found["odom_messages"]) == (topic, count)
    assert found["distance_m"] == pytest.approx(distance, abs=0.006)
    assert not ends or found["first_pose"] + found["last_pose"] == pytest.approx(ends, abs=1e-3)
    assert found["transitions"] > distance / 0.005 * 0.9
    jumps = [line for line in found["left_out"] if "jumps" in line]
    assert jumps == ["the path across jumps (1)"] * (name == "tb3-odom-reset")


def test_public_bags_without_odometry_open_and_list_their_topics(test_data, info):
    folders = sorted((test_data / "bags").glob("fmt-*"))
    assert folders
    for folder in folders:
        found = info(folder)
        assert (found["odom_topic"], found["transitions"], found["warnings"]) == (None, 0, [])
        assert any(topic["messages"] for topic in found["topics"]) != ("empty" in folder.name)


@pytest.mark.parametrize(
    ("kind", "compress"),
    [(kind, how) for kind in ("mcap", "db3") for how in (None, "FILE", "MESSAGE")]
    + [("mcap", "STORAGE"), ("bag", None), ("bag", "BZ2"), ("bag", "LZ4")],
)
def test_every_container_gives_the_same(tmp_path, info, kind, compress):
    path = write_bag(tmp_path / "bag", {"/odom": LINE}, kind, compress).rename(
        tmp_path / "my #1 bag?"
    )
    assert_is_the_line(info(path))
    if path.is_dir():
        (path / "metadata.yaml").write_text("rosbag2_bagfile_information: {message_count: 0")
        assert_is_the_line(info(path))
        (path / "metadata.yaml").unlink()
        assert_is_the_line(info(next(path.iterdir()).rename(tmp_path / "renamed")))


def test_split_files_are_read_in_the_order_of_their_numbers(tmp_path, info):
    for number in range(12):
        mcap(
            tmp_path / f"run_2024_{number}.mcap",
            [("/odom", ODOMETRY, cdr(LINE[17 * number :][:17]))],
        )
    (tmp_path / "._run_2024_0.mcap").write_bytes(b"left by a Mac")
    assert_is_the_line(info(tmp_path))
    shutil.copy(tmp_path / "run_2024_0.mcap", tmp_path / "another.mcap")
    with pytest.raises(ValueError, match="several bags"):
        read_bag(tmp_path)


@pytest.mark.parametrize(
    "options", [{"compression": how} for how in CompressionType] + [{"use_chunking": False}]
)
def test_unknown_types_empty_topics_namespaces_and_twin_channels(tmp_path, info, options):
    channels = [
        ("/mystery", "secret_msgs/msg/Thing", [(5, b"\xff\xff")]),
        ("/odom", ODOMETRY, []),
        ("/tb/odom", ODOMETRY, cdr(LINE[:100])),
        ("/tb/odometry/filtered", ODOMETRY, cdr(LINE[:9])),
        ("/tb/odom", ODOMETRY, cdr(LINE[100:])),
    ]
    found = info(mcap(tmp_path / "a.mcap", channels, **options))
    assert_is_the_line(found)
    assert found["odom_topic"] == "/tb/odom"


def test_several_odometry_topics_are_listed_and_one_can_be_chosen(tmp_path, info):
    path = write_bag(tmp_path / "bag", {"/left/odom": LINE[:5], "/right/odom": LINE})
    with pytest.raises(ValueError, match="/left/odom, /right/odom"):
        read_bag(path)
    with pytest.raises(ValueError, match="no odometry on /odom"):
        read_bag(path, "/odom")
    assert_is_the_line(info(path, "--odom-topic", "right/odom"))


def test_rows_in_a_write_ahead_log_count(tmp_path, info):
    path = write_bag(tmp_path / "bag", {"/odom": LINE[:100]}, "db3")
    with closing(sqlite3.connect(path / "bag.db3")) as database:
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0")
        database.executemany(
            "INSERT INTO messages (topic_id, timestamp, data) VALUES (2, ?, ?)", cdr(LINE[100:])
        )
        database.commit()
        shutil.copytree(path, tmp_path / "as the power went")
    assert_is_the_line(info(tmp_path / "as the power went"))


@pytest.mark.parametrize("kind", ["mcap", "db3", "bag"])
def test_a_clock_reset_is_not_sorted_into_a_shuffle(tmp_path, info, kind):
    again = [(time - 5, *rest) for time, *rest in LINE[100:]]
    found = info(write_bag(tmp_path / "bag", {"/odom": LINE[:100] + again}, kind))
    assert (found["distance_m"], found["transitions"]) == (pytest.approx(1), 199)
    assert found["left_out"] == ["the path across clock resets (1)"]


def test_repeated_stamps_and_missing_speeds_are_no_jumps(tmp_path, info):
    fast = [(0.1 * (i // 2), Pose(0.05 * i, 0, 0), 0.0, 0.0) for i in range(41)]
    found = info(write_bag(tmp_path / "bag", {"/odom": fast}))
    assert (found["distance_m"], found["left_out"]) == (pytest.approx(2), [])


@pytest.mark.parametrize(
    ("kind", "compress"),
    [
        ("mcap", None),
        ("mcap", "FILE"),
        ("db3", None),
        ("db3", "FILE"),
        ("bag", None),
        ("bag", "BZ2"),
    ],
)
def test_a_file_that_was_cut_off_gives_its_whole_messages(tmp_path, kind, compress):
    rng = np.random.default_rng(0)
    samples = [(0.05 * i, Pose(*rng.random(3)), 0.1, 0.0) for i in range(1500)]
    path = write_bag(tmp_path / "bag", {"/odom": samples}, kind, compress)
    file = path if kind == "bag" else next(path.glob("bag.*"))
    whole, rows = file.read_bytes(), read_bag(path).odometry
    for share in (0.35, 0.6, 0.8):
        for tail in (b"", bytes(5000)):  # a file system may leave zeros
            file.write_bytes(whole[: int(share * len(whole))] + tail)
            bag = read_bag(path)
            assert "cut off" in bag.warnings[0]
            assert len(bag.odometry) > (share - 0.33) * len(rows)
            assert (bag.odometry == rows[: len(bag.odometry)]).all()


@pytest.mark.parametrize("kind", ["mcap", "db3", "bag"])
def test_damage_anywhere_gives_a_result_or_one_line(tmp_path, capsys, kind):
    path = write_bag(tmp_path / "bag", {"/odom": LINE[:20]}, kind)
    file, rng = path if kind == "bag" else next(path.glob("bag.*")), np.random.default_rng(0)
    whole = np.frombuffer(file.read_bytes(), np.uint8)
    for _ in range(150):
        damaged = whole.copy()
        damaged[rng.choice(np.flatnonzero(whole), 4)] = rng.integers(256, size=4)
        file.write_bytes(damaged[: rng.choice([len(whole), rng.integers(len(whole))])].tobytes())
        assert main(["bag", "info", str(path)]) in (0, 2)
        assert capsys.readouterr().err.count("\n") <= 1


@pytest.mark.parametrize(
    ("name", "message"), [("nowhere", "no such bag"), (".", "holds no"), ("notes.txt", "is no bag")]
)
def test_what_is_no_bag_is_refused(tmp_path, name, message):
    (tmp_path / "notes.txt").write_text("hello")
    with pytest.raises(ValueError, match=message):
        read_bag(tmp_path / name)


NUMBERS = st.floats(-3, 3)


@given(
    st.text(max_size=20),
    st.text(max_size=20),
    st.builds(Pose, NUMBERS, NUMBERS, NUMBERS),
    NUMBERS,
    NUMBERS,
)
def test_the_quick_decoder_agrees_with_rosbags(frame, child, pose, linear, angular):
    sample = 0.25, pose, linear, angular
    message = odometry(sample, frame, child)
    for data, ros1 in (
        (STORE.serialize_cdr(message, ODOMETRY, little_endian=True), False),
        (STORE.serialize_cdr(message, ODOMETRY, little_endian=False), False),
        (STORE1.serialize_ros1(odometry(sample, frame, child, STORE1), ODOMETRY), True),
    ):
        stamp, row, name = decoding.odometry_row(bytes(data), ros1)
        assert name.startswith(frame.encode())
        assert (stamp, *row[6:]) == (1_700_000_000_250_000_000, linear, 0, angular)
        assert tuple(contract.planar_pose(*row[:6])) == pytest.approx(tuple(pose), abs=1e-9)
