"""Deep networks on the fused kernel, and the choice between it and PyTorch."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from bdpi import BDPI, Config, networks
from bdpi.networks.base import LINEAR, SOFTMAX, Architecture
from bdpi.networks.batched import TorchNetworks
from bdpi.networks.fused import FusedNetworks
from helpers.envs import Matching

WITHOUT_TORCH = """
import sys
from bdpi import BDPI
from helpers.envs import Matching

for form in ("vector", "state"):
    env = Matching(form)
    BDPI(env, hidden=(24, 17, 9), tally=False, seed=0).learn(300).save(sys.argv[1] + form)
    agent = BDPI.load(sys.argv[1] + form, env)
    print([int(agent.predict(env.show(thing), deterministic=True)[0]) for thing in range(3)])
print("torch" in sys.modules)
"""


def test_a_deep_network_learns_saves_and_loads_without_importing_torch(tmp_path):
    command = [sys.executable, "-c", WITHOUT_TORCH, str(tmp_path / "model_")]
    printed = subprocess.check_output(command, text=True, cwd=Path(__file__).parents[1])
    assert printed.splitlines() == ["[-1, 0, 1]", "[-1, 0, 1]", "False"]


def shift(outputs, by):
    outputs += by


@pytest.mark.parametrize("seed", range(30))
def test_networks_of_any_shape_predict_and_fit_as_on_pytorch(seed):
    rng, config = np.random.default_rng(seed), Config(fit_steps=2)
    inputs, outputs, *hidden = rng.integers(1, 40, rng.integers(3, 7)).tolist()
    states, samples = 10 * inputs * (seed % 2), int(2 ** rng.uniform(0, 11))
    shape = Architecture(1 if states else inputs, tuple(hidden), outputs, states)
    size, weights = (2, samples, shape.inputs), shape.initial_weights(2, rng)
    x = (rng.integers(states, size=size) if states else rng.normal(size=size)).astype(np.float32)
    head, by = (LINEAR, SOFTMAX)[seed // 2 % 2], rng.normal(size=(2, samples, outputs))
    ours, theirs = (
        backend(shape, weights.copy(), head, config, 1)
        for backend in (FusedNetworks, TorchNetworks)
    )
    assert ours.predict(x) == pytest.approx(theirs.predict(x), abs=1e-5)
    for each in (ours, theirs):
        each.fit(x, shift, by)
    gradients, expected = ours.state()[1], theirs.state()[1]  # Adam's running mean of them
    assert abs(gradients - expected).max() <= 1e-3 * abs(expected).max()


@pytest.mark.parametrize("states", [0, 200])
def test_one_observation_gets_exactly_the_outputs_that_it_gets_in_a_batch(states):
    shape, rng = Architecture(1 if states else 21, (45, 19), 7, states), np.random.default_rng(0)
    actor = FusedNetworks(shape, shape.initial_weights(1, rng), SOFTMAX, Config(), 1)
    x = rng.integers(states or 3, size=(1, 131, shape.inputs)).astype(np.float32)
    alone = [actor.predict(x[:, [sample]]) for sample in range(131)]
    assert (np.concatenate(alone, axis=1) == actor.predict(x)).all()


@pytest.mark.parametrize("form", ["vector", "state"])
def test_deep_networks_learn_the_same_weights_on_any_number_of_threads(form):
    agents = [BDPI(Matching(form), hidden=(20, 9), seed=0, threads=n).learn(30) for n in (1, 2, 3)]
    first, *others = (agent.learner.nets.actor.state()[0] for agent in agents)
    assert all((weights == first).all() for weights in others)


@pytest.mark.parametrize(
    ("shape", "faster"),
    [
        (Architecture(80, (256, 256), 25), FusedNetworks),
        (Architecture(1, (64, 64), 4, states=100_000), FusedNetworks),
        (Architecture(80, (2048, 2048), 25), TorchNetworks),
    ],
)
def test_the_faster_back_end_is_chosen_and_the_kernel_without_torch(monkeypatch, shape, faster):
    assert networks.choose_backend(shape, Config()) is faster
    monkeypatch.setattr(networks, "find_spec", lambda name: None)
    assert networks.choose_backend(shape, Config()) is FusedNetworks
