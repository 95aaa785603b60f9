"""A stored policy, of BDPI or of a baseline, and its means over some episodes."""

from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Any, Protocol

from bdpi import BDPI
from bdpi.preprocessing.spaces import Spaces
from bdpi.replay.collector import Env, mask_reader
from bdpi.storage import archive, state
from bdpi_agent.evaluation import room_scores
from bdpi_agent.extras import require_extra
from bdpi_agent.runs.identity import Identity
from bdpi_agent.runs.models import read_model
from table_robot.settings.validation import validate

LONGEST_EPISODE = 100_000  # for environments with no time limit


class Policy(Protocol):
    """BDPI, or a baseline."""

    def predict(self, observation: Any, *, deterministic: bool) -> tuple[Any, Any]: ...


def run_of(stored: archive.Archive, model: Path) -> Identity | None:
    """The run that a checkpoint belongs to. A model has none."""
    return validate(Identity, stored.about["run"], model) if "run" in stored.about else None


def load_policy(model: Path, env: Env) -> tuple[Policy, Env]:
    """A model's policy, and the environment as that policy sees it."""
    stored, spaces = archive.read(model), Spaces.of(env.observation_space, env.action_space)
    if (run := run_of(stored, model)) and run.peer:
        require_extra("stable_baselines3", "peers", run.peer.name)
        from bdpi_agent.research.baselines import models

        env = models.encoded(env)
        state.for_spaces(stored, spaces, model)
        models.restore(agent := models.build(run.peer, env, 0), stored)
        return agent, env
    read_model(str(model), spaces)  # which is stricter than `load`
    return BDPI.load(model, env), env


def greedy(agent: Policy) -> room_scores.Choose:
    """The policy's best action. A baseline is not told which ones are allowed."""

    def choose(observation: Any, allowed: Any) -> int:
        masks = {"action_masks": allowed} if isinstance(agent, BDPI) else {}
        return int(agent.predict(observation, deterministic=True, **masks)[0])

    return choose


def measure(agent: Policy, env: Env, episodes: int, seed: int) -> dict[str, Any]:
    """Means over all episodes. `success_rate` is None where the environment names no success."""
    steps, returns, endings, mask_of = [], [], [], mask_reader(env)
    choose = greedy(agent)
    for episode in range(episodes):
        obs, info = env.reset(seed=None if episode else seed)
        rewards: list[float] = []
        over = False
        while not over and len(rewards) < LONGEST_EPISODE:
            obs, reward, terminated, truncated, info = env.step(choose(obs, mask_of(info)))
            rewards.append(float(reward))
            over = terminated or truncated
        steps.append(len(rewards))
        returns.append(sum(rewards))
        endings.append(info)
    judged = any("is_success" in info for info in endings)
    return {
        "episodes": episodes,
        "success_rate": fmean(bool(info.get("is_success")) for info in endings) if judged else None,
        "mean_steps": fmean(steps),
        "mean_return": fmean(returns),
        "outcomes": Counter(str(info["outcome"]) for info in endings if "outcome" in info),
    }
