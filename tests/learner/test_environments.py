"""The kinds of environment that users of Gymnasium and Stable-Baselines3 bring."""

from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv
from gymnasium.wrappers import TransformObservation
from gymnasium.wrappers.vector import DictInfoToList
from hypothesis import given
from hypothesis import strategies as st
from stable_baselines3.common.callbacks import StopTrainingOnMaxEpisodes
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from bdpi import BDPI, Explorer
from bdpi.preprocessing.spaces import Spaces
from bdpi_agent.cli.evaluate import measure
from helpers.envs import Counting, CountingWithMethod, KeyAndDoor, Matching, Spaced, seen_as

VECTORS = {
    **{mode.value: partial(SyncVectorEnv, autoreset_mode=mode) for mode in AutoresetMode},
    "processes": partial(AsyncVectorEnv, context="fork"),
    "info_as_a_list": lambda makers: DictInfoToList(VECTORS["SameStep"](makers)),
    "stable_baselines": DummyVecEnv,
}


@pytest.mark.parametrize("kind", [Counting, CountingWithMethod])
@pytest.mark.parametrize("vector", VECTORS)
def test_each_copy_of_a_vector_environment_gives_its_own_true_steps(vector, kind):
    env, steps = VECTORS[vector]([partial(kind, 3), partial(kind, 5, terminal=False)]), []
    agent = BDPI(env).learn(40, steps.append).learn(40, steps.append)
    env.close()
    steps = np.array(steps)
    assert 80 <= agent.num_timesteps == agent.learner.updates == len(steps) <= 82
    counts, streams = steps["obs"][:, 0], steps["stream"]
    assert (steps["next_obs"][:, 0] == counts + 1).all()
    assert (steps["reward"] == steps["action"]).all()
    assert (steps["first"] == (counts == 0)).all()
    assert (steps["masked"].argmax(1) == counts % 3).all()
    for names, stream, last in (
        (("terminated", "success"), 0, 2),
        (("truncated", "failure"), 1, 4),
    ):
        for name in names:
            assert steps[name].any()
            assert (steps[name] == ((streams == stream) & (counts == last))).all()


def test_it_learns_from_a_vector_environment_of_dictionaries():
    space = Dict(thing=Discrete(3), noise=Box(-1, 1, (2,)))
    make = partial(seen_as, lambda state: {"thing": state - 5, "noise": np.zeros(2, "f4")}, space)
    for env in (SyncVectorEnv([make] * 4), make_vec_env(make, 4)):
        assert evaluate_policy(BDPI(env).learn(400), make_vec_env(make, 3)) == (1, 0)


@pytest.mark.parametrize(
    ("space", "show"),
    [
        (MultiDiscrete([7, 7, 2]), lambda x, y, key: np.array([x, y, key])),
        (Tuple([Discrete(7, start=1), Discrete(7), Discrete(2)]), lambda x, y, k: (x + 1, y, k)),
        (
            Dict(cell=Box(0, 6, (2,), int), key=MultiBinary(1)),
            lambda x, y, key: {"cell": np.array([x, y]), "key": np.int8([key])},
        ),
    ],
)
def test_a_grid_of_several_parts_is_learnt_as_its_states_are(tmp_path, space, show):
    env = KeyAndDoor(space, show)
    BDPI(env).learn(2000).save(tmp_path / "model")
    result = measure(BDPI.load(tmp_path / "model"), env, 1, 0)
    assert (result["mean_return"], result["mean_steps"]) == (1, 18)


def test_a_wide_one_hot_code_keeps_its_zeros():
    learner = BDPI(Spaced(MultiDiscrete([6, 100, 100]), Discrete(3))).learner
    features = learner.scaling.features(learner.spaces.encode([[1, 3, 4]]))
    assert np.flatnonzero(learner.scaling.inputs(features)).tolist() == [1, 9, 110]


LEAVES = st.one_of(
    st.builds(Discrete, st.integers(1, 5), start=st.integers(-2, 2)),
    st.builds(MultiDiscrete, st.lists(st.integers(1, 5), min_size=1, max_size=3)),
    st.builds(MultiBinary, st.sampled_from([1, 3, (2, 2)])),
    st.builds(
        Box,
        st.just(-1),
        st.just(2),
        st.sampled_from([(1,), (2, 1)]),
        st.sampled_from([int, np.float32]),
    ),
)
NESTED = st.recursive(
    LEAVES,
    lambda inner: (
        st.builds(Tuple, st.lists(inner, min_size=1, max_size=3))
        | st.builds(Dict, st.dictionaries(st.sampled_from("abc"), inner, min_size=1))
    ),
    max_leaves=5,
)


@given(NESTED)
def test_an_encoding_tells_observations_apart_and_is_the_same_in_a_batch(inner):
    space = Tuple([inner], seed=0)
    spaces, samples = Spaces.of(space, Discrete(2)), [space.sample() for _ in range(6)]
    codes = [spaces.encode(sample) for sample in samples]
    assert all(spaces.encoded.contains(np.asarray(code, spaces.encoded.dtype)) for code in codes)
    plain = {gymnasium.spaces.flatten(space, sample).tobytes() for sample in samples}
    assert len({code.tobytes() for code in codes}) == len(plain)
    utils = gymnasium.vector.utils
    batch = utils.concatenate(space, samples, utils.create_empty_array(space, 6))
    assert (spaces.encode(batch) == codes).all()


