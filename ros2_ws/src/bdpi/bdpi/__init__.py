"""Bootstrapped Dual Policy Iteration: one actor, many off-policy critics."""

from bdpi.agent import BDPI
from bdpi.config import PRESETS, Config
from bdpi.exploration.base import Explorer

__all__ = ["BDPI", "PRESETS", "Config", "Explorer"]
