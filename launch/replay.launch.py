"""Play a bag back, in the namespace `replay`. `--show-args` lists the arguments."""

from bdpi_agent.bringup.launching import describe
from bdpi_agent.bringup.plan import REPLAY
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    """The replay node."""
    return describe(REPLAY, __file__)
