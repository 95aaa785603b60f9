"""Five Rooms, against the paper's description."""

import copy

import gymnasium
from gymnasium.utils.env_checker import check_env

import table_sim  # noqa: F401


def test_it_is_a_gymnasium_environment():
    check_env(gymnasium.make("bdpi/FiveRooms-v0").unwrapped)


def test_the_best_path_takes_54_moves_and_returns_46():
    start = gymnasium.make("bdpi/FiveRooms-v0").unwrapped
    queue, seen, goals = [(start, 0, 0)], {start.reset()[0]}, []
    for env, moves, total in queue:
        for action in range(4):
            state, reward, terminated, *_ = (after := copy.copy(env)).step(action)
            if state not in seen:
                seen.add(state)
                (goals if terminated else queue).append((after, moves + 1, total + reward))
    assert [goal[1:] for goal in goals] == [(54, 46)]
    assert len(seen) == 27 * 29 - 2 * 26 - 2 * 8


def test_step_500_pays_minus_50_and_truncates():
    env = gymnasium.make("bdpi/FiveRooms-v0")
    env.reset()
    steps = [env.step(0)[:4] for _ in range(500)]
    assert steps == [(0, -1, False, False)] * 499 + [(0, -50, False, True)]
