"""The replay buffer and the scaling."""

from itertools import takewhile

import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete
from gymnasium.wrappers import TransformObservation
from hypothesis import given
from hypothesis import strategies as st

from bdpi import BDPI
from bdpi.config import PRESETS, preset_for
from bdpi.preprocessing.spaces import Spaces
from helpers.envs import Matching, Spaced

NUMBERS = Box(-np.inf, np.inf, (1,))


def learner_for(observation=NUMBERS, **settings):
    return BDPI(Spaced(observation, Discrete(2)), **settings).learner


def numbered_steps(learner, episodes):
    """Step i observes i, pays i + 1 and leads to i + 0.5."""
    steps = np.zeros(sum(length for length, _ in episodes), learner.spaces.step_dtype)
    steps["obs"][:, 0] = np.arange(len(steps))
    steps["next_obs"], steps["reward"] = steps["obs"] + 0.5, np.arange(len(steps)) + 1
    start = 0
    for length, ending in episodes:
        steps["first"][start] = True
        start += length
        if ending != "aborted":
            steps[ending][start - 1] = True
    return steps


ENDINGS = st.sampled_from(["terminated", "truncated", "aborted"])


@given(
    st.lists(st.tuples(st.integers(1, 9), ENDINGS), min_size=1, max_size=6),
    st.integers(1, 30),
    st.integers(1, 12),
)
def test_returns_stop_at_the_end_of_an_episode_and_of_the_buffer(episodes, capacity, chunk):
    learner = learner_for(buffer_size=capacity, n_step=3, gamma=0.5, critics=1)
    steps = numbered_steps(learner, episodes)
    for start in range(0, len(steps), chunk):
        learner.remember(steps[start : start + chunk])
    batch = learner.replay.batch(np.arange(len(learner.replay))[None])
    assert sorted(batch.obs[0, :, 0]) == list(range(len(steps)))[-capacity:]
    for row, first in enumerate(batch.obs[0, :, 0].astype(int)):
        last = first
        while last - first < 2 and last + 1 < len(steps) and not steps["first"][last + 1]:
            last += 1
        assert batch.next_obs[0, row, 0] == last + 0.5
        assert batch.reward[0, row] == sum(
            (i + 1) * 0.5 ** (i - first) for i in range(first, last + 1)
        )
        assert batch.discount[0, row] == (not steps["terminated"][last]) * 0.5 ** (last - first + 1)


def test_a_share_of_each_batch_comes_from_the_best_episodes():
    learner = learner_for(success_share=0.25, recent_share=0, return_scale=5)
    steps = numbered_steps(learner, [(5000, "terminated"), (10, "terminated"), (5000, "truncated")])
    steps["reward"] = 0
    steps["reward"][[4999, 5009]] = -50, 100
    learner.remember(steps)
    rows = learner.replay.draw(np.random.default_rng(0), 128)
    assert ((rows >= 5000) & (rows < 5010)).mean() == pytest.approx(0.25, abs=0.01)
    assert learner.scaling.rewards.gain == 5 / 100


def test_bounds_give_the_scale_and_mark_an_angle():
    scaling = learner_for(
        Box(np.float32([0, -np.pi, 3]), np.float32([10, np.pi, 3])), octaves=0
    ).scaling
    inputs = scaling.inputs(scaling.features(np.array([[10, np.pi, 3], [0, -np.pi / 2, 3]])))
    assert inputs == pytest.approx(np.array([[2, -1, 0, 0], [-2, 0, 0, -1]]), abs=1e-6)


def test_symlog_features_add_a_closer_look_at_zero_in_proportion_to_the_bounds():
    scaling = learner_for(Box(np.float32([-5, -np.inf]), np.float32([2, np.inf])), zoom=30).scaling
    first, second = np.arcsinh(30 / 5 * 0.5), np.arcsinh(30 / 6 * 2)
    assert scaling.features(np.array([[-0.5, 2]]))[0] == pytest.approx(
        [-0.5, 2, 0.5, -first, first, 2, second, second]
    )
    assert learner_for(Box(-1, 1, (33,)), zoom=30).scaling.width == 33


@pytest.mark.parametrize(
    ("space", "hidden", "return_scale"),
    [
        (Box(0, 1, (4,)), 32, 5),
        (Box(0, np.inf, (1,)), 32, 20),
        (Box(0, 1, (6,)), 32, 20),
        (Box(0, 1, (7,)), 64, 20),
        (Box(0, 255, (36, 36, 3), np.uint8), 256, 5),
    ],
)
def test_the_default_preset_follows_the_kind_of_observation(space, hidden, return_scale):
    config = preset_for("default", spaces := Spaces.of(space, Discrete(2)))
    assert (config.hidden, config.return_scale) == ((hidden,), return_scale)
    assert preset_for("paper", spaces) == PRESETS["paper"]


