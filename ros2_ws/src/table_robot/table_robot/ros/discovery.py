"""Who can reach a node: this computer alone, or the network as the user has set ROS up.

The middleware reads its settings from the environment, once, as a process makes its first node.
Child processes inherit them.
"""

import atexit
import os
import re
import tempfile
from pathlib import Path
from typing import Any

from rclpy.node import Node
from rclpy.utilities import get_rmw_implementation_identifier

from table_robot.process import loopback
from table_robot.ros import dds_settings

FAST_DDS, CYCLONE_DDS = ("rmw_fastrtps_cpp", "rmw_fastrtps_dynamic_cpp"), "rmw_cyclonedds_cpp"
FAST_DDS_2 = ("humble", "iron", "jazzy")  # which know only the old name, that later ones warn of
PROFILE, OLD_PROFILE = "FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"
OVERRULED = (
    PROFILE,
    OLD_PROFILE,
    "FASTDDS_ENVIRONMENT_FILE",  # may name a Discovery Server
    "RMW_FASTRTPS_USE_QOS_FROM_XML",  # belongs to the user's profile
    "ROS2_EASY_MODE",
    "ROS_DISCOVERY_SERVER",
    "ROS_LOCALHOST_ONLY",  # hides Fast DDS from a shell that does not set it
    "ROS_STATIC_PEERS",
)
CONFINED = "_BDPI_THIS_COMPUTER_ONLY"  # tells a child process, such as the watchdog
PLAIN_CLIENT = re.compile(rb"(<discoveryProtocol>\s*)CLIENT(?=\s*<)")


def choose_reach(network: bool, moves_a_robot: bool, lock_step: bool = False) -> None:
    """Set the middleware up, before a process makes its first node."""
    require_discovery()
    if network:
        use_the_network()
    else:
        keep_to_this_computer(moves_a_robot, lock_step)


def require_discovery() -> None:
    """Refuse where the user has turned discovery off, since even this computer would be wider."""
    if os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") == "OFF":
        raise ValueError(
            "ROS_AUTOMATIC_DISCOVERY_RANGE is OFF, so the nodes cannot find each other"
        )


def keep_to_this_computer(moves_a_robot: bool, lock_step: bool = False) -> None:
    """Overrule the user's settings, or refuse where the middleware cannot be kept here."""
    middleware = get_rmw_implementation_identifier()
    distro = os.environ.get("ROS_DISTRO")
    humble = distro == "humble"
    if middleware in FAST_DDS:
        profile = _temporary_file(dds_settings.fast_dds(humble, shared_memory=lock_step).encode())
        settings = {OLD_PROFILE if distro in FAST_DDS_2 else PROFILE: profile}
        settings["SKIP_DEFAULT_XML_FILE"] = "1"  # a profile in the working folder
    elif middleware == CYCLONE_DDS:
        # There, a process with default settings takes a random port and is found by multicast only.
        if humble and moves_a_robot and os.environ.get("ROS_LOCALHOST_ONLY") != "1":
            raise ValueError(
                "with Cyclone DDS on Humble, your other shells could not reach `estop`: "
                "set ROS_LOCALHOST_ONLY=1 in all of them and in this one, or give --network"
            )
        settings = {"CYCLONEDDS_URI": dds_settings.CYCLONE_DDS}
        if humble:
            settings["ROS_LOCALHOST_ONLY"] = "1"
    else:  # Zenoh's nodes meet through a router, which is not ours and passes anyone's messages on
        raise ValueError(
            f"{middleware} cannot be kept to this computer: "
            f"set RMW_IMPLEMENTATION={FAST_DDS[0]} in each shell, or give --network"
        )
    for name in OVERRULED:
        os.environ.pop(name, None)
    os.environ.update(settings | {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", CONFINED: "1"})


def use_the_network() -> None:
    """Keep the user's settings, except that a client of a Discovery Server sees the whole graph.

    A plain client hears only of topics that it already uses, with their type. The driver has to
    learn the types of the base's topics from the graph first, so it must be a super client.
    """
    os.environ["ROS_SUPER_CLIENT"] = "TRUE"
    os.environ.setdefault("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4")  # see `dds_settings.fast_dds`
    for name in (PROFILE, OLD_PROFILE):  # a profile's choice counts for more than the variable
        path = Path(os.environ.get(name, ""))
        if path.is_file() and PLAIN_CLIENT.search(profile := path.read_bytes()):
            os.environ[name] = _temporary_file(PLAIN_CLIENT.sub(rb"\1SUPER_CLIENT", profile))


def create_node(name: str, **keywords: Any) -> Node:
    """Make a process's node. If it is kept to this computer, so are the sockets that it opens."""
    before = loopback.open_sockets()
    node = Node(name, **keywords)
    if CONFINED in os.environ:
        opened = loopback.open_sockets() - before
        loopback.hear_only_loopback(opened)
        if get_rmw_implementation_identifier() in FAST_DDS:  # Cyclone uses the network address too
            loopback.send_only_to_loopback(opened)
    return node


def _temporary_file(content: bytes) -> str:
    """The path of a file that lasts as long as this process."""
    with tempfile.NamedTemporaryFile(prefix="bdpi_", suffix=".xml", delete=False) as file:
        file.write(content)
    atexit.register(Path(file.name).unlink, missing_ok=True)
    return file.name
