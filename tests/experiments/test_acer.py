"""ACER's mathematics, its replay, and its run folder."""

from contextlib import closing

import gymnasium
import numpy as np
import pytest
import torch
from scipy.optimize import minimize

from bdpi.preprocessing.spaces import Spaces
from bdpi.storage import archive
from bdpi_agent.cli.main import main
from bdpi_agent.research.baselines import acer, models
from bdpi_agent.research.baselines.run import BaselineRun
from bdpi_agent.runs.baseline_settings import ACERSettings
from bdpi_agent.training.gymnasium_runs import posed
from helpers.runs import logged

TWO = gymnasium.spaces.Discrete(2)
SMALL = ACERSettings(net_arch=(8,), n_steps=5, buffer_size=30, replay_start=0, replay_ratio=1)


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        (None, [3.5625, 5.25, 8]),  # 3 + 10/2, then 2 + (4 + (8 − 3)/2)/2, then 1 + (2 + 3.125)/2
        ("truncated", [2.9375, 4, 8]),
        ("terminated", [1.9375, 2, 8]),
    ],
)
def test_retrace_stays_within_an_episode_and_bootstraps_a_truncation(ending, expected):
    steps = np.zeros(3, Spaces.of(TWO, TWO).step_dtype)
    steps["reward"] = 1, 2, 3
    if ending:
        steps[ending][1] = steps["first"][2] = True
    q, next_v, rho = np.array([[9, 2.125, 3], [2, 4, 10], [7, 4, 0.5]])
    assert acer.retrace(steps, q, next_v, rho, 0.5) == pytest.approx(expected)


def test_a_large_weight_is_truncated_and_the_rest_is_taken_from_the_critic():
    pi, mu, q = np.array([[[0.5, 0.5]], [[0.1, 0.9]], [[3.0, 1.0]]])
    gradient = acer.policy_gradient(pi, mu, q, np.array([0]), np.array([5.0]), 2, 0)
    assert gradient[0] == pytest.approx([2 * (5 - 2) / 0.5 + (1 - 2 / 5) * (3 - 2), 0], abs=1e-4)


@pytest.mark.parametrize("c", [0.5, 2, 100])
def test_the_mean_gradient_under_another_policy_is_that_of_the_value_and_entropy(c):
    logits = torch.tensor([1.0, 0.0, -1.0], requires_grad=True)
    mu, q = np.array([0.05, 0.25, 0.7]), np.array([1.0, -2.0, 4.0])
    pi = logits.softmax(0)
    gain = (pi * (torch.tensor(q) - 0.3 * pi.log())).sum()
    (expected,) = torch.autograd.grad(gain, logits, retain_graph=True)
    rows = [np.tile(each, (3, 1)) for each in (pi.detach().numpy(), mu, q)]
    (pi * torch.tensor(mu @ acer.policy_gradient(*rows, np.arange(3), q, c, 0.3))).sum().backward()
    assert logits.grad == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("gradient", [[-4.0, 1.0, 0.5], [4.0, 1.0, 0.5]])
def test_the_trust_region_gives_the_nearest_gradient_within_the_bound(gradient):
    pi, average = torch.tensor([0.2, 0.3, 0.5], requires_grad=True), torch.tensor([0.6, 0.3, 0.1])
    (average * (average / pi).log()).sum().backward()
    bound = {"type": "ineq", "fun": lambda z: 1 - pi.grad.numpy() @ z}
    nearest = minimize(lambda z: ((z - gradient) ** 2).sum(), np.zeros(3), constraints=bound).x
    rows = [np.array([each]) for each in (gradient, pi.tolist(), average.tolist())]
    assert acer.trust_region(*rows, 1)[0] == pytest.approx(nearest, abs=1e-3)


class Bandit(gymnasium.Env):
    action_space = TWO

    def __init__(self, observation_space):
        self.observation_space, self.seen = observation_space, observation_space.sample()

    def reset(self, *, seed=None, options=None):
        return self.seen, {}

    def step(self, action):
        return self.seen, float(action), True, False, {}


def test_it_learns_the_better_action_and_its_value_and_the_average_lags():
    model = models.build(SMALL.model_copy(update={"learning_rate": 0.05}), env := Bandit(TWO), 0)
    model.play(lambda: model.replay.count < 200)
    pi, q = model.policy.network(env.seen[None])
    assert 0.5 < model.policy.average(env.seen[None])[0][0, 1] < 0.9 < pi[0, 1]
    assert q[0, 1].item() == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("shape", [(36, 40, 3), (3, 36, 40), (2, 2)])
def test_it_takes_images_and_arrays(shape):
    model = models.build(SMALL, Bandit(gymnasium.spaces.Box(0, 255, shape, np.uint8)), 0)
    model.play(lambda: not model._n_updates)


def played(folder, steps):
    with posed("CartPole-v1", None, {}) as (env, problem):
        with closing(run := BaselineRun(str(folder), env, problem, SMALL, 0)):
            run.play(lambda: run.steps < steps)
        return run.model


def test_a_resumed_run_has_its_networks_optimiser_and_replay(tmp_path):
    before, after = played(tmp_path, 48), played(tmp_path, 48)
    assert (after.replay.steps == before.replay.steps).all()
    assert (after.replay.mu == before.replay.mu).all()
    for model in (before, after):
        model.update(*model.replay.newest(5))
    torch.testing.assert_close(
        after.policy.state_dict(), before.policy.state_dict(), rtol=0, atol=0
    )
    assert played(tmp_path, 60)._n_updates > before._n_updates
    assert len(logged(tmp_path)) == 60
    assert main(["eval", str(tmp_path), "--episodes", "1"]) == 0


def test_steps_logged_after_the_last_checkpoint_are_not_replayed(tmp_path):
    played(tmp_path, 40)
    checkpoint, last = archive.read(tmp_path), played(tmp_path, 50)
    archive.write(tmp_path, checkpoint)
    replay, rng = played(tmp_path, 50).replay, np.random.default_rng(0)
    steps, mu = last.replay.newest(20, skip=10)
    known = {each.tobytes(): list(row) for each, row in zip(steps, mu, strict=True)}
    for _ in range(30):
        for each, row in zip(*replay.sample(5, rng), strict=True):
            assert known[each.tobytes()] == list(row)


def test_the_buffer_must_hold_a_rollout():
    with pytest.raises(ValueError, match="buffer_size must be at least n_steps"):
        ACERSettings(buffer_size=10)
