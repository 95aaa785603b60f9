"""`bdpi bag info`: what a bag holds, and how much of it can be learnt from."""

import json
from typing import Any

from bdpi_agent.bags.contents import Contents, read_bag
from bdpi_agent.bags.placement import UNPLACED, is_placed
from bdpi_agent.options import BagInfoOptions


def info(options: BagInfoOptions) -> None:
    """Print the summary."""
    bag = read_bag(options.bag, options.odom_topic)
    found = summary(bag, options)
    if options.json:
        print(json.dumps(found))
        return
    for topic in found["topics"]:
        print("{messages:>10,}  {name}  {type}".format(**topic).translate(dict.fromkeys(range(32))))
    if not found["first_pose"]:
        print("The bag holds no odometry, so nothing can be learnt from it.")
    else:
        first, last = (
            "({:.3f}, {:.3f}, {:.3f})".format(*found[key]) for key in ("first_pose", "last_pose")
        )
        print(f"odometry: {found['odom_messages']:,} messages on {bag.odom_topic!r}")
        print(
            f"path: {first} to {last}, {found['distance_m']:.2f} m in {found['duration_s']:.1f} s"
        )
        docks = "" if found["dockings"] is None else f", of which {found['dockings']:,} dock"
        print(f"transitions: {found['transitions']:,}{docks}")
    for label, key in (("left out", "left_out"), ("warning", "warnings")):
        for line in found[key]:
            print(f"{label}: {line}")


def summary(bag: Contents, options: BagInfoOptions) -> dict[str, Any]:
    """The values of `--json`."""
    track = bag.track
    poses = track.poses[[0, -1]].tolist() if len(track.poses) else [None, None]
    return {
        "odom_topic": bag.odom_topic,
        "odom_messages": len(bag.odometry),
        "first_pose": poses[0],
        "last_pose": poses[1],
        "distance_m": track.distance,
        "duration_s": track.duration,
        "topics": [{"name": t.name, "type": t.type, "messages": t.count} for t in bag.topics],
        "warnings": bag.warnings,
        "transitions": 0,
        "dockings": None,
        "left_out": [],
    } | (_learnable(bag, options) if len(track.poses) else {})


def _learnable(bag: Contents, options: BagInfoOptions) -> dict[str, Any]:
    from bdpi_agent.bags.experience import dockings, experience
    from bdpi_agent.bags.following import count_steps

    task = bag.task_for(options.task)
    if is_placed(bag, options):
        steps, left_out = experience(bag, task, options)
        return {"transitions": len(steps), "dockings": dockings(steps, task), "left_out": left_out}
    warnings = [
        *bag.warnings,
        f"transitions are counted along the whole path; to learn, {UNPLACED}",
    ]
    count = sum(count_steps(poses, task) for _, poses in bag.track.pieces())
    return {"transitions": count, "left_out": bag.track.breaks(), "warnings": warnings}
