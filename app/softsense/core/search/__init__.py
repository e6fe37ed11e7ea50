"""The methods that search for a model: they choose inputs, delays and settings by cross-validation."""

from dataclasses import dataclass
from typing import Literal

from softsense.core.solvers.base import Options, option

Kind = Literal["ridge", "lasso", "pls", "network", "kernel"]


@dataclass(frozen=True)
class SearchOptions(Options):
    max_delay_seconds: float | None = option(
        None,
        "The longest dead time to try; without timestamps, in rows. 0 uses no past. "
        "Default: two hours, but from 12 to 120 samples, and none if samples are four hours apart or more.",
        ge=0,
        le=1e8,
    )
    distrust: bool = option(True, "Leave out rows that look like wrong labs or a shutdown.")


@dataclass(frozen=True)
class Family:
    summary: str
    kinds: tuple[Kind, ...]
    options: type[Options] = SearchOptions


SEARCHES = {
    "auto": Family(
        "Finds delays, selects inputs, and picks the model that holds best on rows it did not see",
        ("lasso", "ridge", "pls", "network", "kernel"),
    ),
    "linear": Family("A regularised linear equation, with the same delays and selection", ("lasso", "ridge")),
    "pls": Family("Partial least squares, with the same delays and selection", ("pls",)),
}
