import math

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import table_sim  # noqa: F401

both = pytest.mark.parametrize("env_id", ["bdpi/Table-v0", "bdpi/TableBullet-v0"])


def play(env, actions):
    env.reset(seed=0)
    for count, action in enumerate(actions, 1):
        obs, reward, terminated, truncated, _ = env.step(action)
        assert obs in env.observation_space
        if terminated or truncated:
            return count, reward, terminated
        assert reward == 0
    return obs


@pytest.mark.parametrize(
    "env_id", ["bdpi/Table-v0", "bdpi/TableBullet-v0", "bdpi/WheelchairBullet-v0"]
)
@pytest.mark.filterwarnings("error")
def test_gymnasium_accepts_it(env_id):
    check_env(gymnasium.make(env_id, render_mode="rgb_array").unwrapped)


@both
def test_the_picture_shows_the_dock_and_follows_the_robot(env_id):
    env = gymnasium.make(env_id, render_mode="rgb_array")

    def blue_column():
        red, green, blue = env.render().astype(int).transpose(2, 0, 1)
        assert ((green > red + 50) & (green > blue + 30)).sum() > 300
        return np.nonzero(blue > red + 60)[1].mean()

    env.reset()
    before = blue_column()
    play(env, [2] * 60)
    assert blue_column() > before + 50


@both
def test_the_three_endings(env_id):
    env = gymnasium.make(env_id)
    steps, reward, terminated = play(env, [0] * 7 + [2] * 200)
    assert (steps, reward, terminated) == (pytest.approx(108, abs=1), 100, True)
    assert play(env, [1] * 17 + [2] * 200) == (pytest.approx(38, abs=1), -50, True)
    assert play(env, [0, 1] * 2000) == (2000, 0, False)


def test_table_has_the_papers_kinematics():
    expected = [0.1 + 0.005 * math.cos(3.3), 0.1 + 0.005 * math.sin(3.3), 3.2 - 2 * math.pi]
    assert play(gymnasium.make("bdpi/Table-v0"), [0] * 32 + [2, 1]) == pytest.approx(expected)


def test_slip_and_noise_change_the_path_and_a_seed_repeats_it():
    actions = [0, 2, 2] * 10
    clean = play(gymnasium.make("bdpi/TableBullet-v0"), actions)
    for trouble in ({"slip": 0.2}, {"noise": 0.002}):
        env = gymnasium.make("bdpi/TableBullet-v0", **trouble)
        assert 1e-4 < abs(play(env, actions) - clean).max() < 0.1
        assert (play(env, actions) == play(env, actions)).all()


def test_starts_vary_as_asked():
    def starts(kind):
        env = gymnasium.make("bdpi/Table-v0", start=kind)
        return np.array([env.reset(seed=seed)[0] for seed in range(300)])

    assert abs(starts("varied") - 0.1).max(0) == pytest.approx([0.01, 0.01, 0.05], rel=0.05)
    assert np.ptp(starts("random"), axis=0) == pytest.approx([1, 1, 2 * math.pi], rel=0.05)


def test_the_wheelchair_reverses_and_its_walls_are_real():
    env = gymnasium.make("bdpi/WheelchairBullet-v0")
    assert play(env, [2] * 5 + [3] * 2) == pytest.approx([0.65, 0.5, 0], abs=0.005)
    world = env.unwrapped.world
    world.drive(0.3, 0)
    while not world.crashed and world.now() < 30:
        world.advance()
    assert world.read().pose.x == pytest.approx(4 - 0.725, abs=0.02)