def test_without_bounds_the_data_gives_the_scale():
    learner = learner_for()
    steps = numbered_steps(learner, [(3000, "truncated")])
    for part in np.split(steps, [1, 2, 1000]):
        learner.remember(part)
    inputs = learner.scaling.inputs(learner.scaling.features(steps["obs"]))
    assert (inputs.mean(), inputs.std()) == pytest.approx((0, 1), abs=0.01)


@pytest.mark.parametrize(
    ("field", "value"), [("reward", np.nan), ("next_obs", np.inf), ("action", 2)]
)
def test_a_bad_step_never_enters_the_buffer(field, value):
    learner = learner_for()
    steps = numbered_steps(learner, [(3, "terminated")])
    steps[field][2] = value
    with pytest.raises(ValueError, match=r"not finite|outside"):
        learner.remember(steps)
    assert not len(learner.replay)


@given(st.lists(st.tuples(st.integers(0, 2), st.booleans()), min_size=1), st.integers(1, 30))
def test_a_return_follows_its_own_stream_however_the_streams_take_turns(turns, capacity):
    learner = learner_for(buffer_size=capacity, n_step=3, gamma=0.5, critics=1)
    steps = numbered_steps(learner, [(len(turns), "aborted")])
    steps["stream"], steps["first"] = zip(*turns, strict=True)
    chains = {}
    for number, (stream, _) in enumerate(turns):
        later = [n for n in range(number + 1, len(turns)) if turns[n][0] == stream]
        chains[number] = [number, *takewhile(lambda n: not turns[n][1], later)][:3]
        if len(chains[number]) > 1:
            steps["next_obs"][number] = chains[number][1]
    learner.remember(steps)
    batch = learner.replay.batch(np.arange(len(learner.replay))[None])
    for row, first in enumerate(batch.obs[0, :, 0].astype(int)):
        assert batch.next_obs[0, row] == steps["next_obs"][chains[first][-1]]
        assert batch.reward[0, row] == sum((n + 1) * 0.5**k for k, n in enumerate(chains[first]))


@pytest.mark.parametrize(("preset", "last"), [("default", -50 - 99), ("paper", -50)])
def test_a_failure_also_pays_for_the_steps_that_it_saves(preset, last):
    learner = learner_for(preset=preset, n_step=1, critics=1)
    steps = numbered_steps(learner, [(3, "terminated")])
    steps["reward"], steps["failure"][-1] = [-1, -1, -50], True
    learner.remember(steps)
    assert learner.replay.batch(np.arange(3)[None]).reward[0] == pytest.approx([-1, -1, last])


@pytest.mark.parametrize(
    ("low", "high", "middle", "step"),
    [
        (5e7 - 1, 5e7 + 1, 5e7, 1),
        (-np.inf, np.inf, 5e7, 1),
        (-np.inf, np.inf, 90, 0.01),
        (-np.inf, np.inf, 0, 1e-6),
    ],
)
def test_it_learns_from_small_differences_wherever_they_lie(tmp_path, low, high, middle, step):
    env = TransformObservation(
        Matching("state"),
        lambda state: np.array([middle + step * (state - 6)]),
        Box(low, high, (1,), np.float64),
    )
    BDPI(env).learn(500).save(tmp_path / "model")
    seen = middle + step * np.array([[-1.0], [0], [1]])
    assert BDPI.load(tmp_path / "model").predict(seen, deterministic=True)[0].tolist() == [-1, 0, 1]


@pytest.mark.parametrize("backend", ["fused", "torch"])
def test_only_visited_states_have_weights_and_widening_forgets_nothing(tmp_path, backend):
    agent = BDPI(Spaced(Discrete(1_000_000, start=7), Discrete(2)), backend=backend)
    learner, steps = agent.learner, np.zeros(1500, agent.learner.spaces.step_dtype)
    steps["obs"] = steps["next_obs"] = 7 + 600 * np.arange(1500)[::-1]
    steps["action"], steps["reward"] = np.arange(1500) % 2, 1
    steps["first"] = steps["terminated"] = True
    learner.remember(steps[:10])
    learner.after_steps(10)
    before = learner.probabilities(steps["obs"][:10])
    assert learner.policy.architecture.states == 1024
    learner.remember(steps[10:])
    assert learner.policy.architecture.states == 2048
    assert (learner.probabilities(steps["obs"][:10]) == before).all()
    learner.after_steps(10)
    agent.save(tmp_path / "model")
    seen = np.append(steps["obs"], 8)
    assert BDPI.load(tmp_path / "model").learner.probabilities(seen) == pytest.approx(
        learner.probabilities(seen), abs=1e-6
    )
