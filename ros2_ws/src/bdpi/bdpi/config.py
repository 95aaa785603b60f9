"""The learner's settings, and the presets."""

import math
from typing import Annotated, Any, Literal

from gymnasium.spaces import Box, Space
from pydantic import BaseModel, ConfigDict, Field, field_validator

from bdpi.preprocessing.spaces import is_image, is_small


class Config(BaseModel):
    """Every setting of the learner. The defaults are the `default` preset's for small spaces."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    critics: int = Field(3, ge=1, le=256, description="Nc: critics, each a pair of networks")
    critic_iterations: int = Field(3, ge=1, le=100, description="Nt: fits of a critic an update")
    fit_steps: int = Field(2, ge=1, le=1000, description="Adam steps a fit")
    batch_size: int = Field(128, ge=1, le=65_536, description="Steps that each critic draws")
    buffer_size: int = Field(200_000, ge=1, le=10**8, description="Newest steps kept for replay")
    critic_rate: float = Field(1.0, gt=0, le=1, description="α: share of the way to a Q target")
    actor_rate: float = Field(0.3, gt=0, le=1, description="λ: share of the way to greedy")
    trust_region: float = Field(0.0, ge=0, description="δ: if above 0, λ is 1 − e^−δ")
    actor: Literal["cpi", "mimic", "none"] = Field(
        "cpi", description="The actor's rule; with `none`, one critic plays each episode"
    )
    noise: float = Field(0.0, ge=0, le=1, description="Share of random actions while learning")
    mask_share: float = Field(1.0, ge=0.1, le=1, description="Chance that a critic gets a step")
    update_every: int = Field(1, ge=1, description="K: steps between updates")
    gamma: float = Field(0.99, ge=0, lt=1, description="γ: discount a step")
    learning_rate: float = Field(2e-3, gt=0, le=1, description="Adam's rate, for all networks")
    hidden: tuple[Annotated[int, Field(ge=1, le=8192)], ...] = Field(
        (32,), min_length=1, max_length=16, description="tanh units in each hidden layer"
    )
    n_step: int = Field(5, ge=1, le=1000, description="Rewards summed before bootstrapping")
    averaging: float = Field(
        0.997, ge=0, lt=1, description="Share of the policy kept an update; the rest is the actor"
    )
    scale_observations: bool = Field(True, description="Inputs to about ±2, angles as cos and sin")
    octaves: int = Field(3, ge=0, le=8, description="Waves added for each axis of a small space")
    zoom: float = Field(
        0.0, ge=0, le=10_000, description="Magnify inputs near zero, if there are up to 32"
    )
    return_scale: float = Field(
        5.0, ge=0, le=1000, description="Size given to the largest return seen; 0: no scaling"
    )
    sharpness: float = Field(3.0, ge=1, le=10, description="Power of the actor's odds when acting")
    success_share: float = Field(
        0.4, ge=0, le=0.5, description="Share drawn from the best episodes"
    )
    recent_share: float = Field(
        0.25, ge=0, le=0.5, description="Share drawn from the last 300 steps"
    )
    imagined_share: float = Field(0.4, ge=0, le=0.9, description="Share of imagined steps")
    imagined_scatter: float = Field(
        0.03, ge=0, le=1, description="Of their starts, as a share of each axis"
    )
    tally: bool = Field(True, description="RMax a few discrete states, and replay from counts")
    pooling: float = Field(
        10.0, ge=0, le=1e6, description="In a tally, tries that other states' moves count as"
    )
    search_steps: int = Field(100_000, ge=0, description="Longest search for a first reward")
    search_margin: float = Field(
        0.2, ge=0, le=0.4, description="Share of an axis, at each end, swept last"
    )
    dither: int = Field(
        100, ge=0, description="N: step t is random with odds of N to t, if not led"
    )
    led_episodes: int = Field(3, ge=0, description="Episodes led back to a first success")
    patience: float = Field(
        1.5, ge=0, description="Lead once the actor is this much slower; 0: never"
    )
    backend: Literal["auto", "fused", "torch"] = Field("auto", description="Network back end")
    device: str = Field("cpu", pattern=r"^(cpu|cuda(:\d+)?)$", description="`cpu` or `cuda[:N]`")

    @property
    def greedy_share(self) -> float:
        """The λ in force. The mimic loss is taken against the greedy actions themselves."""
        if self.actor == "mimic":
            return 1.0
        return -math.expm1(-self.trust_region) if self.trust_region else self.actor_rate

    @field_validator("hidden", mode="before")
    @classmethod
    def _one_number_is_one_layer(cls, value: Any) -> Any:
        return [value] if isinstance(value, int | float | str) else value


_PAPER = Config(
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
    return_scale=0,
    sharpness=1,
    octaves=0,
    averaging=0,
    success_share=0,
    recent_share=0,
    imagined_share=0,
    tally=False,
    search_steps=0,
    search_margin=0,
    dither=0,
    led_episodes=0,
    patience=0,
)
_BOOTSTRAPPED = {"actor": "none", "critic_iterations": 1}
FEW_AXES = 6
_FOR_FEW_AXES = Config(return_scale=20, success_share=0.1)
_FOR_VECTORS = Config(
    critics=2,
    critic_iterations=2,
    fit_steps=1,
    learning_rate=7e-4,
    hidden=(64,),
    zoom=200,
    return_scale=20,
    success_share=0.2,
)
_FOR_IMAGES = Config(
    critics=2, critic_iterations=1, fit_steps=1, batch_size=32, learning_rate=1e-4, hidden=(256,)
)
PRESETS = {
    "default": Config(),
    "paper": _PAPER,
    "mimic": _PAPER.model_copy(update={"actor": "mimic"}),
    "abcdqn": _PAPER.model_copy(update={"actor": "none"}),
    "bootstrapped_dqn": _PAPER.model_copy(update=_BOOTSTRAPPED | {"fit_steps": 1}),
    "bootstrapped_dqn_tuned": _PAPER.model_copy(update=_BOOTSTRAPPED),
}


def preset_for(name: str, observation: Space[Any]) -> Config:
    """A preset's settings. Those of `default` depend on the kind of observation."""
    if name not in PRESETS:
        raise ValueError(f"unknown preset {name!r}: choose from {', '.join(PRESETS)}")
    if name == "default" and isinstance(observation, Box) and not is_small(observation):
        if is_image(observation):
            return _FOR_IMAGES
        return _FOR_FEW_AXES if observation.low.size <= FEW_AXES else _FOR_VECTORS
    return PRESETS[name]


def configure(base: Config, /, **settings: Any) -> Config:
    """Return a configuration with some settings changed."""
    return Config.model_validate(base.model_dump() | settings)
