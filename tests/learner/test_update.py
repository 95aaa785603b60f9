"""The update rule, against the authors' figures and against plain autograd."""

import numpy as np
import pytest
import torch
from gymnasium.spaces import Box, Discrete
from numba import njit

from bdpi import BDPI
from bdpi.networks.base import LINEAR
from bdpi.networks.kernel import simd
from bdpi.update import update
from helpers.envs import Spaced

BACK_ENDS = {
    "fused": {"backend": "fused"},
    "torch": {"backend": "torch"},
    "cuda": {"device": "cuda"},
}


def learner_for(observation, actions, backend, **settings):
    if backend == "cuda" and not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    env = Spaced(observation, Discrete(actions))
    return BDPI(env, "paper", **BACK_ENDS[backend], **settings).learner


@pytest.mark.parametrize("backend", BACK_ENDS)
def test_two_updates_match_the_authors_implementation(test_data, backend):
    data = np.load(test_data / "conformance" / "two_updates.npz")
    learner = learner_for(Box(-4, 4, (3,)), 3, backend=backend)
    steps = np.zeros(1000, learner.spaces.step_dtype)
    for field in ("obs", "action", "reward", "next_obs", "terminated"):
        steps[field] = data[field]
    steps["first"] = True
    learner.remember(steps)

    def weights(when, role, networks):
        shape = networks.architecture
        return shape.join({part: data[f"{when}_{role}_{part}"] for part in shape.shapes})

    for role, networks in vars(learner.nets).items():
        networks.set_state(weights("before", role, networks), *networks.state()[1:])
    for order, rows in zip(data["critic_order"], data["batch_rows"], strict=True):
        batch = learner.replay.batch(rows[np.argsort(order)].astype(int))
        update(learner.nets, batch, order, learner.config)
    for role, networks in vars(learner.nets).items():
        assert abs(networks.state()[0] - weights("after", role, networks)).max() < 1e-5


class Plain:
    """One network as anyone would write it in PyTorch."""

    def __init__(self, networks, index):
        shape, self.config = networks.architecture, networks.config
        layers, self.mimics = [], networks.head != LINEAR and self.config.actor == "mimic"
        for number, size in enumerate(shape.layers):
            if len(size) == 4:
                layers += [
                    torch.nn.Conv2d(size[1], size[0], size[2], (4, 2, 1)[number]),
                    torch.nn.ReLU(),
                ]
            else:
                layers += [torch.nn.Flatten(), torch.nn.Linear(size[1], size[0]), torch.nn.Tanh()]
        last = torch.nn.Identity() if networks.head == LINEAR else torch.nn.Softmax(1)
        self.net = torch.nn.Sequential(*layers[:-1], last)
        torch.nn.utils.vector_to_parameters(
            torch.tensor(networks.state()[0][index]), self.net.parameters()
        )
        self.adam = torch.optim.Adam(self.net.parameters(), self.config.learning_rate)

    def __call__(self, x):
        return self.net(x).detach()

    def fit(self, x, y):
        for _ in range(self.config.fit_steps):
            self.adam.zero_grad()
            if self.mimics:
                torch.nn.functional.nll_loss(self.net(x).log(), y.argmax(1)).backward()
            else:
                torch.nn.functional.mse_loss(self.net(x), y).backward()
            self.adam.step()

    def weights(self):
        return torch.nn.utils.parameters_to_vector(self.net.parameters()).detach().numpy()


def plain_update(plain, batch, order, config, encode):
    actor, rows = plain["actor"][0], torch.arange(config.batch_size)
    for c in order:
        obs, next_obs, action = encode(batch.obs[c]), encode(batch.next_obs[c]), batch.action[c]
        for _ in range(config.critic_iterations):
            qa, qb = plain["qa"][c], plain["qb"][c]
            q, best = qa(obs), qa(next_obs).argmax(1)
            value = torch.minimum(qa(next_obs), qb(next_obs))[rows, best]
            target = torch.tensor(batch.reward[c]) + torch.tensor(batch.discount[c, :, 0]) * value
            q[rows, action] += config.critic_rate * (target - q[rows, action])
            qa.fit(obs, q)
            plain["qa"][c], plain["qb"][c] = qb, qa
        greedy = torch.nn.functional.one_hot(q.argmax(1), q.shape[1])
        target = (1 - config.actor_rate) * actor(obs) + config.actor_rate * greedy
        actor.fit(obs, greedy if config.actor == "mimic" else target)


