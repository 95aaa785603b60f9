"""The launch descriptions, made from the same options and plan as the `bdpi` command."""

import sys
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from bdpi_agent.bringup.plan import Plan, Program, Setup, plan
from launch import LaunchContext, LaunchDescription
from table_robot.options import DriverOptions
from table_robot.ros.backstop import Backstop
from table_robot.settings import yaml_files


def describe(setup: Setup, launch_file: str) -> LaunchDescription:
    """An argument left empty keeps its default. `learner.KEY:=VALUE` sets the learner."""
    options = [option for option in fields(setup.options) if option.name != "learner"]
    names = {option.name for option in options}

    def nodes(context: LaunchContext) -> list[Node]:
        # An including launch file's arguments are seen here too, and are not ours to refuse.
        alone = any(Path(word).name == Path(launch_file).name for word in sys.argv)
        typed = {word.partition(":=")[0] for word in context.argv} if alone else set()
        given = {
            key: yaml_files.parse(f"list: {value}", key)["list"] if value.startswith("[") else value
            for key, value in context.launch_configurations.items()
            if value and (key in names or key in typed or key.startswith("learner."))
        }
        chosen = plan(setup, given)
        context.extend_globals({f"claim_{chosen.namespace}": chosen.claim})
        return [
            Node(
                package=program.module.partition(".")[0],
                executable=program.name,
                namespace=chosen.namespace,
                parameters=[parameters] if parameters else [],
                output="screen",
                sigterm_timeout="30",
                on_exit=_guarded(chosen, program) if program.options is DriverOptions else _end_all,
            )
            for program, parameters in chosen.parameters.items()
        ]

    arguments = [
        DeclareLaunchArgument(o.name, default_value="", description=o.metadata["description"])
        for o in options
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=nodes)])


def _guarded(chosen: Plan, driver: Program) -> Callable[[Any, LaunchContext], list[Shutdown]]:
    """Start a backstop, and return what is to be done when its driver exits."""
    status: int | None = None
    backstop = Backstop(chosen.parameters[driver], chosen.namespace, lambda: status)

    def on_exit(event: Any, context: LaunchContext) -> list[Shutdown]:
        nonlocal status
        status = event.returncode
        backstop.close()
        return _end_all(event, context)

    return on_exit


def _end_all(event: Any, context: LaunchContext) -> list[Shutdown]:
    if context.is_shutdown:
        return []
    if event.returncode:  # only an exception makes `ros2 launch` exit with a failure
        raise RuntimeError(f"{event.process_name} ended with status {event.returncode}")
    return [Shutdown(reason=f"{event.process_name} has ended")]
