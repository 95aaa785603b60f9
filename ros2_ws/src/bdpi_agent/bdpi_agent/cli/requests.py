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
from table_robot.protocol.requests import NOT_SERVING, Error, Request

FAILED = 1  # the exit status after a named error
FIND_WITHIN, START_WITHIN = 15.0, 180.0  # seconds; a body's first start compiles its kernels
FEEDBACK_EVERY = 1.0
WAITS_FOR = {
    "held": "the dead-man, or for another node to stop driving",
    "no_scan": "a scan",
    "waiting": "the agent",
    "guard": "the way to clear",
    "person": "the person at the controls",
}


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
        client = RequestClient(node)
        give_up = time.monotonic() + (START_WITHIN if _runs_here(namespace) else FIND_WITHIN)
        while not (client.connected or stop):
            if time.monotonic() > give_up:
                raise ValueError(
                    f"no robot answers in the namespace {namespace}: start one with --serve, "
                    "or give --namespace, or --network for one on another computer"
                )
            rclpy.spin_once(node, timeout_sec=0.02)
        if stop.signal:
            return SIGNALLED + stop.signal
        if client.state and not client.state.serving:
            return _fail(Request().end(Error.NOT_SERVING, NOT_SERVING))
        client.ask(do, name, args)
        show, cancelled = _feedback(namespace), False
        while (status := client.status) and not status.done:
            if stop and not cancelled:
                client.cancel()
                cancelled = True
            show(status, client.state.why if client.state else "")
            rclpy.spin_once(node, timeout_sec=0.02)
    finally:
        rclpy.try_shutdown()
    assert status
    if status.succeeded:
        print(status.detail + (f" after {status.seconds:.1f} s" if status.tries else ""))
        return 0
    if (
        status.error == Error.STOPPED
        and client.connected
        and client.state
        and not client.state.armed
    ):
        status.detail += "; `bdpi teleop` can arm it"
    _fail(status)
    return SIGNALLED + stop.signal if stop.signal and status.error == Error.CANCELLED else FAILED


def _fail(status: Request) -> int:
    print(f"bdpi: {status.error}: {status.detail}", file=sys.stderr)
    return FAILED


def _runs_here(namespace: str) -> bool:
    """Whether a body on this computer has that namespace, even if it is still starting."""
    roles = "simulator", "driver", "start simulator", "start driver"
    return any(namespaces.is_taken(namespace, role) for role in roles)


def _namespace_in_use() -> str:
    """The simulator's, if it is the only body on this computer."""
    only_simulated = _runs_here(SIM.namespace) and not _runs_here(ROBOT.namespace)
    return SIM.namespace if only_simulated else ROBOT.namespace


def _feedback(namespace: str) -> Callable[[Request, str], None]:
    shown_at = time.monotonic()

    def show(status: Request, why: str) -> None:
        nonlocal shown_at
        if time.monotonic() - shown_at > FEEDBACK_EVERY:
            shown_at, parts = time.monotonic(), [status.phase]
            if status.tries:
                parts += [f"{status.distance:.2f} m from {status.dock}", f"try {status.tries}"]
            if why in WAITS_FOR:
                parts.append(f"waiting for {WAITS_FOR[why]}")
            print(f"{namespace}: {', '.join(parts)}", flush=True)

    return show
