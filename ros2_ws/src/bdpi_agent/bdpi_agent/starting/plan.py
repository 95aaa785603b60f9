"""Which nodes to start, in which namespace, and with which parameters."""

import itertools
import socket
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

from bdpi_agent.options import AgentOptions, SimOptions
from bdpi_agent.runs import layout
from bdpi_agent.starting.params_file import read_params
from table_robot import namespaces
from table_robot.options import Options, SimulatorOptions


class Program(NamedTuple):
    """A node: its name, which is also its executable's, and where it is found."""

    name: str
    module: str
    options: type[Options]


class Setup(NamedTuple):
    """A body and the agent."""

    options: type[Options]
    namespace: str
    programs: tuple[Program, ...]


class Plan(NamedTuple):
    """Each program's parameters. `claim` keeps the namespace for as long as it lives."""

    namespace: str
    values: dict[str, Any]
    parameters: dict[Program, dict[str, Any]]
    claim: socket.socket


AGENT = Program("agent", "bdpi_agent.ros.node", AgentOptions)
SIM = Setup(SimOptions, "sim", (Program("simulator", "table_sim.node", SimulatorOptions), AGENT))


def plan(setup: Setup, given: dict[str, Any]) -> Plan:
    """Share out the options that were given, as text with dotted keys. The nodes check values."""
    values = dict(given)
    if path := values.get("params_file"):
        values = read_params(path, [program.name for program in setup.programs]) | values
    known = {option.name for option in fields(setup.options)}
    for key in values:
        if key not in known and not key.startswith("learner."):
            raise ValueError(f"unknown option {key!r}: choose from {', '.join(sorted(known))}")
    if "task" not in values and (task := task_for(values.get("run_dir"))):
        values["task"] = task
    parameters = {}
    for program in setup.programs:
        own = {option.name for option in fields(program.options)}
        parameters[program] = {k: v for k, v in values.items() if k.partition(".")[0] in own}
    namespace, claim = _claim_namespace(setup, values.get("namespace"))
    return Plan(namespace, values, parameters, claim)


def task_for(run_dir: str | None) -> str | None:
    """The task file of a run that is being resumed."""
    path = Path(run_dir or "", layout.TASK).expanduser()
    return str(path) if run_dir and path.exists() else None


def _claim_namespace(setup: Setup, asked: str | None) -> tuple[str, socket.socket]:
    """A second simulation on this computer takes `sim_2`, and so on."""
    others = (f"{setup.namespace}_{number}" for number in itertools.count(2))
    for namespace in [asked] if asked else itertools.chain([setup.namespace], others):
        roles = ["start", *(program.name for program in setup.programs)]
        claims = [namespaces.claim(namespace, role) for role in roles]
        keep = claims[0] if all(claims) else None
        for claim in claims:
            if claim and claim is not keep:
                claim.close()
        if keep:
            if namespace != (asked or setup.namespace):
                print(f"the namespace {setup.namespace} is in use: taking {namespace}", flush=True)
            return namespace, keep
    raise ValueError(f"the namespace {asked} is in use by another run")
