"""What rosbag2 wants to be told of our bags: the topics' types and QoS, and `metadata.yaml`."""

from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml

from bdpi.storage.archive import write_atomically
from bdpi_agent.bags import decoding
from table_robot.protocol import contract

FOREVER = {"sec": 9223372036, "nsec": 854775807}
VOLATILE, LATCHED = 2, 1  # rmw's numbers, which is how metadata of version 5 writes them
TOPICS = {
    contract.ODOM: (decoding.ODOMETRY, VOLATILE),
    contract.COMMAND: (decoding.COMMAND, VOLATILE),
    contract.MOTION_ODOM: (decoding.ODOMETRY, LATCHED),
    contract.MOTION_RESULT: (decoding.RESULT, LATCHED),
    contract.MOTION_SCAN: (decoding.SCAN, VOLATILE),
    contract.MOTION_SCANNER: (decoding.POSE, VOLATILE),
    contract.TASK: (decoding.TEXT, LATCHED),
}


class Part(NamedTuple):
    """One file: its first and last log time, and its messages by topic."""

    name: str
    start: int
    end: int
    counts: Counter[str]


@cache
def type_and_qos(topic: str) -> tuple[str, str]:
    """The type and the offered QoS of one of our topics."""
    kind, durability = TOPICS[max((n for n in TOPICS if topic.endswith(f"/{n}")), key=len)]
    qos = {"history": 1, "depth": 16, "reliability": 1, "durability": durability}
    times = {
        "deadline": FOREVER,
        "lifespan": dict(FOREVER),
        "liveliness_lease_duration": dict(FOREVER),
    }
    return kind, yaml.safe_dump(
        [qos | times | {"liveliness": 1, "avoid_ros_namespace_conventions": False}], sort_keys=False
    )


def write_metadata(folder: Path, parts: list[Part]) -> None:
    """Describe a bag of these files."""
    whole = Part("", parts[0].start, parts[-1].end, sum((p.counts for p in parts), Counter()))
    topics = []
    for name, count in whole.counts.items():
        kind, qos = type_and_qos(name)
        about = {
            "name": name,
            "type": kind,
            "serialization_format": "cdr",
            "offered_qos_profiles": qos,
        }
        topics.append({"topic_metadata": about, "message_count": count})
    information = {
        "version": 5,  # the newest that Humble reads
        "storage_identifier": "mcap",
        **_span(whole),
        "topics_with_message_count": topics,
        "compression_format": "",
        "compression_mode": "",
        "relative_file_paths": [part.name for part in parts],
        "files": [{"path": part.name, **_span(part)} for part in parts],
    }
    text = yaml.dump(
        {"rosbag2_bagfile_information": information}, Dumper=yaml.CSafeDumper, sort_keys=False
    )
    write_atomically(folder / "metadata.yaml", text.encode())


def _span(part: Part) -> dict[str, object]:
    return {
        "duration": {"nanoseconds": part.end - part.start},
        "starting_time": {"nanoseconds_since_epoch": part.start},
        "message_count": part.counts.total(),
    }
