"""What pages are sent, and what their keys hold, without ROS or a browser."""

import io

import numpy as np
import pytest
from PIL import Image

from bdpi_agent.console import scene, status
from bdpi_agent.console.board import LONGEST_PATH, Board
from bdpi_agent.console.keys import HELD_FOR, HeldKeys
from table_robot.geometry import Pose
from table_robot.protocol.contract import NO_ACTION
from table_robot.protocol.state import BodyState
from table_robot.task.file import load_task
from table_robot.task.occupancy import OccupancyMap


def test_a_page_is_sent_only_the_newest_of_what_has_changed():
    board, known = Board(), {}
    board.post(pose=[0, 0], armed=True)
    assert board.news(known) == {
        "pose": [0, 0],
        "armed": True,
        "path": {"anew": True, "points": []},
    }
    for x in range(3):
        board.post(pose=[x, 1], armed=True)
    assert board.news(known) == {"pose": [2, 1]}
    assert board.news(known) == {}


def test_the_path_breaks_where_the_robot_was_carried_and_does_not_grow():
    board, known = Board(), {}
    board.news(known)
    for x in (0.0, 0.0, 0.1, 2.0):
        board.extend_path(x, 0, reach=0.5)
    assert board.news(known)["path"] == {"anew": False, "points": [(0, 0), (0.1, 0), None, (2, 0)]}
    for step in range(3 * LONGEST_PATH):
        board.extend_path(2, step / 10, reach=0.5)
    path = board.news(known)["path"]
    assert path["anew"] and len(path["points"]) == LONGEST_PATH
    board.set_path([], reach=0.5)
    assert board.news(known)["path"] == {"anew": True, "points": []}


def test_a_key_holds_only_while_its_page_answers_fresh_frames():
    task, keys, page, other = load_task("bedroom"), HeldKeys(), object(), object()
    ahead = task.velocities.targets.index((max(task.velocities.linear), 0))
    keys.hear(other, (0, 0), seen=0.0)
    assert keys.command(task, 0.0) is None  # a page that only watches silences no agent
    keys.hear(page, (1, 0), seen=1.0)
    keys.hear(other, (0, 0), seen=1.0)
    assert keys.command(task, 1.1) == ahead
    assert [keys.command(task, 1.0 + HELD_FOR) for _ in range(2)] == [NO_ACTION, None]
    keys.hear(page, (1, 0), seen=1.1)  # held up on its way
    assert keys.command(task, 5.0) is None


def test_the_map_is_drawn_cell_for_cell_and_framed_by_its_free_floor():
    occupied = np.ones((30, 50), bool)
    occupied[10:20, 5:45] = np.random.default_rng(0).random((10, 40)) < 0.2
    grid = OccupancyMap.of(occupied, 0.1, Pose(1, 2, np.pi / 2))
    opacity = np.array(Image.open(io.BytesIO(scene.picture(grid))).convert("RGBA"))[..., 3]
    assert (opacity == 255 * occupied).all()
    bounds = scene.describe(load_task("bedroom").model_copy(update={"map": grid}))["bounds"]
    assert np.allclose(bounds, [[1 - 2.1, 2.4], [1 - 0.9, 6.6]])


def test_a_passing_status_stands_for_a_second_but_a_stop_shows_at_once():
    headline, guard = status.Headline(), status.HOLDS["guard"]
    offers = [(status.EXPLORING, 0), (guard, 0.5), (guard, 1), (status.SILENT, 1.1)]
    shown = [headline.offer(*offer) for offer in offers]
    assert shown == [status.EXPLORING, status.EXPLORING, guard, status.SILENT]


@pytest.mark.parametrize(
    ("state", "activity", "title"),
    [
        ({}, "exploring", "Exploring"),
        ({}, "following its policy", "Following its policy"),
        ({}, None, "Waiting for the agent"),
        ({"why": "guard"}, "following its policy", "Held by the guard"),
        ({"armed": False, "reason": "estop", "why": "guard"}, "exploring", "Emergency stop"),
        ({"armed": False, "reason": "stale_odometry"}, None, "Stopped: stale odometry"),
        ({"activity": "idle", "serving": True, "docked": "desk"}, None, "Docked at desk"),
        ({"activity": "idle", "serving": True, "error": "blocked"}, None, "The request failed"),
    ],
)
def test_the_status_gives_the_weightiest_reason(state, activity, title):
    body = BodyState(**{"server": "one", "armed": True, "activity": "docking"} | state)
    assert status.of_body(body, activity or "").title == title