@pytest.mark.parametrize(
    ("states", "settings"),
    [
        (False, {}),
        (True, {}),
        (False, {"preset": "abcdqn", "critics": 2, "learning_rate": 0.01, "noise": 0.3}),
    ],
)
def test_a_masked_action_is_never_taken_and_never_counted_on(states, settings):
    env = Counting()  # whose best action, 2, is masked at the last count
    if states:
        env = TransformObservation(env, lambda obs: int(obs[0]), Discrete(4))
    agent = BDPI(env, gamma=0.5, n_step=1, **settings).learn(500)
    assert measure(agent, env, 1, 0)["mean_return"] == 2 + 2 + 1
    learner, seen = agent.learner, 1 if states else [1.0]
    inputs = learner.scaling.inputs(learner.scaling.features(np.array([seen])))
    q = learner.nets.qa.predict(inputs[None].repeat(learner.config.critics, 0))
    assert q[:, 0, 2].mean() / learner.scaling.rewards.gain == pytest.approx(2 + 0.5 * 1, abs=0.15)
    assert agent.predict(seen, action_masks=[False, True, False])[0] == 1
    with pytest.raises(ValueError, match="allows no action"):
        agent.predict(seen, action_masks=[False] * 3)


def test_an_id_a_progress_bar_and_a_tensorboard_log(tmp_path, capsys):
    BDPI("CartPole-v1", tensorboard_log=tmp_path).learn(50).learn(50, progress_bar=True)
    assert "50/50" in capsys.readouterr().out
    BDPI(Counting(), tensorboard_log=tmp_path).learn(30)
    first, second = (EventAccumulator(str(tmp_path / f"BDPI_{n}")).Reload() for n in (1, 2))
    assert first.Scalars("rollout/ep_rew_mean")[-1].step == 100
    assert "rollout/success_rate" not in first.Tags()["scalars"]
    for tag, value in (("rollout/ep_len_mean", 3), ("rollout/success_rate", 1)):
        assert second.Scalars(tag)[-1].value == value


def test_an_explorer_of_ones_own_chooses_actions_and_sees_every_step():
    class AlwaysLast(Explorer):
        seen = 0

        def act(self, observation, masked, stream, rng):
            return self.spaces.actions - 1

        def observe(self, steps, actions):
            self.seen += len(steps)

    steps = []
    agent = BDPI(Matching("state"), explorer=AlwaysLast).learn(20, steps.append)
    assert ({step["action"] for step in steps}, agent.learner.explorer.seen) == ({1}, 20)
    BDPI(Counting(), explorer=AlwaysLast).learn(3, steps.append)  # which asserts its mask
    assert [step["action"] == 2 for step in steps[-3:]] == [True, True, False]


IMAGE, WIDE = Box(0, 255, (36, 36, 3), np.uint8), Box(0, 255, (36, 40, 3), np.uint8)
PAIR = Spaced(Dict(a=Discrete(2), b=Discrete(2)), Discrete(2))


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda env: BDPI("MlpPolicy", env), r"write BDPI\(env\)"),
        (lambda env: BDPI(policy="MlpPolicy", env=env), r"write BDPI\(env\)"),
        (lambda env: BDPI("MlpPolicy", env=env), r"write BDPI\(env\)"),
        (lambda env: BDPI(env, policy_kwargs={"net_arch": [8]}), "write hidden="),
        (lambda env: BDPI(env, verbose=1), "progress_bar=True"),
        (lambda env: BDPI(env, device="auto"), "`cpu`"),
        (lambda env: BDPI(env, gama=0.9), "is gamma meant"),
        (lambda env: BDPI(env, learning_rate=lambda left: left), "write a number"),
        (lambda env: BDPI(env).learn(1, log_interval=4), "leave it out"),
        (lambda env: BDPI(env).learn(1, StopTrainingOnMaxEpisodes(1)), "write a function"),
        (lambda env: BDPI(env).learn(1, lambda locals_, globals_: True), "one argument"),
        (lambda env: BDPI(env).predict(env.reset()), "write obs, info = "),
        (lambda env: BDPI(VecNormalize(make_vec_env("CartPole-v1"))), "norm_obs=False"),
        (lambda env: BDPI("CartPole-v9"), "cannot make CartPole-v9"),
        (lambda env: BDPI(Spaced(Dict(a=IMAGE, b=WIDE), Discrete(2))), "only in their channels"),
        (lambda env: BDPI(env).predict([5, 5], action_masks=np.ones((3, 3))), "one for each"),
        (lambda env: BDPI(env).predict(5, action_masks=np.eye(3)), "one for each"),
        (lambda env: BDPI(PAIR).predict(({"a": 0, "b": 0}, {})), "write obs, info = "),
        (lambda env: BDPI(PAIR).predict([{"a": 0, "b": 0}]), "one array for each part"),
        (lambda env: BDPI(PAIR).predict({"a": 0, "b": [0, 1]}), "different numbers"),
    ],
)
def test_what_is_not_supported_gets_one_line_that_says_what_to_write(call, advice):
    with pytest.raises(ValueError, match=advice) as raised:
        call(Matching("state"))
    assert "\n" not in str(raised.value)
