"""Whether a candidate has proved itself: paired tests over simulated starts."""

import math
from typing import NamedTuple

import numpy as np

from bdpi.networks.base import Array
from table_sim.rooms.robots import CONTACT, DOCKED

SURE, FAIRLY_SURE = 2.58, 1.64  # standard errors: one-sided, at 0.5% and at 5%
OWN_MARGIN, OTHER_MARGIN = 0.01, 0.03  # of the success rate
LEAST_GAIN = 0.1  # in mean return, whose unit is a second


class Trial(NamedTuple):
    """The episodes of two policies from the same starts, on the same bases."""

    old: Array
    new: Array

    def is_no_worse(self, margin: float) -> bool:
        """It docks as often, by more than luck could hide of a loss of `margin`."""
        gained = _docked(self.new).astype(float) - _docked(self.old)
        # One more disagreement is counted, or a few starts without any would prove everything.
        error = math.sqrt(gained.var() * len(gained) + 1) / len(gained)
        touches_more = (self.new["outcome"] == CONTACT).sum() > (
            self.old["outcome"] == CONTACT
        ).sum()
        lowest = gained.mean() - FAIRLY_SURE * error
        return bool(gained.mean() >= 0 and lowest > -margin and not touches_more)

    def is_better(self) -> bool:
        """Its return, which counts time, comfort and precision, is surely higher."""
        gained = self.new["reward"] - self.old["reward"]
        error = gained.std(ddof=1) / math.sqrt(len(gained))
        return bool(gained.mean() > max(SURE * error, LEAST_GAIN))

    def __str__(self) -> str:
        both = _docked(self.old) & _docked(self.new)
        text = f"docked {_docked(self.new).sum()} of {len(both)} against {_docked(self.old).sum()}"
        if not both.any():
            return text
        new, old = (np.mean(each["seconds"][both]) for each in (self.new, self.old))
        return f"{text}, in {new:.1f} s against {old:.1f} s"


def objection(own: Trial, other: Trial) -> str:
    """Why a candidate may not drive, or nothing.

    `own` is against the policy in service, at the robot's docks. `other` is against the first
    policy, in rooms that it has not learnt, so that no series of small losses can add up.
    """
    if not own.is_no_worse(OWN_MARGIN):
        return "it may fail or touch more often"
    if not own.is_better():
        return "it is not clearly better"
    return "" if other.is_no_worse(OTHER_MARGIN) else "it may do worse in other rooms"


def _docked(episodes: Array) -> Array:
    return episodes["outcome"] == DOCKED
