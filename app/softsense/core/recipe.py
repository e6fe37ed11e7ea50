"""How the user wants a model trained."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from softsense.core.network import Activation, Output
from softsense.core.solvers.base import Options
from softsense.core.split import SplitRule


@dataclass(frozen=True)
class Recipe:
    """None leaves the choice to the method and the data."""

    method: str = "auto"
    options: Options | None = None
    hidden: tuple[int, ...] | None = None
    activation: Activation = "tanh"
    output: Output = "linear"
    seed: int = 0
    published: bool = False
    weight_decay: float | None = None
    max_iterations: int | None = None
    max_seconds: float | None = None
    target_rmse: float | None = None
    split: SplitRule = field(default_factory=SplitRule)
    gain_signs: Mapping[str, int] = field(default_factory=dict)
    refit: bool = False
    lab_delay_seconds: float = 0.0
