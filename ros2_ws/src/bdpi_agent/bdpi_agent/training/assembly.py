"""The run and the trainer that suit a body: one that practises, or one that serves."""

from contextlib import ExitStack
from dataclasses import replace

from bdpi_agent.options import AgentOptions
from bdpi_agent.runs import layout
from bdpi_agent.runs.folders import Problem
from bdpi_agent.runs.models import shipped_model_for
from bdpi_agent.runs.opening import open_run
from bdpi_agent.runs.run import Run
from bdpi_agent.service.folders import for_service
from bdpi_agent.service.service import Service
from bdpi_agent.training.trainers import Background, Companion, LockStep
from table_robot.process import namespaces
from table_robot.protocol.state import BodyState
from table_robot.task.file import AnyTask
from table_robot.task.room import RoomTask


def assemble(
    options: AgentOptions, task: AnyTask, body: BodyState | None, namespace: str
) -> tuple[Run, LockStep]:
    """Only a body in a room says how it stands."""
    serving = bool(body and body.serving)
    if body and serving and isinstance(task, RoomTask):
        options = for_service(options, task, f"{_kind(body)} {namespace}")
    elif body and not body.simulated and isinstance(task, RoomTask):
        options = _for_practice(options, task)
    run = open_run(options, Problem.of(task), needs_policy=options.no_learn or serving)
    run.learning = not options.no_learn
    companion: Companion | None
    with ExitStack() as on_error:
        on_error.callback(run.close)
        run.learner.warm_up()
        if body and serving:
            companion = Service(run, body.latency, learns=not options.no_learn)
        else:
            companion = simulated_experience(run)
        on_error.pop_all()
    if options.realtime:
        return run, Background(run, options.updates_per_step, companion)
    return run, LockStep(run, companion)


def simulated_experience(run: Run) -> Companion | None:
    """For a run in a room that learns on from a model."""
    if not (run.learning and run.identity.model and isinstance(run.task, RoomTask)):
        return None
    from bdpi_agent.training.simulated_experience import SimulatedExperience  # slow to import

    return SimulatedExperience(run.learner, run.task, run.identity.seed + run.steps)


def _for_practice(options: AgentOptions, task: RoomTask) -> AgentOptions:
    """From nothing, a real robot would wander for many minutes. A preset asks for that."""
    if layout.resumes(options.run_dir) or options.model or options.preset:
        return options
    return replace(options, model=shipped_model_for(Problem.of(task).spaces) or None)


def _kind(body: BodyState) -> str:
    """A real robot never gets what a simulated or a rehearsed one has learnt."""
    rehearsed = namespaces.is_taken("", namespaces.REHEARSAL)
    return "simulated" if body.simulated else "rehearsed" if rehearsed else "real"
