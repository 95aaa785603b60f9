"""The life of a node's process: parameters, spinning, signals and the exit status."""

import contextlib
import signal
import sys
from collections.abc import Callable
from dataclasses import asdict
from typing import TypeVar

import rclpy
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.timer import Timer

from table_robot.options import DriverOptions, NodeOptions
from table_robot.process import namespaces
from table_robot.process.exits import SIGNALLED, StopRequest, exit_status
from table_robot.ros import discovery
from table_robot.settings import ros_parameters
from table_robot.settings.validation import nested, validate

T = TypeVar("T", bound=NodeOptions)
ROS_OWN_PARAMETERS = ("use_sim_time", "start_type_description_service", "qos_overrides")


class Shell:
    """What a node's process runs. It ends once `done` is set."""

    done = False

    def stop(self, why: str) -> None:
        """Called on every turn after a signal, until `done` is set."""
        self.done = True

    def close(self) -> None:
        """Called last, whatever has happened, while the node can still publish."""


def steady_timer(node: Node, period: float, callback: Callable[[], None]) -> Timer:
    """A timer that neither simulated time nor a change of the date disturbs."""
    return node.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def run_node(name: str, kind: type[T], build: Callable[[Node, T], Shell], namespace: str) -> int:
    """Run one node, in this namespace unless it is remapped, and return the exit status."""
    stop = StopRequest()
    status = exit_status(name, lambda: _run(name, namespace, kind, build, stop))
    if status or stop.signal in (None, signal.SIGINT):  # Ctrl-C is a normal way to end
        return status
    return SIGNALLED + int(stop.signal or 0)


def _run(
    name: str, namespace: str, kind: type[T], build: Callable[[Node, T], Shell], stop: StopRequest
) -> None:
    network = _is_on(name, kind, "network")
    discovery.choose_reach(
        network,
        moves_a_robot=issubclass(kind, DriverOptions),
        lock_step=hasattr(kind, "realtime") and not _is_on(name, kind, "realtime"),
    )
    with contextlib.ExitStack() as held:
        held.callback(rclpy.try_shutdown)
        node, options = _start(name, namespace, kind)
        if options.network != network:
            raise ValueError("cannot tell whether `network` is meant: give it once, with -p")
        if not (role := namespaces.claim(node.get_namespace(), name)):
            raise ValueError(f"another {name} is running in the namespace {node.get_namespace()}")
        held.enter_context(role)
        if network and (mark := namespaces.claim(node.get_namespace(), namespaces.networked(name))):
            held.enter_context(mark)
        _spin(node, build(node, options), stop)


def _is_on(node: str, kind: type[NodeOptions], switch: str) -> bool:
    """The middleware must be set up before there is a node to ask for its parameters."""
    given = ros_parameters.in_arguments(sys.argv, node, switch)
    return given is not None and getattr(validate(kind, {switch: given}), switch)


def _spin(node: Node, shell: Shell, stop: StopRequest) -> None:
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    try:
        while not shell.done:
            executor.spin_once(timeout_sec=0.02)
            if stop.signal:
                shell.stop(stop.signal.name)
    finally:
        shell.close()


def _start(name: str, namespace: str, kind: type[T]) -> tuple[Node, T]:
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = discovery.create_node(
        name, namespace=namespace, automatically_declare_parameters_from_overrides=True
    )
    given = nested({key: each.value for key, each in node.get_parameters_by_prefix("").items()})
    options = validate(kind, {k: v for k, v in given.items() if k not in ROS_OWN_PARAMETERS})
    for key, value in asdict(options).items():
        if isinstance(value, bool | int | float | str):
            if key in given:  # perhaps as text, and shown from now on with its true type
                node.undeclare_parameter(key)
            description = kind.__dataclass_fields__[key].metadata["description"]
            descriptor = ParameterDescriptor(description=description)
            node.declare_parameter(key, value, descriptor, ignore_override=True)
    refusal = SetParametersResult(successful=False, reason="parameters are read at the start only")
    node.add_on_set_parameters_callback(lambda _: refusal)
    return node, options
