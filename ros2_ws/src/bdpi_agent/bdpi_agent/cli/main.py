"""The `bdpi` command. What a subcommand needs is imported once it is chosen."""

import argparse
import pkgutil
from dataclasses import fields
from typing import Any, NoReturn

from bdpi_agent import options
from bdpi_agent.bringup import plan
from table_robot.options import Options
from table_robot.process.exits import REFUSED, SIGNALLED, exit_status
from table_robot.settings import yaml_files

# Each command's options, and either the nodes that it starts or the function that it calls.
COMMANDS: dict[str, tuple[type[Options], plan.Setup | str]] = {
    "sim": (plan.SIM.options, plan.SIM),
    "robot": (plan.ROBOT.options, plan.ROBOT),
    "driver": (plan.DRIVER.options, plan.DRIVER),
    "agent": (plan.AGENT.options, plan.AGENT),
    "dock": (options.DockOptions, "bdpi_agent.cli.requests:dock"),
    "undock": (options.UndockOptions, "bdpi_agent.cli.requests:undock"),
    "teach": (options.TeachOptions, "bdpi_agent.cli.requests:teach"),
    "teleop": (plan.TELEOP.options, plan.TELEOP),
    "doctor": (plan.DOCTOR.options, plan.DOCTOR),
    "rehearse": (plan.REHEARSE.options, plan.REHEARSE),
    "train": (options.TrainOptions, "bdpi_agent.cli.train:train"),
    "policy list": (options.PolicyOptions, "bdpi_agent.cli.policy:show"),
    "policy restore": (options.RestoreOptions, "bdpi_agent.cli.policy:restore"),
    "bag info": (options.BagInfoOptions, "bdpi_agent.bags.info:info"),
    "replay": (plan.REPLAY.options, plan.REPLAY),
    "eval": (options.EvalOptions, "bdpi_agent.cli.evaluate:evaluate"),
    "experiment": (options.ExperimentOptions, "bdpi_agent.research.experiments.command:experiment"),
    "report": (options.ReportOptions, "bdpi_agent.research.reports.command:report"),
    "export": (options.ExportOptions, "bdpi_agent.cli.export:export"),
}
KEY_VALUE_FLAGS = {"learner": "set", "env": "env"}  # options that are groups of settings


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(REFUSED, f"{self.prog}: {message} (see --help)\n")


def parser() -> argparse.ArgumentParser:
    """Values stay text here, and only the options that were given appear."""
    root = _Parser(prog="bdpi", description="Let a robot learn to dock, online, with BDPI.")
    groups = {"": root.add_subparsers(required=True, metavar="COMMAND")}
    for name, (kind, _) in COMMANDS.items():
        group, _, word = name.rpartition(" ")
        if group not in groups:
            parent = groups[""].add_parser(group, help=f"{word}: {kind.__doc__}")
            groups[group] = parent.add_subparsers(required=True, metavar="COMMAND")
        command = groups[group].add_parser(
            word,
            help=kind.__doc__,
            description=kind.__doc__,
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
        )
        command.set_defaults(command=name)
        for option in fields(kind):
            flag, text = "--" + option.name.replace("_", "-"), option.metadata["description"]
            if option.name in KEY_VALUE_FLAGS:
                flag = "--" + KEY_VALUE_FLAGS[option.name]
                command.add_argument(flag, action="append", metavar="KEY=VALUE", help=text)
            elif option.metadata["json_schema_extra"]["positional"]:
                count = "?" if option.default is None else "+" if option.default == () else None
                command.add_argument(
                    option.name, nargs=count, metavar=option.name.upper(), help=text
                )
            elif option.default == ():
                command.add_argument(flag, action="extend", nargs="+", help=text)
            elif option.name.endswith("_at"):
                command.add_argument(flag, nargs=3, metavar=("X", "Y", "YAW"), help=text)
            elif option.default is False:
                command.add_argument(flag, action="store_true", help=text)
            else:
                default = "" if option.default is None else f" The default is {option.default}."
                command.add_argument(flag, help=text + default)
    return root


def main(arguments: list[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    given = vars(parser().parse_args(arguments))
    try:
        return exit_status("bdpi", lambda: _run(given.pop("command"), given))
    except KeyboardInterrupt:
        return SIGNALLED + 2


def _run(command: str, given: dict[str, Any]) -> int | None:
    from bdpi_agent.bringup.supervisor import supervise
    from table_robot.settings.validation import nested, validate

    for group, flag in KEY_VALUE_FLAGS.items():
        for setting in given.pop(flag, []):
            key, equals, value = setting.partition("=")
            if not (equals and key.isidentifier() and key.isascii()):
                raise ValueError(f"--{flag} {setting}: write KEY=VALUE, as in --set gamma=0.98")
            given[f"{group}.{key}"] = yaml_files.parse(f"{key}: {value}", f"--{flag} {key}")[key]
    kind, job = COMMANDS[command]
    if isinstance(job, str):
        return pkgutil.resolve_name(job)(validate(kind, nested(given)))
    chosen = plan.plan(job, given)
    with chosen.claim:
        validate(kind, nested(chosen.values))  # before any node starts, so that it is said once
        return supervise(chosen)
