"""What a user may ask of a training job, and the recipe that this means for the core."""

from functools import cache
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, field_validator, model_validator

from softsense.core.network import Activation, Output
from softsense.core.plan import Recipe
from softsense.core.solvers import METHODS
from softsense.core.solvers.base import Options
from softsense.core.split import Order, SplitRule

MAX_COUNT = 10**9
Units = Annotated[int, Field(ge=1, le=MAX_COUNT)]


class JobRequest(BaseModel):
    """Only `dataset_id` and `target` are required."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, strict=True)

    dataset_id: str
    target: str = Field(description="The column to estimate.")
    inputs: list[str] | None = Field(
        None, min_length=1, max_length=10_000, description="Default: every usable column but the target."
    )
    method: str = Field("marquardt", json_schema_extra={"enum": list(METHODS)})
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
    options: dict[str, Any] = Field({}, description="The method's own settings.")

    @field_validator("method")
    @classmethod
    def _known_method(cls, method: str) -> str:
        if method not in METHODS:
            raise ValueError(f"there is no such method; choose one of {', '.join(METHODS)}")
        return method

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.test_fraction is not None and self.test_rows is not None:
            raise ValueError("give `test_fraction` or `test_rows`, not both")
        if self.published and self.weight_decay:
            raise ValueError("`published` runs without decay; leave out one of it and `weight_decay`")
        known = options_adapter(self.method).json_schema()["properties"]
        if unknown := [name for name in self.options if name not in known]:
            raise ValueError(
                f"{self.method} has no option {unknown[0]!r}; its options are {', '.join(known)}"
            )
        options = options_adapter(self.method).validate_python(self.options)
        # As read and not as sent, since the job is stored as JSON whose integers have 64 bits.
        self.options = {name: getattr(options, name) for name in self.options}
        for name, value in self.options.items():
            if isinstance(value, int) and abs(value) > MAX_COUNT:
                raise ValueError(f"the option {name!r} may be at most {MAX_COUNT:,}")
        return self

    def recipe(self) -> Recipe:
        test_fraction = SplitRule.test_fraction if self.test_fraction is None else self.test_fraction
        return Recipe(
            method=self.method,
            options=options_adapter(self.method).validate_python(self.options),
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
        )


@cache
def options_adapter(method: str) -> TypeAdapter[Options]:
    return TypeAdapter(METHODS[method].options)