LAYERED = [
    (Box(-1, 1, (1,)), 2, 7, 1),
    (Box(-1, 1, (8,)), 4, 50, 100),
    (Discrete(11), 5, 16, 70),
    (Discrete(3000), 3, 9, 150),  # most states are missing from each batch
    (Box(-1, 1, (2, 3)), 3, (9, 5), 20),
    (Discrete(6), 2, (4, 4, 4), 9),
    (Box(-1, 1, (37,)), 25, (67, 34), 65),  # whole tiles, and every kind of edge
    (Box(-1, 1, (5,)), 3, (3, 1, 18, 6, 17), 600),  # the batch goes back in two parts
    (Discrete(3000), 6, (19, 33), 150),
]
IMAGES = [
    (Box(0, 255, (36, 44, 3), np.uint8), 3, 8, 5),
    (Box(0, 255, (2, 40, 36), np.uint8), 2, 8, 4),
]


@pytest.mark.parametrize(
    ("backend", "observation", "actions", "hidden", "batch_size"),
    [("fused", *case) for case in LAYERED]
    + [(backend, *case) for backend in ("torch", "cuda") for case in LAYERED + IMAGES],
)
@pytest.mark.parametrize("actor", ["cpi", "mimic"])
def test_updates_match_plain_autograd(backend, observation, actions, hidden, batch_size, actor):
    sizes = {"hidden": hidden, "batch_size": batch_size, "critics": 3, "critic_iterations": 3}
    learner = learner_for(observation, actions, backend=backend, fit_steps=4, actor=actor, **sizes)
    rng, steps = np.random.default_rng(0), np.zeros(200, learner.spaces.step_dtype)
    observation.seed(0)
    for field in ("obs", "next_obs"):
        steps[field] = [observation.sample() for _ in steps]
    steps["action"], steps["reward"] = rng.integers(actions, size=200), rng.normal(size=200)
    steps["terminated"], steps["first"] = rng.random(200) < 0.2, True
    learner.remember(steps)

    def encode(x):
        x = torch.tensor(x)
        if isinstance(observation, Discrete):
            return torch.nn.functional.one_hot(
                x[:, 0].long(), learner.scaling.one_hot_width
            ).float()
        if x.dtype == torch.uint8:
            return (x.permute(0, 3, 1, 2) if x.shape[-1] == 3 else x) / 255
        return x

    before = {role: networks.state()[0] for role, networks in vars(learner.nets).items()}
    plain = {
        role: [Plain(networks, i) for i in range(len(before[role]))]
        for role, networks in vars(learner.nets).items()
    }
    for _ in range(2):
        batch, order = (
            learner.replay.batch(learner.replay.draw(rng, batch_size)),
            rng.permutation(3),
        )
        update(learner.nets, batch, order, learner.config)
        plain_update(plain, batch, order, learner.config, encode)
    for role, networks in vars(learner.nets).items():
        expected = np.stack([net.weights() for net in plain[role]])
        assert abs(expected - before[role]).max() > 1e-3
        assert abs(networks.state()[0] - expected).max() < 1e-5


def test_the_kernels_tanh_and_exp_are_accurate():
    @njit
    def apply(x, tanh, exp):
        for row in range(len(x)):
            simd.store(tanh, row, simd.tanh(simd.load(x, row)))
            simd.store(exp, row, simd.exp(simd.minimum(simd.load(x, row), 0.0)))

    x = np.linspace(-24, 24, 1000 * simd.LANES, dtype=np.float32).reshape(-1, simd.LANES)
    tanh, exp = np.empty_like(x), np.empty_like(x)
    apply(x, tanh, exp)
    assert abs(tanh - np.tanh(x.astype(float))).max() < 1.5e-6
    assert abs(exp / np.exp(np.minimum(x, 0).astype(float)) - 1).max() < 3e-6
