"""Which nodes to start, in which namespace, and with which parameters."""

import itertools
import socket
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

from bdpi_agent import options
from bdpi_agent.bringup.params_file import read_params
from bdpi_agent.runs import layout
from table_robot.bases.profile_files import read_profile
from table_robot.options import (
    BaseOptions,
    DriverOptions,
    NodeOptions,
    Options,
    RehearsalOptions,
    SimulatorOptions,
)
from table_robot.process import namespaces


class Program(NamedTuple):
    """A node: its name, which is also its executable's, and where it is found."""

    name: str
    module: str
    options: type[Options]


class Setup(NamedTuple):
    """Nodes that start together. It is a success only when the last of them ends by itself."""

    options: type[Options]
    namespace: str
    programs: tuple[Program, ...]


class Plan(NamedTuple):
    """Each program's parameters. `claim` keeps the namespace for as long as it lives."""

    namespace: str
    values: dict[str, Any]
    parameters: dict[Program, dict[str, Any]]
    claim: socket.socket


_AGENT = Program("agent", "bdpi_agent.ros.node", options.AgentOptions)
_SIMULATOR = Program("simulator", "table_sim.node", SimulatorOptions)
_DRIVER = Program("driver", "table_robot.ros.driver_node", DriverOptions)
_DOCTOR = Program("doctor", "table_robot.ros.doctor_node", DriverOptions)
_TELEOP = Program("teleop", "table_robot.ros.teleop_node", NodeOptions)
_REHEARSAL = Program("rehearsal", "table_sim.rehearsal.node", RehearsalOptions)
_REPLAY = Program("replay", "bdpi_agent.ros.replay_node", options.PlaybackOptions)

SIM = Setup(options.SimOptions, "sim", (_SIMULATOR, _AGENT))
ROBOT = Setup(options.RobotOptions, "robot", (_DRIVER, _AGENT))
DRIVER = Setup(options.DriverAloneOptions, "robot", (_DRIVER,))
AGENT = Setup(options.AgentAloneOptions, "robot", (_AGENT,))
DOCTOR = Setup(options.DoctorOptions, "robot", (_DOCTOR,))
TELEOP = Setup(options.TeleopOptions, "robot", (_TELEOP,))
REPLAY = Setup(options.ReplayOptions, "replay", (_REPLAY,))
REHEARSE = Setup(options.RehearseOptions, "rehearsal", (_REHEARSAL,))


def plan(setup: Setup, given: dict[str, Any]) -> Plan:
    """Share out the options that were given, as text with dotted keys. The nodes check values."""
    values = dict(given)
    if path := values.get("params_file"):
        values = read_params(path, [program.name for program in setup.programs]) | values
    known = {option.name: option.default for option in fields(setup.options)}
    for key, value in values.items():
        if known.get(key) == () and isinstance(value, str):  # one, where there may be several
            values[key] = [value]
        if key not in known and not key.startswith("learner."):
            raise ValueError(f"unknown option {key!r}: choose from {', '.join(sorted(known))}")
    if "task" not in values and (task := task_for(values.get("run_dir"))):
        values["task"] = task
    implied = _implied(setup, values)
    parameters = {}
    for program in setup.programs:
        own = {option.name for option in fields(program.options)}
        parameters[program] = {
            k: v for k, v in (implied | values).items() if k.partition(".")[0] in own
        }
    namespace, claim = _claim_namespace(setup, values.get("namespace"))
    return Plan(namespace, values, parameters, claim)


def _implied(setup: Setup, values: dict[str, Any]) -> dict[str, Any]:
    """What follows from the kind of body."""
    if setup.namespace != ROBOT.namespace:
        return {}
    folder = Path(values.get("run_dir") or "").expanduser()
    implied = {
        "realtime": True,
        "new_run": not (values.get("run_dir") and layout.holds_run(folder)),
    }
    if issubclass(setup.options, BaseOptions):
        # A base on topics may be another computer, unless a rehearsal here is playing its part.
        no_rehearsal = namespaces.claim("", namespaces.REHEARSAL)
        implied["network"] = (
            bool(no_rehearsal) and "port" not in read_profile(values.get("base")) | values
        )
        if no_rehearsal:
            no_rehearsal.close()
    return implied


def task_for(run_dir: str | None) -> str | None:
    """The task file of a run that is being resumed."""
    path = Path(run_dir or "", layout.TASK).expanduser()
    return str(path) if run_dir and path.exists() else None


def _claim_namespace(setup: Setup, asked: str | None) -> tuple[str, socket.socket]:
    """A second simulation on this computer takes `sim_2`, and so on."""
    others = (f"{setup.namespace}_{number}" for number in itertools.count(2))
    names = [program.name for program in setup.programs]
    for namespace in itertools.chain(
        [asked or setup.namespace], others if setup in (SIM, REPLAY) and not asked else ()
    ):
        roles = [f"start {names[0]}", *names]
        claims = [namespaces.claim(namespace, role) for role in roles]
        keep = claims[0] if all(claims) else None
        for claim in claims:
            if claim and claim is not keep:
                claim.close()
        if keep:
            if namespace != (asked or setup.namespace):
                print(f"the namespace {setup.namespace} is in use: taking {namespace}", flush=True)
            return namespace, keep
    raise ValueError(f"another {' or '.join(names)} is running in the namespace {namespace}")
