"""The learner's settings, and the presets."""

import math
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from bdpi.preprocessing.spaces import MOST_AXES, Spaces, bounded_axes


class Config(BaseModel):
    """Every setting of the learner. The defaults are the `default` preset's for small spaces."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    critics: int = Field(
        3, ge=1, le=256, description="The number of critics, Nc. Each is a pair of networks."
    )
    critic_iterations: int = Field(
        3, ge=1, le=100, description="How many times each critic is fitted in one update, Nt."
    )
    fit_steps: int = Field(2, ge=1, le=1000, description="The number of Adam steps in one fit.")
    batch_size: int = Field(
        128,
        ge=1,
        le=65_536,
        description="The number of samples that each critic draws for an update.",
    )
    buffer_size: int = Field(
        200_000,
        ge=1,
        le=10**8,
        description="The number of newest steps that the replay buffer keeps.",
    )
    critic_rate: float = Field(
        1.0,
        gt=0,
        le=1,
        description="How far a Q-value is moved towards its target before a fit, α.",
    )
    actor_rate: float = Field(
        0.3,
        gt=0,
        le=1,
        description="How far the actor's target is moved towards a critic's greedy policy, λ.",
    )
    trust_region: float = Field(
        0.0, ge=0, description="A trust region δ for the actor. Above 0, it sets λ to 1 − exp(−δ)."
    )
    actor: Literal["cpi", "mimic", "none"] = Field(
        "cpi",
        description="How the actor learns: by conservative policy iteration (`cpi`), by imitating"
        " the critics (`mimic`), or not at all (`none`).",
    )
    noise: float = Field(
        0.0,
        ge=0,
        le=1,
        description="A fixed share of the actor's actions that is replaced by random ones while "
        "learning.",
    )
    mask_share: float = Field(
        1.0,
        ge=0.1,
        le=1,
        description="The probability that a critic may learn from a given step (its bootstrap "
        "mask).",
    )
    update_every: int = Field(1, ge=1, description="The number of steps between two updates, K.")
    gamma: float = Field(0.99, ge=0, lt=1, description="The discount factor, γ.")
    learning_rate: float = Field(
        2e-3, gt=0, le=1, description="Adam's learning rate, for all networks."
    )
    rate_decay: int = Field(
        0,
        ge=0,
        description="After N updates, the learning rate is divided by √(1 + N / this). With 0 it "
        "stays as it is.",
    )
    hidden: tuple[Annotated[int, Field(ge=1, le=8192)], ...] = Field(
        (32,),
        min_length=1,
        max_length=16,
        description="The number of tanh units in each hidden layer.",
    )
    n_step: int = Field(
        5,
        ge=1,
        le=1000,
        description="The number of rewards that a target sums before it uses a critic's estimate.",
    )
    averaging: float = Field(
        0.997,
        ge=0,
        lt=1,
        description="The policy is a moving average of the actor's weights, and keeps this share "
        "of itself at each update.",
    )
    scale_observations: bool = Field(
        True,
        description="Whether inputs are scaled to about ±2, with angles given as their cosine and"
        " sine.",
    )
    octaves: int = Field(
        3,
        ge=0,
        le=8,
        description="The number of frequencies of Fourier features for each axis of a small space.",
    )
    zoom: float = Field(
        0.0,
        ge=0,
        le=10_000,
        description="The gain of the symlog features, which magnify small values of up to 32 "
        "axes. With 0 there are none.",
    )
    return_scale: float = Field(
        5.0,
        ge=0,
        le=1000,
        description="Rewards are scaled so that the largest return seen has this size. With 0 "
        "they stay exactly as they are.",
    )
    sharpness: float = Field(
        3.0,
        ge=1,
        le=10,
        description="The inverse temperature: the actor's probabilities are raised to this power "
        "before an action is drawn.",
    )
    success_share: float = Field(
        0.4,
        ge=0,
        le=0.5,
        description="The share of replayed samples that comes from the best episodes.",
    )
    recent_share: float = Field(
        0.25,
        ge=0,
        le=0.5,
        description="The share of replayed samples that comes from the last 300 steps.",
    )
    imagined_share: float = Field(
        0.4,
        ge=0,
        le=0.9,
        description="The share of each batch that comes from Dyna rollouts in the dynamics model.",
    )
    imagined_scatter: float = Field(
        0.03,
        ge=0,
        le=1,
        description="How far from a successful path a Dyna rollout begins, as a standard "
        "deviation in shares of each axis's range.",
    )
    mirror: bool = Field(
        True,
        description="Whether half of the replayed samples are mirrored, where the environment says "
        "how.",
    )
    tally: bool = Field(
        True,
        description="Whether a few discrete states get a tabular model, with R-max exploration.",
    )
    pooling: float = Field(
        10.0,
        ge=0,
        le=1e6,
        description="The weight of the tabular model's shared transition prior, counted in tries "
        "of an action. With 0 there is none.",
    )
    search_steps: int = Field(
        100_000,
        ge=0,
        description="The step after which the explorer stops searching, and R-max stops "
        "exploring. With 0 there is also no guide policy, and there are no Dyna rollouts.",
    )
    search_margin: float = Field(
        0.2,
        ge=0,
        le=0.4,
        description="The share of each axis, at either end, that the coverage planner visits last.",
    )
    dither: int = Field(
        100,
        ge=0,
        description="The N of ε-greedy exploration: at step t, the actor's action is random with "
        "probability N / (N + t).",
    )
    led_episodes: int = Field(
        3,
        ge=0,
        description="The number of episodes that the guide policy drives after the first success.",
    )
    patience: float = Field(
        1.5,
        ge=0,
        description="The guide policy takes over once the actor has used this many times the "
        "steps of the planned route. With 0 it never does.",
    )
    backend: Literal["auto", "fused", "torch"] = Field(
        "auto",
        description="What runs the networks: the Numba kernel (`fused`), PyTorch (`torch`), or "
        "the faster of the two (`auto`).",
    )
    device: str = Field(
        "cpu",
        pattern=r"^(cpu|cuda(:\d+)?)$",
        description="Where PyTorch runs: `cpu`, `cuda` or `cuda:N`.",
    )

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
_FOR_DENSE_REWARDS = Config(
    critics=1,
    critic_iterations=1,
    fit_steps=1,
    actor="mimic",
    buffer_size=500_000,
    noise=0.1,
    gamma=0.8,
    learning_rate=1.5e-3,
    rate_decay=5_000,
    hidden=(128, 128),
    n_step=1,
    averaging=0.995,
    return_scale=0,
    sharpness=2,
    success_share=0,
    recent_share=0,
    imagined_share=0,
    search_steps=0,
    dither=0,
)
PRESETS = {
    "default": Config(),
    "paper": _PAPER,
    "mimic": _PAPER.model_copy(update={"actor": "mimic"}),
    "abcdqn": _PAPER.model_copy(update={"actor": "none"}),
    "bootstrapped_dqn": _PAPER.model_copy(update=_BOOTSTRAPPED | {"fit_steps": 1}),
    "bootstrapped_dqn_tuned": _PAPER.model_copy(update=_BOOTSTRAPPED),
}


def preset_for(name: str, spaces: Spaces) -> Config:
    """A preset's settings. Those of `default` depend on the kind of observation."""
    if name not in PRESETS:
        raise ValueError(f"unknown preset {name!r}: choose from {', '.join(PRESETS)}")
    if name != "default" or spaces.kind == "state":
        return PRESETS[name]
    if spaces.image:
        return _FOR_IMAGES
    if spaces.dense_reward:
        return _FOR_DENSE_REWARDS
    if spaces.continuous and spaces.size <= MOST_AXES and bounded_axes(spaces.encoded).all():
        return PRESETS[name]
    return _FOR_FEW_AXES if spaces.size <= FEW_AXES else _FOR_VECTORS


def configure(base: Config, /, **settings: Any) -> Config:
    """Return a configuration with some settings changed."""
    return Config.model_validate(base.model_dump() | settings)
