"""Policy comparison: where a policy would have acted otherwise than the recording did."""

from collections import Counter

from bdpi.preprocessing.spaces import Spaces
from bdpi.storage import state
from bdpi_agent.bags.contents import Contents
from bdpi_agent.bags.experience import experience
from bdpi_agent.options import PlaybackOptions
from bdpi_agent.runs.models import read_model
from table_robot.geometry import Pose
from table_robot.task.file import AnyTask, Task
from table_robot.task.observations import spaces_of

MOST_LINES = 12


def compare_policy(bag: Contents, task: AnyTask, options: PlaybackOptions) -> list[Pose]:
    """Print how often the greedy policy disagrees, and return the poses at which it does."""
    assert options.model
    stored = read_model(options.model, Spaces.of(*spaces_of(task)))
    steps, poses, *_ = experience(bag, task, options)
    chosen = state.from_model(stored, 0, 1).choose(steps["obs"], None, steps["masked"])
    names = _action_names(task)
    differs = chosen != steps["action"]
    print(f"the policy would have acted otherwise at {differs.sum():,} of {len(steps):,} steps")
    for (taken, wanted), count in Counter(
        zip(steps["action"][differs], chosen[differs], strict=True)
    ).most_common(MOST_LINES):
        print(
            f"{count:>10,}  {names[wanted]} in place of {names[taken]}",
            flush=True,
        )
    return [Pose(*pose) for pose in poses[differs].tolist()]


def _action_names(task: AnyTask) -> list[str]:
    if isinstance(task, Task):
        return [action.name for action in task.actions]
    return [f"{linear:g} m/s, {angular:g} rad/s" for linear, angular in task.velocities.targets]
