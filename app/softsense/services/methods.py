"""The training methods as users see them: their names, and their options read from the solvers' own types."""

from functools import cache
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field, TypeAdapter

from softsense.core.search import SEARCHES
from softsense.core.solvers import METHODS
from softsense.core.solvers.base import Options

MAX_COUNT = 10**9
EVERY = SEARCHES | METHODS


class MethodSummary(BaseModel):
    name: str
    summary: str
    max_iterations: int | None = Field(description="The default budget of a method that trains one network.")
    max_weights: int | None
    options: dict[str, dict[str, Any]] = Field(
        description="Each option's JSON Schema: its type, bounds, default and description."
    )


def _known(method: str) -> str:
    if method not in EVERY:
        raise ValueError(f"there is no such method; choose one of {', '.join(EVERY)}")
    return method


MethodName = Annotated[str, AfterValidator(_known), Field(json_schema_extra={"enum": list(EVERY)})]


@cache
def describe(name: str) -> MethodSummary:
    solver = METHODS.get(name)
    return MethodSummary(
        name=name,
        summary=EVERY[name].summary,
        max_iterations=solver.max_iterations if solver else None,
        max_weights=solver.max_weights if solver else None,
        options=_adapter(name).json_schema()["properties"],
    )


def list_all() -> list[MethodSummary]:
    return [describe(name) for name in EVERY]


def check_options(method: str, sent: dict[str, Any]) -> dict[str, Any]:
    """The options as read, each of its own type. Raises ValueError, as a pydantic validator should."""
    known = describe(method).options
    if unknown := [name for name in sent if name not in known]:
        raise ValueError(f"{method} has no option {unknown[0]!r}; its options are {', '.join(known)}")
    options = _adapter(method).validate_python(sent)
    read = {name: getattr(options, name) for name in sent}
    for name, value in read.items():
        # A job is stored as JSON, whose integers have 64 bits.
        if isinstance(value, int) and abs(value) > MAX_COUNT:
            raise ValueError(f"the option {name!r} may be at most {MAX_COUNT:,}")
    return read


@cache
def _adapter(method: str) -> TypeAdapter[Options]:
    return TypeAdapter(EVERY[method].options)
