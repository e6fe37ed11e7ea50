"""What a user may ask of a training job, and the recipe that this means for the core."""

from datetime import datetime, tzinfo
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from softsense.core.network import Activation, Output
from softsense.core.recipe import Recipe
from softsense.core.search import SEARCHES
from softsense.core.split import Order, SplitRule
from softsense.errors import Invalid
from softsense.services import methods
from softsense.services.methods import EVERY, MAX_COUNT, MethodName
from softsense.services.times import in_zone

Units = Annotated[int, Field(ge=1, le=MAX_COUNT)]


TargetKind = Literal["auto", "samples", "held", "lines"]
YEAR_SECONDS = 366 * 86400


class Excluded(BaseModel):
    """Both ends are left out too."""

    model_config = ConfigDict(extra="forbid")

    start: datetime
    end: datetime


class TrainingRequest(BaseModel):
    """What a job and a comparison have in common."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, strict=True)

    dataset_id: str
    target: str = Field(description="The column to estimate.")
    lab_dataset_id: str | None = Field(None, description="A second, sparse dataset that holds the target.")
    inputs: list[str] | None = Field(
        None, min_length=1, max_length=10_000, description="Default: every usable column but the target."
    )
    lab_delay_seconds: float = Field(
        0, ge=0, le=YEAR_SECONDS, description="How long a result takes to arrive."
    )
    lab_every: int = Field(
        1,
        ge=1,
        le=1_000_000,
        description="In the replay of lab feedback, one in so many target values is a lab.",
    )
    target_kind: TargetKind = Field(
        "auto",
        description="Whether every value of the target is a sample, or the file holds each until the next or "
        "draws lines between them.",
    )
    window_seconds: float = Field(
        600, ge=0, le=YEAR_SECONDS, description="Tags are averaged this long before a lab."
    )
    hold_seconds: float | None = Field(
        None,
        ge=0.001,
        le=10 * YEAR_SECONDS,
        description="How long a tag's value may stand. Default: the dataset's.",
    )
    interpolation: Literal["hold", "linear"] = Field(
        "hold", description="Between the stored points of a tag."
    )
    exclude: list[Excluded] = Field([], max_length=1000, description="Periods to leave out.")
    filters: list[str] = Field(
        [], max_length=50, description="Such as `feed > 20`. Also the model's run condition."
    )
    formulas: dict[str, str] = Field(
        {}, max_length=200, description="Inputs to add, such as `reflux / feed`."
    )
    hidden: list[Units] | None = Field(
        None,
        min_length=1,
        max_length=10,
        description="Units in each hidden layer. Default: one layer of 2 to 10, as the rows allow.",
    )
    activation: Activation = "tanh"
    output: Output = "linear"
    seed: int = Field(0, ge=0, lt=2**63, description="The same seed gives the same model.")
    weight_decay: float | None = Field(None, ge=0, le=1e9, description="0 turns it off.")
    published: bool = Field(
        False, description="Run the method as its paper prints it: no decay, early stopping or shortcuts."
    )
    max_iterations: int | None = Field(None, ge=1, le=MAX_COUNT, description="Default: the method's own.")
    max_seconds: float | None = Field(None, gt=0)
    target_rmse: float | None = Field(None, ge=0, description="Stop at this training error.")
    test_fraction: float | None = Field(None, ge=0, le=0.99, description="Of the usable rows. Default: 0.2.")
    test_rows: int | None = Field(None, ge=0, le=MAX_COUNT, description="In place of `test_fraction`.")
    validation_fraction: float = Field(0.2, ge=0, le=0.99, description="Of the rows left after the test.")
    split: Order = Field("time", description="With `time`, the last rows are the test.")

    sequence: bool = Field(
        False, description="Rows without timestamps are evenly spaced, so delays may be used."
    )
    gain_signs: dict[str, Literal[-1, 1]] = Field(
        {}, description="Whether the target rises or falls with a tag. For auto, linear and pls."
    )
    refit: bool | None = Field(
        None, description="After scoring, fit again on all rows. Default: only for auto."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.test_fraction is not None and self.test_rows is not None:
            raise ValueError("give `test_fraction` or `test_rows`, not both")
        if self.published and self.weight_decay:
            raise ValueError("`published` runs without decay; leave out one of it and `weight_decay`")
        return self

    def _suits(self, method: str) -> None:
        if self.gain_signs and method not in SEARCHES:
            raise ValueError(f"{method} cannot obey `gain_signs`; choose one of {', '.join(SEARCHES)}")
        if method in SEARCHES and (self.published or self.target_rmse is not None or self.output != "linear"):
            raise ValueError(
                f"`published`, `target_rmse` and `output` are for training one network, which {method} does not; "
                "choose a `method` such as marquardt"
            )

    def read_times_in(self, zone: tzinfo) -> None:
        """Give each time its offset, so that the job means the same on every worker."""
        for period in self.exclude:
            period.start, period.end = in_zone(period.start, zone), in_zone(period.end, zone)
            if period.end < period.start:
                raise Invalid(f"A period in `exclude` ends at {period.end.isoformat()}, before it starts.")


class JobRequest(TrainingRequest):
    """Only `dataset_id` and `target` are required."""

    method: MethodName = "auto"
    options: dict[str, Any] = Field({}, description="The method's own settings; GET /methods lists them.")

    @model_validator(mode="after")
    def _known_options(self) -> Self:
        self.options = methods.check_options(self.method, self.options)
        self._suits(self.method)
        return self

    def recipe(self) -> Recipe:
        test_fraction = SplitRule.test_fraction if self.test_fraction is None else self.test_fraction
        return Recipe(
            method=self.method,
            options=EVERY[self.method].options(**self.options),
            hidden=tuple(self.hidden) if self.hidden else None,
            activation=self.activation,
            output=self.output,
            seed=self.seed,
            published=self.published,
            weight_decay=self.weight_decay,
            max_iterations=self.max_iterations,
            max_seconds=self.max_seconds,
            target_rmse=self.target_rmse,
            split=SplitRule(test_fraction, self.test_rows, self.validation_fraction, self.split),
            refit=self.method == "auto" if self.refit is None else self.refit,
            lab_delay_seconds=self.lab_delay_seconds,
        )


class ComparisonRequest(TrainingRequest):
    """A job, with `methods` in place of `method`."""

    methods: list[MethodName] = Field(min_length=1, max_length=len(EVERY))
    options: dict[str, Any] = Field(
        {},
        description="An option goes to every method that has it. Those under a method's name go to it alone.",
        examples=[{"max_damping": 1e6, "gdr": {"learning_rate": 0.1}}],
    )

    @model_validator(mode="after")
    def _known_options(self) -> Self:
        if len(set(self.methods)) < len(self.methods):
            raise ValueError("a method is named twice in `methods`")
        shared = {option for method in self.methods for option in methods.describe(method).options}
        for name, value in self.options.items():
            if name not in shared and not (name in self.methods and isinstance(value, dict)):
                raise ValueError(f"none of these methods has an option {name!r}; GET /methods lists them")
        for method in self.methods:
            self._options_of(method)
            self._suits(method)
        return self

    def jobs(self) -> list[JobRequest]:
        common = self.model_dump(exclude={"methods", "options"})
        return [
            JobRequest(**common, method=method, options=self._options_of(method)) for method in self.methods
        ]

    def _options_of(self, method: str) -> dict[str, Any]:
        # `momentum` names both a method and an option, so the value tells which is meant.
        groups = {
            name: value
            for name, value in self.options.items()
            if isinstance(value, dict) and name in self.methods
        }
        known = methods.describe(method).options
        shared = {name: value for name, value in self.options.items() if name in known and name not in groups}
        return methods.check_options(method, shared | groups.get(method, {}))
