"""`bdpi policy list` and `bdpi policy restore`: the policies of a serving robot."""

from pathlib import Path

from bdpi_agent.options import PolicyOptions, RestoreOptions
from bdpi_agent.runs.episodes import read_csv
from bdpi_agent.runs.policies import Policies
from bdpi_agent.service.folders import only_serving_folder
from bdpi_agent.service.probation import HEADINGS, service_record


def show(options: PolicyOptions) -> None:
    """Print how each policy has done, and why it came and went."""
    folder = _folder(options)
    history = Policies(folder).read()
    for number, state, *figures in service_record(history, read_csv(folder)):
        print(f"policy {number}: {state}")
        for heading, figure in zip(HEADINGS[2:], figures, strict=True):
            print(f"  {heading.lower()}: {figure or 'none'}")
    if history.news:
        print(f"latest: {history.news}")


def restore(options: RestoreOptions) -> None:
    """A robot that is serving takes it up for its next docking."""
    print(Policies(_folder(options)).restore(options.number).news)


def _folder(options: PolicyOptions) -> Path:
    folder = Path(options.run).expanduser() if options.run else only_serving_folder()
    if not Policies(folder).exist():
        raise ValueError(f"{folder} is not the run folder of a robot that has served")
    return folder
