"""The baselines' settings, with the defaults of the libraries that they are known from."""

from typing import Annotated, Literal

from pydantic import Field, model_validator

from table_robot.settings.validation import Strict

Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1, le=10**8)]


class _Common(Strict):
    gamma: Share = 0.99
    net_arch: tuple[Annotated[int, Field(ge=1, le=8192)], ...] = Field((64, 64), max_length=16)


class DQNSettings(_Common):
    """Exploration falls over `exploration_steps`, so that it does not depend on a run's length."""

    name: Literal["dqn"] = "dqn"
    learning_rate: Share = 1e-4
    buffer_size: Count = 1_000_000
    learning_starts: int = Field(100, ge=0)
    batch_size: Count = 32
    train_freq: Count = 4
    gradient_steps: int = Field(1, ge=-1)
    target_update_interval: Count = 10_000
    exploration_steps: Count = 10_000
    exploration_final_eps: Share = 0.05


class PPOSettings(_Common):
    """On one copy of the environment, as a robot has."""

    name: Literal["ppo"] = "ppo"
    learning_rate: Share = 3e-4
    n_steps: int = Field(2048, ge=2, le=10**6)
    batch_size: int = Field(64, ge=2)
    n_epochs: Count = 10
    gae_lambda: Share = 0.95
    clip_range: Share = 0.2
    ent_coef: float = Field(0.0, ge=0)


class ACERSettings(_Common):
    """As in OpenAI Baselines, but at a constant rate, which does not depend on a run's length."""

    name: Literal["acer"] = "acer"
    learning_rate: Share = 7e-4
    n_steps: Count = 20
    q_coef: float = Field(0.5, ge=0)
    ent_coef: float = Field(0.01, ge=0)
    max_grad_norm: float = Field(10.0, gt=0)
    buffer_size: Count = 50_000
    replay_ratio: float = Field(4.0, ge=0, le=1000)
    replay_start: int = Field(10_000, ge=0)
    c: float = Field(10.0, gt=0)
    alpha: Share = 0.99
    delta: float = Field(1.0, ge=0)

    @model_validator(mode="after")
    def _holds_a_rollout(self) -> "ACERSettings":
        if self.buffer_size < self.n_steps:
            raise ValueError("buffer_size must be at least n_steps")
        return self


Baseline = Annotated[DQNSettings | PPOSettings | ACERSettings, Field(discriminator="name")]
BASELINES: dict[str, type[Baseline]] = {
    "dqn": DQNSettings,
    "ppo": PPOSettings,
    "acer": ACERSettings,
}
