"""The `bdpi` command. What a subcommand needs is imported once it is chosen."""

import argparse
import pkgutil
from dataclasses import fields
from typing import Any, NoReturn

from bdpi_agent import options
from table_robot import yaml_files
from table_robot.exits import REFUSED, SIGNALLED, exit_status
from table_robot.options import Options

COMMANDS: dict[str, tuple[type[Options], str]] = {
    "sim": (options.SimOptions, "bdpi_agent.starting.plan:SIM"),
    "train": (options.TrainOptions, "bdpi_agent.train:train"),
    "eval": (options.EvalOptions, "bdpi_agent.evaluate:evaluate"),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(REFUSED, f"{self.prog}: {message} (see --help)\n")


def parser() -> argparse.ArgumentParser:
    """Values stay text here, and only the options that were given appear."""
    root = _Parser(prog="bdpi", description="Let a robot learn to dock, online, with BDPI.")
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (kind, _) in COMMANDS.items():
        command = commands.add_parser(
            name,
            help=kind.__doc__,
            description=kind.__doc__,
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
        )
        for option in fields(kind):
            flag, text = "--" + option.name.replace("_", "-"), option.metadata["description"]
            if option.name == "learner":
                command.add_argument("--set", action="append", metavar="KEY=VALUE", help=text)
            elif option.metadata["json_schema_extra"]["positional"]:
                command.add_argument(option.name, metavar=option.name.upper(), help=text)
            elif option.default is False:
                command.add_argument(flag, action="store_true", help=text)
            else:
                default = "" if option.default is None else f" (default {option.default})"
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
    from bdpi_agent.starting.plan import Setup, plan
    from bdpi_agent.starting.supervisor import supervise
    from table_robot.task import load_task
    from table_robot.validation import nested, validate

    for setting in given.pop("set", []):
        key, equals, value = setting.partition("=")
        if not (equals and key.isidentifier() and key.isascii()):
            raise ValueError(f"--set {setting}: write KEY=VALUE, as in --set gamma=0.98")
        given[f"learner.{key}"] = yaml_files.parse(f"{key}: {value}", f"--set {key}")[key]
    kind, target = COMMANDS[command]
    job = pkgutil.resolve_name(target)
    if not isinstance(job, Setup):
        return job(validate(kind, nested(given)))
    chosen = plan(job, given)
    with chosen.claim:
        validate(kind, nested(chosen.values))  # before any node starts, so that it is said once
        load_task(chosen.values.get("task"))
        return supervise(chosen)
