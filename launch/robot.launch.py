"""Learn, or run a policy, on a real robot. `--show-args` lists the arguments."""

from bdpi_agent.bringup.launching import describe
from bdpi_agent.bringup.plan import ROBOT
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    """The driver node and the agent node."""
    return describe(ROBOT, __file__)
