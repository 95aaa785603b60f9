"""`bdpi eval`: how well a greedy policy does."""

import json
from collections import Counter
from statistics import fmean
from typing import Any, Protocol

from bdpi import BDPI
from bdpi.preprocessing.spaces import Spaces
from bdpi.replay.collector import Env, mask_reader
from bdpi.storage import archive, state
from bdpi_agent.extras import require_extra
from bdpi_agent.options import EvalOptions
from bdpi_agent.runs.folders import stored_task
from bdpi_agent.runs.identity import Identity
from bdpi_agent.runs.models import find_model, read_model
from bdpi_agent.training.environments import import_modules, make_env
from table_robot.settings.validation import validate

LONGEST_EPISODE = 100_000  # for environments with no time limit


class Policy(Protocol):
    """BDPI, or a baseline."""

    def predict(self, observation: Any, *, deterministic: bool) -> tuple[Any, Any]: ...


def evaluate(options: EvalOptions) -> None:
    """Play the episodes and print the result."""
    import_modules(options.modules)
    stored = archive.read(model := find_model(options.model))
    run = validate(Identity, stored.about["run"], model) if "run" in stored.about else None
    if run and run.env_id:
        if options.task or options.random_start or options.slip or options.noise:
            raise ValueError(
                f"{model} learnt {run.env_id}, which has no task, start or physics to set"
            )
        env = make_env(run.env_id, **run.env_arguments)
    elif task := options.task or stored_task(stored):
        env = make_env(
            "bdpi/TableBullet-v0",
            task=task,
            start="random" if options.random_start else "varied",
            slip=options.slip,
            noise=options.noise,
        )
    else:
        raise ValueError(
            f"{model} does not say which task it learnt: give --task if that was a docking task, "
            "and otherwise evaluate it from Python"
        )
    with env:
        agent: Policy
        spaces = env.observation_space, env.action_space
        if run and run.peer:
            require_extra("stable_baselines3", "peers", run.peer.name)
            from bdpi_agent.research.baselines import models

            env = models.encoded(env)
            state.for_spaces(stored, Spaces.of(*spaces), model)
            models.restore(agent := models.build(run.peer, env, 0), stored)
        else:
            read_model(str(model), Spaces.of(*spaces))  # which is stricter than `load`
            agent = BDPI.load(model, env)
        result = measure(agent, env, options.episodes, options.seed or 0)
    if options.json:
        print(json.dumps(result))
        return
    share = result["success_rate"]  # given as a count, as 997 of 1,000 would round to 100%
    rate = "" if share is None else f"{round(share * options.episodes)} succeeded, "
    print(
        f"{options.episodes} episodes: {rate}mean steps {result['mean_steps']:.1f}, "
        f"mean return {result['mean_return']:.4g}"
    )


def measure(agent: Policy, env: Env, episodes: int, seed: int) -> dict[str, Any]:
    """Means over all episodes. `success_rate` is None where the environment names no success."""
    steps, returns, endings, mask_of = [], [], [], mask_reader(env)
    for episode in range(episodes):
        obs, info = env.reset(seed=None if episode else seed)
        rewards: list[float] = []
        over = False
        while not over and len(rewards) < LONGEST_EPISODE:
            masks = {"action_masks": mask_of(info)} if isinstance(agent, BDPI) else {}
            action, _ = agent.predict(obs, deterministic=True, **masks)
            obs, reward, terminated, truncated, info = env.step(int(action))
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
