"""Which nodes to start, in which namespace, and with which parameters."""

import itertools
import socket
from dataclasses import dataclass, fields, make_dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from bdpi_agent.bringup.params_file import read_params
from bdpi_agent.options import NAMESPACE, AgentOptions, ConsoleOptions, PlaybackOptions
from bdpi_agent.runs import layout
from table_robot.bases.profile_files import read_profile
from table_robot.options import (
    BaseOptions,
    DriverOptions,
    NodeOptions,
    Options,
    RehearsalOptions,
    SimulatorOptions,
    option,
)
from table_robot.process import namespaces


class Program(NamedTuple):
    """A node: its name, which is also its executable's, and where it is found."""

    name: str
    module: str
    options: type[Options]


@dataclass(frozen=True, kw_only=True)
class BringupOptions(Options):
    """What a command that starts nodes takes, besides the options of those nodes."""

    namespace: str | None = option(
        None,
        "Puts the nodes and their topics into this ROS namespace.",
        pattern=NAMESPACE,
    )
    params_file: str | None = option(
        None, "Reads options from this ROS parameter file. An option that is given directly wins."
    )


@dataclass(frozen=True)
class Setup:
    """Nodes that start together. It is a success only when the last of them ends by itself."""

    summary: str
    namespace: str
    programs: tuple[Program, ...]
    hidden: tuple[str, ...] = ()  # options of the nodes that are not the user's to set

    @cached_property
    def options(self) -> type[Options]:
        """The options of its command and its launch file."""
        return make_dataclass(
            "SetupOptions",
            [(name, ClassVar[Any]) for name in self.hidden],  # a class variable is no field
            bases=(BringupOptions, *(program.options for program in reversed(self.programs))),
            namespace={"__doc__": self.summary},
            frozen=True,
            kw_only=True,
        )


class Plan(NamedTuple):
    """Each program's parameters. `claim` keeps the namespace for as long as it lives."""

    namespace: str
    values: dict[str, Any]
    parameters: dict[Program, dict[str, Any]]
    claim: socket.socket


_AGENT = Program("agent", "bdpi_agent.ros.node", AgentOptions)
_SIMULATOR = Program("simulator", "table_sim.node", SimulatorOptions)
_DRIVER = Program("driver", "table_robot.ros.driver_node", DriverOptions)
_DOCTOR = Program("doctor", "table_robot.ros.doctor_node", DriverOptions)
_TELEOP = Program("teleop", "table_robot.ros.teleop_node", NodeOptions)
_REHEARSAL = Program("rehearsal", "table_sim.rehearsal.node", RehearsalOptions)
_REPLAY = Program("replay", "bdpi_agent.ros.replay_node", PlaybackOptions)
_CONSOLE = Program("console", "bdpi_agent.console.node", ConsoleOptions)
_OFF = ("false", "f", "no", "n", "off", "0")  # as pydantic reads a switch

SIM = Setup("Learn online in PyBullet, over ROS.", "sim", (_SIMULATOR, _CONSOLE, _AGENT))
ROBOT = Setup(
    "Learn, or run a policy, on a real robot.",
    "robot",
    (_DRIVER, _CONSOLE, _AGENT),
    hidden=("new_run", "realtime"),
)
DRIVER = Setup(
    "Run only the driver, for an agent on another computer.",
    "robot",
    (_DRIVER,),
    hidden=("new_run", "arm"),
)
AGENT = Setup(
    "Run only the agent, for a driver that runs elsewhere.",
    "robot",
    (_AGENT,),
    hidden=("realtime",),
)
DOCTOR = Setup(
    "Check a robot before its first run.",
    "robot",
    (_DOCTOR,),
    hidden=("new_run", "start", "serve", "dock", "nav2_params", "dock_database", "nav2_namespace"),
)
TELEOP = Setup("Home, arm and take over from the keyboard.", "robot", (_TELEOP,))
REPLAY = Setup(
    "Play a bag back, in the namespace `replay` or in the PyBullet window.",
    "replay",
    (_CONSOLE, _REPLAY),
)
REHEARSE = Setup("Pose as a real base, in PyBullet.", "rehearsal", (_REHEARSAL,))


def plan(setup: Setup, given: dict[str, Any]) -> Plan:
    """Share out the options that were given, as text with dotted keys. The nodes check values."""
    values = dict(given)
    if path := values.get("params_file"):
        values = read_params(path, [program.name for program in setup.programs]) | values
    known = {each.name: each.default for each in fields(setup.options)}
    for key, value in values.items():
        if known.get(key) == () and isinstance(value, str):  # one, where there may be several
            values[key] = [value]
        if key not in known and not key.startswith("learner."):
            raise ValueError(f"unknown option {key!r}: choose from {', '.join(sorted(known))}")
    if "task" in known and "task" not in values and (task := task_for(values.get("run_dir"))):
        values["task"] = task
    implied = _implied(setup, values)
    parameters = {}
    for program in setup.programs:
        if program is _CONSOLE and str(values.get("console", False)).lower() in _OFF:
            continue
        own = {each.name for each in fields(program.options)}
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
        rehearsed = namespaces.is_taken("", namespaces.REHEARSAL)
        implied["network"] = (
            not rehearsed and "port" not in read_profile(values.get("base")) | values
        )
    else:  # a driver that uses a Discovery Server can be found only through that server
        namespace = values.get("namespace") or setup.namespace
        implied["network"] = namespaces.is_taken(namespace, namespaces.networked(_DRIVER.name))
    return implied


def task_for(run_dir: str | None) -> str | None:
    """The task file of a run that is being resumed."""
    path = Path(run_dir or "", layout.TASK).expanduser()
    return str(path) if run_dir and path.exists() else None


def _claim_namespace(setup: Setup, asked: str | None) -> tuple[str, socket.socket]:
    """A second simulation on this computer takes `sim_2`, and so on."""
    others = (f"{setup.namespace}_{number}" for number in itertools.count(2))
    names = [program.name for program in setup.programs if program is not _CONSOLE]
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
