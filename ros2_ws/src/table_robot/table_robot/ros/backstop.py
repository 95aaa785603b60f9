"""What stops the base when the driver and its watchdog are killed together.

It runs inside the command that started the driver, and finds the base in advance, because
discovery can take seconds. Launch files use it, so it needs only ROS and PyYAML.
"""

import contextlib
import os
import threading
import time
from collections.abc import Callable
from typing import Any

from rclpy.context import Context
from rclpy.expand_topic_name import expand_topic_name

from table_robot.bases.profile_files import read_profile
from table_robot.ros import discovery
from table_robot.ros.cmd_vel import CmdVel

NAME = "bdpi_backstop"
PERIOD, ZEROS = 0.02, 50  # seconds between two looks or two zeros, and how many zeros
NO_STAMP = -(2**63)  # as a clock offset: the base's clock is unknown here, and zero means now
YES = ("1", "on", "t", "true", "y", "yes")  # launch arguments are text


class Backstop:
    """Sends nothing unless `status`, the driver's exit status so far, says that it was killed."""

    def __init__(
        self, parameters: dict[str, Any], namespace: str, status: Callable[[], int | None]
    ) -> None:
        self._status, self._context = status, Context()
        self._cmd_vel: CmdVel | None = None
        self._port: str | None = None
        with contextlib.suppress(ValueError):  # the driver says why
            profile = read_profile(parameters.get("base"))
            self._port = parameters.get("port") or profile.get("port")
            if not self._port:
                network = str(parameters.get("network")).lower() in YES
                topic, inside = str(profile.get("cmd_vel")), f"/{namespace.strip('/')}"
                self._join_ros(expand_topic_name(topic, NAME, inside), network)
        self._thread = threading.Thread(target=self._guard, daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Once the driver has ended, wait until the base has been stopped, if it had to be."""
        self._thread.join()
        self._context.try_shutdown()

    def _join_ros(self, topic: str, network: bool) -> None:
        """With the driver's discovery settings, which other children must not inherit."""
        as_given = dict(os.environ)
        try:
            discovery.require_discovery()
            if network:
                discovery.use_the_network()
            else:
                discovery.keep_to_this_computer(moves_a_robot=True)
            self._context.init(args=[], initialize_logging=False)
            node = discovery.create_node(
                NAME,
                context=self._context,
                enable_rosout=False,
                start_parameter_services=False,
            )
        finally:
            os.environ.clear()
            os.environ.update(as_given)
        self._cmd_vel = CmdVel(node, topic)
        self._cmd_vel.clock_offset = NO_STAMP

    def _guard(self) -> None:
        cmd_vel = self._cmd_vel
        while (status := self._status()) is None:
            if cmd_vel and not cmd_vel.kind:
                cmd_vel.connect()
            time.sleep(PERIOD)
        if status >= 0:
            return
        if self._port:
            with contextlib.suppress(ImportError):  # the chair still stops, at its own time-out
                from table_robot.bases.whill_port import stop_chair

                stop_chair(self._port)
        elif cmd_vel:
            for _ in range(ZEROS):
                cmd_vel.send(0.0, 0.0)
                time.sleep(PERIOD)
