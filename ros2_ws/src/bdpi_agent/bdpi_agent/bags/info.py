"""`bdpi bag info`: what a bag holds, and how much of it can be learnt from."""

import json
from typing import Any

from bdpi_agent.bags.contents import Contents, read_bag
from bdpi_agent.bags.placement import UNPLACED, is_placed
from bdpi_agent.options import BagInfoOptions
from table_robot.task.file import arena_only, load_task
from table_robot.task.room import RoomTask

NO_TASK = (
    "the task is not known, so transitions only measure the whole path, in steps as large as "
    "those of `table`; to count what can be learnt, give --task"
)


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
        lacking = "valid pose" if bag.odom_topic else "odometry"
        print(f"The bag holds no {lacking}, so nothing can be learnt from it.")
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
        "left_out": track.breaks(),
    } | (_learnable(bag, options) if len(track.poses) else {})


def _learnable(bag: Contents, options: BagInfoOptions) -> dict[str, Any]:
    from bdpi_agent.bags.experience import experience, why_no_room
    from bdpi_agent.bags.following import count_steps

    task = bag.task_for(options.task)
    if isinstance(task, RoomTask) and (reason := why_no_room(bag, task)):
        return {"warnings": [*bag.warnings, reason]}
    if isinstance(task, RoomTask) or (task and is_placed(bag, options)):
        steps, _, dockings, left_out, warnings = experience(bag, task, options)
        counts = {"transitions": len(steps), "dockings": dockings}
        return counts | {"left_out": left_out, "warnings": warnings}
    warning = f"transitions are counted along the whole path; to learn, {UNPLACED}"
    measure = task or arena_only(load_task("table"))
    count = sum(count_steps(poses, measure) for _, poses in bag.track.pieces())
    return {"transitions": count, "warnings": [*bag.warnings, warning if task else NO_TASK]}
