"""The tests that promote a policy, and those that withdraw it."""

import numpy as np
import pytest

from bdpi_agent.runs.episodes import Episode
from bdpi_agent.service.probation import PROBATION, Records
from bdpi_agent.service.promotion import Trial, objection
from table_sim.rooms.robots import CONTACT, DOCKED, TIMEOUT
from table_sim.rooms.trials import EPISODE


def played(rng, success, slower=0.0, starts=384):
    """The starts differ in length, and do so alike for every policy."""
    episodes, docked = np.zeros(starts, EPISODE), rng.random(starts) < success
    seconds = np.linspace(8, 25, starts) + slower + rng.normal(0, 1, starts)
    episodes["outcome"] = np.where(docked, DOCKED, TIMEOUT)
    episodes["seconds"] = np.where(docked, seconds, 45)
    episodes["reward"] = -episodes["seconds"]
    return episodes


def share_promoted(old, new, slower=0.0, elsewhere=1.0):
    rng = np.random.default_rng(0)
    verdicts = [
        objection(
            Trial(played(rng, old), played(rng, new, slower)),
            Trial(played(rng, 0.97, starts=192), played(rng, elsewhere, starts=192)),
        )
        for _ in range(300)
    ]
    return verdicts.count("") / len(verdicts)


def test_a_candidate_is_promoted_only_if_it_is_surely_better():
    assert share_promoted(0.8, 0.98) > 0.99
    assert share_promoted(1.0, 1.0, slower=-0.5) > 0.99
    assert share_promoted(0.95, 0.95) < 0.02
    assert share_promoted(1.0, 1.0, slower=0.3) == 0


def test_speed_does_not_make_up_for_failures_here_or_in_other_rooms():
    assert share_promoted(0.99, 0.96, slower=-5) < 0.01
    assert share_promoted(0.8, 0.98, elsewhere=0.9) < 0.02


def test_one_more_contact_refuses_a_candidate():
    rng = np.random.default_rng(0)
    own, other = (Trial(played(rng, 0.5), played(rng, 1.0)) for _ in range(2))
    assert not objection(own, other)
    own.new["outcome"][0] = CONTACT
    assert "touch" in objection(own, other)


def verdict(old, new, pace=1.0):
    """A letter for each try: docked, timed out, corrected by a person, or cancelled."""
    outcomes, rng = {"t": "timeout", "c": "aborted"}, np.random.default_rng(0)
    tries = [(1, 1.0, each) for each in old] + [(2, pace, each) for each in new]
    episodes = []
    for number, (policy, factor, each) in enumerate(tries, 1):
        route = rng.uniform(8, 25)
        room = "desk", route * factor * rng.uniform(0.9, 1.1), route, policy
        episodes.append(Episode(number, 1, 1, 0, outcomes.get(each, "docked"), each != "p", *room))
    records = Records(episodes)
    assert not records.add(episodes)  # none counts twice
    return records.why_worse(2, 1)


@pytest.mark.parametrize(
    ("old", "new", "worse"),
    [
        ("d" * 10, "t", False),
        ("d" * 10, "tt", True),
        ("d" * 10, "pp", True),
        ("d" * 10, "cccccd", False),
        ("dt" * 5, "ttd", False),
        ("d" * 50, "dddddddddt" * 4, True),
        ("d" * 50, "d" * PROBATION + "t" * 10, False),
    ],
)
def test_a_policy_on_probation_may_not_fail_more_often(old, new, worse):
    assert bool(verdict(old, new)) == worse


def test_a_policy_on_probation_may_be_slower_only_if_it_fails_less():
    assert "longer" in verdict("d" * 20, "d" * 8, pace=1.3)
    assert not verdict("d" * 20, "d" * 8, pace=1.03)
    assert not verdict("dt" * 10, "d" * 8, pace=1.3)
