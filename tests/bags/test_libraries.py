"""What the readers in `bags/formats` recover and the libraries lose: the reason that they exist.

If a library comes to pass one of these, its reader can take the place of ours.
"""

import tracemalloc
from contextlib import suppress

import numpy as np
import pytest
from mcap.records import Message
from mcap.stream_reader import StreamReader
from mcap.writer import CompressionType, Writer
from rosbags.highlevel import AnyReader

from bdpi_agent.bags.formats import mcap_file, messages
from bdpi_agent.bags.formats.common import Catalogue
from made_bags import ODOMETRY, STORE, write_bag
from table_robot.geometry import Pose

SAMPLES = [(0.05 * i, Pose(0.005 * i, 0, 0), 0.1, 0.0) for i in range(300)]
CONTENTS = [np.random.default_rng(seed).bytes(700) for seed in range(2000)]


def ours(path):
    return [data for *_, data in messages(path, Catalogue(lambda _, kind: kind == ODOMETRY))]


def by_mcap(path):
    found = []
    with suppress(Exception), path.open("rb") as file:
        for record in StreamReader(file, validate_crcs=True).records:
            found += [record.data] if isinstance(record, Message) else []
    return found


def by_rosbags(path):
    found = []
    with suppress(Exception), AnyReader([path], default_typestore=STORE) as reader:
        for connection, _, data in reader.messages():
            found += [bytes(data)] * (connection.msgtype == ODOMETRY)
    return found


def chunked(path, contents, **options):
    with path.open("wb") as file:
        writer = Writer(file, **options)
        writer.start("ros2")
        channel = writer.register_channel("/odom", "cdr", writer.register_schema(ODOMETRY, "", b""))
        for data in contents:
            writer.add_message(channel, 0, data, 0)
        writer.finish()
    return path


@pytest.mark.parametrize("compression", CompressionType)
def test_mcap_loses_the_chunk_that_was_cut_off(tmp_path, compression):
    path = chunked(tmp_path / "a.mcap", CONTENTS, compression=compression)
    assert ours(path) == by_mcap(path) == CONTENTS
    path.write_bytes(path.read_bytes()[:700_000])
    assert by_mcap(path) == [] and ours(path)[:850] == CONTENTS[:850]


def test_mcap_loses_all_that_follows_a_damaged_chunk(tmp_path):
    path = chunked(tmp_path / "a.mcap", CONTENTS, chunk_size=100_000)
    whole = path.read_bytes()
    path.write_bytes(whole[:150_000] + bytes(8) + whole[150_008:])
    assert len(by_mcap(path)) < 150 and len(ours(path)) > 1850


def test_mcap_unpacks_a_chunk_of_any_size(tmp_path, monkeypatch):
    monkeypatch.setattr(mcap_file, "LARGEST_RECORD", 2**20)
    path, peaks = chunked(tmp_path / "a.mcap", [bytes(2**24)]), []
    for read in (ours, by_mcap):
        tracemalloc.start()
        read(path)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[0] < 2**21 and peaks[1] > 2**24


@pytest.mark.parametrize("kind", ["db3", "bag"])
def test_rosbags_loses_all_of_a_file_that_was_cut_off(tmp_path, kind):
    path = write_bag(tmp_path / "bag", {"/odom": SAMPLES}, kind)
    assert ours(path) == by_rosbags(path)
    file = path if kind == "bag" else path / "bag.db3"
    file.write_bytes(file.read_bytes()[: int(0.6 * file.stat().st_size)])
    assert by_rosbags(path) == [] and len(ours(path)) > 150


@pytest.mark.parametrize("kind", ["db3", "bag"])
def test_rosbags_loses_the_order_after_a_clock_reset(tmp_path, kind):
    again = [(time - 7.5, *rest) for time, *rest in SAMPLES[150:]]
    path = write_bag(tmp_path / "bag", {"/odom": SAMPLES[:150] + again}, kind)
    assert ours(path) != by_rosbags(path) and sorted(ours(path)) == sorted(by_rosbags(path))
