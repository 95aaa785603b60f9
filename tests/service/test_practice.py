"""Learning on from a shipped model, outside service."""

from contextlib import closing

import numpy as np
import pytest

from bdpi_agent.options import AgentOptions
from bdpi_agent.training import assembly, simulated_experience
from bdpi_agent.training.assembly import assemble
from bdpi_agent.training.scene_pools import at_own_docks, in_turn
from helpers.agent_rig import AgentRig
from helpers.runs import logged
from table_robot.protocol.state import BodyState
from table_robot.task.file import load_task
from table_sim.rooms.fleet import Fleet
from table_sim.rooms.trials import first_episodes

TASK = load_task("bedroom")
PRACTISING = BodyState(server="a", armed=True, activity="docking", simulated=True)


def practised(folder):
    options = AgentOptions(run_dir=str(folder), model="wheelchair_lidar")
    return assemble(options, TASK, PRACTISING, "sim")


def mean_return(learner):
    scenes = at_own_docks(TASK, (), np.random.default_rng(0))
    fleet = Fleet(TASK, in_turn(scenes), 3, 20, 0, patience=2.0)
    played = first_episodes(fleet, lambda obs, masked: learner.choose(obs, None, masked))
    return played["reward"].mean()


def test_many_updates_on_one_short_episode_do_not_wreck_the_model(tmp_path, monkeypatch):
    monkeypatch.setattr(simulated_experience, "ROOMS", 1)
    run, trainer = practised(tmp_path)
    with closing(trainer):
        before = mean_return(run.learner)
        AgentRig(run).dock()
        trainer.on_steps(0)
        for _ in range(1000):
            run.learner.update()
        assert run.learner.updates == 1000
        assert mean_return(run.learner) > before - 1.5


def test_in_a_room_a_command_is_sent_before_its_step_is_stored(tmp_path):
    options = AgentOptions(run_dir=str(tmp_path))
    run, trainer = assemble(options, TASK.model_copy(update={"max_seconds": 2}), PRACTISING, "sim")
    with closing(trainer):
        rig, stored = AgentRig(run), []
        on_result = rig.policy
        rig.policy = lambda result: on_result(result, send=lambda _: stored.append(run.steps))
        rig.dock()
    assert stored == [0, *range(7)] and len(logged(tmp_path)) == 8


@pytest.mark.parametrize(("preset", "shipped"), [(None, True), ("default", False)])
def test_a_real_robot_practises_on_from_the_shipped_model(tmp_path, monkeypatch, preset, shipped):
    monkeypatch.setattr(assembly, "simulated_experience", lambda _: None)
    real = PRACTISING.model_copy(update={"simulated": False})
    for each in (preset, None):  # the second resumes
        options = AgentOptions(run_dir=str(tmp_path), preset=each)
        run, trainer = assemble(options, TASK, real, "robot")
        with closing(trainer):
            assert ("wheelchair_lidar" in run.identity.model) is shipped
