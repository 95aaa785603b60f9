"""The real agent on a room's body, in simulated time."""

from bdpi_agent.training.agent import Agent
from helpers.room_rig import RoomRig
from table_robot.geometry import Pose

BEFORE_THE_DESK = Pose(3.25, 1.7, 1.4)


class AgentRig(RoomRig):
    def __init__(self, run):
        super().__init__(run.task, lock_step=True)
        self.policy = Agent(run, run.task, None).on_result

    def dock(self, meanwhile=lambda: None):
        """One try at the desk of `bedroom`."""
        self.body.place(BEFORE_THE_DESK)
        self.body.go("desk")
        self.run(1.0)
        meanwhile()
        self.until(lambda: self.body.episode.outcome.ends_episode)
        self.policy(self.results[-1])
