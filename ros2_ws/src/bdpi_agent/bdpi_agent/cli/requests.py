"""`bdpi dock`, `bdpi undock` and `bdpi teach`: asking a robot that serves."""

import os
import sys
import time
from collections.abc import Callable
from typing import Any

from bdpi_agent.bringup.plan import ROBOT, SIM
from bdpi_agent.bringup.supervisor import require_ros
from bdpi_agent.options import DockOptions, TeachOptions, UndockOptions
from table_robot.process import namespaces
from table_robot.process.exits import SIGNALLED, StopRequest
from table_robot.protocol.requests import Error, Request

FAILED = 1  # the exit status after a named error
FIND_WITHIN = 15.0  # seconds
FEEDBACK_EVERY = 1.0


def dock(options: DockOptions) -> int:
    """Ask the robot to dock, and wait until it has."""
    return ask(options, "dock", options.name)


def undock(options: UndockOptions) -> int:
    """Ask the robot to leave its dock, and wait until it has."""
    return ask(options, "undock")


def teach(options: TeachOptions) -> int:
    """Ask the robot to store the place where it stands, or to forget one."""
    details = {key: getattr(options, key) for key in ("charger", "tolerance", "yaw_tolerance")}
    return ask(options, "forget" if options.forget else "teach", options.name, details)


def ask(options: UndockOptions, do: str, name: str = "", args: dict[str, Any] | None = None) -> int:
    """Make one request, which a signal or the end of this process cancels."""
    require_ros()
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    from table_robot.ros import discovery
    from table_robot.ros.request_client import RequestClient

    stop, namespace = StopRequest(), options.namespace or _namespace_in_use()
    networked = namespaces.is_taken(namespace, namespaces.networked("driver"))
    discovery.choose_reach(options.network or networked, moves_a_robot=False)
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = discovery.create_node(f"{do}_{os.getpid()}", namespace=namespace)
        client, give_up = RequestClient(node), time.monotonic() + FIND_WITHIN
        while not (client.connected or stop):
            if time.monotonic() > give_up:
                raise ValueError(
                    f"no robot answers in the namespace {namespace}: start one with --serve, "
                    "or give --namespace, or --network for one on another computer"
                )
            rclpy.spin_once(node, timeout_sec=0.02)
        if stop.signal:
            return SIGNALLED + stop.signal
        client.ask(do, name, args)
        show, cancelled = _feedback(namespace), False
        while (status := client.status) and not status.done:
            if stop and not cancelled:
                client.cancel()
                cancelled = True
            show(status)
            rclpy.spin_once(node, timeout_sec=0.02)
    finally:
        rclpy.try_shutdown()
    assert status
    if status.succeeded:
        print(status.detail + (f" after {status.seconds:.1f} s" if status.tries else ""))
        return 0
    print(f"bdpi: {status.error}: {status.detail}", file=sys.stderr)
    return SIGNALLED + stop.signal if stop.signal and status.error == Error.CANCELLED else FAILED


def _namespace_in_use() -> str:
    """The simulator's, if it is the only body on this computer."""
    only_simulated = namespaces.is_taken(SIM.namespace, "simulator") and not namespaces.is_taken(
        ROBOT.namespace, "driver"
    )
    return SIM.namespace if only_simulated else ROBOT.namespace


def _feedback(namespace: str) -> Callable[[Request], None]:
    shown_at = 0.0

    def show(status: Request) -> None:
        nonlocal shown_at
        if status.tries and time.monotonic() - shown_at > FEEDBACK_EVERY:
            shown_at = time.monotonic()
            place = f"{status.distance:.2f} m from {status.dock}"
            print(f"{namespace}: {status.phase}, {place}, try {status.tries}", flush=True)

    return show
