"""The learner's settings, and the presets."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator


class Config(BaseModel):
    """Every setting of the learner. The defaults are the `default` preset."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    critics: int = Field(4, ge=1, le=256, description="Nc: critics, each a pair of networks")
    critic_iterations: int = Field(4, ge=1, le=100, description="Nt: fits of a critic an update")
    fit_steps: int = Field(3, ge=1, le=1000, description="Adam steps a fit")
    batch_size: int = Field(128, ge=1, le=65_536, description="Steps that each critic draws")
    buffer_size: int = Field(200_000, ge=1, le=10**8, description="Newest steps kept for replay")
    critic_rate: float = Field(1.0, gt=0, le=1, description="α: share of the way to a Q target")
    actor_rate: float = Field(0.3, gt=0, le=1, description="λ: share of the way to greedy")
    gamma: float = Field(0.99, ge=0, lt=1, description="γ: discount a step")
    learning_rate: float = Field(3e-3, gt=0, le=1, description="Adam's rate, for all networks")
    hidden: tuple[Annotated[int, Field(ge=1, le=8192)], ...] = Field(
        (32,), min_length=1, max_length=16, description="tanh units in each hidden layer"
    )
    n_step: int = Field(5, ge=1, le=1000, description="Rewards summed before bootstrapping")
    averaging: float = Field(
        0.98, ge=0, lt=1, description="Share of the acting weights kept an update"
    )
    scale_observations: bool = Field(True, description="Inputs to about ±2, angles as cos and sin")
    octaves: int = Field(3, ge=0, le=8, description="Waves added for each axis of a small space")
    scale_rewards: bool = Field(True, description="Divide rewards by the largest return seen")
    success_share: float = Field(
        0.4, ge=0, le=0.5, description="Share drawn from the best episodes"
    )
    recent_share: float = Field(
        0.25, ge=0, le=0.5, description="Share drawn from the last 300 steps"
    )
    search_steps: int = Field(100_000, ge=0, description="Longest search for a first reward")
    led_episodes: int = Field(3, ge=0, description="Episodes led back to a first success")
    patience: float = Field(
        1.5, ge=0, description="Lead once the actor is this much slower; 0: never"
    )
    backend: Literal["auto", "fused", "torch"] = Field("auto", description="Network back end")
    device: str = Field("cpu", pattern=r"^(cpu|cuda(:\d+)?)$", description="`cpu` or `cuda[:N]`")

    @field_validator("hidden", mode="before")
    @classmethod
    def _one_number_is_one_layer(cls, value: Any) -> Any:
        return [value] if isinstance(value, int | float | str) else value


PRESETS = {
    "default": Config(),
    "paper": Config(
        critics=16,
        critic_iterations=4,
        fit_steps=20,
        batch_size=256,
        buffer_size=20_000,
        critic_rate=0.2,
        actor_rate=0.05,
        gamma=0.99,
        learning_rate=1e-4,
        hidden=(32,),
        n_step=1,
        scale_observations=False,
        scale_rewards=False,
        octaves=0,
        averaging=0,
        success_share=0,
        recent_share=0,
        search_steps=0,
        led_episodes=0,
        patience=0,
    ),
}


def configure(base: str | Config, /, **settings: Any) -> Config:
    """Return a preset, or another configuration, with some settings changed."""
    if isinstance(base, str):
        if base not in PRESETS:
            raise ValueError(f"unknown preset {base!r}: choose from {', '.join(PRESETS)}")
        base = PRESETS[base]
    return Config.model_validate(base.model_dump() | settings)
