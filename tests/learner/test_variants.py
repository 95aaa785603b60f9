"""The papers' other algorithms, as settings of the one learner."""

import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete

from bdpi import BDPI, PRESETS
from helpers.envs import Endless, Matching, Spaced

SMALL = {"critics": 4, "batch_size": 32, "learning_rate": 0.01}


@pytest.mark.parametrize("preset", sorted(set(PRESETS) - {"default"}))
def test_every_preset_learns_and_survives_a_round_trip(tmp_path, preset):
    env = Matching("vector")
    BDPI(env, preset, noise=0.2, **SMALL).learn(300).save(tmp_path / "model")
    agent = BDPI.load(tmp_path / "model")
    assert [agent.predict(env.show(i), deterministic=True)[0] for i in range(3)] == [-1, 0, 1]


def test_without_an_actor_one_critic_plays_each_episode():
    learner = BDPI(Spaced(Box(-9, 9, (5,)), Discrete(6)), "bootstrapped_dqn").learner
    seen = np.random.default_rng(0).uniform(-9, 9, (20, 5)).astype(np.float32)
    greedy = learner.nets.qa.predict(seen[None].repeat(16, axis=0)).argmax(2).tolist()
    ending, followed = np.zeros(1, learner.spaces.step_dtype), set()
    ending["first"] = ending["terminated"] = True
    for _ in range(100):
        followed.add(greedy.index([learner.act(obs) for obs in seen]))
        learner.remember(ending)
    assert len(followed) == 16


def test_noise_replaces_that_share_of_the_actions():
    env = Matching("state")
    agent, steps = BDPI(env, noise=0.3).learn(300), []
    agent.learn(1000, steps.append)
    assert np.mean([step["reward"] for step in steps]) == pytest.approx(1 - 0.3 * 2 / 3, abs=0.04)


def test_a_trust_region_sets_the_actors_rate():
    def actor(**settings):
        return BDPI(Matching("vector"), **settings).learn(5).learner.nets.actor.state()[0]

    assert actor(trust_region=np.log(2)) == pytest.approx(actor(actor_rate=0.5), abs=1e-6)
    assert actor(trust_region=np.log(2)) != pytest.approx(actor(), abs=1e-6)


def test_masks_give_each_step_to_its_own_subset_of_critics():
    learner = BDPI(Endless(True), "paper", mask_share=0.5, critics=4).learner
    learner.remember(np.zeros(400, learner.spaces.step_dtype))
    rows = learner.replay.draw(np.random.default_rng(0), 20_000)
    owned = np.array([np.isin(np.arange(400), own) for own in rows])
    assert owned.mean(1) == pytest.approx([0.5] * 4, abs=0.08)
    assert (owned[0] & owned[1]).mean() == pytest.approx(0.25, abs=0.07)


def test_an_update_comes_every_k_steps():
    assert BDPI(Matching("state"), update_every=7).learn(30).learn(20).learner.updates == 7
