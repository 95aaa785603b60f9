"""Learn to dock online in PyBullet. `--show-args` lists the arguments."""

from bdpi_agent.bringup.launching import describe
from bdpi_agent.bringup.plan import SIM
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    """The simulator node and the agent node."""
    return describe(SIM, __file__)
